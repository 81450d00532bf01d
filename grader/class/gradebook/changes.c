// What a rerun changed. The last grades.json is the measure, because it is what the instructor
// last took away, however many runs were interrupted since.
#include "class/gradebook/gradebook.h"

#include "support/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *id, *name;
    double score; // NAN for none
    bool is_present;
} EarlierGrade;

typedef LIST_OF(EarlierGrade) EarlierGrades;

static int by_id_and_name(const void *left, const void *right) {
    const EarlierGrade *a = left, *b = right;
    return strcmp(a->id, b->id) ?: strcmp(a->name, b->name);
}

static int by_id(const void *left, const void *right) {
    return strcmp(((const EarlierGrade *)left)->id, ((const EarlierGrade *)right)->id);
}

// A new roster changes names, so a name only tells apart those who share an id.
static EarlierGrade *find_earlier(const EarlierGrades *earlier, const Student *student) {
    EarlierGrade wanted = {.id = student->id, .name = student->name};
    EarlierGrade *found =
        bsearch(&wanted, earlier->items, earlier->count, sizeof wanted, by_id_and_name);
    if (found)
        return found;
    found = bsearch(&wanted, earlier->items, earlier->count, sizeof wanted, by_id);
    return found && !found->is_present ? found : NULL;
}

static EarlierGrades read_earlier(const char *path, Arena *arena) {
    EarlierGrades earlier = {0};
    OWNED_JSON *json = json_read(path, &(Failure){0});
    const cJSON *student;
    cJSON_ArrayForEach (student, json_get(json, "students")) {
        if (json_is(student, "status", "missing") && !cJSON_IsNumber(json_get(student, "score")))
            continue;
        *LIST_ADD(arena, earlier) = (EarlierGrade){
            .id = arena_copy(arena, json_text(student, "id")),
            .name = arena_copy(arena, json_text(student, "name")),
            .score = cJSON_GetNumberValue(json_get(student, "score")),
        };
    }
    return earlier;
}

static const char *describe(Arena *arena, double score) {
    return isnan(score) ? "no score" : arena_text(arena, "%.10g", score);
}

void gradebook_note_changes(Gradebook *book, const char *earlier_grades) {
    OWNED_ARENA arena = {0};
    EarlierGrades earlier = read_earlier(earlier_grades, &arena);
    if (!earlier.count)
        return;
    qsort(earlier.items, earlier.count, sizeof(EarlierGrade), by_id_and_name);
    FOR_EACH (grade, book->grades) {
        if (grade->student->is_missing && !grade->has_score)
            continue;
        EarlierGrade *found = find_earlier(&earlier, grade->student);
        const char *now = describe(&arena, grade->has_score ? grade->score : NAN);
        if (!found) {
            gradebook_note(book, NOTICE_SCORE_CHANGED, grade, " is new, with %s", now);
            continue;
        }
        found->is_present = true;
        const char *before = describe(&arena, found->score);
        if (strcmp(before, now) != 0)
            gradebook_note(book, NOTICE_SCORE_CHANGED, grade, " went from %s to %s", before, now);
    }
    FOR_EACH (gone, earlier)
        if (!gone->is_present) {
            OWNED char *label = student_label(gone->name, gone->id);
            gradebook_note(book, NOTICE_GONE, NULL, "%s had %s", label,
                           describe(&arena, gone->score));
        }
}
