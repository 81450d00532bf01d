// The part of an instructor's assignment that leaves their machine: what assignment.json names,
// but for the solution and the mistakes. Backups, notes and old submissions stay behind.
#include "class/gradescope/gradescope.h"

#include "assignment/datasets.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 20 };

static bool copy_tree(const char *from, const char *to, int depth, Failure *failure) {
    OWNED char *parent = path_folder(to);
    OWNED_STRINGS names = {0};
    if (!folder_make(parent, failure))
        return false;
    if (!is_folder(from))
        return access(from, X_OK) == 0 ? file_copy_executable(from, to, failure)
                                       : file_copy(from, to, failure);
    if (depth > DEEPEST_FOLDER)
        return fail(failure, "%s is nested too deep", from);
    bool copied = folder_list(from, &names, failure);
    for (size_t i = 0; copied && i < names.count; i++) {
        OWNED char *inner_from = path_join(from, names.items[i]);
        OWNED char *inner_to = path_join(to, names.items[i]);
        copied = copy_tree(inner_from, inner_to, depth + 1, failure);
    }
    return copied;
}

// A part keeps its place in the assignment's folder. One from elsewhere goes to the top of it.
static char *place_in_copy(const Assignment *assignment, const char *path) {
    OWNED char *inside = path_join(assignment->folder, "");
    if (text_starts_with(path, inside) && !strstr(path + strlen(inside), ".."))
        return text_copy(path + strlen(inside));
    OWNED char *real = realpath(path, NULL);
    return text_copy(path_name(is_folder(path) && real ? real : path));
}

static bool copy_part(const Assignment *assignment, const char *path, const char *copy,
                      Failure *failure) {
    OWNED char *place = place_in_copy(assignment, path);
    OWNED char *target = path_join(copy, place);
    return copy_tree(path, target, 0, failure);
}

static bool copy_named_files(const Assignment *assignment, const char *copy, cJSON *description,
                             Failure *failure) {
    const struct {
        const char *key, *path;
    } parts[] = {{"generator", assignment->generator},
                 {"skeleton", assignment->skeleton},
                 {"handout", assignment->handout}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!parts[i].path)
            continue;
        OWNED char *place = place_in_copy(assignment, parts[i].path);
        json_set_text(description, parts[i].key, "%s", place);
        if (!copy_part(assignment, parts[i].path, copy, failure))
            return false;
    }
    if (!assignment->datasets || assignment->generator)
        return true;
    // This copies the datasets' own files, and nothing that lies among them.
    OWNED char *datasets = path_join(copy, "datasets");
    json_set_text(description, "datasets", "datasets");
    return datasets_generate(assignment, DEFAULT_SEED, false, datasets, failure);
}

static bool copy_included(const Assignment *assignment, const char *include, const char *copy,
                          Failure *failure) {
    OWNED char *list = text_copy(include ?: "");
    char *rest = list;
    for (const char *name; (name = strsep(&rest, ","));) {
        OWNED char *path = path_join(assignment->folder, name);
        if (*name && !copy_part(assignment, path, copy, failure))
            return fail_within(failure, "--include");
    }
    return true;
}

static bool make_copy(const Assignment *assignment, const char *include, const char *copy,
                      Failure *failure) {
    OWNED_JSON *description = allocated(cJSON_Parse(assignment->description));
    OWNED char *path = path_join(copy, "assignment.json");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "solution");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "mistakes");
    json_set_text(description, "name", "%s", assignment->name);
    return folder_make(copy, failure) && copy_included(assignment, include, copy, failure) &&
           copy_named_files(assignment, copy, description, failure) &&
           json_write(path, description, failure);
}

// In a copy of its own, since a generator may leave files beside itself.
static bool try_generator(const Assignment *assignment, const char *include, Failure *failure) {
    TEMPORARY char *folder = folder_make_temporary(failure);
    if (!folder)
        return false;
    OWNED char *copy = path_join(folder, "assignment");
    OWNED char *data = path_join(folder, "data");
    OWNED_ASSIGNMENT packed = {0};
    OWNED_DATASETS datasets = {0};
    if (!make_copy(assignment, include, copy, failure) || !assignment_load(copy, &packed, failure))
        return false;
    return (datasets_generate(&packed, DEFAULT_SEED, false, data, failure) &&
            datasets_open(&packed, data, &datasets, failure)) ||
           fail_within(failure, "the zip holds only what assignment.json names, so name any other "
                                "file that the generator needs with --include");
}

bool gradescope_copy_assignment(const Assignment *assignment, const char *include, const char *copy,
                                Failure *failure) {
    return (!assignment->generator || try_generator(assignment, include, failure)) &&
           make_copy(assignment, include, copy, failure);
}
