// Brings every student's stored result up to date.
#pragma once

#include "class/run/examiner.h"
#include "class/run/store.h"

typedef struct {
    const Roster *roster;
    const Store *store;
    Examiner *examiner;
    uint64_t *fingerprints; // of each student: their files, the assignment and wb
    size_t *pending;        // the students who have no such result
    size_t pending_count;
} Marking;

// Call it with the first three fields set. It looks at every `shards`th student, from `shard`.
// A device that is asked for by name also regrades the results from the other one.
void marking_plan(Marking *marking, DeviceChoice device, size_t shard, size_t shards);
bool marking_run(Marking *marking, int jobs, Failure *failure);
// Times those who passed, on a real GPU.
bool marking_rank(const Marking *marking, Failure *failure);

void marking_free(Marking *marking);
#define OWNED_MARKING __attribute__((cleanup(marking_free))) Marking
