// What the checkers remember about a region: which bytes were written, and who touched each word.
#ifndef VGPU_CHECK_SHADOW_H
#define VGPU_CHECK_SHADOW_H

#include "check/transfers.h"
#include "exec/events.h"

// A cell's `who`: the thread in its block, the word's bytes, and the number of the line.
enum { WHO_LANE = 31, WHO_THREAD = 1023, WHO_BYTES_SHIFT = 10, WHO_LINE_SHIFT = 14 };

// Accesses that conflict with different things are remembered apart, so that none hides another.
typedef enum {
    CLASS_LOADS,
    CLASS_POLLS, // atomic loads, and volatile ones that read a flag
    CLASS_STORES,
    CLASS_ATOMICS,       // atomic stores too
    CLASS_BLOCK_ATOMICS, // of that scope in global memory, and all of any GPU but the first
    CLASSES,
} vgpu_class;

// Each class has two cells for each word. An access takes the place of one that precedes it, since
// whatever races with that one races with it too. Two that are not ordered are both kept, so that
// whichever thread comes next, one of them is another thread's. A third replaces the second.
enum { CELLS = 2 * CLASSES };

static inline int first_cell(vgpu_class class) {
    return 2 * (int)class;
}

// A set of cells.
#define CELLS_OF(class) (3U << 2 * (class))
#define READING_CELLS (CELLS_OF(CLASS_LOADS) | CELLS_OF(CLASS_POLLS))
#define ATOMIC_CELLS (CELLS_OF(CLASS_ATOMICS) | CELLS_OF(CLASS_BLOCK_ATOMICS))
#define WRITING_CELLS (CELLS_OF(CLASS_STORES) | ATOMIC_CELLS)

static inline uint32_t cells_in_conflict(vgpu_class class) {
    if (class == CLASS_LOADS || class == CLASS_POLLS)
        return WRITING_CELLS;
    const uint32_t all = READING_CELLS | WRITING_CELLS;
    return class == CLASS_ATOMICS ? all & ~CELLS_OF(CLASS_ATOMICS) : all;
}

// One access to each word; NULL until there is any. Pages cost nothing until they are touched.
typedef struct {
    uint32_t *times, *who;
} vgpu_cells;

typedef struct vgpu_shadow {
    uint64_t unwritten_bytes;
    uint32_t latest_write, latest_deferred_read;
    uint32_t writable_at; // the latest sealed launch that may write it (read_only.h)
    uint32_t used_cells;
    uint32_t latest[CELLS]; // of each cell's times
    vgpu_cells cells[CELLS];
    uint64_t words;    // with room for a whole piece past the end
    uint64_t *written; // a bit for each byte; meaningless once all are written
    uint16_t *origins; // by word: why an unwritten one is so, if it holds an undefined value
    vgpu_transfers transfers;
    struct vgpu_visits *visits; // accesses that the cells do not hold yet, or NULL
    struct vgpu_flag *flags, **flag_of_word;
} vgpu_shadow;

void vgpu_allocate_cells(vgpu_shadow *shadow, int cell);

// For a shared array, at the start of a block.
void vgpu_forget_writes(const vgpu_region *region);
// Likewise for one in distributed shared memory, whose cells are not told apart by time alone.
void vgpu_forget_accesses(const vgpu_region *region);
// For memory whose junk does no harm.
void vgpu_assume_written(const vgpu_region *region);

#endif
