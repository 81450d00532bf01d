#include "class/publish.h"

#include "class/answers/questions.h"
#include "class/gradebook/canvas.h"
#include "class/gradebook/moodle.h"
#include "class/gradebook/similar_work.h"
#include "class/similar/folder.h"
#include "class/term/feedback.h"

#include <stdlib.h>
#include <string.h>

static const char MOODLE_FILE[] = "moodle.csv", GRADES_FILE[] = "grades.json";
static const char FEEDBACK_FILE[] = "feedback.zip";
static const char *const LEADERBOARD_FILES[] = {"leaderboard.json", "leaderboard.html", NULL};

// The next run lists what changed since grades.json, so that is written last.
static const struct {
    const char *name;
    GradebookPrinter *print;
} FILES[] = {
    {"grades.csv", print_grades_csv}, {"canvas.csv", print_canvas_csv}, {"junit.xml", print_junit},
    {"index.html", print_index},      {GRADES_FILE, print_grades_json},
};

Strings publish_file_names(bool has_worksheet, bool has_leaderboard) {
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        strings_add(&names, "%s", FILES[i].name);
    strings_add(&names, "%s", FEEDBACK_FILE);
    if (has_worksheet)
        strings_add(&names, "%s", MOODLE_FILE);
    if (has_leaderboard)
        strings_add_all(&names, LEADERBOARD_FILES);
    return names;
}

static unsigned count_rounds(const Marking *marking) {
    unsigned rounds = 0;
    FOR_EACH (entry, marking->entries)
        if (!entry->machine_failed && entry->result.provenance.round >= rounds)
            rounds = entry->result.provenance.round + 1;
    return rounds;
}

static StoreFile text_file(const char *name, char *text) {
    return (StoreFile){name, text, strlen(text)};
}

static bool write_gradebook(Gradebook *book, const Term *term, const Worksheet *worksheet,
                            unsigned rounds, Store *store, Failure *failure) {
    StoreFile files[COUNT_OF(FILES) + 2], zip = {.name = FEEDBACK_FILE};
    size_t count = 0;
    OWNED char *earlier = path_join(store->folder, GRADES_FILE);
    // Each step adds to the gradebook what later ones use.
    MoodleMatch rows = worksheet ? moodle_read(worksheet, book) : (MoodleMatch){0};
    term_settle(term, book);
    gradebook_note_results(book);
    gradebook_note_changes(book, earlier);
    canvas_place_grades(book, worksheet);
    if (!feedback_prepare(book, store, &zip, failure))
        return false;
    if (zip.text)
        files[count++] = zip;
    if (worksheet)
        files[count++] = text_file(MOODLE_FILE, moodle_fill(worksheet, rows, book));
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        files[count++] = text_file(FILES[i].name, gradebook_text(book, FILES[i].print));
    bool written = store_publish(store, files, count, rounds, failure);
    for (size_t i = 0; i < count; i++)
        free(files[i].text);
    return written;
}

static bool write_leaderboard(const Marking *marking, Store *store, Failure *failure) {
    bool written = marking_rank(marking, failure);
    for (const char *const *name = LEADERBOARD_FILES; written && *name; name++)
        written = store_adopt(store, *name, failure);
    return written;
}

static void add_answers(Gradebook *book) {
    book->questions = questions_read(book->assignment, &book->arena);
    FOR_EACH (grade, book->grades)
        if (book->questions.count)
            grade->answers = answers_collect(grade->student, grade->result->file, &book->questions,
                                             &book->arena);
}

bool publish(const GradeOptions *options, const Marking *marking, const Term *term,
             const Worksheet *worksheet, Store *store, Failure *failure) {
    OWNED_GRADEBOOK book = {.assignment = marking->examiner->assignment,
                            .canvas_column = options->column,
                            .canvas_points = options->points,
                            .has_worksheet = worksheet,
                            .has_leaderboard = options->bench};
    FOR_EACH (entry, marking->entries)
        gradebook_add(&book, entry->student, &entry->result, !entry->machine_failed);
    add_answers(&book);
    book.similarity = similar_folder_update(marking, &book.arena);
    term_add_missing(term, &book);
    if (!write_gradebook(&book, term, worksheet, count_rounds(marking), store, failure))
        return false;
    print_class_summary(stdout, &book);
    print_similar_summary(stdout, &book);
    OWNED char *index = path_join(options->out, "index.html");
    printf("The gradebook is ready: open %s\n", index);
    fflush(stdout);
    return !options->bench || write_leaderboard(marking, store, failure);
}
