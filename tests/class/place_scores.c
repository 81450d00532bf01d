// Usage: place_scores SUBMISSIONS OUT [WORKSHEET]
// `wb grade` without the compiler, so that a test can try hundreds of classes. A student's score
// is the number that their first file holds. Where it holds none, they have no score.
#include "class/gradebook/canvas.h"
#include "class/gradebook/moodle.h"

#include <stdlib.h>
#include <string.h>

static Failure failure;

static void require(bool worked) {
    if (!worked) {
        fprintf(stderr, "wb: %s\n", failure.message);
        exit(2);
    }
}

static const StoredResult *result_of(const Student *student, Arena *arena) {
    StoredResult *result = arena_allocate(arena, sizeof *result);
    *result = result_without_score(arena, "There is no number.");
    const Upload *file = student->handed_in.count ? &student->handed_in.items[0] : NULL;
    OWNED char *text = file && file->path ? file_read(file->path, 100, NULL, &failure) : NULL;
    char *end = text;
    result->score = text ? strtod(text, &end) : 0;
    if (end != text)
        result->status = STATUS_PASSED;
    return result;
}

// Takes over `text`.
static void write_output(const char *folder, const char *name, char *text) {
    OWNED char *path = path_join(folder, name);
    require(file_write(path, text, strlen(text), &failure));
    free(text);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    const char *out = argv[2];
    OWNED_INTAKE intake = {0};
    OWNED_GRADEBOOK book = {.assignment = &(Assignment){.name = "lab", .max_score = 100}};
    require(folder_make(out, &failure));
    require(intake_read(argv[1], out, &(Strings){0}, false, &intake, &failure));
    for (size_t i = 0; i < intake.count; i++)
        gradebook_add(&book, &intake.students[i], result_of(&intake.students[i], &book.arena),
                      true);
    gradebook_note_results(&book);
    canvas_place_grades(&book, argc > 3);
    if (argc > 3) {
        Worksheet worksheet = {0};
        require(worksheet_read(argv[3], &worksheet, &failure));
        write_output(out, "moodle.csv",
                     moodle_fill(&worksheet, moodle_read(&worksheet, &book), &book));
        worksheet_free(&worksheet);
    }
    write_output(out, "canvas.csv", gradebook_text(&book, print_canvas_csv));
    write_output(out, "grades.json", gradebook_text(&book, print_grades_json));
    print_class_summary(stdout, &book);
    return 0;
}
