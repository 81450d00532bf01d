// What the checkers remember about a region: which bytes were written, and who touched each word.
#ifndef VGPU_CHECK_SHADOW_H
#define VGPU_CHECK_SHADOW_H

#include "check/transfers.h"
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

typedef struct vgpu_shadow {
    uint64_t unwritten_bytes;
    uint64_t *written; // a bit for each byte; meaningless once all are written
    vgpu_cells cells[CELL_KINDS];
    uint32_t latest_deferred_read, latest_plain_store;
    vgpu_transfers transfers;
} vgpu_shadow;

void vgpu_allocate_cells(const vgpu_region *region);
void vgpu_forget_writes(const vgpu_region *region);

#endif
