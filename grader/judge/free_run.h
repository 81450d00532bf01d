// Runs a program outside any assignment, in the user's own folder and with the user's arguments.
#pragma once

#include "compile/compile.h"
#include "judge/inquiry.h"
#include "record/record.h"

#include <signal.h>

typedef struct {
    const Machine *machine;
    const Program *program;
    char **arguments;
    double seconds;                           // 0 for no limit
    const char *temporary_folder;             // the user's TMPDIR
    const volatile sig_atomic_t *interrupted; // set by Ctrl-C
    const Inquiry *inquiry;                   // a trace goes into the record's checks
    int gpus;                                 // 0 leaves it to the environment
} FreeRun;

// Each sets the record's status, message and exit code and, on the virtual GPU, its checks.
void free_run(const FreeRun *run, bool on_gpu, RunRecord *record);
// On the virtual GPU, before a run on the real one. So that nothing happens twice, it gets no
// input, its output is dropped, and it can read the user's files but change none.
void free_run_unseen(const FreeRun *run, RunRecord *record);
