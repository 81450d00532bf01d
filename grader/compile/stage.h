// Copies a source and its own headers into a folder, under names that are safe to give to nvcc.
// Each copy starts with a #line, so that messages keep the student's names and lines.
#pragma once

#include "compile/compile.h"

#define STAGED_SOURCE "program.cu"
// Assembly that defines `vgpu_sources`: the name and the text of each file, each ending with a NUL,
// then one more NUL. The virtual GPU quotes from it, wherever the executable is run.
#define STAGED_TEXTS "sources.s"
// Options for the host compiler, which hold the student's names and so must not pass a shell.
#define STAGED_HOST_OPTIONS "host-options"

typedef struct {
    bool uses_wb;     // it includes wb.h or gputk.h
    bool uses_cublas; // it includes a header of cuBLAS
    bool uses_openmp; // it includes omp.h
    size_t files;
    Strings ambiguous_headers; // names in an #include that fit several of the student's files
} Staged;

// Appends each file to `sources`. Returns passed; compile-error for a file that cannot be source
// code; unsupported for one in UTF-16 or UTF-32; or grader-error.
Status stage(const Submission *submission, bool confined, const char *folder, Sources *sources,
             Staged *staged, Failure *failure);

// Edits the copies as imports.h says.
bool stage_adapt_imports(const char *folder, const Staged *staged, Failure *failure);
