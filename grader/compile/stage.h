// Copies a program's sources and its own headers into a folder, under names that are safe to give
// to nvcc. Each copy starts with a #line, so that messages keep the author's names and lines.
#pragma once

#include "compile/compile.h"
#include "compile/headers.h"

// Assembly that defines `vgpu_sources`: the name and the text of each file, each ending with a NUL,
// then one more NUL. The virtual GPU quotes from it, wherever the executable is run.
#define STAGED_TEXTS "sources.s"
// Options for the host compiler, which hold the student's names and so must not pass a shell.
#define STAGED_HOST_OPTIONS "host-options"

typedef struct {
    SourceFile original;          // with its path resolved, and a name that is safe to show
    const char *copy;             // its name in the folder
    const ProvidedFile *provided; // NULL for a file of the student's
    bool is_source;               // and not only reached by an #include
    LIST_OF(size_t) includes;     // the numbers of the files that it includes
} StagedFile;

typedef struct {
    Arena arena;
    const Submission *submission;
    const Flags *flags; // never NULL
    const char *folder;
    const char *toolkit;
    const char *root; // resolved; NULL allows any header, and "" none
    // In the order found, which gives each its number. The submission's first file is 0.
    LIST_OF(StagedFile) files;
    size_t copied; // so many of them are in the folder
    HeaderSearch search;
    Strings guesses;           // the text of each wb-guess-N.h
    Strings ambiguous_headers; // names in an #include that fit several of the student's files
    bool uses_wb;              // it includes wb.h or gputk.h
    bool uses_cublas;          // it includes a header of cuBLAS
    bool uses_openmp;          // it includes omp.h
    bool mentions_std;         // it has the word "std", so it may use C++'s library
    bool adapts_imports;
} Staged;

// Notes the submission's files and the provided sources. It fails if one cannot be read.
bool staged_open(Staged *staged, const Submission *submission, const Machine *machine,
                 bool confined, const char *folder, Failure *failure);
void staged_free(Staged *staged);

// Each gives the file's number, and adds the file if it is new; -1 if it cannot be read.
int staged_add(Staged *staged, const SourceFile *file, bool is_source);
int staged_add_provided(Staged *staged, const ProvidedFile *provided);

// Copies the files that were added and the headers that they lead to, and appends each to
// `sources`. Returns passed; compile-error for a file that cannot be source code; unsupported for
// one in UTF-16 or UTF-32; or grader-error.
Status staged_copy(Staged *staged, Sources *sources, Failure *failure);

// For each file, whether file `from` includes it, directly or not. The caller frees it.
bool *staged_reach(const Staged *staged, size_t from);

// Edits the copies, and all later ones, as imports.h says.
bool staged_adapt_imports(Staged *staged, Failure *failure);
