// From a program's sources to executables: compiled once, and linked for each device.
#pragma once

#include "assignment/assignment.h"
#include "compile/flags.h"
#include "compile/machine.h"
#include "record/sources.h"
#include "record/status.h"
#include "sandbox/sandbox.h"
#include "support/arena.h"

typedef struct {
    const char *path;
    const char *text;       // takes the place of the file's own; may be NULL
    const char *shown_name; // what messages call it; NULL for `path`
    const char *role;       // the name in the assignment's "submit" that it stands for, or NULL
} SourceFile;

typedef LIST_OF(SourceFile) SourceFiles;

// An assignment's provided sources, compiled once for many submissions.
typedef struct {
    char *folder; // holds the object files; NULL if there are none
} Precompiled;

typedef struct {
    // At least one, and the first names the program. Each is compiled by itself, unless another
    // includes it or it is a header among several files.
    SourceFiles files;
    // More sources that were handed in. They are compiled only if the program lacks something.
    SourceFiles spares;
    // The student's own folder: headers are taken only from within it. NULL allows any header
    // when the compiler is not confined, and none when it is.
    const char *root;
    const char *shown_root; // what messages call it, or NULL for nothing
    // Gives the flags and the provided files. With none, `flags` are the user's own.
    const Assignment *assignment;
    const Flags *flags;             // may be NULL
    const Precompiled *precompiled; // may be NULL
    int jobs;                       // sources to compile at once; 0 means 1
} Submission;

// `SUBMISSION_OF(.path = "a.cu")` is a program of one source, outside any assignment.
#define SUBMISSION_OF(...) ((Submission){.files = {&(SourceFile){__VA_ARGS__}, 1}})

typedef struct {
    Status status;   // passed, compile-error, unsupported or grader-error
    char *message;   // why it did not build, in a sentence
    char *output;    // what the compiler printed
    Sources sources; // the sources, then their own headers
    bool compiled;   // nvcc took them, so any failure is the linker's
    // After a compile-error: the headers that are nowhere, and the functions that nothing defines.
    Strings missing_headers, undefined_symbols;
    char *file;                  // the submission's shown name
    char *folder;                // holds the executables, until program_free
    const vgpu_profile *profile; // that the virtual GPU must have
    char *virtual_exe;           // NULL unless the status is passed
    char *gpu_exe; // only if the machine is on_gpu; an unsupported program may have one
} Program;

Program compile(const Machine *machine, const Submission *submission, SandboxMode mode);
void program_free(Program *program);
#define OWNED_PROGRAM __attribute__((cleanup(program_free))) Program

// Compiles the provided sources that include no file of a student's. One that fails is left to
// each submission's compile, which says why.
Precompiled precompile(const Machine *machine, const Assignment *assignment, SandboxMode mode);
void precompiled_free(Precompiled *precompiled);
