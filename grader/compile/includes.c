#include "compile/includes.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_within(const char *path, const char *folder) {
    return *folder && text_starts_with(path, folder) && path[strlen(folder)] == '/';
}

// The number of this file of the student's, which is added if it is new. -1 if it is none of
// theirs.
static int take_header(Staged *staged, const char *candidate, const char *shown) {
    OWNED char *path = realpath(candidate, NULL);
    if (!path || !is_file(path) || (staged->root && !is_within(path, staged->root)))
        return -1;
    return staged_add(staged, &(SourceFile){.path = path, .shown_name = shown}, false);
}

// The same for the header with this name, seen from file `from`.
static int find_header(Staged *staged, size_t from, const char *name) {
    const SourceFile *includer = &staged->files.items[from].original;
    OWNED char *folder = path_folder(includer->path);
    OWNED char *candidate = path_join(folder, name);
    int prefix = (int)(path_name(includer->shown_name) - includer->shown_name);
    OWNED char *shown = text_format("%.*s%s", prefix, includer->shown_name, name);
    return take_header(staged, candidate, shown);
}

// The same in the user's -I folders. The machine's own headers are left to the compiler.
static int find_in_include_folders(Staged *staged, const char *name) {
    FOR_EACH (folder, staged->flags->include_folders) {
        OWNED char *candidate = path_join(*folder, name);
        OWNED char *path = realpath(candidate, NULL);
        if (!path || is_within(path, staged->toolkit) || is_within(path, "/usr/include") ||
            is_within(path, "/usr/local/include"))
            continue;
        int number = take_header(staged, path, strcmp(*folder, ".") ? candidate : name);
        if (number >= 0)
            return number;
    }
    return -1;
}

// `path` as it is reached from `folder`. Both are resolved.
static char *relative_path(const char *folder, const char *path) {
    OWNED char *prefix = path_join(folder, "");
    if (text_starts_with(path, prefix))
        return text_copy(path + strlen(prefix));
    OWNED char *parent = path_folder(folder);
    OWNED char *from_parent = relative_path(parent, path);
    return text_format("../%s", from_parent);
}

// The same for a header that is not where its name says.
static int guess_header(Staged *staged, size_t from, const char *name) {
    const char *source = staged->files.items[0].original.path;
    if ((staged->root && !*staged->root) || source[0] != '/')
        return -1;
    bool ambiguous;
    const char *path =
        header_search(&staged->search, staged->files.items[from].original.path, name, &ambiguous);
    if (ambiguous)
        strings_add(&staged->ambiguous_headers, "%s", name);
    if (!path)
        return -1;
    OWNED char *folder = path_folder(source);
    OWNED char *relative = relative_path(staged->root ?: folder, path);
    if (!staged->root)
        return find_header(staged, 0, relative);
    OWNED char *shown = path_join(staged->submission->shown_root ?: ".", relative);
    return take_header(staged, path, staged->submission->shown_root ? shown : relative);
}

typedef enum { FIT_NONE, FIT_FILE_NAME, FIT_PATH_ENDING, FIT_BESIDE_INCLUDER } Fit;

// How well an #include of `name` fits the file that the assignment calls `role`.
static Fit fit_of(const char *role, const char *name, const char *includer_role) {
    if (strcasecmp(path_name(role), path_name(name)) != 0)
        return FIT_NONE;
    int prefix = (int)(path_name(includer_role) - includer_role);
    OWNED char *beside = text_format("%.*s%s", prefix, includer_role, name);
    OWNED char *ending = text_format("/%s", name);
    if (strcmp(role, beside) == 0)
        return FIT_BESIDE_INCLUDER;
    return strcmp(role, name) == 0 || text_ends_with(role, ending) ? FIT_PATH_ENDING
                                                                   : FIT_FILE_NAME;
}

// A name that the assignment knows means the assignment's file for it, whichever folder the
// #include names. So no student's copy of a provided file is ever read.
static int find_assignments_file(Staged *staged, size_t from, const char *name, Fit *best) {
    const Submission *submission = staged->submission;
    const char *includer_role = staged->files.items[from].original.role ?: "";
    const ProvidedFile *best_provided = NULL;
    const SourceFile *best_submitted = NULL;
    *best = FIT_NONE;
    if (!submission->assignment)
        return -1;
    FOR_EACH (provided, submission->assignment->provided) {
        Fit fit = fit_of(provided->name, name, includer_role);
        if (fit > *best) {
            *best = fit;
            best_provided = provided;
        }
    }
    FOR_EACH (file, submission->files) {
        Fit fit = file->role ? fit_of(file->role, name, includer_role) : FIT_NONE;
        if (fit > *best) {
            *best = fit;
            best_submitted = file;
        }
    }
    if (best_submitted)
        return staged_add(staged, best_submitted, false);
    return best_provided ? staged_add_provided(staged, best_provided) : -1;
}

