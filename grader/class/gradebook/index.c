// index.html: the instructor's view of the class.
#include "class/gradebook/tally.h"

#include "class/gradebook/similar_work.h"
#include "present/html.h"
#include "present/page_parts.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { BINS = 11, MOST_TALLY_LINES = 10 };

static const char STYLE[] =
    "<style>"
    "main{max-width:1280px}nav{margin-top:12px}nav a{margin-right:16px}"
    ".bins{display:flex;gap:4px;align-items:flex-end;padding:16px}"
    ".bins>div{flex:1;min-width:0;text-align:center;font-size:.8rem}"
    ".bins i{display:block;background:var(--accent);min-height:1px;border-radius:3px 3px 0 0}"
    ".badge{margin:8px 6px 0 0}td .badge{margin:0}td a{white-space:nowrap}"
    ".notices{margin:0;padding:10px 16px 10px 34px;max-height:20em;overflow:auto}"
    ".notices li{margin:4px 0;overflow-wrap:anywhere}"
    "#class th,#class td{padding-inline:12px}#class td{white-space:nowrap}"
    "#class td.remark{min-width:16em;white-space:pre-line;overflow-wrap:anywhere}"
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

static void print_link(FILE *out, const Grade *grade, const char *text) {
    if (!grade->has_page) {
        html_print(out, "%s", text);
        return;
    }
    fputs("<a href=\"feedback/", out);
    for (const unsigned char *c = (const unsigned char *)grade->student->key; *c; c++)
        fprintf(out, isalnum(*c) || *c == '_' || *c == '-' || *c == '.' ? "%c" : "%%%02X", *c);
    html_print(out, ".html\">%s</a>", text);
}

static void print_badge(FILE *out, Status status, const char *prefix) {
    html_print(out, "<span class=\"badge %s\">%s%s</span>", status_tone(status), prefix,
               status_name(status));
}

static void print_overview(FILE *out, const Gradebook *book) {
    int scored = 0, missing = 0;
    double sum = 0;
    FOR_EACH (grade, book->grades) {
        missing += grade->student->is_missing;
        scored += grade->has_score;
        sum += grade->has_score ? grade->score : 0;
    }
    html_print(out, "<h1>%s</h1>\n<p>%d of %d scored", book->assignment->title, scored,
               (int)book->grades.count);
    if (scored)
        html_print(out, ", with a mean of %.1f out of %g", sum / scored,
                   book->assignment->max_score);
    fputs(".</p>\n<p>", out);
    for (size_t i = STATUS_COUNT; i-- > 0;) {
        size_t count = gradebook_count_status(book, STATUS_PRECEDENCE[i]);
        OWNED char *prefix = text_format("%zu ", count);
        if (count)
            print_badge(out, STATUS_PRECEDENCE[i], prefix);
    }
    if (missing)
        html_print(out, "<span class=\"badge idle\">%d missing</span>", missing);
    fputs("</p>\n", out);
}

static void print_navigation(FILE *out, const Gradebook *book) {
    fputs("<nav><a href=\"#similar\">Similar work</a><a href=\"#students\">Students</a>", out);
    if (book->questions.count)
        fputs("<a href=\"#answers\">Answers</a>", out);
    if (book->has_leaderboard)
        fputs("<a href=\"leaderboard.html\">Leaderboard</a>", out);
    fputs("</nav>\n", out);
}

// A long list scrolls, so its heading says how long it is.
static void print_notices(FILE *out, const Gradebook *book, NoticeKind kind) {
    int count = 0;
    FOR_EACH (notice, book->notices)
        count += notice->kind == kind;
    if (!count)
        return;
    html_print(out, "<h2>%s<small>%d</small></h2>\n<ul class=\"card notices\">",
               notice_heading(kind), count);
    FOR_EACH (notice, book->notices) {
        if (notice->kind != kind)
            continue;
        fputs("<li>", out);
        if (notice->grade)
            print_link(out, notice->grade, notice->grade->student->label);
        html_print(out, "%s</li>\n", notice->text);
    }
    fputs("</ul>\n", out);
}

static void print_distribution(FILE *out, const Gradebook *book) {
    int bins[BINS] = {0}, tallest = 1;
    FOR_EACH (grade, book->grades) {
        int bin = (int)(fmin(gradebook_scale(book, grade, 100), 100) / 10);
        if (grade->has_score && bin >= 0 && ++bins[bin] > tallest)
            tallest = bins[bin];
    }
    fputs("<h2>Score distribution</h2>\n<div class=\"card bins\">", out);
    for (int bin = 0; bin < BINS; bin++)
        html_print(out, "<div><b>%d</b><i style=\"height:%dpx\"></i>%d%s</div>", bins[bin],
                   120 * bins[bin] / tallest, 10 * bin, bin < BINS - 1 ? "+" : "%");
    fputs("</div>\n", out);
}

