#include "serve/attempts.h"

#include "class/store/fingerprint.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LONGEST_STREAM = 64 << 20 };

static const char ATTEMPTS[] = ".wb/attempts";

char *attempt_path(const Workspace *workspace, int number, const char *name, Failure *failure) {
    OWNED char *relative = text_format("%s/%d", ATTEMPTS, number);
    OWNED char *folder = path_within(workspace->folder, relative, failure);
    return folder ? path_within(folder, name, failure) : NULL;
}

typedef LIST_OF(int) Numbers;

// In rising order.
static Numbers attempt_numbers(const Workspace *workspace, Arena *arena) {
    Numbers numbers = {0};
    OWNED char *folder = path_within(workspace->folder, ATTEMPTS, &(Failure){0});
    OWNED_STRINGS names = {0};
    if (folder)
        folder_list(folder, &names, &(Failure){0});
    FOR_EACH (name, names)
        if (text_matches(*name, "^[1-9][0-9]{0,8}$"))
            *LIST_ADD(arena, numbers) = (int)strtol(*name, NULL, 10);
    return numbers;
}

static bool fill_attempt(const Workspace *workspace, const NewAttempt *what, const char *folder,
                         Failure *failure) {
    OWNED char *copies = path_join(folder, "files");
    OWNED_UPLOADS files = workspace_files(workspace);
    if (!folder_make(copies, failure))
        return false;
    FOR_EACH (file, files) {
        OWNED char *copy = path_join(copies, file->name);
        if (!tree_copy(file->path, copy, NULL, failure))
            return false;
    }
    if (what->replaced_name) {
        OWNED char *copy = path_join(copies, what->replaced_name);
        if (!folder_make_above(copy, failure) ||
            !file_write(copy, what->text, what->text_size, failure))
            return false;
    }
    OWNED_JSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", 1);
    json_set_number(json, "time", (double)time(NULL));
    json_set_flag(json, "is_run", what->is_run);
    json_set_string(json, "dataset", what->dataset);
    OWNED char *description = path_join(folder, "attempt.json");
    return json_write(description, json, failure);
}

// Another server may take a number first. A rename never replaces a folder that holds anything.
static int give_number(const Workspace *workspace, const char *attempts, const char *draft,
                       Failure *failure) {
    OWNED_ARENA arena = {0};
    Numbers taken = attempt_numbers(workspace, &arena);
    for (int number = taken.count ? taken.items[taken.count - 1] + 1 : 1;; number++) {
        OWNED char *folder = text_format("%s/%d", attempts, number);
        if (rename(draft, folder) == 0)
            return number;
        if (errno != ENOTEMPTY && errno != EEXIST)
            return fail(failure, "cannot make %s: %m", folder);
    }
}

int attempt_add(const Workspace *workspace, const NewAttempt *what, Failure *failure) {
    OWNED char *attempts = path_within(workspace->folder, ATTEMPTS, failure);
    OWNED char *ignore_list = path_within(workspace->folder, ".wb/.gitignore", failure);
    if (!attempts || !ignore_list || !folder_make(attempts, failure))
        return 0;
    if (!is_file(ignore_list) && !file_write(ignore_list, "*\n", 2, failure))
        return 0;
    OWNED char *draft = path_join(attempts, ".draft-XXXXXX");
    if (!mkdtemp(draft))
        return fail(failure, "cannot make a folder in %s: %m", attempts);
    int number = fill_attempt(workspace, what, draft, failure)
                     ? give_number(workspace, attempts, draft, failure)
                     : 0;
    if (!number)
        sandbox_remove_folder(draft);
    return number;
}

Uploads attempt_files(const Workspace *workspace, int number) {
    OWNED char *folder = attempt_path(workspace, number, "files", &(Failure){0});
    if (!folder)
        return (Uploads){0};
    Workspace copy = {.folder = folder, .assignment = workspace->assignment};
    return workspace_files(&copy);
}

cJSON *attempt_events(const Workspace *workspace, int number, const char *part) {
    cJSON *events = allocated(cJSON_CreateArray());
    OWNED char *name = text_format("%s.jsonl", part);
    OWNED char *path = attempt_path(workspace, number, name, &(Failure){0});
    OWNED char *text = path ? file_read(path, LONGEST_STREAM, NULL, &(Failure){0}) : NULL;
    // The last line may be half written, and then does not parse.
    for (char *rest = text; rest;) {
        cJSON *event = cJSON_Parse(strsep(&rest, "\n"));
        if (event)
            cJSON_AddItemToArray(events, event);
    }
    return events;
}

cJSON *attempts_list(const Workspace *workspace) {
    cJSON *list = allocated(cJSON_CreateArray());
    OWNED_ARENA arena = {0};
    Numbers numbers = attempt_numbers(workspace, &arena);
    FOR_EACH (number, numbers) {
        OWNED char *path = attempt_path(workspace, *number, "attempt.json", &(Failure){0});
        cJSON *attempt = path ? json_read(path, &(Failure){0}) : NULL;
        if (!cJSON_IsObject(attempt)) {
            cJSON_Delete(attempt);
            continue;
        }
        json_set_number(attempt, "number", *number);
        OWNED_JSON *events = attempt_events(workspace, *number, "run");
        cJSON *last = cJSON_GetArrayItem(events, cJSON_GetArraySize(events) - 1);
        if (json_is(last, "event", "result")) {
            cJSON_DeleteItemFromObject(last, "notes");
            json_set(attempt, "result", cJSON_DetachItemViaPointer(events, last));
        }
        cJSON_AddItemToArray(list, attempt);
    }
    return list;
}

static bool is_work_kept(const Workspace *workspace) {
    OWNED_UPLOADS work = workspace_files(workspace);
    uint64_t wanted = fingerprint_uploads(FINGERPRINT_START, &work);
    OWNED_ARENA arena = {0};
    Numbers numbers = attempt_numbers(workspace, &arena);
    for (size_t i = numbers.count; i-- > 0;) {
        OWNED_UPLOADS kept = attempt_files(workspace, numbers.items[i]);
        if (fingerprint_uploads(FINGERPRINT_START, &kept) == wanted)
            return true;
    }
    return false;
}

bool attempt_restore(const Workspace *workspace, int number, Failure *failure) {
    OWNED_UPLOADS files = attempt_files(workspace, number);
    if (files.count == 0)
        return fail(failure, "Attempt %d has no files.", number);
    if (!is_work_kept(workspace) && !attempt_add(workspace, &(NewAttempt){0}, failure))
        return false;
    FOR_EACH (file, files) {
        if (!workspace_is_editable(workspace, file->name))
            continue;
        OWNED char *path = path_within(workspace->folder, file->name, failure);
        if (!path || !folder_make_above(path, failure) || !file_copy(file->path, path, failure))
            return false;
    }
    return true;
}
