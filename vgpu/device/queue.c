#include <sys/param.h>

#include "device/peers.h"
#include "device/waits.h"
#include "protocol/rates.h"

enum {
    // As on a card, a call blocks while the queue is full.
    MOST_PENDING = 16384,
    // Rounds that kernels may spend polling before the host has its turn. This only shares out
    // time: they go on at the next command.
    POLLING_ROUNDS = 256,
    LOOP_LAPS = 256, // likewise
};

void vgpu_open_queue(vgpu_queue *queue) {
    TAILQ_INIT(&queue->pending);
}

void vgpu_close_queue(vgpu_queue *queue) {
    vgpu_map_clear(&queue->thread_streams);
    vgpu_map_clear(&queue->counted_streams);
}

void vgpu_make_default_streams(vgpu_device *device) {
    for (uint32_t ordinal = 0; ordinal < device->gpu_count; ordinal++)
        device->queue.gpus[ordinal].default_stream =
            (vgpu_stream){.number = ordinal, .ordinal = ordinal};
    device->queue.streams_made = device->gpu_count - 1;
}

vgpu_stream *vgpu_make_stream(vgpu_device *device, unsigned flags, int priority) {
    return NEW(vgpu_stream, .number = ++device->queue.streams_made, .ordinal = vgpu_ordinal(device),
               .flags = flags, .priority = priority);
}

void vgpu_destroy_stream(vgpu_stream *stream) {
    if (stream->end.pending)
        stream->destroyed = true;
    else
        free(stream);
}

// It is a blocking stream: it waits for the legacy default stream, but for no other thread's.
static vgpu_stream *stream_of_thread(vgpu_device *device, uint32_t thread) {
    const uint64_t key = (uint64_t)thread * VGPU_MOST_GPUS + vgpu_ordinal(device);
    vgpu_stream *stream = vgpu_map_get(&device->queue.thread_streams, key);
    if (!stream) {
        stream = vgpu_make_stream(device, cudaStreamDefault, 0);
        vgpu_map_put(&device->queue.thread_streams, key, stream);
    }
    return stream;
}

