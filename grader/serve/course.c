#include "serve/course.h"

#include "assignment/catalogue.h"
#include "assignment/mark.h"
#include "sandbox/sandbox.h"
#include "serve/attempts.h"
#include "support/layout.h"

#include <string.h>

static cJSON *new_row(const Assignment *assignment) {
    cJSON *row = allocated(cJSON_CreateObject());
    json_set_text(row, "name", "%s", assignment->name);
    json_set_text(row, "title", "%s", assignment->title);
    if (*assignment->part)
        json_set_text(row, "part", "%s", assignment->part);
    return row;
}

// Only a run on all the datasets says how far the work has come.
static void add_progress(cJSON *row, const Workspace *workspace) {
    OWNED_JSON *attempts = attempts_list(workspace);
    const cJSON *attempt, *best = NULL;
    int runs = 0;
    cJSON_ArrayForEach (attempt, attempts) {
        const cJSON *result = json_get(attempt, "result");
        runs += json_flag(attempt, "is_run");
        if (!json_get(attempt, "dataset") && json_get(result, "score") &&
            json_number(result, "score") >= json_number(best, "score"))
            best = result;
    }
    json_set_number(row, "attempts", runs);
    if (best)
        json_set(row, "best", cJSON_Duplicate(best, true));
}

static void add_problem(cJSON *course, const char *problem) {
    json_set_text(json_append_object(json_get(course, "problems")), "message", "%s", problem);
}

static void add_started(cJSON *started, const char *root, const char *name, cJSON *course) {
    OWNED char *folder = path_within(root, name, &(Failure){0});
    if (!folder || !mark_exists(folder))
        return;
    Failure failure;
    OWNED_WORKSPACE workspace;
    if (!workspace_open(root, name, &workspace, &failure)) {
        add_problem(course, failure.message);
        return;
    }
    cJSON *row = new_row(&workspace.assignment);
    json_set_string(row, "work", name);
    add_progress(row, &workspace);
    cJSON_AddItemToArray(started, row);
}

// Moves the rows of that assignment or, for NULL, all of them. Returns whether there was one.
static bool move_rows(cJSON *from, cJSON *to, const char *name) {
    bool moved = false;
    for (cJSON *row = from->child, *next; row; row = next) {
        next = row->next;
        if (!name || json_is(row, "name", name)) {
            cJSON_AddItemToArray(to, cJSON_DetachItemViaPointer(from, row));
            moved = true;
        }
    }
    return moved;
}

cJSON *course_describe(const char *root, Failure *failure) {
    OWNED_CATALOGUE catalogue = {0};
    OWNED_STRINGS folders = {0};
    if (mark_exists(root))
        strings_add(&folders, ".");
    else if (!catalogue_load(&catalogue, failure) || !folder_list(root, &folders, failure))
        return NULL;
    cJSON *course = allocated(cJSON_CreateObject());
    json_set_text(course, "folder", "%s", root);
    json_set_list(course, "problems");
    FOR_EACH (problem, catalogue.problems)
        add_problem(course, *problem);
    OWNED_JSON *started = allocated(cJSON_CreateArray());
    FOR_EACH (folder, folders)
        add_started(started, root, *folder, course);
    cJSON *rows = json_set_list(course, "assignments");
    FOR_EACH (assignment, catalogue)
        if (!move_rows(started, rows, assignment->name))
            cJSON_AddItemToArray(rows, new_row(assignment));
    move_rows(started, rows, NULL);
    return course;
}

static bool run_wb_new(const char *root, const Assignment *assignment, const char *folder,
                       Failure *failure) {
    OWNED char *wb = layout_command();
    const char *words[] = {wb, "new", path_name(assignment->folder), folder, NULL};
    SandboxResult result = sandbox_run(&(SandboxJob){.argv = words, .folder = root});
    bool started = result.end == SANDBOX_EXITED && result.code == 0;
    if (!started)
        fail(failure, "%s%s", result.err.text, result.failure);
    sandbox_result_free(&result);
    return started;
}

char *course_start(const char *root, const char *name, Failure *failure) {
    OWNED_CATALOGUE catalogue;
    if (!catalogue_load(&catalogue, failure))
        return NULL;
    FOR_EACH (assignment, catalogue) {
        if (strcmp(assignment->name, name) != 0)
            continue;
        OWNED char *folder = path_within(root, name, failure);
        return folder && run_wb_new(root, assignment, folder, failure) ? text_copy(name) : NULL;
    }
    fail(failure, "There is no such assignment.");
    return NULL;
}
