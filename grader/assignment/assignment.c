#include "assignment/assignment.h"

#include "assignment/schema.h"
#include "support/files.h"
#include "support/layout.h"
#include "support/spelling.h"

#include <stdlib.h>
#include <string.h>

static const char DESCRIPTION[] = "assignment.json";

static void read_names(const cJSON *value, Strings *names) {
    if (cJSON_IsString(value))
        strings_add(names, "%s", value->valuestring);
    const cJSON *item;
    cJSON_ArrayForEach (item, value)
        read_names(item, names);
}

static void fill_defaults(cJSON *json, const char *folder) {
    OWNED_JSON *defaults = cJSON_Parse("{\"time_limit\": 10, \"memory_limit\": 4096,"
                                       "\"points\": {\"answers\": 90, \"findings\": 10}}");
    json_set_text(defaults, "name", "%s", path_name(folder));
    json_set_text(defaults, "title", "%s",
                  json_text(json_get(json, "name") ? json : defaults, "name"));
    const cJSON *value;
    cJSON_ArrayForEach (value, defaults)
        if (!json_get(json, value->string))
            json_set(json, value->string, cJSON_Duplicate(value, true));
}

// The schema has vouched for every value.
static void read_fields(Assignment *assignment) {
    const cJSON *json = assignment->json, *item;
    assignment->name = json_text(json, "name");
    assignment->title = json_text(json, "title");
    assignment->type = json_text(json, "type");
    assignment->wants_answer = json_get(json, "expected");
    assignment->time_limit = json_number(json, "time_limit");
    assignment->memory_limit = (size_t)(json_number(json, "memory_limit") * (1 << 20));
    assignment->rules = json_get(json, "rules");
    read_names(json_get(json, "expected"), &assignment->expected);
    cJSON_ArrayForEach (item, json_get(json, "inputs"))
        read_names(item, &assignment->inputs[assignment->input_count++]);
    wb_error error;
    wb_answer_type_parse(assignment->type, &assignment->answer_type, &error);
    cJSON_ArrayForEach (item, json_get(json, "tolerance"))
        wb_tolerance_set(&assignment->tolerance, item->string, item->valuedouble, &error);
}

static bool load_folder(const char *folder, Assignment *assignment, Failure *failure) {
    OWNED char *path = path_join(folder, DESCRIPTION);
    OWNED_JSON *json = json_read(path, failure);
    if (!json)
        return false;
    if (!schema_check(json, failure))
        return fail_within(failure, "%s", path);
    assignment->folder = allocated(realpath(folder, NULL));
    assignment->json = allocated(cJSON_Duplicate(json, true));
    fill_defaults(assignment->json, assignment->folder);
    read_fields(assignment);
    return true;
}

bool assignment_list(Strings *folders, Failure *failure) {
    OWNED char *home = layout_path("share/wb/assignments");
    OWNED_STRINGS names = {0};
    if (!folder_list(home, &names, failure))
        return false;
    for (size_t i = 0; i < names.count; i++)
        strings_add(folders, "%s/%s", home, names.items[i]);
    return true;
}

// The installed folder that has this name or alias, or NULL.
static char *find_installed(const char *name, Failure *failure) {
    OWNED_STRINGS folders = {0};
    OWNED_STRINGS known = {0};
    if (!assignment_list(&folders, failure))
        return NULL;
    for (size_t i = 0; i < folders.count; i++) {
        OWNED char *path = path_join(folders.items[i], DESCRIPTION);
        OWNED_JSON *json = json_read(path, failure);
        strings_add(&known, "%s", path_name(folders.items[i]));
        read_names(json_get(json, "aliases"), &known);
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

void assignment_free(Assignment *assignment) {
    cJSON_Delete(assignment->json);
    free(assignment->folder);
    for (size_t i = 0; i < assignment->input_count; i++)
        strings_free(&assignment->inputs[i]);
    strings_free(&assignment->expected);
    *assignment = (Assignment){0};
}

char *assignment_path(const Assignment *assignment, const char *key) {
    static const char *const usual[][2] = {{"skeleton", "skeleton.cu"},
                                           {"handout", "README.md"},
                                           {"solution", "solution.cu"},
                                           {"mistakes", "mistakes"}};
    if (json_get(assignment->json, key))
        return path_join(assignment->folder, json_text(assignment->json, key));
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        OWNED char *path = path_join(assignment->folder, usual[i][1]);
        if (strcmp(key, usual[i][0]) == 0 && (is_file(path) || is_folder(path)))
            return text_copy(path);
    }
    return NULL;
}

double assignment_max_score(const Assignment *assignment) {
    const cJSON *points = json_get(assignment->json, "points"), *rule;
    double score = json_number(points, "answers") + json_number(points, "findings");
    cJSON_ArrayForEach (rule, assignment->rules)
        score += json_number(rule, "points");
    return score;
}
