// Seeded random programs: a few kernels, and a host that launches them in several streams.
#ifndef TESTS_BATCHES_PROGRAMS_H
#define TESTS_BATCHES_PROGRAMS_H

#include "batch/batches.h"

enum { KERNELS = 3, ARRAYS = 4, ARRAY_BYTES = 1 << 16 };
enum { MOST_BLOCKS = 20, MOST_THREADS = 1600 }; // in a grid

// The same numbers on every machine.
uint32_t random_below(uint64_t *state, uint32_t bound);

// A module with the kernels k0, k1 and so on. Each takes an array to read, one to write, one to
// update, and a number of threads. Most of their accesses are sound, and some are not. Free it.
char *random_kernels(uint64_t *random);

typedef struct {
    char *text; // all that the program was told, the report, and a hash of its memory
    size_t length;
    bool has_race, has_finding;
    vgpu_batch_totals totals;
} transcript;

// With 0 threads there are no batches, and every access is checked as it is made. `sharers` is how
// many jobs the threads' cores are divided among.
transcript run_program(uint64_t seed, uint32_t threads, uint32_t sharers);

#endif
