// What grading any student needs: secret datasets, and a compiler, sandbox and device that are
// known to work.
#pragma once

#include "class/intake/stage.h"
#include "judge/test.h"

typedef struct {
    const Assignment *assignment;
    const char *wanted_file; // --file, or NULL
    SandboxMode mode;
    char *workspace; // temporary, and closed to other users
    Datasets datasets;
    Machine machine;
    TestPlan plan;
    Program probe;
    Precompiled precompiled; // once for the class
} Examiner;

// Call these five, with the first two fields set.
// The full sandbox, or a lesser one if the kernel lacks it and the machine is `disposable`.
bool examiner_choose_mode(Examiner *examiner, bool disposable, Failure *failure);
bool examiner_open_workspace(Examiner *examiner, Failure *failure);
bool examiner_find_machine(Examiner *examiner, DeviceChoice device, Failure *failure);
// A worker may call this again, for a later round.
bool examiner_use_datasets(Examiner *examiner, unsigned round, uint64_t seed, Failure *failure);
// Builds and runs a right program, so that a broken set-up stops here and gives nobody a zero.
// `secrets` are the paths, ending with NULL, that the lesser sandbox must hide by their modes.
bool examiner_get_ready(Examiner *examiner, const char *const *secrets, Failure *failure);

// Runs that right program on the real GPU. It is a GpuCheck.
bool examiner_try_gpu(void *examiner, Failure *failure);

// The student's record, or NULL where this machine failed and another try may not.
Record *examiner_test(const Examiner *examiner, const Uploads *files, Failure *failure);

void examiner_free(Examiner *examiner);
#define OWNED_EXAMINER __attribute__((cleanup(examiner_free))) Examiner
