#include "class/gradebook/canvas.h"

#include "class/csv/sheet.h"
#include "class/term/roster.h"

#include <strings.h>

// Canvas matches by its own id, then by login, which is what plain files are often named after.
// Any other number in those columns would match the wrong student, and a name alone a namesake.
static const char *canvas_id(const Student *student) {
    if (student->origin == FROM_CANVAS)
        return student->id;
    return student->person ? student->person->canvas_id : "";
}

static const char *login(const Student *student) {
    if (*canvas_id(student))
        return "";
    if (student->person && *student->person->login)
        return student->person->login;
    return origin_is_lms(student->origin) && student->origin != FROM_BLACKBOARD ? "" : student->id;
}

// Logins ignore letter case.
static const Grade *find_rival(const Gradebook *book, const Grade *grade) {
    const Student *student = grade->student;
    FOR_EACH (other, book->grades)
        if (other != grade && strcasecmp(canvas_id(other->student), canvas_id(student)) == 0 &&
            strcasecmp(login(other->student), login(student)) == 0)
            return other;
    return NULL;
}

static bool is_meant_for_canvas(const Gradebook *book) {
    FOR_EACH (grade, book->grades)
        if (origin_is_canvas(grade->student->origin) || *canvas_id(grade->student))
            return true;
    return book->canvas_column;
}

void canvas_place_grades(Gradebook *book, bool for_moodle) {
    bool for_canvas = is_meant_for_canvas(book);
    size_t by_login = 0;
    FOR_EACH (grade, book->grades) {
        const Student *student = grade->student;
        if (!grade->has_score) // a blank cell would erase a grade that was entered by hand
            continue;
        if (!*canvas_id(student) && !*login(student)) {
            if (for_canvas)
                gradebook_note(book, NOTICE_NOT_IN_CANVAS, grade, " has no Canvas id, since %s",
                               student->origin == FROM_MOODLE ? "the file came from Moodle"
                                                              : "the download is anonymous");
            continue;
        }
        const Grade *rival = find_rival(book, grade);
        grade->in_canvas = !rival;
        if (rival && (for_canvas || !for_moodle))
            gradebook_note(book, NOTICE_NOT_IN_CANVAS, grade, " is the same student as %s",
                           rival->student->label);
        else if (*login(student) && for_canvas)
            gradebook_note(book, NOTICE_NO_CANVAS_ID, grade,
                           " matches only if that is their login");
        else if (*login(student))
            by_login++;
    }
    if (by_login && !for_moodle)
        gradebook_note(book, NOTICE_NO_CANVAS_ID, NULL,
                       "Everyone: Canvas matches a student only if their file or folder is named "
                       "after their login");
}

void print_canvas_csv(FILE *out, const Gradebook *book) {
    double points = book->canvas_points > 0 ? book->canvas_points : book->assignment->max_score;
    fputs("Student,ID,SIS User ID,SIS Login ID,Section,", out);
    sheet_print_cell(out, book->canvas_column ? book->canvas_column : book->assignment->name, '\n');
    fprintf(out, "Points Possible,,,,,%.10g\n", points);
    FOR_EACH (grade, book->grades) {
        if (!grade->in_canvas)
            continue;
        sheet_print_cell(out, grade->student->name, ',');
        sheet_print_cell(out, canvas_id(grade->student), ',');
        fputc(',', out);
        sheet_print_cell(out, login(grade->student), ',');
        fprintf(out, ",%.10g\n", gradebook_scale(book, grade, points));
    }
}
