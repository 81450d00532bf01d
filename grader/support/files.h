// Paths, whole files and folders.
#pragma once

#include "support/failure.h"
#include "support/text.h"

// An absolute `name` is returned as it is.
char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
const char *path_name(const char *path);
bool is_file(const char *path);
bool is_folder(const char *path);
// Whether `path` is `folder` or lies under it, once links are followed. False if either is NULL or
// does not exist.
bool path_is_under(const char *path, const char *folder);
// Where `name` is, or would be made, in `folder`, which has no link in it. NULL if that is outside.
char *path_within(const char *folder, const char *name, Failure *failure);

// The bytes of a regular file of at most `limit` bytes, and a terminator. `size` may be NULL.
char *file_read(const char *path, size_t limit, size_t *size, Failure *failure);
// Replaces the file at once, keeping its mode, or leaves it as it was. A path that the user named
// goes through output_write instead.
bool file_write(const char *path, const void *bytes, size_t size, Failure *failure);
// The copy can be run, though the original may lack that permission.
bool file_copy_executable(const char *from, const char *to, Failure *failure);
bool file_copy(const char *from, const char *to, Failure *failure);

// Copies a file, or a folder with all that it holds but for dot files, and makes the folders above.
// What is executable stays so. The resolved paths in `left_out`, which may be NULL, are skipped.
bool tree_copy(const char *from, const char *to, const Strings *left_out, Failure *failure);

// It is a file that can be read, as a source that the user names must be.
bool file_check_source(const char *source, Failure *failure);

bool files_are_equal(const char *path, const char *other);

// Makes the folder, and any that are missing above it.
bool folder_make(const char *path, Failure *failure);
// The same, for the folder that is to hold `path`.
bool folder_make_above(const char *path, Failure *failure);
// The names in a folder that do not start with a dot, with 2 before 10.
bool folder_list(const char *path, Strings *names, Failure *failure);

// `TEMPORARY char *folder = folder_make_temporary(...)` is removed when it goes out of scope.
#define TEMPORARY __attribute__((cleanup(folder_discard)))
char *folder_make_temporary(Failure *failure);
void folder_discard(char **folder);
