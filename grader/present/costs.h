// Counters and times in words, for the terminal and the page.
#pragma once

#include "record/checks.h"

// The kernel's line that wastes the most memory traffic or, failing that, causes the most. NULL if
// none touches memory.
const LineCounts *costs_worst_line(const Kernel *kernel);
// Whether a kernel or line moves needless sectors, or has bank conflicts.
bool costs_is_wasteful(const Counts *counts);

typedef struct {
    char text[256];
} Phrase;

// A count in a few characters, such as "950", "12.3k" or "4.19M".
Phrase costs_count(double count);
// A line's counts, such as "4.1k global loads, 8.0x the fewest sectors".
Phrase costs_line_cost(const Counts *counts);
Phrase costs_duration(double nanoseconds);

// A table of counters has a row for each of these that is not trivial for every kernel.
typedef LIST_OF(Counter) CounterRows;
CounterRows costs_rows(const Checks *checks, Arena *arena);
// With several GPUs a kernel has a column for each, so one more row tells them apart.
bool costs_has_device_row(const Checks *checks);
// Elsewhere this follows its name: " on device 1", or nothing where one GPU ran them all.
Phrase costs_on_device(const Checks *checks, const Kernel *kernel);
Phrase costs_row_label(Counter row);
// Such as "4x4 of 16x16" for the threads, or "512 (2.0x)" for sectors.
Phrase costs_cell(const Kernel *kernel, Counter row);
