// What the runtime tells the checkers: each piece of work on a stream, and what it waited for.
#ifndef VGPU_CHECK_OPERATIONS_H
#define VGPU_CHECK_OPERATIONS_H

#include "exec/memory.h"

// Streams past this many share a timeline, which can hide a race but never invents one.
enum { VGPU_TIMELINES = 64 };

// How much of each stream's work a stream, an event or the host has waited for. Starts as zeros.
typedef struct {
    uint32_t seen[VGPU_TIMELINES];
} vgpu_clock;

void vgpu_clock_join(vgpu_clock *into, const vgpu_clock *from);

// Brackets one launch, copy, fill or library call. `stream` is 0 for the default stream, then
// counts up in order of creation. `clock` is that stream's, already joined with all that the
// operation waits for; the end moves it past the operation. `name` is never freed.
void vgpu_begin_operation(const char *name, vgpu_place place, uint32_t stream, vgpu_clock *clock);
void vgpu_end_operation(void);

// The current operation, which is not a kernel, read or wrote these bytes of a live region.
void vgpu_observe_read(vgpu_region *region, uint64_t offset, uint64_t size);
void vgpu_observe_write(vgpu_region *region, uint64_t offset, uint64_t size);

// Both at once; bytes that nothing wrote stay unwritten in the copy.
void vgpu_observe_copy(vgpu_region *to, uint64_t to_offset, vgpu_region *from, uint64_t from_offset,
                       uint64_t size);

// Whether a kernel that `clock` has not waited for made the latest store to this byte, and where.
// Atomic and volatile stores, which a host may poll, do not count.
bool vgpu_find_unawaited_store(const vgpu_region *region, uint64_t offset, const vgpu_clock *clock,
                               vgpu_place *place);

#endif
