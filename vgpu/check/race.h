// Finds races. race_filter.h clears most accesses 16 words at a time; the rest are judged here.
#ifndef VGPU_CHECK_RACE_H
#define VGPU_CHECK_RACE_H

#include "check/findings.h"
#include "check/order.h"
#include "check/shadow.h"

// One side of a race, as a cell remembers it.
typedef struct {
    vgpu_place place;
    uint8_t kind, strength;
    bool precedes_atomic, follows_atomic, in_library;
} vgpu_line;

// Reads of shared memory are at first only listed. They matter only if the array is written before
// the next barrier, which in tiled kernels it is not.
enum { MOST_DEFERRED_READS = 4096 };

typedef struct {
    const vgpu_pattern *pattern;
    uint32_t address; // of the origin, in shared memory
    uint32_t who, time;
} vgpu_deferred_read;

typedef struct {
    const vgpu_block *block;
    uint32_t count;
    vgpu_deferred_read reads[MOST_DEFERRED_READS];
} vgpu_deferred_reads;

enum { MOST_LINES = 1 << (32 - WHO_LINE_SHIFT) };

// Starts as zeros.
typedef struct {
    vgpu_deferred_reads deferred;
    uint32_t last_line;
    vgpu_line lines[MOST_LINES]; // from 1
    const char *in_step_kernel;
    vgpu_finding_key first_in_step;
} vgpu_races;

// Gives the access's site its `who`.
void vgpu_number_line(const vgpu_access *access);
const vgpu_line *vgpu_line_of(const vgpu_checks *checks, uint32_t who);

// Checks each lane against the cells, and records a store or an atomic in them.
void vgpu_judge_lanes(const vgpu_access *access);

// "thread 3 of block 1 of scale", for a cell.
vgpu_phrase vgpu_toucher_phrase(const vgpu_checks *checks, uint32_t time, uint32_t who,
                                bool with_kernel);

// streams.c: checks a kernel's access against the copies that it has not waited for.
void vgpu_check_against_transfers(const vgpu_access *access);

extern const char VGPU_STREAM_RACE_CAUSE[];

#endif
