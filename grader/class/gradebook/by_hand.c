#include "class/gradebook/by_hand.h"

#include "present/html.h"

#include <string.h>

static const char ANSWERS_STYLE[] =
    "<style>"
    ".answers summary{flex-wrap:nowrap}.answers summary span{flex:1}"
    ".answers summary b,.answers summary small{white-space:nowrap}"
    ".answers td{vertical-align:top}.answers td:not(:last-child){white-space:nowrap}"
    ".answers td:last-child{width:100%;white-space:pre-wrap;overflow-wrap:anywhere}"
    ".answers details>p{padding:8px 16px;border-top:1px solid var(--rule)}"
    "</style>\n";

static const Student *student_at(const Gradebook *book, size_t index) {
    return book->grades.items[index].student;
}

void add_similar_json(cJSON *row, const Gradebook *book, const Grade *grade) {
    size_t own = (size_t)(grade - book->grades.items);
    if (book->similarity.problem) {
        json_set(row, "similar", cJSON_CreateNull());
        return;
    }
    cJSON *list = json_set_list(row, "similar");
    FOR_EACH (pair, book->similarity.pairs) {
        if (pair->first != own && (pair->with_reference || pair->second != own))
            continue;
        cJSON *item = json_append_object(list);
        if (pair->with_reference) {
            json_set_flag(item, "reference", true);
        } else {
            const Student *other =
                student_at(book, pair->first == own ? pair->second : pair->first);
            json_set_text(item, "id", "%s", other->id);
            json_set_text(item, "name", "%s", other->name);
        }
        json_set_number(item, "percent", pair->percent);
        json_set_number(item, "tokens", pair->tokens);
        json_set_string(item, "page", pair->page);
    }
}

void print_similar_summary(FILE *out, const Gradebook *book) {
    size_t count = book->similarity.pairs.count;
    if (book->similarity.problem)
        fprintf(out, "Similar work was not looked for: %s\n", book->similarity.problem);
    else if (count)
        fprintf(out, "Similar work: %zu %s, listed in index.html\n", count,
                count == 1 ? "pair" : "pairs");
}

static void print_pair(FILE *out, const Gradebook *book, const Resemblance *pair) {
    html_print(out, "<tr><td>%s</td>", student_at(book, pair->first)->label);
    if (pair->with_reference)
        fputs("<td><i>the reference solution</i></td>", out);
    else
        html_print(out, "<td>%s</td>", student_at(book, pair->second)->label);
    html_print(out, "<td>%d</td><td>%d%%</td><td>", pair->tokens, pair->percent);
    if (pair->page)
        html_print(out, "<a href=\"%s\">Side by side</a>", pair->page);
    fputs("</td></tr>\n", out);
}

void print_similar_work(FILE *out, const Gradebook *book) {
    const Similarity *similarity = &book->similarity;
    fputs("<h2 id=\"similar\">Similar work</h2>\n", out);
    if (similarity->problem) {
        html_print(out, "<p class=\"note warn\">It was not looked for: %s</p>\n",
                   similarity->problem);
        return;
    }
    if (similarity->pairs.count) {
        fputs("<div class=\"card scroll\" style=\"max-height:24em\"><table><tr><th>Student</th>"
              "<th>Resembles</th><th>Tokens in common</th><th>Of the shorter</th><th></th></tr>\n",
              out);
        FOR_EACH (pair, similarity->pairs)
            print_pair(out, book, pair);
        fputs("</table></div>\n", out);
    }
    html_print(out, "<p class=\"quiet\">%s %s</p>\n",
               similarity->pairs.count
                   ? "This changes no score and proves nothing: short programs can agree by chance."
                   : "None.",
               similarity->has_reference ? "The reference solution was compared too."
                                         : "There was no reference solution to compare with.");
}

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

// Markdown's `code` is shown as code, and the rest as it is written.
static void print_question_text(FILE *out, const char *question) {
    OWNED char *copy = text_copy(question);
    char *rest = copy;
    for (bool is_code = false; rest; is_code = !is_code)
        html_print(out, is_code ? "<code>%s</code>" : "%s", strsep(&rest, "`"));
}

static void print_question(FILE *out, const Gradebook *book, size_t number) {
    int answered = count_answers(book, number), listed = 0, handed_in = 0;
    FOR_EACH (grade, book->grades)
        handed_in += !grade->student->is_missing;
    html_print(out, "<details><summary><b>%d.</b><span>", (int)number);
    print_question_text(out, book->questions.items[number - 1]);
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
    fprintf(out, "%s<div class=\"card answers\">\n", ANSWERS_STYLE);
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
