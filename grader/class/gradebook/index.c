// index.html: the instructor's view of the class.
#include "class/gradebook/troubles.h"

#include "present/html.h"

#include <ctype.h>

enum { BINS = 11, MOST_TROUBLES = 10 };

static const char STYLE[] =
    "<style>"
    ".bins{display:flex;gap:4px;align-items:flex-end;padding:16px}"
    ".bins>div{flex:1;min-width:0;text-align:center;font-size:.8rem}"
    ".bins i{display:block;background:var(--accent);min-height:1px;border-radius:3px 3px 0 0}"
    ".badge{margin:8px 6px 0 0}td .badge{margin:0}td a{white-space:nowrap}"
    "#class th button{all:unset;cursor:pointer}"
    "#class th button:focus-visible{outline:auto}"
    "[aria-sort=ascending]:after{content:' \\25b2'}[aria-sort=descending]:after{content:' \\25bc'}"
    "</style>\n";

// Scores sort as numbers, with the missing ones lowest.
static const char SORTING[] =
    "<script>\n"
    "const table = document.getElementById('class'), heads = [...table.tHead.rows[0].cells];\n"
    "const words = new Intl.Collator(undefined, {numeric: true}).compare;\n"
    "heads.forEach((head, column) => head.onclick = () => {\n"
    "  const sign = head.getAttribute('aria-sort') == 'ascending' ? -1 : 1;\n"
    "  heads.forEach(other => other.removeAttribute('aria-sort'));\n"
    "  head.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');\n"
    "  const order = (a, b) => a.dataset.score ? a.dataset.score - b.dataset.score\n"
    "                                          : words(a.textContent, b.textContent);\n"
    "  const rows = [...table.tBodies[0].rows];\n"
    "  rows.sort((a, b) => sign * order(a.cells[column], b.cells[column]));\n"
    "  table.tBodies[0].replaceChildren(...rows);\n"
    "});\n"
    "</script>\n";

static void print_link(FILE *out, const Student *student) {
    fputs("<a href=\"feedback/", out);
    for (const unsigned char *c = (const unsigned char *)student->key; *c; c++)
        fprintf(out, isalnum(*c) || *c == '_' || *c == '-' || *c == '.' ? "%c" : "%%%02X", *c);
    html_print(out, ".html\">%s</a>", student->name);
}

static void print_badge(FILE *out, Status status, const char *prefix) {
    const char *tone = status == STATUS_PASSED   ? "good"
                       : status >= STATUS_DEFECT ? "warn"
                       : status_is_ours(status)  ? "idle"
                                                 : "bad";
    html_print(out, "<span class=\"badge %s\">%s%s</span>", tone, prefix, status_name(status));
}

static void print_overview(FILE *out, const Gradebook *book) {
    int scored = 0;
    double sum = 0;
    for (size_t i = 0; i < book->count; i++) {
        scored += !book->grades[i].review;
        sum += book->grades[i].score;
    }
    html_print(out, "<h1>%s</h1>\n<p>%d of %d scored", book->assignment->title, scored,
               (int)book->count);
    if (scored)
        html_print(out, ", with a mean of %.1f out of %g", sum / scored, book->max_score);
    fputs(book->has_leaderboard ? ". <a href=\"leaderboard.html\">Leaderboard</a>" : ".", out);
    fputs("</p>\n<p>", out);
    for (Status status = STATUS_PASSED + 1; status-- > 0;) {
        size_t count = gradebook_count_status(book, status);
        OWNED char *prefix = text_format("%zu ", count);
        if (count)
            print_badge(out, status, prefix);
    }
    fputs("</p>\n", out);
}

static void print_review(FILE *out, const Gradebook *book) {
    int listed = 0;
    for (const Grade *grade = book->grades; grade < book->grades + book->count; grade++)
        if (grade->review) {
            fputs(listed++ ? "" : "<h2>Without a score, for your review</h2>\n<div class=\"card\">",
                  out);
            fputs("<p class=\"note warn\">", out);
            print_link(out, grade->student);
            html_print(out, ": %s</p>\n", grade->review);
        }
    fputs(listed ? "</div>\n" : "", out);
}

static void print_distribution(FILE *out, const Gradebook *book) {
    int bins[BINS] = {0}, tallest = 1;
    for (const Grade *grade = book->grades; grade < book->grades + book->count; grade++) {
        int bin = (int)(gradebook_scale(book, grade, 100) / 10);
        if (!grade->review && bin >= 0 && bin < BINS && ++bins[bin] > tallest)
            tallest = bins[bin];
    }
    fputs("<h2>Score distribution</h2>\n<div class=\"card bins\">", out);
    for (int bin = 0; bin < BINS; bin++)
        html_print(out, "<div><b>%d</b><i style=\"height:%dpx\"></i>%d%s</div>", bins[bin],
                   120 * bins[bin] / tallest, 10 * bin, bin < BINS - 1 ? "+" : "%");
    fputs("</div>\n", out);
}

static void print_troubles(FILE *out, const char *heading, const Troubles *troubles) {
    html_print(out, "<h2>%s</h2>\n", heading);
    if (!troubles->count) {
        fputs("<p class=\"quiet\">None.</p>\n", out);
        return;
    }
    fputs("<div class=\"card scroll\"><table>"
          "<tr><th>Students</th><th>What</th><th>For example</th></tr>\n",
          out);
    for (size_t i = 0; i < troubles->count && i < MOST_TROUBLES; i++)
        html_print(out, "<tr><td>%d</td><td>%s</td><td>%s</td></tr>\n", troubles->items[i].students,
                   troubles->items[i].name, troubles->items[i].example);
    fputs("</table></div>\n", out);
}

static void print_row(FILE *out, const Grade *grade) {
    fputs("<tr><td>", out);
    print_link(out, grade->student);
    html_print(out, "</td><td>%s</td>", grade->student->id);
    if (grade->review)
        fputs("<td data-score=\"-1\">none</td>", out);
    else
        html_print(out, "<td data-score=\"%g\">%g</td>", grade->score, grade->score);
    fputs("<td>", out);
    print_badge(out, grade->status, "");
    html_print(out, "</td><td>%s</td><td>%s</td></tr>\n", grade->student->late ? "late" : "",
               grade->file);
}

static void print_students(FILE *out, const Gradebook *book) {
    static const char *const columns[] = {"Name", "ID", "Score", "Status", "Late", "File"};
    fputs("<h2>Students</h2>\n<div class=\"card scroll\"><table id=\"class\"><thead><tr>", out);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        html_print(out, "<th><button>%s</button></th>", columns[i]);
    fputs("</tr></thead><tbody>\n", out);
    for (size_t i = 0; i < book->count; i++)
        print_row(out, &book->grades[i]);
    fprintf(out, "</tbody></table></div>\n%s", SORTING);
}

void print_index(FILE *out, const Gradebook *book) {
    OWNED_TROUBLES failures = {0};
    OWNED_TROUBLES findings = {0};
    troubles_count(book, &failures, &findings);
    html_begin(out, book->assignment->title, true);
    fprintf(out, "%s<main>\n", STYLE);
    print_overview(out, book);
    print_review(out, book);
    print_distribution(out, book);
    print_troubles(out, "Commonest failures", &failures);
    print_troubles(out, "Commonest findings", &findings);
    print_students(out, book);
    fputs("</main>\n", out);
    html_end(out);
}
