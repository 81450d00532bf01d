#include "class/store/manifest.h"

#include "assignment/built_in.h"
#include "class/csv/sheet.h"
#include "class/store/fingerprint.h"
#include "class/store/seeds.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char MANIFEST[] = "grading.json";
enum { FORMAT = 2 };

const LastingOptions NO_LASTING_OPTIONS = {
    .file = "", .column = "", .device = "", .due = "", .penalty = "", .timezone = ""};

static bool holds_file(const char *folder, const char *name) {
    OWNED char *path = path_join(folder, name);
    return is_file(path);
}

static uint64_t fingerprint_in(const char *folder, const char *name) {
    OWNED char *path = path_join(folder, name);
    return fingerprint_file(FINGERPRINT_START, path);
}

static void add_written(Manifest *manifest, const char *name, uint64_t fingerprint) {
    *LIST_ADD(&manifest->arena, manifest->written) =
        (WrittenFile){arena_copy(&manifest->arena, name), fingerprint};
}

// Each of its results names the assignment. Returns that assignment's maximum score.
static double migrate_assignment(const char *folder, Manifest *manifest) {
    OWNED char *results = path_join(folder, "results");
    OWNED_STRINGS names = {0};
    folder_list(results, &names, &(Failure){0});
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = path_join(results, names.items[i]);
        OWNED_JSON *result = json_read(path, &(Failure){0});
        if (*json_text(result, "fingerprint")) {
            manifest->assignment = arena_copy(&manifest->arena, json_text(result, "assignment"));
            return json_number(result, "max_score");
        }
    }
    return 0;
}

// The last column of canvas.csv starts with --column and --points, or with their defaults.
static void migrate_canvas_options(const char *folder, double max_score, Manifest *manifest) {
    enum { SCORE_COLUMN = 5 };
    OWNED char *path = path_join(folder, "canvas.csv");
    OWNED_SHEET sheet = {0};
    if (!sheet_read(path, ',', &sheet, &(Failure){0}) || sheet.count < 2)
        return;
    const char *column = sheet_value(&sheet.rows[0], SCORE_COLUMN);
    if (strcmp(column, manifest->assignment) != 0)
        manifest->options.column = arena_copy(&manifest->arena, column);
    double points = strtod(sheet_value(&sheet.rows[1], SCORE_COLUMN), NULL);
    if (*manifest->options.column || points != max_score)
        manifest->options.points = points;
}

static void migrate_format_1(const char *folder, Manifest *manifest) {
    static const char *const outputs[] = {"grades.json", "grades.csv",       "canvas.csv",
                                          "junit.xml",   "leaderboard.html", "leaderboard.json",
                                          "index.html"};
    double max_score = migrate_assignment(folder, manifest);
    manifest->is_grading_folder =
        *manifest->assignment || (holds_file(folder, "seed.json") && holds_file(folder, ".lock"));
    if (!manifest->is_grading_folder)
        return;
    migrate_canvas_options(folder, max_score, manifest);
    manifest->rounds_published = holds_file(folder, "grades.json");
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (holds_file(folder, outputs[i]))
            add_written(manifest, outputs[i], fingerprint_in(folder, outputs[i]));
    if (holds_file(folder, ".worksheet.csv"))
        add_written(manifest, "moodle.csv", fingerprint_in(folder, "moodle.csv"));
}

static bool parse(const cJSON *json, Manifest *manifest) {
    Arena *arena = &manifest->arena;
    const cJSON *options = json_get(json, "options"), *file;
    double rounds = json_number(json, "rounds_published");
    if (!*json_text(json, "assignment") || !cJSON_IsArray(json_get(json, "written")) ||
        !(rounds >= 0 && rounds <= MOST_ROUNDS))
        return false;
    manifest->is_grading_folder = true;
    manifest->assignment = arena_copy(arena, json_text(json, "assignment"));
    manifest->title = arena_copy(arena, json_text(json, "title"));
    manifest->assignment_folder = arena_copy(arena, json_text(json, "assignment_folder"));
    manifest->options = (LastingOptions){
        .file = arena_copy(arena, json_text(options, "file")),
        .column = arena_copy(arena, json_text(options, "column")),
        .device = arena_copy(arena, json_text(options, "device")),
        .due = arena_copy(arena, json_text(options, "due")),
        .penalty = arena_copy(arena, json_text(options, "penalty")),
        .timezone = arena_copy(arena, json_text(options, "timezone")),
        .points = json_number(options, "points"),
    };
    manifest->rounds_published = (unsigned)rounds;
    manifest->feedback = strtoull(json_text(json, "feedback"), NULL, 16);
    cJSON_ArrayForEach (file, json_get(json, "written"))
        add_written(manifest, json_text(file, "name"),
                    strtoull(json_text(file, "fingerprint"), NULL, 16));
    return true;
}

