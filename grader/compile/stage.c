#include "compile/stage.h"

#include "compile/imports.h"
#include "compile/includes.h"
#include "compile/language.h"
#include "support/files.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 8 << 20, MOST_FILES_HANDED_IN = 200, MOST_FILES = 2000 };

// Quotes and backslashes would reach the PTX unescaped, and ?? starts a trigraph.
static const char *safe_name(Arena *arena, const char *name) {
    OWNED char *shown = text_printable(name, strlen(name));
    for (char *bad = shown; (bad = strpbrk(bad, "\"\\?\n\t"));)
        *bad = '_';
    return arena_copy(arena, shown);
}

// A provided file has the same name in every build, so that its object file can be used again.
static const char *name_copy(Staged *staged, const ProvidedFile *provided, bool is_source) {
    size_t number = staged->files.count;
    if (provided)
        return arena_text(&staged->arena, "provided-%td.cu",
                          provided - staged->submission->assignment->provided.items);
    if (number == 0)
        return "program.cu";
    return arena_text(&staged->arena, is_source ? "source-%zu.cu" : "wb-header-%zu.h", number);
}

static int add_file(Staged *staged, const SourceFile *file, const ProvidedFile *provided,
                    bool is_source) {
    OWNED char *real = realpath(file->path, NULL);
    if (!real && !file->text)
        return -1;
    const char *path = real ?: file->path;
    FOR_EACH (known, staged->files)
        if (known->provided == provided && strcmp(known->original.path, path) == 0)
            return (int)(known - staged->files.items);
    StagedFile added = {.original = *file,
                        .copy = name_copy(staged, provided, is_source),
                        .provided = provided,
                        .is_source = is_source};
    added.original.path = arena_copy(&staged->arena, path);
    added.original.shown_name = safe_name(&staged->arena, file->shown_name ?: file->path);
    *LIST_ADD(&staged->arena, staged->files) = added;
    return (int)staged->files.count - 1;
}

int staged_add(Staged *staged, const SourceFile *file, bool is_source) {
    return add_file(staged, file, NULL, is_source);
}

int staged_add_provided(Staged *staged, const ProvidedFile *provided) {
    SourceFile file = {
        .path = provided->path, .shown_name = provided->name, .role = provided->name};
    return add_file(staged, &file, provided, language_is_source(language_of(provided->name)));
}

// A lone file is the program, whatever its name.
static bool is_compiled(const Submission *submission, const SourceFile *file) {
    if (file->role)
        return language_is_source(language_of(file->role));
    return file == submission->files.items || language_of(file->path) != LANGUAGE_HEADER;
}

bool staged_open(Staged *staged, const Submission *submission, const Machine *machine,
                 bool confined, const char *folder, Failure *failure) {
    static const Flags NO_FLAGS = {0};
    const Assignment *assignment = submission->assignment;
    *staged = (Staged){.submission = submission,
                       .flags = assignment ? &assignment->flags : submission->flags ?: &NO_FLAGS,
                       .folder = folder,
                       .toolkit = machine->toolkit};
    OWNED char *root = submission->root ? realpath(submission->root, NULL) : NULL;
    if (root)
        staged->root = staged->search.root = arena_copy(&staged->arena, root);
    else if (submission->root || confined)
        staged->root = "";
    FOR_EACH (file, submission->files)
        if (staged_add(staged, file, is_compiled(submission, file)) < 0)
            return fail(failure, "cannot read %s: %m", file->path);
    staged->search.source = staged->files.items[0].original.path;
    if (!assignment)
        return true;
    FOR_EACH (provided, assignment->provided)
        if (language_is_source(language_of(provided->name)) &&
            staged_add_provided(staged, provided) < 0)
            return fail(failure, "cannot read %s: %m", provided->path);
    return true;
}

void staged_free(Staged *staged) {
    arena_free(&staged->arena);
    header_search_free(&staged->search);
    strings_free(&staged->guesses);
    strings_free(&staged->ambiguous_headers);
}

static bool write_in_folder(const Staged *staged, const char *name, const char *bytes, size_t size,
                            Failure *failure) {
    OWNED char *path = path_join(staged->folder, name);
    return file_write(path, bytes, size, failure);
}

static bool write_adapted(const Staged *staged, const StagedFile *file, const char *text,
                          Failure *failure) {
    OWNED char *adapted = imports_adapt(text);
    OWNED char *copy = text_format("%s%s", file->is_source ? IMPORTS_PRELUDE : "", adapted);
    return write_in_folder(staged, file->copy, copy, strlen(copy), failure);
}

static bool write_copy(Staged *staged, size_t number, char *text, Failure *failure) {
    OWNED char *copy = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&copy, &size));
    if (staged->files.items[number].is_source)
        includes_write_forced(staged, number, out);
    // A main() that the student left in from their own trials gives way to the provided one.
    const Assignment *assignment = staged->submission->assignment;
    bool hides_main =
        assignment && assignment->provides_main && !staged->files.items[number].provided;
    if (hides_main)
        fputs("#pragma push_macro(\"main\")\n#define main main_is_provided\n", out);
    fprintf(out, "#line 1 \"%s\"\n", staged->files.items[number].original.shown_name);
    for (const char *line; (line = strsep(&text, "\n"));)
        includes_write_line(staged, number, line, out);
    if (hides_main)
        fputs("\n#pragma pop_macro(\"main\")\n", out);
    fclose(out);
    const StagedFile *file = &staged->files.items[number];
    return staged->adapts_imports ? write_adapted(staged, file, copy, failure)
                                  : write_in_folder(staged, file->copy, copy, size, failure);
}

