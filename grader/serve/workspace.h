// A student's folder for one assignment, as `wb new` made it, and the files that the page edits.
// No path that these functions give leads out of the folder, through `..` or through a link.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/uploads.h"

typedef struct {
    Arena arena;
    const char *folder;          // absolute, with no link in it
    const char *assignment_name; // as it can be typed
    Assignment assignment;
} Workspace;

// `name` is that of a folder directly in `root`, or "." for `root` itself, which has no link in it.
bool workspace_open(const char *root, const char *name, Workspace *workspace, Failure *failure);
void workspace_free(Workspace *workspace);
#define OWNED_WORKSPACE __attribute__((cleanup(workspace_free))) Workspace

// What `wb test` may read in the folder, and what else is to be handed in.
Uploads workspace_files(const Workspace *workspace);
// Whether the page may show and save a file of this name. It need not exist.
bool workspace_is_editable(const Workspace *workspace, const char *name);

// Tells two contents of a file apart. It is in quotes, as an ETag is.
typedef struct {
    char text[24];
} FileVersion;

// `path` may be NULL, or lead to no file: that has a version too.
FileVersion file_version(const char *path);
FileVersion file_version_of(const char *bytes, size_t size);
