#include "compile/stage.h"

#include "compile/headers.h"
#include "compile/imports.h"
#include "support/files.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 8 << 20, MOST_FILES = 200 };

typedef struct {
    const char *root; // resolved; NULL allows any header, and "" none
    Strings paths;    // resolved, in the order found; the first is the source
    Strings shown;
    const char *text; // in place of the source's own, or NULL
    Staged *staged;
    HeaderSearch search;
    Strings guesses; // the text of each wb-guess-N.h
} Stager;

// Quotes and backslashes would reach the PTX unescaped, and ?? starts a trigraph.
static void add_file(Stager *stager, const char *path, const char *name) {
    OWNED char *shown = text_printable(name, strlen(name));
    for (char *bad = shown; (bad = strpbrk(bad, "\"\\?\n\t"));)
        *bad = '_';
    strings_add(&stager->paths, "%s", path);
    strings_add(&stager->shown, "%s", shown);
}

static bool is_allowed(const Stager *stager, const char *path) {
    return !stager->root || (*stager->root && text_starts_with(path, stager->root) &&
                             path[strlen(stager->root)] == '/');
}

// The number of this file of the student's, which is added if it is new. -1 if it is none of
// theirs.
static int take_header(Stager *stager, const char *candidate, const char *shown) {
    OWNED char *path = realpath(candidate, NULL);
    if (!path || !is_file(path) || !is_allowed(stager, path))
        return -1;
    for (size_t i = 0; i < stager->paths.count; i++)
        if (strcmp(stager->paths.items[i], path) == 0)
            return (int)i;
    add_file(stager, path, shown);
    return (int)stager->paths.count - 1;
}

