// The grades as tables: for scripts, for a spreadsheet, and for Canvas's gradebook import.
#include "class/gradebook/gradebook.h"

#include <string.h>

static void add_student(cJSON *students, const Gradebook *book, const Grade *grade) {
    cJSON *row = json_append_object(students);
    json_set_text(row, "id", "%s", grade->student->id);
    json_set_text(row, "name", "%s", grade->student->name);
    json_set(row, "late", cJSON_CreateBool(grade->student->late));
    json_set_text(row, "status", "%s", status_name(grade->status));
    json_set(row, "score", grade->review ? cJSON_CreateNull() : cJSON_CreateNumber(grade->score));
    json_set_number(row, "max_score", book->max_score);
    json_set(row, "solution_exists", cJSON_CreateBool(grade->solution_exists));
    json_set_text(row, "file", "%s", grade->file);
    json_set_text(row, "feedback", "feedback/%s.html", grade->student->key);
    if (grade->review)
        json_set_text(row, "review", "%s", grade->review);
}

void print_grades_json(FILE *out, const Gradebook *book) {
    OWNED_JSON *document = allocated(cJSON_CreateObject());
    json_set_number(document, "format", 1);
    json_set_text(document, "assignment", "%s", book->assignment->name);
    cJSON *students = cJSON_AddArrayToObject(document, "students");
    for (size_t i = 0; i < book->count; i++)
        add_student(students, book, &book->grades[i]);
    OWNED char *text = allocated(cJSON_Print(document));
    fprintf(out, "%s\n", text);
}

static bool starts_formula(const char *text) {
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \t\n\"");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(text, signs[i]))
            return true;
    return false;
}

// Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
static void print_cell(FILE *out, const char *text, char end) {
    bool quoted = strpbrk(text, ",;\"") != NULL;
    fputs(quoted ? "\"" : "", out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at == '\n' || *at == '\t' ? ' ' : *at, out);
    }
    fprintf(out, "%s%c", quoted ? "\"" : "", end);
}

static void print_score(FILE *out, const Gradebook *book, const Grade *grade, double points) {
    if (!grade->review)
        fprintf(out, "%.10g", gradebook_scale(book, grade, points));
}

void print_grades_csv(FILE *out, const Gradebook *book) {
    fputs("id,name,late,status,score,max_score,solution_exists,file,review\n", out);
    for (const Grade *grade = book->grades; grade < book->grades + book->count; grade++) {
        print_cell(out, grade->student->id, ',');
        print_cell(out, grade->student->name, ',');
        fprintf(out, "%s,%s,", grade->student->late ? "true" : "false", status_name(grade->status));
        print_score(out, book, grade, book->max_score);
        fprintf(out, ",%.10g,%s,", book->max_score, grade->solution_exists ? "true" : "false");
        print_cell(out, grade->file, ',');
        print_cell(out, grade->review ? grade->review : "", '\n');
    }
}

// Canvas matches by its own id, then by login, which is what plain files are often named after.
// Any other number in those columns would match the wrong student.
void print_canvas_csv(FILE *out, const Gradebook *book) {
    double points = book->canvas_points > 0 ? book->canvas_points : book->max_score;
    fputs("Student,ID,SIS User ID,SIS Login ID,Section,", out);
    print_cell(out, book->canvas_column ? book->canvas_column : book->assignment->name, '\n');
    fprintf(out, "Points Possible,,,,,%.10g\n", points);
    for (const Grade *grade = book->grades; grade < book->grades + book->count; grade++) {
        const Student *student = grade->student;
        print_cell(out, student->name, ',');
        print_cell(out, student->origin == FROM_CANVAS ? student->id : "", ',');
        fputc(',', out);
        print_cell(out, student->origin <= FROM_FOLDER ? student->id : "", ',');
        fputc(',', out);
        print_score(out, book, grade, points);
        fputc('\n', out);
    }
}