cudaError_t vgpu_find_stream(vgpu_device *device, const vgpu_command *command,
                             vgpu_stream **stream) {
    if (command->stream == 0 || command->stream == (uintptr_t)cudaStreamLegacy)
        *stream = &device->queue.gpus[vgpu_ordinal(device)].default_stream;
    else if (command->stream == (uintptr_t)cudaStreamPerThread)
        *stream = stream_of_thread(device, command->thread);
    else
        *stream = vgpu_find_handle(device, HANDLE_STREAM, command->stream);
    return *stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t vgpu_prepare_to_enqueue(vgpu_device *device, const vgpu_command *command,
                                    vgpu_stream **stream) {
    *stream = device->queue.node_stream;
    if (*stream)
        return cudaSuccess;
    TRY(vgpu_find_stream(device, command, stream));
    if (device->queue.pending_count < MOST_PENDING)
        return cudaSuccess;
    vgpu_run_for_idle_host(device);
    return device->queue.pending_count < MOST_PENDING ? cudaSuccess : VGPU_PENDING;
}

void vgpu_follow_work(vgpu_work *work, vgpu_work *earlier) {
    // The array's capacity is its count rounded up to a power of two.
    uint32_t count = earlier->follower_count++;
    if ((count & (count - 1)) == 0)
        earlier->followers =
            vgpu_needed(reallocarray(earlier->followers, MAX(2 * count, 1), sizeof(vgpu_work *)));
    earlier->followers[count] = work;
    work->unfinished++;
}

static void follow_point(vgpu_work *work, const vgpu_point *point) {
    if (point->pending)
        vgpu_follow_work(work, point->pending);
    else
        vgpu_clock_join(&work->clock, &point->clock);
}

// Work from before the default stream's latest is already behind that.
static void follow_blocking_streams(vgpu_queue *queue, vgpu_work *work) {
    const vgpu_stream *own = work->stream;
    vgpu_clock_join(&work->clock, &queue->gpus[own->ordinal].blocking_streams);
    vgpu_work *earlier;
    TAILQ_FOREACH_REVERSE (earlier, &queue->pending, vgpu_work_list, link) {
        if (earlier == own->end.pending)
            break;
        const vgpu_stream *other = earlier->stream;
        if (other->ordinal == own->ordinal && vgpu_is_blocking(other) &&
            earlier == other->end.pending)
            vgpu_follow_work(work, earlier);
    }
}

void vgpu_enqueue(vgpu_device *device, vgpu_stream *stream, vgpu_work *work,
                  const vgpu_point *also_after) {
    vgpu_queue *queue = &device->queue;
    work->name = device->call.name;
    work->place = device->call.place;
    // A call takes the host's time. A graph's nodes take none, which is what graphs are for.
    if (!queue->node_stream)
        queue->host.microseconds +=
            work->kind->is_mark ? VGPU_RATES.host_event : VGPU_RATES.host_launch;
    work->stream = stream;
    work->clock = queue->host;
    work->graph_launch = queue->graph_launch;
    follow_point(work, &stream->end);
    const vgpu_gpu_queue *gpu = &queue->gpus[stream->ordinal];
    if (vgpu_is_default_stream(stream))
        follow_blocking_streams(queue, work);
    else if (vgpu_is_blocking(stream))
        follow_point(work, &gpu->default_stream.end);
    if (also_after)
        follow_point(work, also_after);
    stream->end.pending = work;
    stream->end.asked = false;
    TAILQ_INSERT_TAIL(&queue->pending, work, link);
    queue->pending_count++;
    queue->urgent_count += !work->only_for_host;
}

void vgpu_retire_work(vgpu_device *device, vgpu_work *work) {
    vgpu_queue *queue = &device->queue;
    vgpu_stream *stream = work->stream;
    if (work->job.microseconds > 0)
        work->clock.microseconds = vgpu_book(&queue->schedule, work->job, work->clock.microseconds,
                                             work->name, stream->ordinal, stream->number);
    if (work->kind->clean_up)
        work->kind->clean_up(device, work);
    vgpu_lineage_end(device, work);
    vgpu_finish_claims(device, work);
    for (uint32_t i = 0; i < work->follower_count; i++) {
        vgpu_clock_join(&work->followers[i]->clock, &work->clock);
        work->followers[i]->unfinished--;
    }
    vgpu_gpu_queue *gpu = &queue->gpus[stream->ordinal];
    vgpu_clock_join(&gpu->all_streams, &work->clock);
    if (vgpu_is_blocking(stream))
        vgpu_clock_join(&gpu->blocking_streams, &work->clock);
    if (stream->end.pending == work) {
        stream->end.pending = NULL;
        stream->end.clock = work->clock;
        if (stream->destroyed)
            free(stream);
    }
    TAILQ_REMOVE(&queue->pending, work, link);
    queue->pending_count--;
    queue->urgent_count -= !work->only_for_host;
    queue->awaited_count -= work->awaited;
    free(work->followers);
    free(work);
}

void vgpu_abandon_work(vgpu_device *device) {
    for (vgpu_work *work = TAILQ_FIRST(&device->queue.pending), *next; work; work = next) {
        next = TAILQ_NEXT(work, link);
        vgpu_retire_work(device, work);
    }
}

static vgpu_turn give_turn(vgpu_device *device, vgpu_work *work) {
    vgpu_queue *queue = &device->queue;
    if (work->kind->is_mark || (device->fault && !work->kind->runs_after_fault))
        return WORK_FINISHED;
    vgpu_api_call command = device->call;
    device->call = (vgpu_api_call){.name = work->name, .place = work->place};
    const uint32_t commands_gpu = vgpu_ordinal(device);
    vgpu_select_gpu(device, work->stream->ordinal);
    queue->running = work;
    vgpu_swap_job(device->checks, &work->job);
    vgpu_turn turn = work->kind->run(device, work);
    vgpu_swap_job(device->checks, &work->job);
    queue->running = NULL;
    device->call = command;
    vgpu_select_gpu(device, commands_gpu);
    return turn;
}

void vgpu_finish_work(vgpu_device *device, vgpu_work *work) {
    give_turn(device, work);
    vgpu_retire_work(device, work);
}

// Copies to the host are left while nothing follows them. If a wait comes next, they then go
// straight to their place, without being held back first (device/arrivals.h).
static bool has_reached(const vgpu_device *device, vgpu_run_goal goal) {
    const vgpu_queue *queue = &device->queue;
    switch (goal) {
    case RUN_IF_VISIBLE:
        return device->host_memory.live_count == 0 || queue->urgent_count == 0;
    case RUN_AWAITED:
        return queue->awaited_count == 0;
    default:
        return queue->pending_count == 0;
    }
}

// Gives a turn to each piece of work that can run. Returns the most that any moved.
static vgpu_turn run_round(vgpu_device *device, vgpu_run_goal goal) {
    vgpu_turn most = WORK_BLOCKED;
    for (vgpu_work *work = TAILQ_FIRST(&device->queue.pending), *next; work; work = next) {
        if (device->stopped || has_reached(device, goal))
            break;
        next = TAILQ_NEXT(work, link);
        vgpu_turn turn = work->unfinished ? WORK_BLOCKED : give_turn(device, work);
        most = MAX(most, turn);
        if (turn == WORK_FINISHED)
            vgpu_retire_work(device, work);
    }
    return most;
}

void vgpu_run_work(vgpu_device *device, vgpu_run_goal goal) {
    if (device->queue.node_stream)
        return;
    device->queue.laps_left = LOOP_LAPS;
    for (int rounds = 0; rounds < POLLING_ROUNDS && !device->stopped; rounds++) {
        if (has_reached(device, goal))
            return;
        device->queue.standstill = run_round(device, goal);
        if (device->queue.standstill <= WORK_STUCK)
            return;
        if (device->queue.standstill >= WORK_ADVANCED)
            rounds = 0;
    }
}

bool vgpu_may_loop_again(vgpu_queue *queue) {
    if (queue->laps_left == 0)
        return false;
    queue->laps_left--;
    return true;
}

vgpu_operation_handle vgpu_begin_work(vgpu_device *device, vgpu_work *work) {
    vgpu_lineage_begin(device, work);
    vgpu_operation_handle operation = vgpu_begin_operation(device->checks, work->name, work->place,
                                                           work->stream->number, &work->clock);
    if (work->graph_launch)
        vgpu_mark_graph_node(device->checks, work->graph_launch);
    return operation;
}

void vgpu_count_stream(vgpu_device *device, const vgpu_stream *stream) {
    if (vgpu_map_get(&device->queue.counted_streams, stream->number))
        return;
    vgpu_map_put(&device->queue.counted_streams, stream->number, NEW(bool, true));
    device->facts.streams++;
}

static vgpu_attention attention_needed(const vgpu_device *device) {
    const vgpu_queue *queue = &device->queue;
    if (device->stopped)
        return ATTENTION_NONE;
    if (queue->host_function_count > 0)
        return ATTENTION_SOON;
    if (has_reached(device, RUN_IF_VISIBLE))
        return ATTENTION_NONE;
    // The ends of registered memory have no guard to notice a change.
    bool guarded = queue->standstill == WORK_STUCK && device->host_memory.registered_count == 0 &&
                   !device->due_copy.work;
    return guarded ? ATTENTION_RARELY : ATTENTION_SOON;
}

void vgpu_describe_queue(const vgpu_device *device, vgpu_reply *reply) {
    const vgpu_queue *queue = &device->queue;
    reply->attention = attention_needed(device);
    reply->copy_is_due = device->due_copy.work != NULL;
    reply->stuck = queue->standstill == WORK_STUCK && !queue->host_function && !reply->copy_is_due;
    reply->may_post = device->host_memory.live_count == 0 && !device->stopped &&
                      queue->pending_count + 2 * VGPU_MOST_POSTED < MOST_PENDING;
}