// The number of the program's own file that is meant, or -1. `guessed` says that a header of the
// machine's with that name would come first.
static int find_own_file(Staged *staged, size_t from, const char *name, bool quoted,
                         bool *guessed) {
    Fit fit;
    int number = find_assignments_file(staged, from, name, &fit);
    *guessed = number >= 0 && (!quoted || fit == FIT_FILE_NAME);
    // A provided file sees nothing else of the student's, who could bring a <stdio.h> of their own.
    if (number >= 0 || staged->files.items[from].provided)
        return number;
    if (quoted)
        number = find_header(staged, from, name);
    if (number < 0 && !staged->submission->assignment)
        number = find_in_include_folders(staged, name);
    // As with -I. : <name> is also looked for beside the source, if it looks like a header.
    if (number >= 0 || !strchr(path_name(name), '.'))
        return number;
    number = find_header(staged, 0, name);
    *guessed = number < 0;
    return *guessed ? guess_header(staged, from, name) : number;
}

// Notes that `from` includes file `number`, and gives the name to include it by.
static const char *include_file(Staged *staged, size_t from, int number) {
    *LIST_ADD(&staged->arena, staged->files.items[from].includes) = (size_t)number;
    return staged->files.items[number].copy;
}

// A guess must not hide one of the machine's headers, as a student's Math.h would <math.h>. So the
// compiler chooses, in a small header of ours.
static char *add_guess(Staged *staged, const char *name, const char *copy) {
    strings_add(&staged->guesses,
                "#if __has_include(<%s>)\n#include <%s>\n#else\n#include \"%s\"\n#endif\n", name,
                name, copy);
    return text_format("\"wb-guess-%zu.h\"", staged->guesses.count - 1);
}

// What to include in place of `name`, or NULL to leave it to the compiler.
static char *replacement(Staged *staged, size_t from, char *name, bool quoted) {
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    const char *base = path_name(name);
    staged->uses_cublas |= text_starts_with(base, "cublas");
    staged->uses_openmp |= strcmp(name, "omp.h") == 0;
    if (strcasecmp(base, "wb.h") == 0 || strcasecmp(base, "gputk.h") == 0) {
        staged->uses_wb = true;
        return text_copy(strcasecmp(base, "wb.h") == 0 ? "<wb.h>" : "<gputk.h>");
    }
    if (name[0] == '/') // one of the machine's own headers
        return NULL;
    bool guessed;
    int number = find_own_file(staged, from, name, quoted, &guessed);
    if (number < 0)
        return NULL;
    const char *copy = include_file(staged, from, number);
    return guessed ? add_guess(staged, name, copy) : text_format("\"%s\"", copy);
}

// Where the header's opening quote or bracket is, if the line is an #include.
static const char *find_include(const char *line) {
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    if (!text_starts_with(line, "include"))
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return (*line == '"' || *line == '<') && strpbrk(line + 1, "\">") ? line : NULL;
}

void includes_write_line(Staged *staged, size_t from, const char *line, FILE *out) {
    const char *open = find_include(line);
    int length = open ? (int)strcspn(open + 1, "\">") : 0;
    OWNED char *name = open ? text_format("%.*s", length, open + 1) : NULL;
    OWNED char *header = open ? replacement(staged, from, name, *open == '"') : NULL;
    if (header)
        fprintf(out, "#include %s%s\n", header, open + length + 2);
    else
        fprintf(out, "%s\n", line);
}

void includes_write_forced(Staged *staged, size_t from, FILE *out) {
    FOR_EACH (name, staged->flags->forced_includes) {
        // The user's own is looked for in their working folder first.
        int number = staged->submission->assignment ? -1 : take_header(staged, *name, *name);
        OWNED char *line = text_format("#include \"%s\"", *name);
        if (number >= 0)
            fprintf(out, "#include \"%s\"\n", include_file(staged, from, number));
        else
            includes_write_line(staged, from, line, out);
    }
}
