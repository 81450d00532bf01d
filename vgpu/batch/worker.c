// One thread's share of a batch.
#include "batch/worker.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/room.h"
#include "base/seconds.h"
#include "exec/variants.h"

// A worker's own clock must not run out, or it would stop looking for races in shared memory.
#define LATEST_TIME (UINT32_MAX / 2)

static const vgpu_hooks *owners_hooks(const vgpu_worker *worker) {
    return &worker->all->batch.launch->gpu->hooks;
}

static _Noreturn void spoil(const vgpu_worker *worker) {
    longjmp(worker->launch->stop, 1);
}

static void spoil_on_finding(void *context, const vgpu_finding *finding) {
    (void)finding;
    spoil(context);
}

static vgpu_region *host_region_near(void *context, uint64_t address) {
    const vgpu_hooks *hooks = owners_hooks(context);
    return hooks->host_region_near(hooks->context, address);
}

static void note_host_access(void *context, vgpu_region *region, uint64_t offset, uint64_t size,
                             bool writes) {
    vgpu_worker *worker = context;
    vgpu_host_use *use = worker->host_uses, *end = use + worker->host_use_count;
    while (use < end && (use->region != region || use->writes != writes))
        use++;
    if (use == end) {
        const vgpu_hooks *hooks = owners_hooks(worker);
        if (worker->host_use_count == COUNT_OF(worker->host_uses) ||
            !hooks->is_host_memory_current(hooks->context))
            spoil(worker);
        worker->host_uses[worker->host_use_count++] = (vgpu_host_use){region, writes, {0}};
    }
    use->bytes =
        hull_of_ranges(use->bytes, (vgpu_byte_range){(int64_t)offset, (int64_t)(offset + size)});
}

// What only the launch's own thread may do. Helpers are woken once the batch has proved long.
static void attend_to_owner(const vgpu_worker *worker, double now) {
    vgpu_batches *all = worker->all;
    vgpu_batch *batch = &all->batch;
    const vgpu_hooks *hooks = owners_hooks(worker);
    const uint64_t next = batch->next_block, blocks = batch->launch->grid_blocks;
    if (now >= batch->share_at && next < blocks && !batch->is_closed)
        vgpu_invite_crew(all->crew, MIN(batch->threads - 1, blocks - next), vgpu_work_on_batch);
    if (!hooks->carry_on(hooks->context))
        batch->is_spoiled = true;
}

static bool carry_on(void *context) {
    const vgpu_worker *worker = context;
    if (worker->is_caller)
        attend_to_owner(worker, vgpu_seconds(CLOCK_MONOTONIC));
    return !worker->all->batch.is_spoiled;
}

static void note_instruction(void *context, const vgpu_warp *warp,
                             const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_worker *worker = context;
    worker->gpu.hooks.in_batches->note_instruction(worker->notes, warp, instruction, mask);
}

static void copy_gpu(vgpu_worker *worker, const vgpu_gpu *gpu) {
    if (!worker->patterns) {
        worker->patterns = vgpu_new_pattern_cache();
        worker->held = vgpu_new_held_stores();
    }
    worker->gpu = *gpu;
    worker->gpu.patterns = worker->patterns;
    worker->gpu.lasting_patterns = &worker->all->patterns;
    worker->gpu.hooks = (vgpu_hooks){.context = worker,
                                     .host_region_near = host_region_near,
                                     .before_host_access = note_host_access,
                                     .carry_on = carry_on};
    if (gpu->hooks.in_batches) {
        worker->gpu.hooks.in_batches = gpu->hooks.in_batches;
        worker->gpu.hooks.before_instruction = note_instruction;
        worker->notes = gpu->hooks.in_batches->open_notes(gpu->hooks.context);
    }
    worker->gpu.checks = vgpu_create_workers_checks(gpu->checks);
    vgpu_on_finding(worker->gpu.checks, spoil_on_finding, worker);
}

static void join_launch(vgpu_worker *worker, const vgpu_launch *launch) {
    copy_gpu(worker, launch->gpu);
    worker->log.lock = &worker->all->footprints_lock;
    worker->launch = vgpu_copy_launch(launch, &worker->gpu, launch->batch_plan->kernel);
    worker->block = vgpu_new_block(worker->launch);
    vgpu_prepare_block(worker->block);
    for (uint32_t i = 0; i < worker->block->warp_count; i++) {
        worker->block->warps[i]->held = &worker->held;
        worker->block->warps[i]->checks->log = &worker->log;
    }
}

