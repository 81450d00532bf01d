// The page's datasets: verdict, pictures, timeline, log and output.
#include "present/costs.h"
#include "present/html.h"
#include "present/page_parts.h"

#include <math.h>

enum { MOST_TIMERS = 60, DEEPEST_INDENT = 6 };

static void print_mismatches(FILE *out, const AnswerResult *answer) {
    if (answer->mismatches.count == 0)
        return;
    fputs("<div class=\"scroll\"><table><tr><th>First wrong values"
          "<th class=\"number\">Expected<th class=\"number\">Actual\n",
          out);
    FOR_EACH (mismatch, answer->mismatches)
        html_print(out,
                   "<tr class=\"mismatch\"><td>%s<td class=\"number\">%s<td class=\"number\">%s\n",
                   mismatch->place, mismatch->expected, mismatch->actual);
    fputs("</table></div>\n", out);
}

typedef struct {
    double start, end;
} Interval;

// A timer's id is its index.
static int depth_of(const Journal *journal, const Timer *timer) {
    int depth = 0;
    while (depth < DEEPEST_INDENT && timer->parent_id >= 0 &&
           (size_t)timer->parent_id < journal->timers.count) {
        timer = &journal->timers.items[timer->parent_id];
        depth++;
    }
    return depth;
}

static void print_timer(FILE *out, const Timer *timer, int depth, Interval whole) {
    Interval span = {timer->start.time, timer->stopped ? timer->end.time : whole.end};
    double percent_per_nanosecond = 100 / fmax(whole.end - whole.start, 1);
    double left = fmin((span.start - whole.start) * percent_per_nanosecond, 99.5);
    double width = (span.end - span.start) * percent_per_nanosecond;
    html_print(out, "<span style=\"padding-left:%dem\">%s</span>", depth, timer->message);
    html_print(out, "<span class=\"track\"><b data-kind=\"%s\" title=\"%s\" ", timer->kind,
               timer->kind);
    html_print(out, "style=\"left:%.2f%%;width:%.2f%%\"></b></span>", left, width);
    html_print(out, "<span class=\"number\">%s</span>\n",
               timer->stopped ? costs_duration(timer->elapsed).text : "never stopped");
}

static void print_timeline(FILE *out, const Journal *journal, bool interpreted) {
    size_t count = journal->timers.count;
    if (count == 0)
        return;
    Interval whole = {INFINITY, -INFINITY};
    FOR_EACH (timer, journal->timers) {
        whole.start = fmin(whole.start, timer->start.time);
        whole.end = fmax(whole.end, timer->stopped ? timer->end.time : timer->start.time);
    }
    html_print(out, "<h4>Timers <small>%s</small></h4>\n<div class=\"timeline\">\n",
               interpreted ? "they time the interpreter; see the estimate below for a real GPU"
                           : "");
    for (size_t i = 0; i < count && i < MOST_TIMERS; i++) {
        const Timer *timer = &journal->timers.items[i];
        print_timer(out, timer, depth_of(journal, timer), whole);
    }
    html_print(out, "</div>\n<p class=\"quiet\">%s</p>",
               count > MOST_TIMERS ? "Later timers are not shown." : "");
}

static void print_log(FILE *out, const Journal *journal) {
    if (journal->log.count == 0)
        return;
    fputs("<h4>Log</h4>\n<div class=\"log\">\n", out);
    FOR_EACH (line, journal->log)
        html_print(out, "<b data-level=\"%s\">%s</b><span>%s</span><i>line %d</i>\n", line->level,
                   line->level, line->message, line->call.line);
    fputs("</div>\n", out);
}

static void print_body(FILE *out, const Record *record, const CaseResult *result) {
    const ValueOrigin *origin = result->explanation ? result->explanation->origin : NULL;
    if (origin && !origin->answer)
        origin = NULL;
    html_print(out, "<p>%s</p>\n<div class=\"pictures\">\n", result->message);
    FOR_EACH (picture, result->answer.pictures)
        page_picture(out, picture, origin);
    print_mismatches(out, &result->answer);
    fputs("</div>\n", out);
    FOR_EACH (table, result->tables)
        page_values(out, table, origin);
    print_timeline(out, &result->journal, !record->on_gpu && result->checks.reported);
    print_log(out, &result->journal);
    if (result->output && *result->output)
        html_print(out, "<h4>Output</h4>\n<pre>%s</pre>\n", result->output);
    if (result->repeat)
        html_print(out, "<h4>To repeat it</h4>\n<pre>%s</pre>\n", result->repeat);
}

// The one that the headline and the terminal speak of or, if all passed, the largest.
static const CaseResult *find_open_case(const Record *record) {
    if (record->status != STATUS_PASSED || record->shown)
        return record_case_to_show(record, record->status);
    return &record->cases.items[record->cases.count - 1];
}

void page_cases(FILE *out, const Record *record) {
    if (record->cases.count == 0)
        return;
    const CaseResult *opened = find_open_case(record);
    fputs("<h2>Datasets</h2>\n<section class=\"card cases\">\n", out);
    FOR_EACH (result, record->cases) {
        html_print(out, "<details%s data-case=\"%s\"><summary><span class=\"badge %s\">%s</span>",
                   result == opened || result == record->shown ? " open" : "", result->name,
                   status_tone(result->status), status_name(result->status));
        html_print(out, "<b>#%s</b><span>%s</span><em>%s</em></summary>\n<div>", result->name,
                   result->label, result->answer.pattern ?: "");
        print_body(out, record, result);
        fputs("</div></details>\n", out);
    }
    fputs("</section>\n", out);
}
