// The inside of a device, for the files of this folder. Each part is its own file's business.
#ifndef VGPU_DEVICE_STATE_H
#define VGPU_DEVICE_STATE_H

#include "base/clone.h"
#include "check/findings.h"
#include "check/watch/watch.h"
#include "device/allocations.h"
#include "device/arrivals.h"
#include "device/copies.h"
#include "device/device.h"
#include "device/graphs/graphs.h"
#include "device/guards.h"
#include "device/handles.h"
#include "device/host_memory.h"
#include "device/kernels.h"
#include "device/lineage/lineage.h"
#include "device/pools.h"
#include "device/queue.h"
#include "exec/gpu.h"
#include "protocol/status.h"

// The call that findings are blamed on: the current command's, or the one that queued the work
// which is running.
typedef struct {
    const char *name;
    vgpu_place place;
    uint64_t symbol;          // see vgpu_command
    cudaError_t failure_code; // in place of a failure's own, unless it is cudaSuccess
} vgpu_api_call;

typedef struct {
    const char *text; // NULL if the program did not end in this way
    vgpu_place place;
} vgpu_ending;

// What the report says besides the findings and the counters, which the checkers hold.
typedef struct {
    uint64_t host_to_device_bytes, device_to_host_bytes, device_to_device_bytes;
    uint64_t peer_bytes; // of the last, those from one GPU to another
    uint32_t streams;
    vgpu_ending unsupported, crash, interruption;
    vgpu_ending endless; // its text is the kernel's name
    bool deadlocked;
} vgpu_run_facts;

enum { VGPU_LIMIT_KINDS = cudaLimitPersistingL2CacheSize + 1 };

struct vgpu_device {
    vgpu_profile profile;
    uint32_t gpu_count; // see device/peers.h
    vgpu_options options;
    vgpu_port port;
    vgpu_gpu *gpu;
    struct vgpu_checks *checks;
    vgpu_arena arena; // for what lives as long as the device

    // What the client has said about itself.
    bool greeted;
    int toolkit_major;
    char *sources;
    const char **texts;
    uint32_t text_count;

    vgpu_api_call call;
    vgpu_reply reply; // to the current command
    const void *reply_payload;
    uint32_t reply_payload_size;

    vgpu_allocations allocations;
    vgpu_host_memory host_memory;
    vgpu_guards guards;
    vgpu_arrivals arrivals;
    vgpu_handles handles;
    vgpu_code code;
    vgpu_queue queue;
    vgpu_graphs graphs;
    vgpu_pools pools;
    vgpu_staged_copy staged;
    vgpu_due_copy due_copy;
    uint64_t limits[VGPU_MOST_GPUS][VGPU_LIMIT_KINDS];
    vgpu_gpu_set peers[VGPU_MOST_GPUS]; // whose memory each has been given access to
    vgpu_lineage *lineage;              // NULL unless the options ask for it
    struct vgpu_cblas *cblas;           // NULL until needed

    // A fault kills the device at once, but the host learns of it only when it next waits.
    cudaError_t fault;
    bool fault_surfaced;
    bool stopped; // no more work runs
    bool closed;

    size_t finding_count, host_finding_counts[SEVERITY_WARNING + 1];
    vgpu_place latest_launch;
    vgpu_run_facts facts;
};

#endif
