// results/KEY.json: as much of a student's record as the gradebook needs, and what it was made
// from.
#pragma once

#include "record/record.h"
#include "support/failure.h"

#include <stdint.h>

typedef struct {
    const char *name, *label, *message;
    Status status;
} StoredCase;

typedef struct {
    const char *name, *message;
    MarkKind kind;
    Outcome outcome;
} StoredMark;

// The first of each kind and severity.
typedef struct {
    const char *kind, *message;
    Severity severity;
} StoredFinding;

typedef struct {
    uint64_t fingerprint; // of the student's files, the assignment and wb together
    uint64_t work;        // of their files alone; 0 in format 1, which did not keep it
    unsigned round;       // whose data it was graded on (see seeds.h)
    bool data_was_shown;  // the work changed, and the assignment had no other data to offer
} Provenance;

typedef struct {
    Provenance provenance;
    Status status;
    double score; // see result_has_score
    bool solution_exists, on_gpu;
    const char *file;          // the one that was graded, or ""
    const char *message;       // without a score, the reason
    const char *compile_error; // the compiler's first, or ""
    LIST_OF(StoredCase) cases;
    LIST_OF(StoredMark) marks;
    LIST_OF(StoredFinding) findings;
} StoredResult;

bool result_has_score(const StoredResult *result);

// Each keeps the result's parts in `arena`.
StoredResult result_from_record(Arena *arena, const Record *record);
StoredResult result_without_score(Arena *arena, const char *reason);
// False if the file is missing or is no whole result.
bool result_read(const char *path, Arena *arena, StoredResult *result);

bool result_write(const char *path, const char *assignment, const StoredResult *result,
                  Failure *failure);
