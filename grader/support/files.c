#include "support/files.h"

#include "sandbox/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name) {
    if (name[0] == '/')
        return text_copy(name);
    return text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path) {
    OWNED char *copy = text_copy(path);
    return text_copy(dirname(copy));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool path_is_under(const char *path, const char *folder) {
    OWNED char *real = path ? realpath(path, NULL) : NULL;
    OWNED char *real_folder = folder ? realpath(folder, NULL) : NULL;
    if (!real || !real_folder)
        return false;
    OWNED char *inside = path_join(real_folder, "");
    return strcmp(real, real_folder) == 0 || text_starts_with(real, inside);
}

// Follows the links in the part of the path that exists. A link to nowhere gives NULL.
static char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved || lstat(path, &(struct stat){0}) == 0)
        return resolved;
    OWNED char *parent = path_folder(path);
    OWNED char *resolved_parent = resolve(parent);
    if (!resolved_parent || strcmp(path_name(path), "..") == 0)
        return NULL;
    return path_join(resolved_parent, path_name(path));
}

char *path_within(const char *folder, const char *name, Failure *failure) {
    OWNED char *path = path_join(folder, name);
    OWNED char *inside = path_join(folder, "");
    char *resolved = resolve(path);
    if (resolved && (text_starts_with(resolved, inside) || strcmp(resolved, folder) == 0))
        return resolved;
    free(resolved);
    fail(failure, "%s leads outside %s", name, folder);
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *size, Failure *failure) {
    struct stat facts;
    FILE *file = NULL;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        fail(failure, "%s is %s", path, S_ISDIR(facts.st_mode) ? "a folder" : "not a plain file");
    else if (!(file = fopen(path, "rbe")))
        fail(failure, "cannot read %s: %m", path);
    if (!file)
        return NULL;
    size_t length = (size_t)facts.st_size;
    char *bytes = length <= limit ? allocated(calloc(length + 1, 1)) : NULL;
    if (!bytes) {
        fail(failure, "%s is larger than the limit of %zu kB", path, limit / 1024);
    } else if (fread(bytes, 1, length, file) != length) {
        fail(failure, "cannot read all of %s", path);
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

// `like` is the file whose mode it takes, or NULL.
static bool write_bytes(const char *path, const struct stat *like, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    if (like)
        fchmod(fileno(file), like->st_mode & ALLPERMS); // some file systems have no modes
    bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

bool file_write(const char *path, const void *bytes, size_t size, Failure *failure) {
    struct stat facts;
    bool exists = lstat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) // a link or a device must not be replaced
        return write_bytes(path, NULL, bytes, size) || fail(failure, "cannot write %s: %m", path);
    OWNED char *draft = text_format("%s.%d.part", path, (int)gettid());
    if (write_bytes(draft, exists ? &facts : NULL, bytes, size) && rename(draft, path) == 0)
        return true;
    fail(failure, "cannot write %s: %m", path);
    unlink(draft);
    return false;
}

bool file_copy(const char *from, const char *to, Failure *failure) {
    size_t size;
    OWNED char *bytes = file_read(from, SIZE_MAX - 1, &size, failure);
    return bytes && file_write(to, bytes, size, failure);
}

bool file_copy_executable(const char *from, const char *to, Failure *failure) {
    return file_copy(from, to, failure) && (!is_file(to) || chmod(to, 0755) == 0 ||
                                            fail(failure, "cannot make %s executable: %m", to));
}

static bool copy_to_depth(const char *from, const char *to, const Strings *left_out, int depth,
                          Failure *failure) {
    OWNED char *real = realpath(from, NULL);
    OWNED_STRINGS names = {0};
    if (real && left_out && strings_contain(left_out, real))
        return true;
    if (!folder_make_above(to, failure))
        return false;
    if (!is_folder(from))
        return access(from, X_OK) == 0 ? file_copy_executable(from, to, failure)
                                       : file_copy(from, to, failure);
    if (depth == 0)
        return fail(failure, "%s is nested too deep", from);
    bool copied = folder_list(from, &names, failure);
    for (size_t i = 0; copied && i < names.count; i++) {
        OWNED char *inner_from = path_join(from, names.items[i]);
        OWNED char *inner_to = path_join(to, names.items[i]);
        copied = copy_to_depth(inner_from, inner_to, left_out, depth - 1, failure);
    }
    return copied;
}

bool tree_copy(const char *from, const char *to, const Strings *left_out, Failure *failure) {
    enum { DEEPEST_FOLDER = 20 };
    return copy_to_depth(from, to, left_out, DEEPEST_FOLDER, failure);
}

bool file_check_source(const char *source, Failure *failure) {
    if (access(source, R_OK) != 0)
        return fail(failure, "cannot read %s: %m", source);
    return is_file(source) || fail(failure, "%s is %s: name the source file", source,
                                   is_folder(source) ? "a folder" : "not a plain file");
}

bool files_are_equal(const char *path, const char *other) {
    size_t size, other_size;
    OWNED char *bytes = file_read(path, SIZE_MAX - 1, &size, &(Failure){0});
    OWNED char *other_bytes = bytes ? file_read(other, size, &other_size, &(Failure){0}) : NULL;
    return other_bytes && size == other_size && memcmp(bytes, other_bytes, size) == 0;
}

bool folder_make(const char *path, Failure *failure) {
    if (is_folder(path))
        return true;
    OWNED char *parent = path_folder(path);
    if (strcmp(parent, path) != 0 && !folder_make(parent, failure))
        return false;
    if (mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path)))
        return true;
    return fail(failure, "cannot make the folder %s: %m", path);
}

bool folder_make_above(const char *path, Failure *failure) {
    OWNED char *folder = path_folder(path);
    return folder_make(folder, failure);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

bool folder_list(const char *path, Strings *names, Failure *failure) {
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return fail(failure, "cannot read the folder %s: %m", path);
    for (int i = 0; i < count; i++) {
        strings_add(names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

char *folder_make_temporary(Failure *failure) {
    char *folder = sandbox_make_folder();
    if (!folder)
        fail(failure, "cannot make a temporary folder in %s: %m", getenv("TMPDIR") ?: "/tmp");
    return folder;
}

void folder_discard(char **folder) {
    if (*folder)
        sandbox_remove_folder(*folder);
    free(*folder);
}