// Drops a byte order mark, and makes every line end a line feed.
static void normalise(char *text) {
    const char *from = text_skip_bom(text);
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

static Status copy_file(Staged *staged, size_t number, Sources *sources, Failure *failure) {
    SourceFile file = staged->files.items[number].original;
    struct stat facts;
    if (stat(file.path, &facts) == 0 && facts.st_size > LARGEST_SOURCE) {
        fail(failure, "%s is larger than the limit of %d MB for a source file.", file.shown_name,
             LARGEST_SOURCE >> 20);
        return STATUS_COMPILE_ERROR;
    }
    size_t size = 0;
    OWNED char *text =
        file.text ? text_copy(file.text) : file_read(file.path, LARGEST_SOURCE, &size, failure);
    if (!text)
        return STATUS_GRADER_ERROR;
    if (strlen(text) < size)
        return refuse_binary(text, size, file.shown_name, failure);
    normalise(text);
    staged->mentions_std |= text_matches(text, "\\<std\\>");
    sources_add(sources, file.shown_name, text);
    return write_copy(staged, number, text, failure) ? STATUS_PASSED : STATUS_GRADER_ERROR;
}

static bool write_guesses(const Staged *staged, Failure *failure) {
    for (size_t i = 0; i < staged->guesses.count; i++) {
        const char *text = staged->guesses.items[i];
        OWNED char *name = text_format("wb-guess-%zu.h", i);
        if (!write_in_folder(staged, name, text, strlen(text), failure))
            return false;
    }
    return true;
}

static bool write_texts(const Staged *staged, const Sources *sources, Failure *failure) {
    const char *assembly = ".section .rodata\n.globl vgpu_sources\nvgpu_sources:\n"
                           ".incbin \"sources.bin\"\n.byte 0\n"
                           ".section .note.GNU-stack,\"\",%progbits\n";
    OWNED char *texts = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&texts, &size));
    FOR_EACH (source, *sources)
        fprintf(out, "%s%c%s%c", source->file, 0, source->text, 0);
    fclose(out);
    return write_in_folder(staged, "sources.bin", texts, size, failure) &&
           write_in_folder(staged, STAGED_TEXTS, assembly, strlen(assembly), failure);
}

// nvcc 13.5 hands the host compiler each byte of a name that is not ASCII as three octal digits,
// having lost the backslash before them. These options put the names right in the debug
// information.
static bool write_host_options(const Staged *staged, Failure *failure) {
    OWNED char *options = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&options, &size));
    FOR_EACH (file, staged->files) {
        const char *name = file->original.shown_name;
        OWNED char *garbled = allocated(calloc(3 * strlen(name) + 1, 1));
        char *end = garbled;
        for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
            end += sprintf(end, *byte < 0x80 ? "%c" : "%o", *byte);
        if (strcmp(garbled, name) != 0 && !strchr(name, '=')) // the option cannot hold a =
            fprintf(out, "\"-fdebug-prefix-map=%s=%s\"\n", garbled, name);
    }
    fclose(out);
    return write_in_folder(staged, STAGED_HOST_OPTIONS, options, size, failure);
}

Status staged_copy(Staged *staged, Sources *sources, Failure *failure) {
    bool is_handed_in = staged->submission->assignment;
    size_t most = is_handed_in ? MOST_FILES_HANDED_IN : MOST_FILES;
    for (; staged->copied < staged->files.count; staged->copied++) {
        if (staged->copied == most) {
            fail(failure, "It includes more than the limit of %zu files of its own.%s", most,
                 is_handed_in ? "" : " Name a library's folder with -isystem, in place of -I.");
            return STATUS_COMPILE_ERROR;
        }
        Status status = copy_file(staged, staged->copied, sources, failure);
        if (status != STATUS_PASSED) // a provided file is no fault of the student's
            return staged->files.items[staged->copied].provided ? STATUS_GRADER_ERROR : status;
    }
    bool written = write_guesses(staged, failure) && write_texts(staged, sources, failure) &&
                   write_host_options(staged, failure);
    return written ? STATUS_PASSED : STATUS_GRADER_ERROR;
}

static void mark_included(const Staged *staged, size_t from, bool *reached) {
    FOR_EACH (number, staged->files.items[from].includes) {
        if (reached[*number])
            continue;
        reached[*number] = true;
        mark_included(staged, *number, reached);
    }
}

bool *staged_reach(const Staged *staged, size_t from) {
    bool *reached = allocated(calloc(staged->files.count, sizeof *reached));
    mark_included(staged, from, reached);
    return reached;
}

bool staged_adapt_imports(Staged *staged, Failure *failure) {
    if (staged->adapts_imports)
        return true;
    staged->adapts_imports = true;
    FOR_EACH (file, staged->files) {
        OWNED char *path = path_join(staged->folder, file->copy);
        OWNED char *text = file_read(path, SIZE_MAX - 1, NULL, failure);
        if (!text || !write_adapted(staged, file, text, failure))
            return false;
    }
    return true;
}
