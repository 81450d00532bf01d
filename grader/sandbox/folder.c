// Scratch folders: making, measuring, handing over and removing them.
#include "internal.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef bool Visitor(int parent, const char *name, const struct stat *status, void *context);

enum { DEEPEST_FOLDER = 200 };

static bool walk(int parent, const char *name, int depth, Visitor *visit, void *context);

static bool walk_inside(int parent, const char *name, int depth, Visitor *visit, void *context) {
    int file = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = file < 0 ? NULL : fdopendir(file);
    if (!folder)
        return errno == ENOENT;
    bool whole = true;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            whole &= walk(file, entry->d_name, depth + 1, visit, context);
    closedir(folder);
    return whole;
}

// Visits a folder after its contents. Works by descriptor, as a program may nest past PATH_MAX.
static bool walk(int parent, const char *name, int depth, Visitor *visit, void *context) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT;
    bool whole = true;
    if (S_ISDIR(status.st_mode)) {
        if ((status.st_mode & S_IRWXU) != S_IRWXU)
            fchmodat(parent, name, S_IRWXU, 0);
        whole = depth < DEEPEST_FOLDER && walk_inside(parent, name, depth, visit, context);
    }
    return visit(parent, name, &status, context) && whole;
}

static bool add_size(int parent, const char *name, const struct stat *status, void *context) {
    (void)parent, (void)name;
    SandboxFolderSize *size = context;
    size->bytes += (size_t)status->st_size;
    size->entries++;
    return true;
}

static bool change_owner(int parent, const char *name, const struct stat *status, void *context) {
    (void)status;
    uid_t user = *(uid_t *)context;
    return fchownat(parent, name, user, user, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool remove_entry(int parent, const char *name, const struct stat *status, void *context) {
    (void)context;
    return unlinkat(parent, name, S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) == 0;
}

SandboxFolderSize sandbox_folder_size(const char *path) {
    SandboxFolderSize size = {0};
    // What is nested too deep to measure counts as too much.
    if (!walk(AT_FDCWD, path, 0, add_size, &size))
        size.entries = (size_t)1 << 30;
    return size;
}

bool sandbox_give_folder(const char *path, uid_t user) {
    return walk(AT_FDCWD, path, 0, change_owner, &user);
}

bool sandbox_remove_folder(const char *path) {
    return walk(AT_FDCWD, path, 0, remove_entry, NULL);
}

// nvcc pastes its source's full path between double quotes in shell commands and in PTX, and has no
// way to escape it. A colon would split the path in PATH or LD_LIBRARY_PATH.
static bool is_safe_to_quote(const char *path) {
    for (; *path; path++)
        if (strchr("\"$`\\:", *path) || iscntrl((unsigned char)*path))
            return false;
    return true;
}

char *sandbox_make_folder(void) {
    const char *chosen = getenv("TMPDIR");
    char base[PATH_MAX];
    if (!realpath(chosen && *chosen ? chosen : "/tmp", base))
        return NULL;
    if (!is_safe_to_quote(base) && !realpath("/tmp", base))
        return NULL;
    char *path;
    if (asprintf(&path, "%s/wb-XXXXXX", base) < 0)
        return NULL;
    if (mkdtemp(path))
        return path;
    free(path);
    return NULL;
}
