// The page's datasets: verdict, pictures, timeline, log and output.
#include "present/costs.h"
#include "present/digest.h"
#include "present/html.h"
#include "present/page_parts.h"

#include <math.h>

enum { MOST_TIMERS = 60 };

// A very long or very tall shape is squeezed, so that it can still be seen.
static void print_picture(FILE *out, const cJSON *picture) {
    double aspect =
        fmin(fmax(json_number(picture, "width") / json_number(picture, "height"), 0.25), 16);
    html_print(out,
               "<figure><img alt=\"%s\" style=\"aspect-ratio:%.3f;max-width:%.0fpx\" "
               "src=\"data:image/png;base64,%s\">"
               "<figcaption><b>%s</b> %s</figcaption></figure>\n",
               json_text(picture, "name"), aspect, 320 * aspect, json_text(picture, "png"),
               json_text(picture, "name"), json_text(picture, "caption"));
}

static void print_mismatches(FILE *out, const cJSON *result) {
    if (!json_length(result, "mismatches"))
        return;
    fputs("<div class=\"scroll\"><table><tr><th>First wrong values<th class=\"number\">Expected<th "
          "class=\"number\">Actual\n",
          out);
    const cJSON *sample;
    cJSON_ArrayForEach (sample, json_get(result, "mismatches"))
        html_print(out, "<tr><td>%s<td class=\"number\">%s<td class=\"number\">%s\n",
                   json_text(sample, "place"), json_text(sample, "expected"),
                   json_text(sample, "actual"));
    fputs("</table></div>\n", out);
}

typedef struct {
    double start, end;
} Span;

static Span span_of(const cJSON *timer, double last) {
    return (Span){json_number(timer, "start_time"),
                  json_flag(timer, "stopped") ? json_number(timer, "end_time") : last};
}

static int depth_of(const cJSON *timers, const cJSON *timer) {
    int depth = 0;
    for (double parent;
         depth < 6 && (parent = json_number(timer, "parent_id")) >= 0 && parent < MOST_TIMERS;
         depth++)
        timer = cJSON_GetArrayItem(timers, (int)parent);
    return depth;
}

static void print_timer(FILE *out, const cJSON *timer, int depth, Span whole) {
    Span span = span_of(timer, whole.end);
    double scale = 100 / fmax(whole.end - whole.start, 1);
    html_print(
        out,
        "<span style=\"padding-left:%dem\">%s</span><span class=\"track\"><b data-kind=\"%s\" "
        "title=\"%s\" "
        "style=\"left:%.2f%%;width:%.2f%%\"></b></span><span class=\"number\">%s</span>\n",
        depth, json_text(timer, "message"), json_text(timer, "kind"), json_text(timer, "kind"),
        fmin((span.start - whole.start) * scale, 99.5), (span.end - span.start) * scale,
        json_flag(timer, "stopped") ? costs_duration(span.end - span.start).text : "never stopped");
}

static void print_timeline(FILE *out, const cJSON *timers, bool on_gpu) {
    if (!cJSON_GetArraySize(timers))
        return;
    Span whole = {INFINITY, -INFINITY};
    const cJSON *timer;
    cJSON_ArrayForEach (timer, timers) {
        Span span = span_of(timer, json_number(timer, "start_time"));
        whole = (Span){fmin(whole.start, span.start), fmax(whole.end, span.end)};
    }
    html_print(out, "<h4>Timers <small>%s</small></h4>\n<div class=\"timeline\">\n",
               on_gpu ? "" : "on the virtual GPU they say nothing about a real one");
    timer = timers->child;
    for (int i = 0; timer && i < MOST_TIMERS; i++, timer = timer->next)
        print_timer(out, timer, depth_of(timers, timer), whole);
    html_print(out, "</div>\n<p class=\"quiet\">%s</p>",
               timer ? "Later timers are not shown." : "");
}

static void print_log(FILE *out, const cJSON *entries) {
    if (!cJSON_GetArraySize(entries))
        return;
    fputs("<h4>Log</h4>\n<div class=\"log\">\n", out);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        html_print(out, "<b data-level=\"%s\">%s</b><span>%s</span><i>line %.0f</i>\n",
                   json_text(entry, "level"), json_text(entry, "level"),
                   json_text(entry, "message"), json_number(entry, "line"));
    fputs("</div>\n", out);
}

static void print_body(FILE *out, const cJSON *record, const cJSON *result) {
    const cJSON *report = json_get(result, "report"), *picture;
    html_print(out, "<p>%s</p>\n<div class=\"pictures\">\n", json_text(result, "message"));
    cJSON_ArrayForEach (picture, json_get(result, "pictures"))
        print_picture(out, picture);
    print_mismatches(out, result);
    fputs("</div>\n", out);
    print_timeline(out, json_get(json_get(report, "timer"), "elements"),
                   json_is(record, "device", "gpu"));
    print_log(out, json_get(json_get(report, "logger"), "elements"));
    if (*json_text(result, "output"))
        html_print(out, "<h4>Output</h4>\n<pre>%s</pre>\n", json_text(result, "output"));
    if (json_get(result, "repeat"))
        html_print(out, "<h4>To repeat it</h4>\n<pre>%s</pre>\n", json_text(result, "repeat"));
}

// The one that the headline and the terminal speak of or, if all passed, the largest.
static const cJSON *find_open_case(const cJSON *record) {
    if (digest_status(record) != STATUS_PASSED)
        return digest_first_case(record, digest_status(record));
    return cJSON_GetArrayItem(json_get(record, "cases"), json_length(record, "cases") - 1);
}

void page_cases(FILE *out, const cJSON *record) {
    if (!json_length(record, "cases"))
        return;
    const cJSON *opened = find_open_case(record), *result;
    fputs("<h2>Datasets</h2>\n<section class=\"card cases\">\n", out);
    cJSON_ArrayForEach (result, json_get(record, "cases")) {
        html_print(out,
                   "<details%s><summary><span class=\"badge "
                   "%s\">%s</span><b>#%s</b><span>%s</span><em>%s</em></summary>\n<div>",
                   result == opened ? " open" : "", page_tone(result), json_text(result, "status"),
                   json_text(result, "name"), json_text(result, "label"),
                   json_text(result, "pattern"));
        print_body(out, record, result);
        fputs("</div></details>\n", out);
    }
    fputs("</section>\n", out);
}
