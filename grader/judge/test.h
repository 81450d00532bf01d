// Tests one submission, into the record that every presenter reads.
#pragma once

#include "assignment/datasets.h"
#include "compile/compile.h"
#include "judge/inquiry.h"
#include "record/record.h"

typedef struct {
    const Assignment *assignment;
    const Datasets *datasets;
    const Machine *machine;
    SandboxMode mode;               // for the compiler and the program
    const char *const *environment; // NULL-terminated "NAME=value" to add for the program, or NULL
    int jobs;                       // datasets run at once; 0 means 1
    bool for_page;                  // the record also gets the sources and pictures
    bool whole_output;              // and all that each case printed and logged, not an excerpt
    const Inquiry *inquiry;         // NULL if no case is to be run again for an explanation
    // The command that repeats a case once "--case NAME" is added. NULL where the data is secret.
    const char *repeat;
    // Sees each case in order. The rest are skipped if it returns false. May be NULL.
    bool (*on_case)(const CaseResult *result, void *context);
    void *context;
    // Takes the place of sandbox_run for runs on the real GPU. May be NULL.
    SandboxResult (*run_on_gpu)(const SandboxJob *job);
} TestPlan;

// Always gives a record: a failure of ours has the status grader-error, and no score.
// It works in a folder under $TMPDIR, which it removes.
Record *test_program(const TestPlan *plan, const Program *program);

// The record of a submission that could not be run at all. `machine_failed` is left false.
Record *test_refused(const TestPlan *plan, const char *file, Status status, const char *message);
