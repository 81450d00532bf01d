#include "present/costs.h"

#include "support/text.h"

#include <stdio.h>
#include <string.h>

static double sectors(const Counts *counts) {
    return counts->of[COUNTER_GLOBAL_LOAD_SECTORS] + counts->of[COUNTER_GLOBAL_STORE_SECTORS];
}

static double fewest_sectors(const Counts *counts) {
    return counts->of[COUNTER_GLOBAL_LOAD_SECTORS_IDEAL] +
           counts->of[COUNTER_GLOBAL_STORE_SECTORS_IDEAL];
}

// A row that starts in the middle of a sector costs a little, and that is nobody's mistake.
static bool is_uncoalesced(const Counts *counts) {
    return sectors(counts) > 1.5 * fewest_sectors(counts);
}

bool costs_is_wasteful(const Counts *counts) {
    return is_uncoalesced(counts) || counts->of[COUNTER_BANK_CONFLICTS] > 0;
}

// Waste weighs far more than traffic, which decides only among lines that waste about the same.
static double weigh(const Counts *counts) {
    double waste = counts->of[COUNTER_BANK_CONFLICTS];
    if (is_uncoalesced(counts))
        waste += sectors(counts) - fewest_sectors(counts);
    double traffic = sectors(counts) + counts->of[COUNTER_SHARED_REQUESTS] +
                     counts->of[COUNTER_GLOBAL_ATOMICS] + counts->of[COUNTER_SHARED_ATOMICS];
    return 1000 * waste + traffic;
}

const LineCounts *costs_worst_line(const Kernel *kernel) {
    const LineCounts *worst = NULL;
    double heaviest = 0;
    FOR_EACH (line, kernel->lines) {
        if (weigh(&line->counts) > heaviest) {
            heaviest = weigh(&line->counts);
            worst = line;
        }
    }
    return worst;
}

static __attribute__((format(printf, 2, 3))) void append(Phrase *phrase, const char *format, ...) {
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

Phrase costs_count(double count) {
    Phrase phrase = {""};
    const char *unit = "kMGT";
    double scaled = count / 1000;
    for (; scaled >= 999.5 && unit[1]; unit++)
        scaled /= 1000;
    if (count < 10000)
        append(&phrase, "%.0f", count);
    else
        append(&phrase, "%.3g%c", scaled, *unit);
    return phrase;
}

Phrase costs_line_cost(const Counts *counts) {
    static const Counter shown[] = {
        COUNTER_GLOBAL_LOADS,       COUNTER_GLOBAL_STORES,  COUNTER_SHARED_LOADS,
        COUNTER_SHARED_STORES,      COUNTER_BANK_CONFLICTS, COUNTER_CONSTANT_READS,
        COUNTER_GLOBAL_ATOMICS,     COUNTER_SHARED_ATOMICS, COUNTER_BARRIERS,
        COUNTER_DIVERGENT_BRANCHES, COUNTER_FLOPS,          COUNTER_TENSOR_OPERATIONS,
        COUNTER_TEXTURE_FETCHES,
    };
    Phrase phrase = {""};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        double count = counts->of[shown[i]];
        if (count > 0)
            append(&phrase, "%s%s %s", *phrase.text ? ", " : "", costs_count(count).text,
                   COUNTER_NAMES[shown[i]].label);
    }
    if (is_uncoalesced(counts))
        append(&phrase, ", %.1fx the fewest sectors", sectors(counts) / fewest_sectors(counts));
    return phrase;
}

Phrase costs_duration(double nanoseconds) {
    Phrase phrase = {""};
    if (nanoseconds < 999.5e3)
        append(&phrase, "%.3g us", nanoseconds / 1e3);
    else if (nanoseconds < 999.5e6)
        append(&phrase, "%.3g ms", nanoseconds / 1e6);
    else
        append(&phrase, "%.2f s", nanoseconds / 1e9);
    return phrase;
}

