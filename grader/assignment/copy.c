#include "assignment/copy.h"

#include "assignment/built_in.h"
#include "assignment/datasets.h"
#include "assignment/pictures.h"
#include "assignment/project.h"
#include "support/files.h"

#include <string.h>

typedef struct {
    const Assignment *assignment;
    const char *folder;
    cJSON *description;
    Strings secrets; // resolved; they stay behind even within a folder that is copied
    Failure *failure;
} Copy;

static bool copy_part(const Copy *copy, const char *path, const Strings *left_out) {
    OWNED char *place = assignment_place_in_copy(copy->assignment, path);
    OWNED char *target = path_join(copy->folder, place);
    return tree_copy(path, target, left_out, copy->failure);
}

static bool copy_named_part(const Copy *copy, const char *key, const char *path) {
    if (!path)
        return true;
    OWNED char *place = assignment_place_in_copy(copy->assignment, path);
    json_set_text(copy->description, key, "%s", place);
    return copy_part(copy, path, NULL);
}

// wb's own generators are programs for this machine, and every wb has its own.
static bool copy_generator(const Copy *copy) {
    const Assignment *assignment = copy->assignment;
    if (assignment->generator && assignment_is_built_in(assignment))
        json_set_text(copy->description, "generator", BUILT_IN_GENERATOR "%s", assignment->name);
    return text_starts_with(json_text(copy->description, "generator"), BUILT_IN_GENERATOR) ||
           copy_named_part(copy, "generator", assignment->generator);
}

// Of a skeleton's folder only the files to hand in, as anything may lie among them.
static bool copy_skeleton(const Copy *copy) {
    const Assignment *assignment = copy->assignment;
    if (!assignment->skeleton || !is_folder(assignment->skeleton))
        return copy_named_part(copy, "skeleton", assignment->skeleton);
    json_set_text(copy->description, "skeleton", "skeleton");
    OWNED_STRINGS names = project_file_names(assignment);
    FOR_EACH (name, names) {
        OWNED char *from = path_join(assignment->skeleton, *name);
        OWNED char *to = text_format("%s/skeleton/%s", copy->folder, *name);
        if (is_file(from) && !tree_copy(from, to, NULL, copy->failure))
            return false;
    }
    return true;
}

static bool copy_provided(const Copy *copy) {
    FOR_EACH (provided, copy->assignment->provided) {
        OWNED char *to = path_join(copy->folder, provided->name);
        if (!tree_copy(provided->path, to, NULL, copy->failure))
            return false;
    }
    return true;
}

// This copies the datasets' own files, and nothing that lies among them.
static bool copy_datasets(const Copy *copy, const char *datasets) {
    if (!copy->assignment->datasets)
        return true;
    OWNED char *folder = path_join(copy->folder, "datasets");
    json_set_text(copy->description, "datasets", "datasets");
    Assignment with_these = *copy->assignment;
    with_these.datasets = datasets;
    return !datasets || datasets_generate(&with_these, DEFAULT_SEED, false, folder, copy->failure);
}

static bool copy_included(const Copy *copy, CopyOptions options) {
    OWNED char *list = text_copy(options.include ?: "");
    char *rest = list;
    for (const char *name; (name = strsep(&rest, ","));) {
        OWNED char *path = path_join(copy->assignment->folder, name);
        if (*name && options.for_students && assignment_is_secret(copy->assignment, path))
            return fail(copy->failure, "--include: %s is never handed out", name);
        if (*name && !copy_part(copy, path, options.for_students ? &copy->secrets : NULL))
            return fail_within(copy->failure, "--include");
    }
    return true;
}

static bool make_copy(const Assignment *assignment, CopyOptions options, const char *folder,
                      Failure *failure) {
    OWNED_JSON *description = allocated(cJSON_Parse(assignment->description));
    OWNED_STRINGS secrets = assignment_secrets(assignment);
    OWNED char *path = path_join(folder, "assignment.json");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "solution");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "solutions");
    cJSON_DeleteItemFromObjectCaseSensitive(description, "mistakes");
    json_set_text(description, "name", "%s", assignment->name);
    Copy copy = {assignment, folder, description, secrets, failure};
    return folder_make(folder, failure) && copy_included(&copy, options) && copy_generator(&copy) &&
           copy_skeleton(&copy) && copy_named_part(&copy, "handout", assignment->handout) &&
           copy_provided(&copy) &&
           copy_datasets(&copy, options.for_students ? options.datasets : assignment->datasets) &&
           json_write(path, description, failure);
}

// In a copy of its own, since a generator may leave files beside itself.
static bool try_generator(const Assignment *assignment, CopyOptions options, Failure *failure) {
    TEMPORARY char *folder = folder_make_temporary(failure);
    if (!folder)
        return false;
    OWNED char *copy = path_join(folder, "assignment");
    OWNED char *data = path_join(folder, "data");
    OWNED_ASSIGNMENT packed = {0};
    OWNED_DATASETS datasets = {0};
    if (!make_copy(assignment, options, copy, failure) || !assignment_load(copy, &packed, failure))
        return false;
    return (datasets_generate(&packed, DEFAULT_SEED, false, data, failure) &&
            datasets_open(&packed, data, &datasets, failure)) ||
           fail_within(failure, "the zip holds only what assignment.json names, so name any other "
                                "file that the generator needs with --include");
}

static bool copy_pictures(const Assignment *assignment, const char *folder, Failure *failure) {
    if (!assignment->handout)
        return true;
    OWNED_STRINGS names = pictures_of_handout(assignment);
    OWNED char *place = assignment_place_in_copy(assignment, assignment->handout);
    return pictures_copy(assignment, &names, folder, place, failure);
}

bool assignment_copy(const Assignment *assignment, CopyOptions options, const char *copy,
                     Failure *failure) {
    return (!assignment->generator || try_generator(assignment, options, failure)) &&
           make_copy(assignment, options, copy, failure) &&
           (!options.for_students || copy_pictures(assignment, copy, failure));
}
