#include "class/gradebook/similar_work.h"

#include "present/html.h"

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
        fprintf(out, "Similar work: %zu pair%s, listed in index.html\n", count, text_plural(count));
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
