// How long a real card would take over each piece of work. docs/estimate.md describes the model:
//
//   costs.c, listing.c   once for a kernel: the machine code that its PTX would become
//   samples.h, probes.c  while it runs: what L1 catches, and how the lanes' addresses collide
//   caches.c, l2.c       when it ends: what goes past L1, and past L2
//   demands.c            the cycles that each instruction takes from each of the card's units
//   latency.c            how long one warp takes by itself
//   model.c              the time, and what bounds it; reasons.c says why
#ifndef VGPU_CHECK_ESTIMATE_ESTIMATE_H
#define VGPU_CHECK_ESTIMATE_ESTIMATE_H

#include "check/estimate/l2.h"
#include "check/findings.h"
#include "exec/warp.h"
#include "protocol/gpus.h"

typedef enum {
    // Units that each multiprocessor has.
    LIMIT_ISSUE,
    LIMIT_LOGIC,
    LIMIT_MULTIPLY,
    LIMIT_DOUBLE,
    LIMIT_SPECIAL,
    LIMIT_TENSOR,
    LIMIT_L1, // its passes serve shared memory too
    LIMIT_CONSTANT,
    LIMIT_TEXTURE,
    LIMIT_BARRIERS,
    LIMIT_BLOCKS,
    LIMIT_PORT_READ, // its link to L2
    LIMIT_PORT_WRITE,
    // Units that the whole card shares.
    LIMIT_L2,
    LIMIT_ATOMICS,
    LIMIT_DRAM,
    LIMIT_HOST_LINK,
    // What can bound a kernel that keeps no unit busy.
    LIMIT_LATENCY,
    LIMIT_LAUNCH,
    LIMIT_COUNT,
} vgpu_limit;
enum { FIRST_SHARED_UNIT = LIMIT_L2, UNIT_COUNT = LIMIT_LATENCY };

typedef enum { ENGINE_COMPUTE, ENGINE_TO_DEVICE, ENGINE_TO_HOST, ENGINE_COUNT } vgpu_engine;

// What a piece of work asks of the card. Other streams' work can have the rest of the engine.
typedef struct {
    vgpu_engine engine;
    double microseconds;
    double share;
} vgpu_job;

// Starts as zeros.
typedef struct {
    vgpu_l2 l2[VGPU_MOST_GPUS];
    vgpu_job job; // of the work that is running
} vgpu_estimator;

// Why something took as long as it did.
typedef struct {
    const char *limit;
    vgpu_phrase reason;
    vgpu_place place;
} vgpu_diagnosis;

// Of all the launches of one kernel. Starts as zeros.
typedef struct {
    double microseconds, dram_bytes;
    double occupancy, share_of_peak; // each launch's, times its microseconds
    struct {
        double microseconds, longest; // of the launches with this limit
        vgpu_diagnosis *diagnosis;    // on the longest
    } by_limit[LIMIT_COUNT];
} vgpu_kernel_estimate;

// Both add to the kernel's estimate and to the estimator's job. Call the first as the launch ends.
void vgpu_estimate_launch(const vgpu_launch *launch, vgpu_kernel_estimate *total);
void vgpu_estimate_library_call(vgpu_checks *checks, double bytes, double flops,
                                double flops_per_microsecond, vgpu_kernel_estimate *total);

// The same, for the job alone. A region is NULL for pageable memory, and `from` for a fill.
typedef struct {
    const vgpu_region *region;
    uint64_t offset;
} vgpu_copy_place;
void vgpu_estimate_copy(vgpu_checks *checks, vgpu_copy_place to, const vgpu_copy_place *from,
                        uint64_t bytes);

// Exchanges the estimator's job with this one. The device does so before and after each turn of a
// piece of work.
void vgpu_swap_job(vgpu_checks *checks, vgpu_job *job);

// The kernel's `estimate` in the report, or NULL if none of its launches has ended.
struct cJSON *vgpu_estimate_json(const vgpu_kernel_estimate *total);

#endif
