// A grading folder's secret seeds. Feedback shows expected values, so work that arrives after it
// was written belongs to a later round, which has a seed and so data of its own.
#pragma once

#include "support/failure.h"

#include <stdint.h>

// A stored file that names a later round is damaged.
enum { MOST_ROUNDS = 1000000 };

bool seed_draw(uint64_t *seed, Failure *failure);

// Round 0's is in seed.json, and the others' in seeds/. A missing one is drawn; processes that ask
// at the same time get the same.
bool seed_of_round(const char *folder, unsigned round, uint64_t *seed, Failure *failure);
