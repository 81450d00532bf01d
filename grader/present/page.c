#include "present/page.h"

#include "present/costs.h"
#include "present/digest.h"
#include "present/html.h"
#include "present/page_parts.h"
#include "support/files.h"

#include <string.h>

enum { MOST_KERNELS = 12 };

const char *page_tone(const cJSON *result) {
    Status status = digest_status(result);
    if (status == STATUS_PASSED)
        return "good";
    if (status == STATUS_SKIPPED || status_is_ours(status))
        return "idle";
    return status >= STATUS_DEFECT ? "warn" : "bad";
}

static void print_header(FILE *out, const cJSON *record) {
    double score = json_number(record, "score"), most = json_number(record, "max_score");
    html_print(
        out,
        "<header class=\"card verdict %s\">\n<div class=\"ring\" style=\"--share:%.1f%%\"><div>",
        page_tone(record), most > 0 ? 100 * score / most : 0);
    if (cJSON_IsNumber(json_get(record, "score")))
        html_print(out, "<b>%g</b>of %g", score, most);
    else
        fputs("no score", out);
    html_print(out,
               "</div></div>\n<div><p class=\"quiet\">%s</p><h1>%s</h1>\n<p><span class=\"badge "
               "%s\">%s</span> <code>%s</code> on the %s</p>",
               json_text(record, "title"), digest_headline(digest_status(record)),
               page_tone(record), json_text(record, "status"), json_text(record, "file"),
               json_text(record, "device_name"));
    const cJSON *first = digest_first_case(record, digest_status(record));
    if (digest_status(record) < STATUS_DEFECT)
        html_print(out, "<p>%s%s%s%s</p>", first ? "Dataset " : "", json_text(first, "name"),
                   first ? ": " : "", json_text(record, "message"));
    fputs("</div></header>\n", out);
}

static void print_mark(FILE *out, const cJSON *mark) {
    double points = json_number(mark, "points"), most = json_number(mark, "max_points");
    bool unmet = json_is(mark, "status", "unmet");
    const char *tone = points == most && !unmet ? "good"
                       : points > 0             ? "warn"
                       : unmet                  ? "bad"
                                                : "idle";
    html_print(out,
               "<div class=\"mark %s\"><div><b>%s</b><p class=\"quiet\">%s</p><p>%s</p></div>"
               "<span class=\"track\"><b style=\"width:%.1f%%\"></b></span><span "
               "class=\"number\"><b>%g</b> / %g</span></div>\n",
               tone, json_text(mark, "name"), json_text(mark, "message"), json_text(mark, "hint"),
               most > 0 ? 100 * points / most : 0, points, most);
}

static void print_marks(FILE *out, const cJSON *record) {
    if (!json_length(record, "marks") || !json_length(record, "cases"))
        return;
    fputs("<h2>Marks</h2>\n<section class=\"card\">\n", out);
    const cJSON *mark;
    cJSON_ArrayForEach (mark, json_get(record, "marks"))
        print_mark(out, mark);
    fputs("</section>\n", out);
}

// Findings put names in `backquotes`.
static void print_with_names(FILE *out, const char *text) {
    OWNED char *parts = text_copy(text);
    bool is_name = false;
    for (char *rest = parts; rest; is_name = !is_name)
        html_print(out, is_name ? "<code>%s</code>" : "%s", strsep(&rest, "`"));
}

void page_finding(FILE *out, const cJSON *finding) {
    const char *datasets = json_text(finding, "datasets");
    html_print(out, "<div class=\"note %s\"><p><b>%s: %s</b> <span class=\"quiet\">",
               json_is(finding, "severity", "error") ? "bad" : "warn",
               json_text(finding, "severity"), json_text(finding, "kind"));
    if (json_number(finding, "count") > 1)
        html_print(out, "%s times, ", costs_count(json_number(finding, "count")).text);
    html_print(out, "on dataset%s %s</span></p><p>", strchr(datasets, ',') ? "s" : "", datasets);
    print_with_names(out, json_text(finding, "message"));
    fputs("</p><p class=\"quiet\">", out);
    print_with_names(out, json_text(finding, "cause"));
    fputs("</p></div>\n", out);
}

static void print_place(FILE *out, const cJSON *record, const cJSON *place) {
    html_print(
        out, "<a class=\"place\" href=\"#L%d-%.0f\"><span>%s:%.0f</span><code>%s</code></a>\n",
        page_source_number(record, place), json_number(place, "line"),
        path_name(json_text(place, "file")), json_number(place, "line"), json_text(place, "text"));
}

static void print_findings(FILE *out, const cJSON *record, const cJSON *findings) {
    if (!findings->child)
        return;
    fputs("<h2>Findings</h2>\n", out);
    const cJSON *finding, *place;
    cJSON_ArrayForEach (finding, findings) {
        fputs("<section class=\"card finding\">", out);
        page_finding(out, finding);
        cJSON_ArrayForEach (place, json_get(finding, "locations"))
            if (!place->next || !cJSON_Compare(place, place->next, true))
                print_place(out, record, place);
        fputs("</section>\n", out);
    }
}

static void print_counter_row(FILE *out, const CounterRow *row, const cJSON *kernel) {
    html_print(out, "<tr><td class=\"label\">%s", row->label);
    for (int i = 0; kernel && i < MOST_KERNELS; i++, kernel = kernel->next)
        html_print(out, "<td class=\"number\">%s", row->format(kernel, row->key).text);
    fputc('\n', out);
}

static void print_counters(FILE *out, const cJSON *counted) {
    const cJSON *kernels = json_get(counted, "kernels"), *kernel = kernels->child;
    html_print(out,
               "<h2>Counters <small>on dataset %s, %s</small></h2>\n<section class=\"card "
               "scroll\"><table><tr><th>",
               json_text(counted, "name"),
               *json_text(counted, "label") ? json_text(counted, "label") : "the largest");
    for (int i = 0; kernel && i < MOST_KERNELS; i++, kernel = kernel->next)
        html_print(out, "<th class=\"number\"><code>%s</code>", json_text(kernel, "name"));
    for (const CounterRow *row = COUNTER_ROWS; row->label; row++)
        if (costs_row_is_used(row, kernels))
            print_counter_row(out, row, kernels->child);
    fputs("</table></section>\n", out);
}

static void print_page(FILE *out, const cJSON *record) {
    OWNED char *title =
        text_format("%s: %s", json_text(record, "title"), json_text(record, "status"));
    OWNED_JSON *findings = digest_findings(record);

    const cJSON *counted = digest_busiest_case(record);
    html_begin(out, title, false);
    fputs("<main>\n", out);
    print_header(out, record);
    print_marks(out, record);
    if (*json_text(record, "compiler_output"))
        html_print(out, "<h2>The compiler said</h2>\n<pre class=\"card\">%s</pre>\n",
                   json_text(record, "compiler_output"));
    print_findings(out, record, findings);
    page_cases(out, record);
    page_sources(out, record, findings, counted);
    if (counted)
        print_counters(out, counted);
    fputs("<footer>wb " WB_VERSION "</footer>\n</main>\n", out);
    html_end(out);
}

char *page_html(const cJSON *record) {
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    print_page(out, record);
    fclose(out);
    return allocated(text);
}

bool page_write(const cJSON *record, const char *path, Failure *failure) {
    OWNED char *text = page_html(record);
    return file_write(path, text, strlen(text), failure);
}