CounterRows costs_rows(const Checks *checks, Arena *arena) {
    static const Counter candidates[] = {
        COUNTER_LAUNCHES,
        COUNTER_DEVICE_LAUNCHES,
        COUNTER_THREADS,
        COUNTER_STREAMS,
        COUNTER_GLOBAL_LOADS,
        COUNTER_GLOBAL_LOAD_SECTORS,
        COUNTER_GLOBAL_STORES,
        COUNTER_GLOBAL_STORE_SECTORS,
        COUNTER_ASYNC_COPY_BYTES,
        COUNTER_TEXTURE_FETCHES,
        COUNTER_SHARED_LOADS,
        COUNTER_SHARED_STORES,
        COUNTER_BANK_CONFLICTS,
        COUNTER_CONSTANT_READS,
        COUNTER_GLOBAL_ATOMICS,
        COUNTER_SHARED_ATOMICS,
        COUNTER_BARRIERS,
        COUNTER_DIVERGENT_BRANCHES,
        COUNTER_FLOPS,
        COUNTER_TENSOR_OPERATIONS,
    };
    CounterRows rows = {0};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        Counter row = candidates[i];
        double trivial = row == COUNTER_STREAMS ? 1 : 0;
        FOR_EACH (kernel, checks->kernels) {
            if (kernel->counts.of[row] > trivial) {
                *LIST_ADD(arena, rows) = row;
                break;
            }
        }
    }
    return rows;
}

bool costs_has_device_row(const Checks *checks) {
    FOR_EACH (kernel, checks->kernels)
        if (kernel->device != 0)
            return true;
    return false;
}

Phrase costs_on_device(const Checks *checks, const Kernel *kernel) {
    Phrase phrase = {""};
    // A library call has one entry for all devices.
    if (!kernel->is_library_call && costs_has_device_row(checks))
        append(&phrase, " on device %d", kernel->device);
    return phrase;
}

// Two kinds of row show more than their count, and say so.
Phrase costs_row_label(Counter row) {
    Phrase phrase = {""};
    if (row == COUNTER_GLOBAL_LOAD_SECTORS || row == COUNTER_GLOBAL_STORE_SECTORS)
        append(&phrase, "  sectors (x fewest)");
    else if (row == COUNTER_THREADS)
        append(&phrase, "blocks of threads");
    else
        append(&phrase, "%s", COUNTER_NAMES[row].label);
    return phrase;
}

// Trailing axes of size 1 are left out.
static void append_extent(Phrase *phrase, const int extent[3]) {
    append(phrase, "%d", extent[0]);
    if (extent[1] != 1 || extent[2] != 1)
        append(phrase, "x%d", extent[1]);
    if (extent[2] != 1)
        append(phrase, "x%d", extent[2]);
}

static Phrase describe_shapes(const Kernel *kernel) {
    Phrase phrase = {""};
    if (kernel->shapes.count == 0 || kernel->is_library_call)
        return phrase;
    append_extent(&phrase, kernel->shapes.items[0].grid);
    append(&phrase, " of ");
    append_extent(&phrase, kernel->shapes.items[0].block);
    if (kernel->shapes.count > 1)
        append(&phrase, ", ...");
    return phrase;
}

static Phrase describe_sectors(double touched, double fewest) {
    Phrase phrase = costs_count(touched);
    if (fewest > 0)
        append(&phrase, " (%.1fx)", touched / fewest);
    return phrase;
}

Phrase costs_cell(const Kernel *kernel, Counter row) {
    const double *counts = kernel->counts.of;
    if (row == COUNTER_THREADS)
        return describe_shapes(kernel);
    if (row == COUNTER_GLOBAL_LOAD_SECTORS)
        return describe_sectors(counts[row], counts[COUNTER_GLOBAL_LOAD_SECTORS_IDEAL]);
    if (row == COUNTER_GLOBAL_STORE_SECTORS)
        return describe_sectors(counts[row], counts[COUNTER_GLOBAL_STORE_SECTORS_IDEAL]);
    Phrase phrase = costs_count(counts[row]);
    if (row == COUNTER_DIVERGENT_BRANCHES)
        append(&phrase, " of %s", costs_count(counts[COUNTER_BRANCHES]).text);
    return phrase;
}
