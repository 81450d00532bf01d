#include "class/gradebook/gradebook.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    void (*print)(FILE *out, const Gradebook *book);
} FILES[] = {
    {"grades.csv", print_grades_csv},   {"canvas.csv", print_canvas_csv},
    {"junit.xml", print_junit},         {"index.html", print_index},
    {"grades.json", print_grades_json},
};

cJSON *gradebook_result(const Gradebook *book, const Grade *grade) {
    return store_load(book->store, grade->student, grade->fingerprint);
}

static void fill_in(Grade *grade, const cJSON *result) {
    grade->status = status_named(json_text(result, "status"));
    grade->score = json_number(result, "score");
    grade->solution_exists = json_flag(result, "solution_exists");
    grade->retry = json_flag(result, "retry");
    grade->file = text_copy(json_text(result, "file"));
    if (!cJSON_IsNumber(json_get(result, "score")))
        grade->review = text_copy(json_text(result, "message"));
}

bool gradebook_collect(Gradebook *book, const Roster *roster, const uint64_t *fingerprints,
                       Failure *failure) {
    book->max_score = book->assignment->max_score;
    book->grades = allocated(calloc(roster->count, sizeof(Grade)));
    for (size_t i = 0; i < roster->count; i++) {
        Grade *grade = &book->grades[book->count++];
        *grade = (Grade){.student = &roster->students[i], .fingerprint = fingerprints[i]};
        OWNED_JSON *result = gradebook_result(book, grade);
        if (!result)
            return fail(failure, "the result of %s was not saved: run this again",
                        grade->student->name);
        fill_in(grade, result);
    }
    return true;
}

double gradebook_scale(const Gradebook *book, const Grade *grade, double points) {
    if (book->max_score <= 0)
        return grade->status == STATUS_PASSED ? points : 0;
    return round(100 * grade->score * points / book->max_score) / 100;
}

size_t gradebook_count_status(const Gradebook *book, Status status) {
    size_t count = 0;
    for (size_t i = 0; i < book->count; i++)
        count += book->grades[i].status == status;
    return count;
}

bool gradebook_write(const Gradebook *book, Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        OWNED char *text = NULL;
        size_t size;
        FILE *out = allocated(open_memstream(&text, &size));
        FILES[i].print(out, book);
        fclose(out);
        OWNED char *path = path_join(book->store->folder, FILES[i].name);
        if (!file_write(path, allocated(text), size, failure))
            return false;
    }
    return true;
}

void gradebook_free(Gradebook *book) {
    for (size_t i = 0; i < book->count; i++) {
        free(book->grades[i].file);
        free(book->grades[i].review);
    }
    free(book->grades);
}

void print_class_summary(FILE *out, const Gradebook *book) {
    size_t unscored = 0;
    for (Status status = STATUS_PASSED + 1; status-- > 0;)
        if (gradebook_count_status(book, status))
            fprintf(out, "%6zu  %s\n", gradebook_count_status(book, status), status_name(status));
    for (size_t i = 0; i < book->count; i++) {
        const Grade *grade = &book->grades[i];
        if (grade->review)
            fprintf(out, "%s  %s: %s\n", unscored++ ? "" : "Without a score, for your review:\n",
                    grade->student->key, grade->review);
    }
}
