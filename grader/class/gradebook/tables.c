// The grades as tables, for scripts and for a spreadsheet.
#include "class/gradebook/gradebook.h"

#include "class/gradebook/by_hand.h"
#include "class/gradebook/sheet.h"
#include "support/json.h"

static void add_student(cJSON *students, const Gradebook *book, const Grade *grade) {
    const StoredResult *result = grade->result;
    cJSON *row = json_append_object(students);
    json_set_text(row, "id", "%s", grade->student->id);
    json_set_text(row, "name", "%s", grade->student->name);
    json_set(row, "late", cJSON_CreateBool(grade->late));
    json_set_text(row, "status", "%s", status_name(result->status));
    json_set(row, "score",
             grade_has_score(grade) ? cJSON_CreateNumber(result->score) : cJSON_CreateNull());
    json_set_number(row, "max_score", book->assignment->max_score);
    json_set(row, "solution_exists", cJSON_CreateBool(result->solution_exists));
    json_set_text(row, "file", "%s", result->file);
    if (grade->has_page)
        json_set_text(row, "feedback", "feedback/%s.html", grade->student->key);
    else
        json_set(row, "feedback", cJSON_CreateNull());
    if (!grade_has_score(grade))
        json_set_text(row, "review", "%s", result->message);
    add_similar_json(row, book, grade);
}

void print_grades_json(FILE *out, const Gradebook *book) {
    OWNED_JSON *document = allocated(cJSON_CreateObject());
    json_set_number(document, "format", 1);
    json_set_text(document, "assignment", "%s", book->assignment->name);
    cJSON *students = cJSON_AddArrayToObject(document, "students");
    FOR_EACH (grade, book->grades)
        add_student(students, book, grade);
    OWNED char *text = json_print(document);
    fputs(text, out);
}

void print_grades_csv(FILE *out, const Gradebook *book) {
    double max_score = book->assignment->max_score;
    fputs("id,name,late,status,score,max_score,solution_exists,file,review\n", out);
    FOR_EACH (grade, book->grades) {
        const StoredResult *result = grade->result;
        sheet_print_cell(out, grade->student->id, ',');
        sheet_print_cell(out, grade->student->name, ',');
        fprintf(out, "%s,%s,", grade->late ? "true" : "false", status_name(result->status));
        if (grade_has_score(grade))
            fprintf(out, "%.10g", gradebook_scale(book, grade, max_score));
        fprintf(out, ",%.10g,%s,", max_score, result->solution_exists ? "true" : "false");
        sheet_print_cell(out, result->file, ',');
        sheet_print_cell(out, grade_has_score(grade) ? "" : result->message, '\n');
    }
}
