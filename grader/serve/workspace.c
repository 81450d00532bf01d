#include "serve/workspace.h"

#include "assignment/mark.h"
#include "class/answers/questions.h"
#include "class/store/fingerprint.h"
#include "compile/language.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool workspace_open(const char *root, const char *name, Workspace *workspace, Failure *failure) {
    *workspace = (Workspace){0};
    OWNED char *folder = name && !strchr(name, '/') ? path_within(root, name, failure) : NULL;
    OWNED char *mark = folder ? path_within(folder, MARK_NAME, failure) : NULL;
    if (!mark || !is_file(mark))
        return fail(failure, "%s has no assignment's folder of that name", root);
    workspace->folder = arena_copy(&workspace->arena, folder);
    workspace->assignment_name =
        mark_load(folder, &workspace->assignment, &workspace->arena, failure);
    return workspace->assignment_name != NULL;
}

void workspace_free(Workspace *workspace) {
    assignment_free(&workspace->assignment);
    arena_free(&workspace->arena);
}

static bool is_to_hand_in(const Workspace *workspace, const char *name) {
    FOR_EACH (submitted, workspace->assignment.submit)
        if (strcmp(*submitted, name) == 0)
            return true;
    return strcmp(name, ANSWERS_FILE) == 0;
}

bool workspace_is_editable(const Workspace *workspace, const char *name) {
    bool is_hidden = name[0] == '.' || strstr(name, "/.");
    return name[0] != '/' && !is_hidden &&
           (language_is_code(name) || is_to_hand_in(workspace, name));
}

static void add_document(const Workspace *workspace, const char *name, Uploads *files) {
    OWNED char *path = path_within(workspace->folder, name, &(Failure){0});
    if (path && is_file(path) && upload_is_document(name))
        uploads_add(files, &(Upload){.path = path}, name);
}

Uploads workspace_files(const Workspace *workspace) {
    OWNED_UPLOADS found = uploads_select_folder(workspace->folder);
    Uploads files = {0};
    FOR_EACH (file, found)
        if (!file->problem && !upload_is_container(file))
            uploads_add(&files, file, file->name);
    FOR_EACH (name, workspace->assignment.submit)
        if (strcmp(*name, ANSWERS_FILE) != 0)
            add_document(workspace, *name, &files);
    add_document(workspace, ANSWERS_FILE, &files);
    return files;
}

static FileVersion version_from(uint64_t fingerprint) {
    FileVersion version;
    snprintf(version.text, sizeof version.text, "\"%016" PRIx64 "\"", fingerprint);
    return version;
}

FileVersion file_version(const char *path) {
    if (!path || !is_file(path))
        return (FileVersion){"\"none\""};
    return version_from(fingerprint_file(FINGERPRINT_START, path));
}

FileVersion file_version_of(const char *bytes, size_t size) {
    // The terminator is what fingerprint_file adds at the end.
    return version_from(fingerprint_bytes(FINGERPRINT_START, bytes, size + 1));
}
