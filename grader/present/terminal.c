#include "present/terminal.h"

#include "present/console.h"
#include "present/costs.h"
#include "support/text.h"

#include <limits.h>
#include <string.h>

enum { MOST_QUOTED_LINES = 12, MOST_COMPILER_LINES = 60 };

void terminal_heading(FILE *out, const char *assignment, const char *file, const char *device) {
    OWNED char *name = text_printable(file, strlen(file));
    console_print(out, STYLE_BOLD, "%s", assignment);
    fprintf(out, ": %s on the %s\n\n", name, device);
}

void terminal_case(FILE *out, const CaseResult *result) {
    console_print(out, console_style_for(result->status), "  %-13s", status_name(result->status));
    fprintf(out, "%2s%s%s", result->name, *result->label ? ": " : "", result->label);
    if (result->answer.pattern)
        console_print(out, STYLE_YELLOW, "  (%s)", result->answer.pattern);
    fputc('\n', out);
}

// The first errors are the ones to mend: later ones often follow from them.
static void print_compiler_output(FILE *out, const Record *record) {
    const char *output = record->compiler_output;
    if (!*output)
        return;
    if (record->cases.count > 0)
        fputc('\n', out);
    const int length = text_lines_length(output, MOST_COMPILER_LINES);
    fprintf(out, "%.*s%s", length, output, output[length] ? "[more follows]\n" : "");
}

static void print_log(FILE *out, const Journal *journal, int most_lines) {
    if (journal->log.count == 0)
        return;
    OWNED_STRINGS lines = {0};
    FOR_EACH (line, journal->log)
        strings_add(&lines, "%-5s %s", line->level, line->message);
    OWNED char *text = strings_join(&lines, "\n");
    console_print(out, STYLE_DIM, "  Its log:\n");
    console_quote(out, 4, text, most_lines);
}

static void print_output(FILE *out, const char *output, int most_lines) {
    if (!output || !*output)
        return;
    console_print(out, STYLE_DIM, "  Its output:\n");
    console_quote(out, 4, output, most_lines);
}

static void print_timers(FILE *out, const Journal *journal, bool interpreted) {
    if (journal->timers.count > 0)
        console_print(
            out, STYLE_DIM, "  Its timers%s:\n",
            interpreted ? " (they time the interpreter; --counters estimates a real GPU's)" : "");
    FOR_EACH (timer, journal->timers)
        fprintf(out, "    %9s  %-8s %s\n",
                timer->stopped ? costs_duration(timer->elapsed).text : "running", timer->kind,
                timer->message);
}

// A single case was asked for, or is all there is, so it is shown in full.
static void print_details(FILE *out, const Record *record, const CaseResult *result) {
    bool alone = record->cases.count == 1;
    console_print(out, STYLE_BOLD, "\nDataset %s%s%s", result->name, *result->label ? ": " : "",
                  result->label);
    fputc('\n', out);
    console_paragraph(out, 2, STYLE_PLAIN, result->message);
    if (result->answer.pattern)
        fprintf(out, "  Pattern: %s\n", result->answer.pattern);
    terminal_source_line(out, checks_last_place(&result->checks));
    terminal_origin(out, result->explanation, alone);
    int most_lines = alone ? INT_MAX : MOST_QUOTED_LINES;
    if (alone || !status_has_right_answer(result->status)) {
        print_log(out, &result->journal, most_lines);
        print_output(out, result->output, most_lines);
    }
    if (alone)
        print_timers(out, &result->journal, !record->on_gpu && result->checks.reported);
    if (result->repeat && result->status != STATUS_PASSED)
        fprintf(out, "  To repeat it: %s\n", result->repeat);
    const Trace *trace = result->explanation ? result->explanation->trace : NULL;
    if (result->repeat && trace && trace->steps.count == 0)
        console_print(out, STYLE_DIM, "  Add --trace to follow a thread line by line.\n");
}

// One case for each way of failing. Findings and rules have sections of their own, so a case with
// a right answer is shown only if it gave the record its status.
static void print_failures(FILE *out, const Record *record) {
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        Status status = STATUS_PRECEDENCE[i];
        if (status == STATUS_PASSED || status == STATUS_SKIPPED)
            continue;
        const CaseResult *result = record_case_to_show(record, status);
        if (result && (!status_has_right_answer(status) || status == record->status))
            print_details(out, record, result);
    }
}

static void print_mark(FILE *out, const Mark *mark) {
    bool unmet = mark->outcome == OUTCOME_UNMET;
    bool full = !unmet && mark->points == mark->max_points;
    TextStyle style = STYLE_DIM;
    if (full)
        style = STYLE_GREEN;
    else if (unmet)
        style = STYLE_RED;
    console_print(out, style, "  %5g / %-3g", mark->points, mark->max_points);
    fprintf(out, " %s", mark->name);
    if (!full && mark->message)
        console_print(out, unmet ? STYLE_PLAIN : STYLE_DIM, ": %s", mark->message);
    fputc('\n', out);
    if (mark->hint)
        console_paragraph(out, 14, STYLE_DIM, mark->hint);
}

static void print_verdict(FILE *out, const Record *record) {
    fputc('\n', out);
    console_print(out, console_style_for(record->status), "%s", status_name(record->status));
    fprintf(out, ": %s.", status_headline(record->status));
    if (record_has_score(record))
        console_print(out, STYLE_BOLD, " Score %g of %g.", record->score, record->max_score);
    fputc('\n', out);
}

void terminal_details(FILE *out, const Record *record, bool counters) {
    FOR_EACH (result, record->cases)
        if (result->status == STATUS_SKIPPED)
            terminal_case(out, result);
    print_compiler_output(out, record);
    if (record->cases.count == 0)
        console_paragraph(out, 0, STYLE_PLAIN, record->message);
    else if (record->cases.count == 1)
        print_details(out, record, &record->cases.items[0]);
    else
        print_failures(out, record);
    OWNED_ARENA arena = {0};
    terminal_findings(out, findings_of_record(record, &arena));
    FOR_EACH (result, record->cases) {
        if (!result->junk_explanation)
            continue;
        console_print(out, STYLE_BOLD, "\nUnwritten memory reaches the answer on dataset %s%s%s",
                      result->name, *result->label ? ": " : "", result->label);
        fputc('\n', out);
        terminal_origin(out, result->junk_explanation, false);
    }
    if (record->shown)
        terminal_trace(out, record->shown->explanation, record->shown->name);
    const CaseResult *busiest = record_busiest_case(record);
    if (busiest && (counters || record->status == STATUS_RULE_UNMET))
        terminal_counters(out, &busiest->checks, busiest->name);
    else if (counters && record->cases.count > 0)
        fputs("\nThere are no counters, as no kernel ran on the virtual GPU.\n", out);
}

void terminal_score(FILE *out, const Record *record) {
    if (record->cases.count > 0 && record->marks.count > 0) {
        fputc('\n', out);
        FOR_EACH (mark, record->marks)
            print_mark(out, mark);
    }
    print_verdict(out, record);
}

void terminal_summary(FILE *out, const Record *record) {
    terminal_details(out, record, false);
    terminal_score(out, record);
}