static void print_tally(FILE *out, const char *heading, Tally tally) {
    html_print(out, "<h2>%s</h2>\n", heading);
    if (!tally.count) {
        fputs("<p class=\"quiet\">None.</p>\n", out);
        return;
    }
    fputs("<div class=\"card scroll\"><table>"
          "<tr><th>Students</th><th>What</th><th>For example</th></tr>\n",
          out);
    for (size_t i = 0; i < tally.count && i < MOST_TALLY_LINES; i++) {
        html_print(out, "<tr><td>%d</td><td>%s</td><td>", tally.items[i].students,
                   tally.items[i].name);
        page_text_with_names(out, tally.items[i].example);
        fputs("</td></tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void print_score(FILE *out, bool has_score, double score) {
    if (has_score)
        html_print(out, "<td data-score=\"%g\">%g</td>", score, score);
    else
        fputs("<td data-score=\"-1\">none</td>", out);
}

static void print_rule_cell(FILE *out, const StoredResult *result, const Rule *rule) {
    static const char *const cells[OUTCOME_COUNT] = {
        [OUTCOME_UNJUDGED] = "<td class=\"quiet\" title=\"not judged\">&ndash;</td>",
        [OUTCOME_MET] = "<td><span class=\"badge good\">met</span></td>",
        [OUTCOME_UNMET] = "<td><span class=\"badge bad\">unmet</span></td>"};
    Outcome outcome = OUTCOME_UNJUDGED;
    FOR_EACH (mark, result->marks)
        if (mark->kind == MARK_RULE && strcmp(mark->name, rule->name) == 0)
            outcome = mark->outcome;
    fputs(cells[outcome], out);
}

static bool has_comments(const Gradebook *book) {
    FOR_EACH (grade, book->grades)
        if (grade->adjustment.comment)
            return true;
    return false;
}

static void print_row(FILE *out, const Gradebook *book, const Grade *grade, bool with_comment) {
    const StoredResult *result = grade->result;
    fputs("<tr><td>", out);
    print_link(out, grade, grade->student->name);
    html_print(out, "</td><td>%s</td>", grade->student->id);
    print_score(out, grade->has_score, grade->score);
    print_score(out, result_has_score(result), result->score);
    fputs("<td>", out);
    if (grade->student->is_missing)
        html_print(out, "<span class=\"badge idle\">%s</span>", grade_status_name(grade));
    else
        print_badge(out, result->status, "");
    if (grade->days_late)
        html_print(out, "</td><td>%d day%s", grade->days_late, text_plural(grade->days_late));
    else
        html_print(out, "</td><td>%s", grade->late ? "late" : "");
    html_print(out, "</td><td>%s</td>", result->file);
    FOR_EACH (rule, book->assignment->rules)
        print_rule_cell(out, result, rule);
    if (with_comment)
        html_print(out, "<td class=\"remark\">%s</td>", grade->adjustment.comment ?: "");
    fputs("</tr>\n", out);
}

static void print_students(FILE *out, const Gradebook *book) {
    static const char *const columns[] = {"Name",   "ID",   "Score", "Autograder",
                                          "Status", "Late", "File"};
    const bool with_comments = has_comments(book);
    fputs("<h2 id=\"students\">Students</h2>\n<div class=\"card scroll\"><table "
          "id=\"class\"><thead><tr>",
          out);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        html_print(out, "<th><button>%s</button></th>", columns[i]);
    FOR_EACH (rule, book->assignment->rules)
        html_print(out, "<th><button>%s</button></th>", rule->name);
    if (with_comments)
        fputs("<th><button>Comment</button></th>", out);
    fputs("</tr></thead><tbody>\n", out);
    FOR_EACH (grade, book->grades)
        print_row(out, book, grade, with_comments);
    fprintf(out, "</tbody></table></div>\n%s", SORTING);
}

void print_index(FILE *out, const Gradebook *book) {
    OWNED_ARENA arena = {0};
    html_begin(out, book->assignment->title, true);
    fprintf(out, "%s<main>\n", STYLE);
    print_overview(out, book);
    print_navigation(out, book);
    for (NoticeKind kind = 0; kind < NOTICE_KIND_COUNT; kind++)
        print_notices(out, book, kind);
    print_distribution(out, book);
    print_tally(out, "Commonest failures", tally_failures(book, &arena));
    print_tally(out, "Commonest findings", tally_findings(book, &arena));
    print_similar_work(out, book);
    print_students(out, book);
    print_answers(out, book);
    fputs("</main>\n", out);
    html_end(out);
}