// The same for the header with this name, seen from file `from`.
static int find_header(Stager *stager, size_t from, const char *name) {
    OWNED char *folder = path_folder(stager->paths.items[from]);
    OWNED char *candidate = path_join(folder, name);
    const char *includer = stager->shown.items[from];
    int prefix = (int)(path_name(includer) - includer);
    OWNED char *shown = text_format("%.*s%s", prefix, includer, name);
    return take_header(stager, candidate, shown);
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
static int guess_header(Stager *stager, size_t from, const char *name) {
    if ((stager->root && !*stager->root) || stager->paths.items[0][0] != '/')
        return -1;
    bool ambiguous;
    const char *path = header_search(&stager->search, stager->paths.items[from], name, &ambiguous);
    if (ambiguous)
        strings_add(&stager->staged->ambiguous_headers, "%s", name);
    if (!path)
        return -1;
    OWNED char *folder = path_folder(stager->paths.items[0]);
    OWNED char *relative = relative_path(stager->root ?: folder, path);
    return stager->root ? take_header(stager, path, relative) : find_header(stager, 0, relative);
}

static char *staged_name(size_t number) {
    return number ? text_format("wb-header-%zu.h", number) : text_copy(STAGED_SOURCE);
}

// A guess must not hide one of the machine's headers, as a student's Math.h would <math.h>. So the
// compiler chooses, in a small header of ours.
static char *add_guess(Stager *stager, const char *name, const char *staged) {
    strings_add(&stager->guesses,
                "#if __has_include(<%s>)\n#include <%s>\n#else\n#include \"%s\"\n#endif\n", name,
                name, staged);
    return text_format("\"wb-guess-%zu.h\"", stager->guesses.count - 1);
}

static bool write_guesses(const Stager *stager, const char *folder, Failure *failure) {
    for (size_t i = 0; i < stager->guesses.count; i++) {
        OWNED char *path = text_format("%s/wb-guess-%zu.h", folder, i);
        if (!file_write(path, stager->guesses.items[i], strlen(stager->guesses.items[i]), failure))
            return false;
    }
    return true;
}

// What to include in place of `name`, or NULL to leave it to the compiler.
static char *replacement(Stager *stager, size_t from, char *name, bool quoted) {
    for (char *backslash = name; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    const char *base = path_name(name);
    stager->staged->uses_cublas |= text_starts_with(base, "cublas");
    stager->staged->uses_openmp |= strcmp(name, "omp.h") == 0;
    if (strcasecmp(base, "wb.h") == 0 || strcasecmp(base, "gputk.h") == 0) {
        stager->staged->uses_wb = true;
        return text_copy(strcasecmp(base, "wb.h") == 0 ? "<wb.h>" : "<gputk.h>");
    }
    if (name[0] == '/') // one of the machine's own headers
        return NULL;
    // As with -I. : <name> is also looked for beside the source, if it looks like a header.
    bool looks_like_header = strchr(base, '.');
    int number = quoted ? find_header(stager, from, name) : -1;
    if (number < 0 && looks_like_header)
        number = find_header(stager, 0, name);
    bool guessed = number < 0 && looks_like_header;
    if (guessed)
        number = guess_header(stager, from, name);
    if (number < 0)
        return NULL;
    OWNED char *staged = staged_name((size_t)number);
    return guessed ? add_guess(stager, name, staged) : text_format("\"%s\"", staged);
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

static void write_line(Stager *stager, size_t from, const char *line, FILE *out) {
    const char *open = find_include(line);
    int length = open ? (int)strcspn(open + 1, "\">") : 0;
    OWNED char *name = open ? text_format("%.*s", length, open + 1) : NULL;
    OWNED char *header = open ? replacement(stager, from, name, *open == '"') : NULL;
    if (header)
        fprintf(out, "#include %s%s\n", header, open + length + 2);
    else
        fprintf(out, "%s\n", line);
}

static bool write_copy(Stager *stager, size_t number, char *text, const char *folder,
                       Failure *failure) {
    OWNED char *copy = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&copy, &size));
    fprintf(out, "#line 1 \"%s\"\n", stager->shown.items[number]);
    for (const char *line; (line = strsep(&text, "\n"));)
        write_line(stager, number, line, out);
    fclose(out);
    OWNED char *name = staged_name(number);
    OWNED char *path = path_join(folder, name);
    return file_write(path, copy, size, failure);
}

// Drops a byte order mark, and makes every line end a line feed.
static void normalise(char *text) {
    const char *from = text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    for (; *from; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *text++ = *from == '\r' ? '\n' : *from;
    *text = '\0';
}

// Windows editors save right programs in UTF-16, which nvcc does not read: that is for review.
static Status refuse_binary(const char *bytes, size_t size, const char *shown, Failure *failure) {
    size_t start = size < 4 ? size : 4;
    if (memmem(bytes, start, "\xff\xfe", 2) || memmem(bytes, start, "\xfe\xff", 2)) {
        fail(failure, "%s is in UTF-16 or UTF-32, which nvcc cannot read: save it as UTF-8.",
             shown);
        return STATUS_UNSUPPORTED;
    }
    fail(failure, "%s is not plain text. It may be a document: save it as UTF-8 text.", shown);
    return STATUS_COMPILE_ERROR;
}

static Status stage_file(Stager *stager, size_t number, const char *folder, Sources *sources,
                         Failure *failure) {
    const char *path = stager->paths.items[number], *shown = stager->shown.items[number];
    struct stat facts;
    if (stat(path, &facts) == 0 && facts.st_size > LARGEST_SOURCE) {
        fail(failure, "%s is larger than the limit of %d MB for a source file.", shown,
             LARGEST_SOURCE >> 20);
        return STATUS_COMPILE_ERROR;
    }
    size_t size = 0;
    OWNED char *text = number == 0 && stager->text
                           ? text_copy(stager->text)
                           : file_read(path, LARGEST_SOURCE, &size, failure);
    if (!text)
        return STATUS_GRADER_ERROR;
    if (strlen(text) < size)
        return refuse_binary(text, size, shown, failure);
    normalise(text);
    sources_add(sources, shown, text);
    return write_copy(stager, number, text, folder, failure) ? STATUS_PASSED : STATUS_GRADER_ERROR;
}

static bool write_texts(const Sources *sources, const char *folder, Failure *failure) {
    const char *assembly = ".section .rodata\n.globl vgpu_sources\nvgpu_sources:\n"
                           ".incbin \"sources.bin\"\n.byte 0\n"
                           ".section .note.GNU-stack,\"\",%progbits\n";
    OWNED char *texts = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&texts, &size));
    FOR_EACH (source, *sources)
        fprintf(out, "%s%c%s%c", source->file, 0, source->text, 0);
    fclose(out);
    OWNED char *texts_path = path_join(folder, "sources.bin");
    OWNED char *assembly_path = path_join(folder, STAGED_TEXTS);
    return file_write(texts_path, texts, size, failure) &&
           file_write(assembly_path, assembly, strlen(assembly), failure);
}

