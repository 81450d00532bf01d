// The inside of the lineage, for the files of this folder.
#ifndef VGPU_DEVICE_LINEAGE_GRAPH_H
#define VGPU_DEVICE_LINEAGE_GRAPH_H

#include "check/counters.h"
#include "device/lineage/stamps.h"
#include "device/state.h"

// What is counted only here, as it needs a look at each thread. docs/counters.md defines them.
typedef struct {
    uint64_t shared_load_bytes, shared_store_bytes, broadcast_load_bytes;
    uint64_t reloads, collectives;
    uint64_t working_threads, longest_chain, block_chains, busiest_thread_load_bytes;
} vgpu_method_counts;

// Adds the counts of other threads (threads.c).
void vgpu_add_method_counts(vgpu_method_counts *into, const vgpu_method_counts *more);

// A launch, a library call, a copy or a fill.
typedef struct {
    uint32_t number; // from 1, in the order in which they began
    const char *name;
    vgpu_place place;
    uint32_t stream, ordinal;
    vgpu_clock waited;    // what it had waited for
    uint32_t finished_at; // on its stream's timeline

    bool computes;   // a launch or a library call
    bool in_library; // cuBLAS, or a kernel of Thrust or CUB
    bool is_library_call;
    uint64_t threads, counts[COUNT_KINDS];
    vgpu_method_counts method;
    vgpu_map blocks; // a running launch's (threads.c)

    uint64_t transferred_bytes; // by a copy between the host and the device
    bool to_pageable;

    uint32_t *sources, source_count; // the operations whose bytes it read
    uint32_t latest_reader;
    const char *kernel; // itself, or for a copy the first kernel whose bytes it read, or NULL

    vgpu_range *host_ranges; // for each pinned or managed region, the span that it wrote
    uint32_t host_range_count;
    bool is_read_back;
    uint32_t group, rank; // as a read-back
} vgpu_node;

static inline vgpu_stamp vgpu_stamp_of(const vgpu_node *writer, bool kernel_made) {
    return 2 * writer->number + kernel_made;
}

static inline bool vgpu_is_kernel_made(vgpu_stamp stamp) {
    return stamp % 2;
}

typedef struct {
    vgpu_place place;
    const char *kernel;
    uint32_t count;
} vgpu_read_back_group;

struct vgpu_lineage {
    vgpu_arena arena;
    vgpu_node **nodes; // by number, less 1
    uint32_t node_count;
    vgpu_map regions;    // vgpu_stamps by address
    vgpu_stamps *latest; // of those
    struct vgpu_block_work *latest_block;
    vgpu_read_back_group groups[VGPU_READ_BACK_GROUPS];
    uint32_t group_count;
    bool disturbs_delivery;
};

static inline vgpu_node *vgpu_node_of(const vgpu_device *device, const vgpu_work *work) {
    return device->lineage->nodes[work->lineage_number - 1];
}

// graph.c. The second changes nothing, and gives NULL for a region that has no stamps yet.
vgpu_stamps *vgpu_stamps_of(vgpu_lineage *lineage, const vgpu_region *region);
const vgpu_stamps *vgpu_find_stamps(const vgpu_lineage *lineage, const vgpu_region *region);

// The operation has read bytes with this stamp.
void vgpu_note_source(vgpu_lineage *lineage, vgpu_node *reader, vgpu_stamp stamp);

// The bytes lie within the region.
void vgpu_note_computed(vgpu_device *device, vgpu_node *writer, const vgpu_region *region,
                        vgpu_range bytes);

// threads.c: the interpreter's hooks; their context is the device.
void vgpu_lineage_instruction(void *context, const vgpu_warp *warp,
                              const vgpu_instruction *instruction, uint32_t mask);
extern const vgpu_batch_hooks VGPU_LINEAGE_IN_BATCHES;

#endif
