// Random programs, racy ones included, must give the very same output, memory and report with no
// batches, with batches on one thread, and with batches on four.
//   test_batches COUNT          tries so many seeds
//   test_batches SEED THREADS   prints one transcript
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "programs.h"

typedef struct {
    uint64_t racy, clean, failures;
    vgpu_batch_totals batches;
} totals;

// One thread is had as the share of four that each of three jobs gets.
static void compare(uint64_t seed, uint32_t threads, const transcript *expected, totals *sums) {
    const transcript found = run_program(seed, 4, threads == 1 ? 3 : 1);
    if (threads == 1 && found.totals.helpers_blocks) {
        printf("seed %" PRIu64 " took more than its share of the cores\n", seed);
        sums->failures++;
    }
    if (strcmp(found.text, expected->text) != 0) {
        printf("seed %" PRIu64 " differs on %u threads\n", seed, threads);
        sums->failures++;
    }
    sums->batches.committed_blocks += found.totals.committed_blocks;
    sums->batches.helpers_blocks += found.totals.helpers_blocks;
    sums->batches.spoiled_batches += found.totals.spoiled_batches;
    free(found.text);
}

int main(int argc, char **argv) {
    const uint64_t number = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    // Or else each new device's large tables would come from the heap, and have to be cleared.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (argc > 2) {
        const transcript one = run_program(number, strtoul(argv[2], NULL, 10), 1);
        fputs(one.text, stdout);
        free(one.text);
        return 0;
    }
    totals sums = {0};
    for (uint64_t seed = 0; seed < number; seed++) {
        const transcript expected = run_program(seed, 0, 1);
        compare(seed, 4, &expected, &sums);
        compare(seed, 1, &expected, &sums);
        sums.racy += expected.has_race;
        sums.clean += !expected.has_finding;
        free(expected.text);
    }
    printf("%" PRIu64 " programs race and %" PRIu64 " are clean. %" PRIu64
           " blocks ran in batches, %" PRIu64 " of them on helpers, and %" PRIu64
           " batches were spoiled.\n",
           sums.racy, sums.clean, sums.batches.committed_blocks, sums.batches.helpers_blocks,
           sums.batches.spoiled_batches);
    const bool tried_all = sums.racy > number / 8 && sums.clean > number / 8 &&
                           sums.batches.helpers_blocks > number &&
                           sums.batches.spoiled_batches > number;
    return sums.failures || !tried_all;
}
