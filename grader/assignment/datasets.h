// An assignment's datasets: numbered folders, generated or ready-made.
#pragma once

#include "assignment/assignment.h"

#include <stdint.h>

enum { DEFAULT_SEED = 1 };

// One of the "numbers" in a case.json.
typedef struct {
    const char *name;
    double value;
} CaseNumber;
typedef LIST_OF(CaseNumber) CaseNumbers;

// Paths are absolute.
typedef struct {
    const char *name;  // the folder's
    const char *label; // "" if it has none
    CaseNumbers numbers;
    const char *details; // its case.json, from which those two come, or NULL
    Names inputs;
    uint64_t input_bytes; // of all those files
    const char *expected; // NULL where no answer is wanted
} Dataset;

typedef struct {
    Dataset *items;
    size_t count;
    // The one with the most bytes of input. It stays when `items` is narrowed to a few of them.
    const Dataset *largest;
    Arena arena; // holds them
} Datasets;

// Runs the generator, or copies the ready datasets, into `folder`, which is made if need be.
// Whatever it holds may be overwritten.
bool datasets_generate(const Assignment *assignment, uint64_t seed, bool large, const char *folder,
                       Failure *failure);

// The same, but the generator is asked to make its large dataset this many times smaller. It need
// not. A factor of 0 gives the ordinary datasets.
bool datasets_generate_shrunk(const Assignment *assignment, uint64_t seed, int shrink_factor,
                              const char *folder, Failure *failure);

// Finds the datasets in `folder`, which may also be a single one. An assignment without files
// has one empty dataset.
bool datasets_open(const Assignment *assignment, const char *folder, Datasets *datasets,
                   Failure *failure);
// The ready datasets where they lie, or else those that the generator makes in `scratch`.
bool datasets_open_own(const Assignment *assignment, uint64_t seed, const char *scratch,
                       Datasets *datasets, Failure *failure);
void datasets_free(Datasets *datasets);
#define OWNED_DATASETS __attribute__((cleanup(datasets_free))) Datasets
