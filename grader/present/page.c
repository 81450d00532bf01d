#include "present/page.h"

#include "present/costs.h"
#include "present/html.h"
#include "present/page_parts.h"
#include "support/files.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_KERNELS = 12 };

static double percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_header(FILE *out, const Record *record) {
    const char *tone = status_tone(record->status);
    html_print(out, "<header class=\"card verdict %s\">\n", tone);
    html_print(out, "<div class=\"ring\" style=\"--share:%.1f%%\"><div>",
               percent(record->score, record->max_score));
    if (record_has_score(record))
        html_print(out, "<b>%g</b>of %g", record->score, record->max_score);
    else
        fputs("no score", out);
    html_print(out, "</div></div>\n<div><p class=\"quiet\">%s</p><h1>%s</h1>\n", record->title,
               status_headline(record->status));
    html_print(out, "<p><span class=\"badge %s\">%s</span> <code>%s</code> on the %s</p>", tone,
               status_name(record->status), record->file, record->device_name);
    if (!status_has_right_answer(record->status)) {
        const CaseResult *first = record_case_to_show(record, record->status);
        fputs("<p>", out);
        if (first)
            html_print(out, "Dataset %s: ", first->name);
        html_print(out, "%s</p>", record->message);
    }
    fputs("</div></header>\n", out);
}

static const char *mark_tone(const Mark *mark) {
    bool unmet = mark->outcome == OUTCOME_UNMET;
    if (!unmet && mark->points == mark->max_points)
        return "good";
    if (mark->points > 0)
        return "warn";
    return unmet ? "bad" : "idle";
}

static void print_marks(FILE *out, const Record *record) {
    if (record->marks.count == 0 || record->cases.count == 0)
        return;
    fputs("<h2>Marks</h2>\n<section class=\"card\">\n", out);
    FOR_EACH (mark, record->marks) {
        html_print(out, "<div class=\"mark %s\"><div><b>%s</b>", mark_tone(mark), mark->name);
        html_print(out, "<p class=\"quiet\">%s</p><p>%s</p></div>", mark->message ?: "",
                   mark->hint ?: "");
        html_print(out, "<span class=\"track\"><b style=\"width:%.1f%%\"></b></span>",
                   percent(mark->points, mark->max_points));
        html_print(out, "<span class=\"number\"><b>%g</b> / %g</span></div>\n", mark->points,
                   mark->max_points);
    }
    fputs("</section>\n", out);
}

void page_text_with_names(FILE *out, const char *text) {
    OWNED char *parts = text_copy(text);
    bool is_name = false;
    for (char *rest = parts; rest; is_name = !is_name)
        html_print(out, is_name ? "<code>%s</code>" : "%s", strsep(&rest, "`"));
}

const char *page_finding_tone(const Finding *finding) {
    return finding->severity == SEVERITY_ERROR ? "bad" : "warn";
}

void page_finding(FILE *out, const FoldedFinding *folded) {
    const Finding *finding = folded->first;
    html_print(out, "<div class=\"note %s\"><p><b>%s: %s</b> <span class=\"quiet\">",
               page_finding_tone(finding), SEVERITY_NAMES[finding->severity], finding->kind);
    if (folded->count > 1)
        html_print(out, "%s times, ", costs_count(folded->count).text);
    OWNED char *datasets = folded_datasets(folded);
    html_print(out, "on %s</span></p><p>", datasets);
    page_text_with_names(out, finding->message);
    fputs("</p><p class=\"quiet\">", out);
    page_text_with_names(out, finding->cause);
    fputs("</p></div>\n", out);
}

void page_place(FILE *out, const Record *record, const Place *place) {
    html_print(out, "<a class=\"place\" href=\"#L%d-%d\" data-file=\"%s\" data-line=\"%d\">",
               page_source_number(record, place), place->line, place->file, place->line);
    html_print(out, "<span>%s:%d</span><code>%s</code></a>\n", path_name(place->file), place->line,
               place->text ?: "");
}

static void print_findings(FILE *out, const Record *record, FoldedFindings findings) {
    if (findings.count > 0)
        fputs("<h2>Findings</h2>\n", out);
    FOR_EACH (folded, findings) {
        fputs("<section class=\"card finding\">", out);
        page_finding(out, folded);
        FOR_EACH (place, folded->first->locations)
            if (!finding_repeats_place(folded->first, place))
                page_place(out, record, place);
        fputs("</section>\n", out);
    }
}

static void print_counters(FILE *out, const Record *record, const CaseResult *counted,
                           Arena *arena) {
    const Kernel *kernels = counted->checks.kernels.items;
    const size_t count = MIN(counted->checks.kernels.count, MOST_KERNELS);
    html_print(out, "<h2>Counters <small>on dataset %s%s%s", counted->name,
               *counted->label ? ", " : "", counted->label);
    if (count < counted->checks.kernels.count)
        html_print(out, ", for the first %d kernels", MOST_KERNELS);
    fputs("</small></h2>\n", out);
    fputs("<section class=\"card scroll\"><table><tr><th>", out);
    for (size_t i = 0; i < count; i++)
        html_print(out, "<th class=\"number\"><code>%s</code>", kernels[i].name);
    if (costs_has_device_row(&counted->checks)) {
        fputs("<tr><td class=\"label\">device", out);
        for (size_t i = 0; i < count; i++)
            html_print(out, "<td class=\"number\">%d", kernels[i].device);
    }
    CounterRows rows = costs_rows(&counted->checks, arena);
    FOR_EACH (row, rows) {
        html_print(out, "<tr><td class=\"label\">%s", costs_row_label(*row).text);
        for (size_t i = 0; i < count; i++)
            html_print(out, "<td class=\"number\">%s", costs_cell(&kernels[i], *row).text);
        fputc('\n', out);
    }
    fputs("</table></section>\n", out);
    page_estimate(out, record, &counted->checks, count);
}

static void print_page(FILE *out, const Record *record) {
    OWNED_ARENA arena = {0};
    FoldedFindings findings = findings_of_record(record, &arena);
    const CaseResult *counted = record_busiest_case(record);
    html_begin(out, arena_text(&arena, "%s: %s", record->title, status_name(record->status)),
               false);
    fputs("<main>\n", out);
    print_header(out, record);
    print_marks(out, record);
    if (*record->compiler_output)
        html_print(out, "<h2>The compiler said</h2>\n<pre class=\"card\">%s</pre>\n",
                   record->compiler_output);
    print_findings(out, record, findings);
    page_explanation(out, record);
    page_cases(out, record);
    page_sources(out, record, findings, counted);
    if (counted)
        print_counters(out, record, counted, &arena);
    // support/output.c knows a page of ours by this ending.
    fputs("<footer>wb " WB_VERSION "</footer>\n</main>\n", out);
    html_end(out);
}

char *page_html(const Record *record) {
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    print_page(out, record);
    fclose(out);
    return allocated(text);
}
