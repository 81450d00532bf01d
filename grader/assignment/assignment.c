#include "assignment/assignment.h"

#include "assignment/assignment_json.h"
#include "support/files.h"
#include "support/layout.h"
#include "support/spelling.h"

#include <stdlib.h>
#include <string.h>

static const char DESCRIPTION[] = "assignment.json";

static bool load_folder(const char *folder, Assignment *assignment, Failure *failure) {
    OWNED char *path = path_join(folder, DESCRIPTION);
    OWNED_JSON *json = json_read(path, failure);
    if (!json)
        return false;
    OWNED char *absolute = allocated(realpath(folder, NULL));
    return assignment_from_json(json, absolute, assignment, failure) ||
           fail_within(failure, "%s", path);
}

static void add_if_new(Strings *folders, const char *folder) {
    OWNED char *description = path_join(folder, DESCRIPTION);
    FOR_EACH (known, *folders)
        if (strcmp(path_name(*known), path_name(folder)) == 0)
            return;
    if (is_file(description))
        strings_add(folders, "%s", folder);
}

static bool add_all_in(const char *home, Strings *folders, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!folder_list(home, &names, failure))
        return false;
    FOR_EACH (name, names) {
        OWNED char *folder = path_join(home, *name);
        add_if_new(folders, folder);
    }
    return true;
}

// A folder that is missing must not give way to wb's own assignment of the same name unnoticed.
bool assignment_list(Strings *folders, Failure *failure) {
    OWNED char *search_path = text_copy(getenv("WB_PATH") ?: "");
    char *rest = search_path;
    for (const char *home; (home = strsep(&rest, ":"));) {
        if (!*home)
            continue;
        if (!add_all_in(home, folders, failure))
            return fail_within(failure, "WB_PATH");
        OWNED char *itself = allocated(realpath(home, NULL));
        add_if_new(folders, itself);
    }
    OWNED char *ours = layout_path("share/wb/assignments");
    return add_all_in(ours, folders, failure);
}

// The installed folder that has this name or alias, or NULL.
static char *find_installed(const char *name, Failure *failure) {
    OWNED_STRINGS folders = {0};
    OWNED_STRINGS known = {0};
    if (!assignment_list(&folders, failure))
        return NULL;
    for (size_t i = 0; i < folders.count; i++) {
        OWNED_ASSIGNMENT installed = {0};
        load_folder(folders.items[i], &installed, failure); // a broken one is still found by name
        strings_add(&known, "%s", path_name(folders.items[i]));
        if (installed.name)
            strings_add(&known, "%s", installed.name);
        FOR_EACH (alias, installed.aliases)
            strings_add(&known, "%s", *alias);
        if (strings_contain(&known, name))
            return text_copy(folders.items[i]);
    }
    OWNED char *suggestion = spelling_suggestion(name, &known);
    fail(failure, "there is no assignment '%s'.%s `wb list` shows them all.", name, suggestion);
    return NULL;
}

static bool is_same_folder(const char *folder, const char *other) {
    OWNED char *first = realpath(folder, NULL);
    OWNED char *second = realpath(other, NULL);
    return first && second && strcmp(first, second) == 0;
}

bool assignment_is_listed(const Assignment *assignment) {
    OWNED char *listed = find_installed(path_name(assignment->folder), &(Failure){0});
    return listed && is_same_folder(listed, assignment->folder);
}

bool assignment_load(const char *name, Assignment *assignment, Failure *failure) {
    *assignment = (Assignment){0};
    if (strcmp(path_name(name), DESCRIPTION) == 0) {
        OWNED char *folder = path_folder(name);
        return load_folder(folder, assignment, failure);
    }
    OWNED char *description = path_join(name, DESCRIPTION);
    bool is_path = strchr(name, '/') || name[0] == '.', is_here = is_file(description);
    OWNED char *installed = is_path ? NULL : find_installed(name, failure);
    if (installed && is_here && !is_same_folder(installed, name))
        return fail(failure,
                    "'%s' is both an installed assignment and one in this folder: write ./%s or %s",
                    name, name, installed);
    if (installed)
        return load_folder(installed, assignment, failure);
    return (is_path || is_here) && load_folder(name, assignment, failure);
}

Strings assignment_secrets(const Assignment *assignment) {
    const char *const parts[] = {assignment->solution, assignment->solutions, assignment->mistakes,
                                 assignment->datasets};
    Strings secrets = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        OWNED char *real = parts[i] ? realpath(parts[i], NULL) : NULL;
        if (real)
            strings_add(&secrets, "%s", real);
    }
    return secrets;
}

bool assignment_is_secret(const Assignment *assignment, const char *path) {
    OWNED_STRINGS secrets = assignment_secrets(assignment);
    FOR_EACH (secret, secrets)
        if (path_is_under(path, *secret))
            return true;
    return false;
}

char *assignment_place_in_copy(const Assignment *assignment, const char *path) {
    OWNED char *inside = path_join(assignment->folder, "");
    if (text_starts_with(path, inside) && !strstr(path + strlen(inside), ".."))
        return text_copy(path + strlen(inside));
    OWNED char *real = realpath(path, NULL);
    return text_copy(path_name(is_folder(path) && real ? real : path));
}

void assignment_free(Assignment *assignment) {
    arena_free(&assignment->arena);
    *assignment = (Assignment){0};
}
