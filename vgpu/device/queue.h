// The work that calls have queued, and the order in which it runs.
//
// Work runs one piece at a time, in the order of issue, as far as its streams allow. A kernel that
// polls is set aside while later work has its turn. Clocks record only the order that a card would
// promise, so that the checkers can tell what might have overlapped.
//
// Work runs as late as the host cannot tell. That is at a wait, unless the program has memory that
// both sides can reach: then it runs at once, so that its claims are guarded (device/guards.h).
#ifndef VGPU_DEVICE_QUEUE_H
#define VGPU_DEVICE_QUEUE_H

#include <sys/queue.h>

#include "base/map.h"
#include "check/operations.h"
#include "device/device.h"
#include "device/schedule.h"
#include "protocol/status.h"
#include "protocol/stream_hints.h"

typedef struct vgpu_work vgpu_work;

// A point that work reaches: the end of a stream, or an event's place in one.
typedef struct {
    vgpu_work *pending; // the last work before it, until that has finished
    vgpu_clock clock;   // what has happened before it, from then on
    bool asked;         // a query has been told "not ready"
} vgpu_point;

typedef struct {
    uint32_t number;  // the GPUs' default streams come first, from 0
    uint32_t ordinal; // of its GPU
    unsigned flags;
    int priority;
    vgpu_stream_hints hints;
    bool destroyed; // it is freed when its work is done
    vgpu_point end;
} vgpu_stream;

// How a turn of some work ended, from the least movement to the most.
typedef enum {
    WORK_BLOCKED,  // it waits for the host, and did nothing
    WORK_STUCK,    // it polls, and only a change of memory can alter that
    WORK_POLLING,  // it polls, and may stop by itself
    WORK_ADVANCED, // it polls, but some of its blocks finished
    WORK_FINISHED,
} vgpu_turn;

typedef struct {
    vgpu_turn (*run)(vgpu_device *device, vgpu_work *work);
    // Frees what the work holds, whether or not it ran. May be NULL.
    void (*clean_up)(vgpu_device *device, vgpu_work *work);
    bool runs_after_fault;
    bool is_mark; // it only holds a place in a stream, and has no `run`
} vgpu_work_kind;

// The first member of each kind's own structure, which comes from malloc.
struct vgpu_work {
    const vgpu_work_kind *kind;
    bool only_for_host; // a mark or a copy to pinned memory: it can wait until something needs it

    TAILQ_ENTRY(vgpu_work) link;
    const char *name;
    vgpu_place place;
    vgpu_job job; // what its turns so far would ask of a real card
    vgpu_stream *stream;
    vgpu_clock clock;    // joined with each predecessor's as that finishes
    uint32_t unfinished; // predecessors
    vgpu_work **followers;
    uint32_t follower_count;
    bool awaited; // by the wait in progress
    struct vgpu_claim *claims;
    uint32_t lineage_number;    // 0 if it has none (device/lineage/lineage.h)
    uint32_t lineage_condition; // that of the conditional node whose body it is in
    uint32_t graph_launch;      // which one it is a node of, from 1; 0 for other work
};

// The order that holds among one GPU's streams.
typedef struct {
    vgpu_stream default_stream;
    vgpu_clock blocking_streams, all_streams; // of the work that has finished
} vgpu_gpu_queue;

typedef struct {
    TAILQ_HEAD(vgpu_work_list, vgpu_work) pending; // in the order of issue
    uint32_t pending_count, awaited_count;
    uint32_t urgent_count; // of those, the ones that are not only for the host
    vgpu_work *running;
    vgpu_turn standstill; // the most that any work moved in the latest round

    vgpu_gpu_queue gpus[VGPU_MOST_GPUS];
    vgpu_map thread_streams;
    uint32_t streams_made;
    vgpu_map counted_streams; // the numbers of those that ran a kernel or a copy

    // While a graph's node is being queued, every command means this stream, and no work runs.
    vgpu_stream *node_stream;
    uint32_t graph_launch;
    uint32_t laps_left; // for graphs' loops, until the host has its turn

    // One clock serves all host threads, which can hide a race but never invents one.
    vgpu_clock host;

    uint32_t host_function_count; // queued or running
    vgpu_work *host_function;     // the one that is running
    bool host_is_idle;

    vgpu_schedule schedule;
} vgpu_queue;

void vgpu_open_queue(vgpu_queue *queue);
void vgpu_close_queue(vgpu_queue *queue);

void vgpu_make_default_streams(vgpu_device *device);

// On the selected GPU.
vgpu_stream *vgpu_make_stream(vgpu_device *device, unsigned flags, int priority);
void vgpu_destroy_stream(vgpu_stream *stream);
cudaError_t vgpu_find_stream(vgpu_device *device, const vgpu_command *command,
                             vgpu_stream **stream);

static inline bool vgpu_is_default_stream(const vgpu_stream *stream) {
    return stream->number == stream->ordinal && !(stream->flags & cudaStreamNonBlocking);
}

// A default stream waits for every blocking stream of its GPU, and they for it.
static inline bool vgpu_is_blocking(const vgpu_stream *stream) {
    return !(stream->flags & cudaStreamNonBlocking);
}

// Finds the command's stream, and makes room for one more piece of work, or returns VGPU_PENDING.
cudaError_t vgpu_prepare_to_enqueue(vgpu_device *device, const vgpu_command *command,
                                    vgpu_stream **stream);

// Takes over the work, of which the fields before `link` are set. It is the current call's, and
// also follows the point, unless that is NULL.
void vgpu_enqueue(vgpu_device *device, vgpu_stream *stream, vgpu_work *work,
                  const vgpu_point *also_after);

// Adds one more predecessor, which must come earlier in the queue.
void vgpu_follow_work(vgpu_work *work, vgpu_work *earlier);

typedef enum {
    RUN_IF_VISIBLE, // if the host could see it, or the lack of it
    RUN_AWAITED,    // until the work that is marked `awaited` has finished
    RUN_ALL,
} vgpu_run_goal;

// Returns at the goal, or when all that is left waits for the host or has polled for long.
void vgpu_run_work(vgpu_device *device, vgpu_run_goal goal);

// False once loops have had their share of that run: one may be waiting for the host.
bool vgpu_may_loop_again(vgpu_queue *queue);

// Gives work its last turn, and runs nothing else.
void vgpu_finish_work(vgpu_device *device, vgpu_work *work);

// For work that finishes outside its own turn.
void vgpu_retire_work(vgpu_device *device, vgpu_work *work);
void vgpu_abandon_work(vgpu_device *device);

// Makes the work the checkers' current operation.
vgpu_operation_handle vgpu_begin_work(vgpu_device *device, vgpu_work *work);

// Counts the stream among those that ran a kernel or a copy.
void vgpu_count_stream(vgpu_device *device, const vgpu_stream *stream);

// Fills in `attention`, `stuck`, `may_post` and `copy_is_due`.
void vgpu_describe_queue(const vgpu_device *device, vgpu_reply *reply);

#endif
