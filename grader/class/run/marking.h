// Brings every student's stored result up to date.
#pragma once

#include "class/run/examiner.h"
#include "class/store/store.h"

typedef struct {
    const Student *student;
    uint64_t fingerprint, work; // as a current result has them (see Provenance)
    bool has_result;
    StoredResult result; // until the student is graded, it may be for other work
    bool machine_failed; // then `result` only says why, and is not stored
} Entry;

typedef struct {
    const Intake *intake;
    const Store *store;
    Examiner *examiner;
    Arena arena;
    LIST_OF(Entry) entries;  // in the intake's order
    LIST_OF(size_t) pending; // the entries whose result is not current
    uint64_t first_datasets; // the fingerprint of round 0's
} Marking;

// Call it with the first three fields set. It looks at every `shards`th student, from `shard`.
// A device that is asked for by name also regrades the results from the other one.
void marking_plan(Marking *marking, DeviceChoice device, size_t shard, size_t shards);
// If it succeeds, every entry has a current result or a failure of the machine.
bool marking_run(Marking *marking, int jobs, Failure *failure);
// The student's own from adjustments.csv, else --file, else NULL.
const char *marking_wanted_file(const Marking *marking, const Student *student);
// Times those who passed, on a real GPU.
bool marking_rank(const Marking *marking, Failure *failure);

void marking_free(Marking *marking);
