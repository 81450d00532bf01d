// What the checkers remember about a region: which bytes were written, and who touched each word.
#ifndef VGPU_CHECK_SHADOW_H
#define VGPU_CHECK_SHADOW_H

#include "exec/events.h"

// A cell's `who`: the thread in its block, the word's bytes, two marks, and the number of the line.
enum {
    WHO_LANE = 31,
    WHO_THREAD = 1023,
    WHO_BYTES_SHIFT = 10,
    WHO_SAME_VALUE = 1 << 14, // several threads stored it
    WHO_ATOMIC = 1 << 15,
    WHO_LINE_SHIFT = 16,
};

// One access to each word. The pages cost nothing until a kernel touches the word.
typedef struct {
    uint32_t *times, *who;
    uint32_t latest; // of all the times
} vgpu_cells;

// The latest write, and two reads that are not ordered with each other, so that whichever thread
// writes next, one of them is another thread's.
enum { WRITER, READER, OTHER_READER, CELL_KINDS };

enum { REMEMBERED_TRANSFERS = 32 };

// What a copy, fill or library call touched.
typedef struct {
    uint64_t offset, size;
    uint32_t time;
    bool writes;
} vgpu_transfer;

typedef struct vgpu_shadow {
    uint64_t unwritten_bytes;
    uint64_t *written; // a bit for each byte; meaningless once all are written
    vgpu_cells cells[CELL_KINDS];
    uint32_t latest_deferred_read, latest_plain_store;
    uint32_t latest_transfer, transfer_count;
    vgpu_transfer *transfers;
} vgpu_shadow;

// Kept with each load, store and atomic.
typedef struct {
    uint64_t requests, threads;
    uint64_t cost;  // sectors, or bank conflicts
    uint64_t ideal; // sectors
} vgpu_traffic;

enum { TRAFFIC_GLOBAL, TRAFFIC_SHARED, TRAFFIC_CONSTANT, TRAFFIC_KINDS };

typedef struct {
    uint32_t who; // its line's number and WHO_ATOMIC; 0 until it first runs
    vgpu_traffic traffic[TRAFFIC_KINDS];
} vgpu_site_notes;

_Static_assert(sizeof(vgpu_site_notes) <= sizeof((vgpu_site *)0)->notes, "too many notes");

HOT vgpu_site_notes *notes_of(const vgpu_site *site) {
    return (vgpu_site_notes *)site->notes;
}

void vgpu_allocate_cells(const vgpu_region *region);
void vgpu_forget_writes(const vgpu_region *region);

#endif
