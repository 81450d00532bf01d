#include "present/terminal.h"

#include "present/console.h"
#include "present/costs.h"
#include "present/digest.h"
#include "support/text.h"

#include <string.h>

enum { MOST_QUOTED_LINES = 12, MOST_LINES_ASKED_FOR = 200, MOST_COMPILER_LINES = 60 };

void terminal_heading(FILE *out, const char *assignment, const char *file, const char *device) {
    OWNED char *name = text_printable(file, strlen(file));
    console_print(out, STYLE_BOLD, "%s", assignment);
    fprintf(out, ": %s on the %s\n\n", name, device);
}

void terminal_case(FILE *out, const cJSON *result) {
    const char *label = json_text(result, "label"), *pattern = json_text(result, "pattern");
    Status status = digest_status(result);
    console_print(out, console_style_for(status), "  %-13s", status_name(status));
    fprintf(out, "%2s%s%s", json_text(result, "name"), *label ? ": " : "", label);
    if (*pattern)
        console_print(out, STYLE_YELLOW, "  (%s)", pattern);
    fputc('\n', out);
}

// The first errors are the ones to mend: later ones often follow from them.
static void print_compiler_output(FILE *out, const cJSON *record) {
    const char *output = json_text(record, "compiler_output"), *end = output;
    for (int line = 0; line < MOST_COMPILER_LINES && *end; line++)
        end += strcspn(end, "\n") + (strchr(end, '\n') != NULL);
    if (*output)
        fprintf(out, "%s%.*s%s", json_length(record, "cases") ? "\n" : "", (int)(end - output),
                output, *end ? "[more follows]\n" : "");
}

static void print_log(FILE *out, const cJSON *report, int most) {
    OWNED_STRINGS lines = {0};
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(json_get(report, "logger"), "elements"))
        strings_add(&lines, "%-5s %s", json_text(entry, "level"), json_text(entry, "message"));
    OWNED char *text = strings_join(&lines, "\n");
    if (lines.count)
        console_print(out, STYLE_DIM, "  Its log:\n");
    console_quote(out, 4, text, most);
}

static void print_timers(FILE *out, const cJSON *report, bool on_gpu) {
    const cJSON *timers = json_get(json_get(report, "timer"), "elements"), *timer;
    if (cJSON_GetArraySize(timers))
        console_print(out, STYLE_DIM, "  Its timers%s:\n",
                      on_gpu ? "" : " (on the virtual GPU they say nothing about a real one)");
    cJSON_ArrayForEach (timer, timers)
        fprintf(out, "    %9s  %-8s %s\n",
                json_flag(timer, "stopped")
                    ? costs_duration(json_number(timer, "elapsed_time")).text
                    : "running",
                json_text(timer, "kind"), json_text(timer, "message"));
}

// A single case was asked for, or is all there is, so it is shown in full.
static void print_details(FILE *out, const cJSON *record, const cJSON *result) {
    bool alone = json_length(record, "cases") == 1;
    Status status = digest_status(result);
    const char *label = json_text(result, "label");
    console_print(out, STYLE_BOLD, "\nDataset %s%s%s", json_text(result, "name"),
                  *label ? ": " : "", label);
    fputc('\n', out);
    console_paragraph(out, 2, STYLE_PLAIN, json_text(result, "message"));
    if (json_get(result, "pattern"))
        fprintf(out, "  Pattern: %s\n", json_text(result, "pattern"));
    terminal_source_line(out, digest_last_place(result));
    int most = alone ? MOST_LINES_ASKED_FOR : MOST_QUOTED_LINES;
    if (alone || status < STATUS_DEFECT) {
        print_log(out, json_get(result, "report"), most);
        if (*json_text(result, "output"))
            console_print(out, STYLE_DIM, "  Its output:\n");
        console_quote(out, 4, json_text(result, "output"), most);
    }
    if (alone)
        print_timers(out, json_get(result, "report"), json_is(record, "device", "gpu"));
    if (json_get(result, "repeat") && status != STATUS_PASSED)
        fprintf(out, "  To repeat it: %s\n", json_text(result, "repeat"));
}

// One case for each way of failing. Findings and rules have sections of their own.
static void print_failures(FILE *out, const cJSON *record) {
    for (Status status = 0; status < STATUS_PASSED; status++) {
        const cJSON *result = digest_first_case(record, status);
        if (result && (status < STATUS_DEFECT || status == digest_status(record)))
            print_details(out, record, result);
    }
}

static void print_mark(FILE *out, const cJSON *mark) {
    bool full = json_number(mark, "points") == json_number(mark, "max_points") &&
                !json_is(mark, "status", "unmet");
    console_print(out,
                  full                               ? STYLE_GREEN
                  : json_is(mark, "status", "unmet") ? STYLE_RED
                                                     : STYLE_DIM,
                  "  %5g / %-3g", json_number(mark, "points"), json_number(mark, "max_points"));
    fprintf(out, " %s", json_text(mark, "name"));
    if (!full && json_get(mark, "message"))
        console_print(out, json_is(mark, "status", "unmet") ? STYLE_PLAIN : STYLE_DIM, ": %s",
                      json_text(mark, "message"));
    fputc('\n', out);
    console_paragraph(out, 14, STYLE_DIM, json_text(mark, "hint"));
}

static void print_verdict(FILE *out, const cJSON *record) {
    Status status = digest_status(record);
    fputc('\n', out);
    console_print(out, console_style_for(status), "%s", status_name(status));
    fprintf(out, ": %s.", digest_headline(status));
    if (cJSON_IsNumber(json_get(record, "score")))
        console_print(out, STYLE_BOLD, " Score %g of %g.", json_number(record, "score"),
                      json_number(record, "max_score"));
    fputc('\n', out);
}

void terminal_details(FILE *out, const cJSON *record, bool counters) {
    const cJSON *cases = json_get(record, "cases"), *item;
    cJSON_ArrayForEach (item, cases)
        if (digest_status(item) == STATUS_SKIPPED)
            terminal_case(out, item);
    print_compiler_output(out, record);
    if (cJSON_GetArraySize(cases) == 1)
        print_details(out, record, cases->child);
    else if (cJSON_GetArraySize(cases))
        print_failures(out, record);
    else
        console_paragraph(out, 0, STYLE_PLAIN, json_text(record, "message"));
    terminal_findings(out, record);
    const cJSON *counted = digest_busiest_case(record);
    if (counted && (counters || digest_status(record) == STATUS_RULE_UNMET))
        terminal_counters(out, counted);
}

void terminal_score(FILE *out, const cJSON *record) {
    const cJSON *item;
    if (json_length(record, "cases") && json_length(record, "marks")) {
        fputc('\n', out);
        cJSON_ArrayForEach (item, json_get(record, "marks"))
            print_mark(out, item);
    }
    print_verdict(out, record);
}

void terminal_summary(FILE *out, const cJSON *record) {
    terminal_details(out, record, false);
    terminal_score(out, record);
}
