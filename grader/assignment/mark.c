#include "assignment/mark.h"

#include "support/files.h"
#include "support/json.h"

#include <string.h>

const char *mark_assignment_name(const Assignment *assignment, const char *typed) {
    bool is_listed = !strchr(typed, '/') && assignment_is_listed(assignment);
    return is_listed ? path_name(assignment->folder) : assignment->folder;
}

bool mark_write(const char *folder, const Assignment *assignment, const char *typed,
                Failure *failure) {
    OWNED char *path = path_join(folder, MARK_NAME);
    OWNED_JSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", 1);
    json_set_string(json, "assignment", mark_assignment_name(assignment, typed));
    return json_write(path, json, failure);
}

bool mark_exists(const char *folder) {
    OWNED char *path = path_join(folder, MARK_NAME);
    return is_file(path);
}

const char *mark_load(const char *folder, Assignment *assignment, Arena *arena, Failure *failure) {
    OWNED char *path = path_join(folder, MARK_NAME);
    OWNED_JSON *json = json_read(path, failure);
    if (!json)
        return NULL;
    const char *name = arena_copy(arena, json_text(json, "assignment"));
    if (assignment_load(name, assignment, failure))
        return name;
    fail_within(failure, "name the assignment, since the one in %s cannot be used", path);
    return NULL;
}
