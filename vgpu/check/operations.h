// What the device tells the checkers: each piece of work on a stream, and what it waited for.
#ifndef VGPU_CHECK_OPERATIONS_H
#define VGPU_CHECK_OPERATIONS_H

#include "check/checks.h"
#include "exec/memory.h"

// Streams past this many share a timeline, which can hide a race but never invents one.
enum { VGPU_TIMELINES = 64 };

// How much of each stream's work a stream, an event or the host has waited for. Starts as zeros.
typedef struct {
    uint32_t seen[VGPU_TIMELINES];
    uint32_t chosen[VGPU_TIMELINES]; // without the waits that libwb's timers add
    double microseconds; // when a real card would have done all that (device/schedule.h)
} vgpu_clock;

void vgpu_clock_join(vgpu_clock *into, const vgpu_clock *from);

typedef struct vgpu_open_operation *vgpu_operation_handle;

// Brackets one launch, copy, fill or library call. `stream` is 0 for the default stream, then
// counts up in order of creation. `clock` is that stream's, already joined with all that the
// operation waits for; the end moves it past the operation. `name` is never freed.
vgpu_operation_handle vgpu_begin_operation(vgpu_checks *checks, const char *name, vgpu_place place,
                                           uint32_t stream, vgpu_clock *clock);
void vgpu_end_operation(vgpu_checks *checks);

// Where a launch stands in its family (device/nested/family.h). It is zeros for other operations.
typedef struct {
    uint32_t root, parent; // the times at which they began
    // What precedes it besides what the root had waited for. It lasts until the launch ends.
    struct vgpu_vector_clock *before;
    bool is_transfer; // a copy or a fill, which a kernel of wb's does
} vgpu_ancestry;

// Of the current operation, before its launch starts.
void vgpu_set_ancestry(vgpu_checks *checks, vgpu_ancestry ancestry);

// Promises that every other operation, queued or still to come, will wait for the current one,
// which has just begun. If it has itself waited for all before it, it is then *sealed*: it can race
// only with itself.
void vgpu_seal_operation(vgpu_checks *checks);

// Nothing is queued, so every operation still to come will have waited for this much.
void vgpu_note_common_wait(vgpu_checks *checks, const vgpu_clock *waited);

// The operation that has just begun is a node of a graph. Its launches are numbered from 1.
void vgpu_mark_graph_node(vgpu_checks *checks, uint32_t graph_launch);

// The cause of a race between two nodes of one launch, and the sentence that ends its message.
extern const char VGPU_MISSING_EDGE_CAUSE[];
#define VGPU_MISSING_EDGE                                                                          \
    "An edge is missing: no path joins the graph's nodes that were added at lines %d and %d."

// Sets the current operation aside while other streams' work runs, and takes one up again.
void vgpu_pause_operation(vgpu_checks *checks);
void vgpu_resume_operation(vgpu_checks *checks, vgpu_operation_handle operation);

// The current operation, which is not a kernel, read or wrote these bytes of a live region.
void vgpu_observe_read(vgpu_checks *checks, vgpu_region *region, uint64_t offset, uint64_t size);
void vgpu_observe_write(vgpu_checks *checks, vgpu_region *region, uint64_t offset, uint64_t size);

// Both at once; bytes that nothing wrote stay unwritten in the copy.
void vgpu_observe_copy(vgpu_checks *checks, vgpu_region *to, uint64_t to_offset, vgpu_region *from,
                       uint64_t from_offset, uint64_t size);

// The current operation "allocates" or "frees" the region in its stream's order. That conflicts as
// a write of all of it does, but writes nothing.
void vgpu_observe_lifetime(vgpu_checks *checks, vgpu_region *region, const char *verb);

typedef struct {
    vgpu_place place;
    const char *kernel;
    bool writes;
    bool strong; // morally strong with the host: volatile, or an atomic of the system's scope
    uint32_t time;
    uint32_t graph_launch;
    vgpu_place launched_at;
} vgpu_kernel_access;

// Finds the first access by a kernel to these bytes that `host` has not waited for, and that
// conflicts with the host's. A plain one is preferred; of strong ones, it is the latest.
bool vgpu_find_unawaited_access(vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                                uint64_t size, bool host_writes, const vgpu_clock *host,
                                vgpu_kernel_access *found);

// The host has polled a strong access of that time. `host` now covers what that launch had waited
// for, and what it had done up to and including the access.
void vgpu_acquire_from_kernel(vgpu_checks *checks, uint32_t time, vgpu_clock *host);

#endif
