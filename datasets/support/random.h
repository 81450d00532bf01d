// Seeded random data. Every range includes both of its ends.
#ifndef WB_DATASETS_RANDOM_H
#define WB_DATASETS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

void seed_random(uint64_t seed);
int random_integer(int low, int high);

// Neither draws 0, so that a value left out always shows. The arrays are the current dataset's.
float *random_thousandths(size_t count, int low, int high);
// Sums of quarters are exact in float, in any order, while they stay below 2^22.
float *random_quarters(size_t count, int low, int high);

// The numbers from 0 to count - 1, in order.
int32_t *counting_numbers(int count);
// Moves a random choice of `chosen` values to the front, in random order.
void choose_to_front(int32_t *values, int count, int chosen);

#endif