bool manifest_read(const char *folder, Manifest *manifest, Failure *failure) {
    *manifest = (Manifest){
        .assignment = "", .title = "", .assignment_folder = "", .options = NO_LASTING_OPTIONS};
    OWNED char *path = path_join(folder, MANIFEST);
    if (!is_file(path)) {
        migrate_format_1(folder, manifest);
        return true;
    }
    OWNED_JSON *json = json_read(path, failure);
    if (!json)
        return false;
    if (json_number(json, "format") > FORMAT)
        return fail(failure, "%s was written by a later release of wb", folder);
    return parse(json, manifest) ||
           fail(failure, "%s has a %s that wb did not write: name a new folder for --out", folder,
                MANIFEST);
}

bool manifest_write(const char *folder, const Manifest *manifest, Failure *failure) {
    OWNED_JSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", FORMAT);
    json_set_text(json, "assignment", "%s", manifest->assignment);
    json_set_text(json, "title", "%s", manifest->title);
    json_set_text(json, "assignment_folder", "%s", manifest->assignment_folder);
    cJSON *options = cJSON_AddObjectToObject(json, "options");
    json_set_text(options, "file", "%s", manifest->options.file);
    json_set_text(options, "column", "%s", manifest->options.column);
    json_set_number(options, "points", manifest->options.points);
    json_set_text(options, "device", "%s", manifest->options.device);
    json_set_text(options, "due", "%s", manifest->options.due);
    json_set_text(options, "penalty", "%s", manifest->options.penalty);
    json_set_text(options, "timezone", "%s", manifest->options.timezone);
    json_set_text(json, "feedback", "%016" PRIx64, manifest->feedback);
    json_set_number(json, "rounds_published", manifest->rounds_published);
    cJSON *written = cJSON_AddArrayToObject(json, "written");
    FOR_EACH (file, manifest->written) {
        cJSON *item = json_append_object(written);
        json_set_text(item, "name", "%s", file->name);
        json_set_text(item, "fingerprint", "%016" PRIx64, file->fingerprint);
    }
    OWNED char *path = path_join(folder, MANIFEST);
    return json_write(path, json, failure);
}

void manifest_free(Manifest *manifest) {
    arena_free(&manifest->arena);
}

static const char *own_folder(const Assignment *assignment) {
    return assignment_is_built_in(assignment) ? "" : assignment->folder;
}

// An assignment is named after its folder, so week1/lab and week2/lab have the same name.
static bool is_namesake(const Manifest *manifest, const Assignment *assignment) {
    if (!*manifest->title || strcmp(manifest->assignment_folder, own_folder(assignment)) == 0)
        return false;
    if (strcmp(manifest->title, assignment->title) != 0)
        return true;
    OWNED char *earlier = path_join(manifest->assignment_folder, "assignment.json");
    OWNED char *given = path_join(assignment->folder, "assignment.json");
    return *manifest->assignment_folder && is_file(earlier) && !files_are_equal(earlier, given);
}

bool manifest_check_assignment(const Manifest *manifest, const char *folder,
                               const Assignment *assignment, Failure *failure) {
    OWNED char *results = path_join(folder, "results");
    OWNED_STRINGS names = {0};
    folder_list(results, &names, &(Failure){0});
    if (!*manifest->assignment || (!names.count && !manifest->rounds_published))
        return true;
    bool same_name = strcmp(manifest->assignment, assignment->name) == 0;
    if (same_name && !is_namesake(manifest, assignment))
        return true;
    return fail(failure,
                "%s holds the grades of another assignment, %s, and not of %s: name a new folder "
                "for --out",
                folder,
                *manifest->assignment_folder ? manifest->assignment_folder : manifest->assignment,
                same_name ? assignment->folder : assignment->name);
}

void manifest_set_assignment(Manifest *manifest, const Assignment *assignment) {
    manifest->assignment = arena_copy(&manifest->arena, assignment->name);
    manifest->title = arena_copy(&manifest->arena, assignment->title);
    manifest->assignment_folder = arena_copy(&manifest->arena, own_folder(assignment));
}

bool manifest_has_written(const Manifest *manifest, const char *folder, const char *name) {
    uint64_t present = fingerprint_in(folder, name);
    FOR_EACH (file, manifest->written)
        if (strcmp(file->name, name) == 0 && file->fingerprint == present)
            return true;
    return false;
}

void manifest_note_written(Manifest *manifest, const char *folder, const char *name,
                           uint64_t fingerprint) {
    uint64_t present = fingerprint_in(folder, name);
    WrittenFiles earlier = manifest->written;
    manifest->written = (WrittenFiles){0};
    FOR_EACH (file, earlier)
        if (strcmp(file->name, name) != 0 ||
            (file->fingerprint == present && present != fingerprint))
            add_written(manifest, file->name, file->fingerprint);
    add_written(manifest, name, fingerprint);
}
