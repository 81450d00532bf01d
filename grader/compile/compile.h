// From a student's source to executables: compiled once, and linked for each device.
#pragma once

#include "compile/machine.h"
#include "judge/status.h"
#include "support/json.h"

typedef struct {
    const char *file;
    const char *shown_name; // what messages call it; NULL for `file`
    // The student's own folder: headers are taken only from within it. NULL allows any header
    // when the compiler is not confined, and none when it is.
    const char *root;
} Submission;

typedef struct {
    Status status;     // passed, compile-error, unsupported or grader-error
    char *message;     // why it did not build, in a sentence
    char *output;      // what the compiler printed
    cJSON *sources;    // [{"file", "text"}]: the source, then its own headers
    char *virtual_exe; // NULL if it uses something that the virtual GPU lacks
    char *gpu_exe;     // NULL unless the machine is on_gpu
} Program;

// Builds in `folder`, which must be empty and outlive the program.
Program compile(const Machine *machine, const Submission *submission, bool confined,
                const char *folder);
void program_free(Program *program);
#define OWNED_PROGRAM __attribute__((cleanup(program_free))) Program
