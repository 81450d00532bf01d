// What kernels cost, per kernel and per source line. docs/counters.md defines each count.
#ifndef VGPU_CHECK_COUNTERS_H
#define VGPU_CHECK_COUNTERS_H

#include <stdint.h>

#include "check/checks.h"
#include "check/estimate/estimate.h"
#include "exec/warp.h"

// clang-format off
// Loads and stores have the same five counts, in the same order.
#define COUNTS(X) \
    X(global_loads) X(global_load_bytes) X(global_load_requests) \
    X(global_load_sectors) X(global_load_sectors_ideal) \
    X(global_stores) X(global_store_bytes) X(global_store_requests) \
    X(global_store_sectors) X(global_store_sectors_ideal) \
    X(shared_loads) X(shared_stores) X(shared_requests) X(bank_conflicts) X(constant_reads) \
    X(global_atomics) X(shared_atomics) X(barriers) X(branches) X(divergent_branches) X(flops) \
    X(async_copy_bytes) X(device_launches) X(tensor_operations) X(texture_fetches)
// clang-format on
#define AS_INDEX(name) COUNT_##name,
enum { COUNTS(AS_INDEX) COUNT_KINDS };
extern const char *const VGPU_COUNT_NAMES[COUNT_KINDS];

// The requests of one load, store or atomic to one kind of memory.
typedef struct {
    uint64_t requests, threads;
    uint64_t cost;  // sectors, or bank conflicts
    uint64_t ideal; // sectors
} vgpu_traffic;

enum { TRAFFIC_GLOBAL, TRAFFIC_SHARED, TRAFFIC_CONSTANT, TRAFFIC_KINDS };

// Starts as zeros.
typedef struct {
    vgpu_arena arena;
    struct vgpu_kernel_counts *first, *last;
} vgpu_counters;

void vgpu_count_launch(const vgpu_launch *launch);

// Adds what this launch alone has done. Call it before the launch ends.
void vgpu_counts_of_launch(const vgpu_launch *launch, uint64_t counts[COUNT_KINDS]);

// Adds one site's to another's, and clears it.
void vgpu_move_traffic(vgpu_traffic to[TRAFFIC_KINDS], vgpu_traffic from[TRAFFIC_KINDS]);

// At its end: adds the launch's tallies to its kernel's.
void vgpu_collect_tallies(const vgpu_launch *launch);

// That of all the launches of this one's kernel.
vgpu_kernel_estimate *vgpu_estimate_of_kernel(const vgpu_launch *launch);

// Counts the current operation, a library call, as a launch of a kernel with its name. The
// rate is the one that a real card would reach, for the estimate.
void vgpu_count_library_call(vgpu_checks *checks, uint64_t loaded_bytes, uint64_t stored_bytes,
                             uint64_t flops, double flops_per_microsecond);

// The report's `kernels` array. It holds the work of launches that have ended.
struct cJSON *vgpu_kernels_json(const vgpu_checks *checks);

#endif
