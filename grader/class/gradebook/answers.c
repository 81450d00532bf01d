// The answers to the handout's questions, as a section of index.html.
#include "class/gradebook/gradebook.h"

#include "present/html.h"
#include "present/page_parts.h"

static const char STYLE[] =
    "<style>"
    ".answers summary{flex-wrap:nowrap}.answers summary span{flex:1}"
    ".answers summary b,.answers summary small{white-space:nowrap}"
    ".answers td{vertical-align:top}.answers td:not(:last-child){white-space:nowrap}"
    ".answers td:last-child{width:100%;white-space:pre-wrap;overflow-wrap:anywhere}"
    ".answers details>p{padding:8px 16px;border-top:1px solid var(--rule)}"
    "</style>\n";

// Part 0 is what stands under no question.
static const char *answer_of(const Grade *grade, size_t part) {
    return grade->answers.texts.count ? grade->answers.texts.items[part] : "";
}

static int count_answers(const Gradebook *book, size_t part) {
    int count = 0;
    FOR_EACH (grade, book->grades)
        count += *answer_of(grade, part) != '\0';
    return count;
}

static void print_answer_table(FILE *out, const Gradebook *book, size_t part) {
    fputs("<table><tr><th>Name</th><th>ID</th><th>Answer</th></tr>\n", out);
    FOR_EACH (grade, book->grades)
        if (*answer_of(grade, part))
            html_print(out, "<tr><td>%s</td><td>%s</td><td>%s</td></tr>\n", grade->student->name,
                       grade->student->id, answer_of(grade, part));
    fputs("</table>\n", out);
}

static void print_question(FILE *out, const Gradebook *book, size_t number) {
    int answered = count_answers(book, number), listed = 0, handed_in = 0;
    FOR_EACH (grade, book->grades)
        handed_in += !grade->student->is_missing;
    html_print(out, "<details><summary><b>%d.</b><span>", (int)number);
    page_text_with_names(out, book->questions.items[number - 1]);
    html_print(out, "</span><small>%d of %d</small></summary>\n", answered, handed_in);
    if (answered)
        print_answer_table(out, book, number);
    FOR_EACH (grade, book->grades)
        if (!grade->student->is_missing && !*answer_of(grade, number)) {
            fputs(listed++ ? ", " : "<p class=\"quiet\">No answer: ", out);
            html_print(out, "%s", grade->student->label);
        }
    fputs(listed ? "</p></details>\n" : "</details>\n", out);
}

void print_answers(FILE *out, const Gradebook *book) {
    if (!book->questions.count)
        return;
    fputs("<h2 id=\"answers\">Answers to the questions</h2>\n", out);
    bool has_any = false;
    FOR_EACH (grade, book->grades) {
        has_any |= grade->answers.texts.count || grade->answers.problem;
        if (grade->answers.problem)
            html_print(out, "<p class=\"card note warn\">%s: %s.</p>\n", grade->student->label,
                       grade->answers.problem);
    }
    if (!has_any) {
        fputs("<p class=\"quiet\">Nobody handed in an answers.md.</p>\n", out);
        return;
    }
    fprintf(out, "%s<div class=\"card answers\">\n", STYLE);
    for (size_t number = 1; number <= book->questions.count; number++)
        print_question(out, book, number);
    if (count_answers(book, 0)) {
        html_print(out,
                   "<details><summary><span>Written under no question</span><small>%d</small>"
                   "</summary>\n",
                   count_answers(book, 0));
        print_answer_table(out, book, 0);
        fputs("</details>\n", out);
    }
    fputs("</div>\n<p class=\"quiet\">To give points, put the student's <code>id</code> and the "
          "points to <code>add</code> in adjustments.csv, and grade again.</p>\n",
          out);
}
