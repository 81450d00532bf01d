// How long a real card would take, as the virtual GPU estimates it (docs/estimate.md). It is only
// ever shown: no score, rule or leaderboard may read it.
#pragma once

#include "record/place.h"
#include "support/arena.h"

// Of all the launches of one kernel.
typedef struct {
    const char *card; // NULL if there is no estimate
    double microseconds;
    const char *limit;    // what bounds it, such as "DRAM traffic"
    const char *reason;   // such as "line 14 fetches 8 times the bytes that it uses"
    Place place;          // the line that costs most
    double occupancy;     // the share of a multiprocessor's warps that it fills; 0 for a library
    double share_of_peak; // how busy it keeps the card's busiest unit
    double dram_bytes;    // if L2 held none of its data at the start
} KernelEstimate;

typedef enum {
    WORK_KERNEL, // or a library call, a fill or a copy within the device
    WORK_TO_DEVICE,
    WORK_TO_HOST,
    WORK_KIND_COUNT
} WorkKind;

// One piece of work on a stream. Times are microseconds from the program's first CUDA call.
typedef struct {
    const char *name;
    WorkKind kind;
    int stream; // 0 for the default stream
    double start, end;
} TimelineEntry;

// Of a whole run.
typedef struct {
    const char *card; // NULL if there is no estimate
    double median_error;
    // The time during which at least one piece of work of a kind ran, and one of any kind.
    double microseconds_of[WORK_KIND_COUNT], microseconds;
    // The card's roofline.
    double gflop_per_second, dram_gb_per_second, l1_gb_per_second;
    LIST_OF(TimelineEntry) timeline;
    double left_out; // later work that the timeline has no room for
} RunEstimate;
