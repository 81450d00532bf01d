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

// Gives the access's site its `who`.
void vgpu_number_line(const vgpu_access *access);
const vgpu_line *vgpu_line_of(uint32_t who);

// Checks each lane against the cells, and records a store or an atomic in them.
void vgpu_judge_lanes(const vgpu_access *access);

// "thread 3 of block 1 of scale", for a cell.
vgpu_phrase vgpu_toucher_phrase(uint32_t time, uint32_t who, bool with_kernel);

// streams.c: checks a kernel's access against the copies that it has not waited for.
void vgpu_check_against_transfers(const vgpu_access *access);

extern const char VGPU_STREAM_RACE_CAUSE[];

#endif
