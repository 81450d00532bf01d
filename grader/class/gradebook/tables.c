// The grades as tables, for scripts and for a spreadsheet.
#include "class/gradebook/gradebook.h"

#include "class/csv/sheet.h"
#include "class/gradebook/similar_work.h"
#include "class/term/roster.h"
#include "support/json.h"

static const char *roster_id(const Student *student) {
    return student->person ? person_id(student->person) : "";
}

static void add_term(cJSON *row, const Grade *grade) {
    const StoredResult *result = grade->result;
    json_set(row, "machine_score",
             result_has_score(result) ? cJSON_CreateNumber(result->score) : cJSON_CreateNull());
    if (grade->student->person)
        json_set_text(row, "roster_id", "%s", roster_id(grade->student));
    if (grade->submitted)
        json_set_text(row, "submitted", "%s", course_time_text(grade->submitted).text);
    if (grade->due)
        json_set_text(row, "due", "%s", course_time_text(grade->due).text);
    if (grade->submitted && grade->due) {
        json_set_number(row, "days_late", grade->days_late);
        json_set_number(row, "penalty", grade->penalty);
    }
    if (grade->adjustment.add != 0)
        json_set_number(row, "add", grade->adjustment.add);
    if (grade->adjustment.comment)
        json_set_text(row, "comment", "%s", grade->adjustment.comment);
}

static void add_student(cJSON *students, const Gradebook *book, const Grade *grade) {
    const StoredResult *result = grade->result;
    cJSON *row = json_append_object(students);
    json_set_text(row, "id", "%s", grade->student->id);
    json_set_text(row, "name", "%s", grade->student->name);
    json_set(row, "late", cJSON_CreateBool(grade->late));
    json_set_text(row, "status", "%s", grade_status_name(grade));
    json_set(row, "score",
             grade->has_score ? cJSON_CreateNumber(grade->score) : cJSON_CreateNull());
    json_set_number(row, "max_score", book->assignment->max_score);
    json_set(row, "solution_exists", cJSON_CreateBool(result->solution_exists));
    json_set_text(row, "file", "%s", result->file);
    if (grade->has_page)
        json_set_text(row, "feedback", "feedback/%s.html", grade->student->key);
    else
        json_set(row, "feedback", cJSON_CreateNull());
    if (!grade->has_score)
        json_set_text(row, "review", "%s", result->message);
    add_term(row, grade);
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
    fputs("id,name,late,status,score,max_score,solution_exists,file,review,"
          "machine_score,days_late,penalty,comment,roster_id\n",
          out);
    FOR_EACH (grade, book->grades) {
        const StoredResult *result = grade->result;
        sheet_print_cell(out, grade->student->id, ',');
        sheet_print_cell(out, grade->student->name, ',');
        fprintf(out, "%s,%s,", grade->late ? "true" : "false", grade_status_name(grade));
        if (grade->has_score)
            fprintf(out, "%.10g", gradebook_scale(book, grade, max_score));
        fprintf(out, ",%.10g,%s,", max_score, result->solution_exists ? "true" : "false");
        sheet_print_cell(out, result->file, ',');
        sheet_print_cell(out, grade->has_score ? "" : result->message, ',');
        if (result_has_score(result))
            fprintf(out, "%.10g", result->score);
        if (grade->submitted && grade->due)
            fprintf(out, ",%d,%.10g,", grade->days_late, grade->penalty);
        else
            fputs(",,,", out);
        sheet_print_cell(out, grade->adjustment.comment ?: "", ',');
        sheet_print_cell(out, roster_id(grade->student), '\n');
    }
}
