#include "compile/headers.h"

#include "support/arena.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

// This runs outside the sandbox and its limits, so it has limits of its own.
enum { MOST_FILES = 10000, MOST_SEARCHES = 2000, MOST_COMPARISONS = 100, DEEPEST_FOLDER = 32 };

// Follows no link to a folder.
static void list_files(const char *folder, int depth, Strings *files) {
    OWNED_STRINGS names = {0};
    folder_list(folder, &names, &(Failure){0});
    for (size_t i = 0; i < names.count && files->count < MOST_FILES; i++) {
        OWNED char *path = path_join(folder, names.items[i]);
        struct stat facts;
        if (lstat(path, &facts) != 0 || !S_ISDIR(facts.st_mode))
            strings_add(files, "%s", path);
        else if (depth > 0)
            list_files(path, depth - 1, files);
    }
}

// With no root, the source may lie in a home folder, among other projects.
static void list_candidates(HeaderSearch *search) {
    if (search->root) {
        list_files(search->root, DEEPEST_FOLDER, &search->files);
        return;
    }
    OWNED char *beside = path_folder(search->source);
    OWNED char *above = path_folder(beside);
    OWNED char *inner = path_join(beside, "include");
    OWNED char *outer = path_join(above, "include");
    list_files(beside, 0, &search->files);
    list_files(inner, DEEPEST_FOLDER, &search->files);
    if (strcmp(above, "/usr") != 0 && strcmp(above, "/usr/local") != 0)
        list_files(outer, DEEPEST_FOLDER, &search->files);
}

// How many parts of `name`, counted from its end, the path ends with, in any letter case.
static int shared_ending(const char *path, const char *name) {
    int parts = 0;
    const char *in_path = path + strlen(path), *in_name = name + strlen(name);
    while (in_path > path && in_name > name &&
           tolower((unsigned char)in_path[-1]) == tolower((unsigned char)in_name[-1])) {
        in_path--, in_name--;
        parts += *in_name == '/' || (in_name == name && in_path > path && in_path[-1] == '/');
    }
    return parts;
}

static int shared_folders(const char *path, const char *other) {
    int folders = 0;
    for (; *path && *path == *other; path++, other++)
        folders += *path == '/';
    return folders;
}

// In order of weight.
typedef struct {
    int ending, nearness, same_case;
} Likelihood;

static int compare(Likelihood a, Likelihood b) {
    if (a.ending != b.ending)
        return a.ending - b.ending;
    return a.nearness != b.nearness ? a.nearness - b.nearness : a.same_case - b.same_case;
}

const char *header_search(HeaderSearch *search, const char *includer, const char *name,
                          bool *ambiguous) {
    if (search->searches++ == 0)
        list_candidates(search);
    *ambiguous = false;
    if (search->searches > MOST_SEARCHES)
        return NULL;
    const char *best = NULL;
    Likelihood highest = {0};
    FOR_EACH (file, search->files) {
        if (strcasecmp(path_name(*file), path_name(name)) != 0 || strcmp(*file, includer) == 0)
            continue;
        Likelihood likelihood = {shared_ending(*file, name), shared_folders(*file, includer),
                                 strcmp(path_name(*file), path_name(name)) == 0};
        int order = best ? compare(likelihood, highest) : 1;
        if (order > 0) {
            best = *file;
            highest = likelihood;
            *ambiguous = false;
        } else if (order == 0 && !*ambiguous) {
            *ambiguous = ++search->comparisons > MOST_COMPARISONS || !files_are_equal(best, *file);
        }
    }
    return *ambiguous ? NULL : best;
}

void header_search_free(HeaderSearch *search) {
    strings_free(&search->files);
}