// nvcc 13.5 hands the host compiler each byte of a name that is not ASCII as three octal digits,
// having lost the backslash before them. These options put the names right in the debug
// information.
static bool write_host_options(const Strings *names, const char *folder, Failure *failure) {
    OWNED char *options = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&options, &size));
    FOR_EACH (name, *names) {
        if (strchr(*name, '=')) // the option cannot hold one
            continue;
        fputs("\"-fdebug-prefix-map=", out);
        for (const unsigned char *byte = (const unsigned char *)*name; *byte; byte++)
            fprintf(out, *byte < 0x80 ? "%c" : "%o", *byte);
        fprintf(out, "=%s\"\n", *name);
    }
    fclose(out);
    OWNED char *path = path_join(folder, STAGED_HOST_OPTIONS);
    return file_write(path, options, size, failure);
}

Status stage(const Submission *submission, bool confined, const char *folder, Sources *sources,
             Staged *staged, Failure *failure) {
    OWNED char *path = realpath(submission->file, NULL);
    if (!path && !submission->text) {
        fail(failure, "cannot read %s: %m", submission->file);
        return STATUS_GRADER_ERROR;
    }
    OWNED char *root = submission->root ? realpath(submission->root, NULL) : NULL;
    Stager stager = {.root = root                           ? root
                             : submission->root || confined ? ""
                                                            : NULL,
                     .text = submission->text,
                     .staged = staged,
                     .search = {.root = root, .source = path}};
    add_file(&stager, path ?: submission->file, submission->shown_name ?: submission->file);
    Status status = STATUS_PASSED;
    for (size_t i = 0; status == STATUS_PASSED && i < stager.paths.count; i++) {
        status = i < MOST_FILES ? stage_file(&stager, i, folder, sources, failure)
                                : STATUS_COMPILE_ERROR;
        if (i == MOST_FILES)
            fail(failure, "It includes more than the limit of %d files of its own.", MOST_FILES);
    }
    if (status == STATUS_PASSED &&
        !(write_guesses(&stager, folder, failure) && write_texts(sources, folder, failure) &&
          write_host_options(&stager.shown, folder, failure)))
        status = STATUS_GRADER_ERROR;
    staged->files = stager.paths.count;
    strings_free(&stager.paths);
    strings_free(&stager.shown);
    strings_free(&stager.guesses);
    header_search_free(&stager.search);
    return status;
}

bool stage_adapt_imports(const char *folder, const Staged *staged, Failure *failure) {
    for (size_t number = 0; number < staged->files; number++) {
        OWNED char *name = staged_name(number);
        OWNED char *path = path_join(folder, name);
        OWNED char *text = file_read(path, SIZE_MAX - 1, NULL, failure);
        if (!text)
            return false;
        OWNED char *adapted = imports_adapt(text);
        OWNED char *copy = text_format("%s%s", number ? "" : IMPORTS_PRELUDE, adapted);
        if (!file_write(path, copy, strlen(copy), failure))
            return false;
    }
    return true;
}
