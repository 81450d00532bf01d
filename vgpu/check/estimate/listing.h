// A kernel's PTX in the order in which it is laid out, with what the model knows of each
// instruction before it runs.
#ifndef VGPU_CHECK_ESTIMATE_LISTING_H
#define VGPU_CHECK_ESTIMATE_LISTING_H

#include "check/estimate/costs.h"

typedef enum {
    ROLE_OTHER,
    ROLE_READ,
    ROLE_WRITE,
    ROLE_UPDATE,
    ROLE_BARRIER,
    ROLE_FENCE, // or a call: like a barrier, no instruction moves past it
    ROLE_LOOP_END,
    ROLE_ASYNC_COPY,
    ROLE_ASYNC_COMMIT,
    ROLE_ASYNC_WAIT,
} vgpu_op_role;

typedef struct vgpu_op {
    const ptx_instruction *instruction;
    vgpu_cost cost;
    vgpu_op_role role;
    uint32_t position, end_position; // of the decoded instructions that it became
    // The one whose tally counts the warps that issue it on a card. That is the branch round it, if
    // the assembler puts a predicate in that branch's place.
    uint32_t counted_at;
    bool starts_block;

    // What it waits for. Register numbers start at `register_base`.
    ptx_list sources, results;
    uint32_t register_base;
    const struct vgpu_op *follows; // a store that it may read, or NULL
    bool is_carried;               // its result may be used in a loop's next lap

    // Of an access.
    bool has_sites;
    bool has_uniform_address;          // the assembler can see that all lanes have the same
    const struct vgpu_op *merges_into; // a wider load, if that proves to be aligned

    // Set for each launch.
    double memory_latency;
    double issued_at;
    double delay;         // by which it lengthens a warp's time, each time that it runs
    double blame;         // the delays that it caused, over the whole launch
    uint32_t usual_delay; // if every load came from L2: what the warps' clocks count
} vgpu_op;

// What the assembler makes of an access.
typedef struct {
    const vgpu_site *site; // NULL for one that a card does not have
    uint8_t merged_size;   // the bytes of the wider load that it may become, or 0
    bool is_combined;      // an atomic on one integer, which one lane does for the whole warp
} vgpu_site_plan;

typedef struct {
    vgpu_op *ops;
    uint32_t count;
    uint32_t register_count;
    vgpu_site_plan *site_plans;            // by site
    struct vgpu_pending_result *registers; // for latency.c
    vgpu_arena arena;
} vgpu_listing;

void vgpu_list_kernel(vgpu_listing *listing, vgpu_checks *checks, const vgpu_kernel *kernel);

// Points `at` at each of the op's loads, stores and atomics.
#define FOR_EACH_SITE(at, kernel, op)                                                              \
    for (const vgpu_instruction *at = (kernel)->code + (op)->position;                             \
         (at) < (kernel)->code + (op)->end_position; (at)++)                                       \
        if ((at)->accesses_memory)

#endif
