// The part of an instructor's assignment that leaves their machine: what assignment.json names,
// but for the solutions and the mistakes. Backups, notes and old submissions stay behind.
#pragma once

#include "assignment/assignment.h"

typedef struct {
    const char *include; // what else the generator needs, with commas between; may be NULL
    // Students get no secret even through `include`, and `datasets`, which may be NULL, in place
    // of the ready ones. They also get the handout's pictures.
    bool for_students;
    const char *datasets;
} CopyOptions;

// Makes the folder `copy`, and checks that its generator works there.
bool assignment_copy(const Assignment *assignment, CopyOptions options, const char *copy,
                     Failure *failure);