// Returns whether that has finished the block. Hooks must see its instructions in their order.
static bool start_in_lockstep(const vgpu_worker *worker) {
    return !worker->gpu.hooks.before_instruction && !worker->block->async &&
           worker->gpu.variant->run_in_lockstep(worker->block,
                                                worker->all->batch.launch->batch_plan->is_timeless);
}

// A block that gives way would take turns with the next ones.
static vgpu_block_result run_block(vgpu_worker *worker, uint64_t index) {
    const vgpu_history *history = &worker->gpu.checks->history;
    const size_t visits_before = worker->log.visit_count;
    vgpu_start_block(worker->block, index);
    const bool has_finished = start_in_lockstep(worker) || vgpu_advance_block(worker->block);
    if (!has_finished || history->now > LATEST_TIME)
        spoil(worker);
    vgpu_on_block_paused(worker->block);
    vgpu_close_block_log(&worker->log, worker->block);
    return (vgpu_block_result){history->now - history->block_turn,
                               worker->log.visit_count - visits_before};
}

static void run_chunk(vgpu_worker *worker, uint64_t first, uint64_t count) {
    vgpu_chunk_result chunk = {worker,
                               first,
                               count,
                               worker->result_count,
                               worker->log.visit_count,
                               .stores = worker->held.next};
    worker->results = vgpu_with_room(worker->results, worker->result_count + count,
                                     &worker->result_room, sizeof *worker->results);
    worker->launch->place = (vgpu_place){0};
    for (uint64_t index = first; index < first + count; index++)
        worker->results[worker->result_count++] = run_block(worker, index);
    chunk.stores_end = worker->held.next;
    chunk.place = worker->launch->place;
    worker->chunks =
        vgpu_with_room(worker->chunks, worker->chunk_count + 1, &worker->chunk_room, sizeof chunk);
    worker->chunks[worker->chunk_count++] = chunk;
}

// Every chunk that is taken is finished, so the batch's blocks have no gaps.
static void run_chunks(vgpu_worker *worker, vgpu_batch *batch) {
    const uint64_t blocks = batch->launch->grid_blocks;
    while (!batch->is_closed && !batch->is_spoiled) {
        const uint64_t first = atomic_fetch_add(&batch->next_block, batch->chunk_blocks);
        if (first >= blocks)
            return;
        run_chunk(worker, first, MIN(batch->chunk_blocks, blocks - first));
        const double now = vgpu_seconds(CLOCK_MONOTONIC);
        if (now >= batch->close_at ||
            (size_t)(worker->held.next - worker->held.start) >= batch->most_held_bytes)
            batch->is_closed = true;
        if (worker->is_caller)
            attend_to_owner(worker, now);
    }
}

void vgpu_work_on_batch(void *context, uint32_t number) {
    vgpu_batches *all = context;
    vgpu_worker *worker = &all->workers[number];
    if (!worker->launch)
        join_launch(worker, all->batch.launch);
    worker->held.in_place = all->batch.launch->batch_plan->in_place;
    if (setjmp(worker->launch->stop))
        all->batch.is_spoiled = true;
    else
        run_chunks(worker, &all->batch);
}

void vgpu_clear_results(vgpu_worker *worker) {
    worker->chunk_count = worker->result_count = worker->log.visit_count = 0;
    worker->log.mark_count = worker->host_use_count = 0;
    worker->held.next = worker->held.start;
    worker->held.has_atomics = false;
    worker->are_stores_taken = false;
}

void vgpu_dismiss_worker(vgpu_worker *worker) {
    if (!worker->launch)
        return;
    if (worker->held.in_place) {
        vgpu_undo_stores(&worker->held);
        vgpu_undo_written_marks(&worker->log);
    }
    vgpu_clear_results(worker);
    if (worker->notes)
        worker->gpu.hooks.in_batches->close_notes(worker->notes);
    worker->notes = NULL;
    vgpu_free_block(worker->block);
    vgpu_free_launch_copy(worker->launch);
    vgpu_destroy_checks(worker->gpu.checks);
    vgpu_free_access_log(&worker->log);
    worker->log = (vgpu_access_log){0};
    worker->launch = NULL;
}

void vgpu_free_worker(vgpu_worker *worker) {
    vgpu_free_pattern_cache(worker->patterns);
    free(worker->held.start);
    free(worker->chunks);
    free(worker->results);
}
