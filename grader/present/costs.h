// Counters and times in words, for the terminal and the page.
#pragma once

#include "support/json.h"

// The kernel's line that wastes the most memory traffic or, failing that, causes the most.
const cJSON *costs_worst_line(const cJSON *kernel);
// Whether a kernel or line moves needless sectors, or has bank conflicts.
bool costs_is_wasteful(const cJSON *counts);

typedef struct {
    char text[256];
} Phrase;

// A count in a few characters, such as "950", "12.3k" or "4.19M".
Phrase costs_count(double count);
// A line's counts, such as "4.1k loads, 8.0x the fewest sectors".
Phrase costs_line_cost(const cJSON *line);
// Such as "4x4 of 16x16": blocks of threads.
Phrase costs_shape(const cJSON *kernel);
Phrase costs_duration(double nanoseconds);

// The rows of a table of counters.
typedef struct {
    const char *label;
    Phrase (*format)(const cJSON *counts, const char *key);
    const char *key;
} CounterRow;
extern const CounterRow COUNTER_ROWS[]; // ends with {0}
// False where the row is 0 for every kernel.
bool costs_row_is_used(const CounterRow *row, const cJSON *kernels);
