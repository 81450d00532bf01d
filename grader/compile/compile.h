// From a student's source to executables: compiled once, and linked for each device.
#pragma once

#include "compile/machine.h"
#include "judge/status.h"
#include "record/sources.h"
#include "sandbox/sandbox.h"
#include "support/arena.h"

typedef struct {
    const char *file;
    const char *text;       // takes the place of the file's own; may be NULL
    const char *shown_name; // what messages call it; NULL for `file`
    // The student's own folder: headers are taken only from within it. NULL allows any header
    // when the compiler is not confined, and none when it is.
    const char *root;
} Submission;

typedef struct {
    Status status;   // passed, compile-error, unsupported or grader-error
    char *message;   // why it did not build, in a sentence
    char *output;    // what the compiler printed
    Sources sources; // the source, then its own headers
    bool compiled;   // nvcc took it, so any failure is the linker's
    // After a compile-error: the headers that are nowhere, and the functions that nothing defines.
    Strings missing_headers, undefined_symbols;
    char *file;        // the submission's shown name
    char *folder;      // holds the executables, until program_free
    char *virtual_exe; // NULL unless the status is passed
    char *gpu_exe;     // only if the machine is on_gpu; an unsupported program may have one
} Program;

Program compile(const Machine *machine, const Submission *submission, SandboxMode mode);
void program_free(Program *program);
#define OWNED_PROGRAM __attribute__((cleanup(program_free))) Program
