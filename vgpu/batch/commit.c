// Makes a batch's results the launch's own, in the order of its blocks.
#include <stdlib.h>

#include "batch/worker.h"
#include "check/unwritten.h"

// Applying fewer held stores than this does not repay waking a helper.
enum { BYTES_TO_SHARE = 64 << 10 };

#define FOR_EACH_WORKER(worker, batches)                                                           \
    for (vgpu_worker *worker = (batches)->workers;                                                 \
         (worker) < (batches)->workers + (batches)->options.threads; (worker)++)                   \
        if ((worker)->chunk_count)

// The line that a worker gave one of its sites, if it has run and the launch's own has not.
static const vgpu_line *new_line(const vgpu_launch *launch, const vgpu_worker *worker,
                                 uint32_t site) {
    const uint32_t who = worker->launch->checks->sites[site].who;
    return who && !launch->checks->sites[site].who ? vgpu_line_of(worker->gpu.checks, who) : NULL;
}

static uint32_t number_in_code(const vgpu_worker *worker, const vgpu_line *line) {
    return line->instruction - worker->launch->kernel->code;
}

// A site in a library's function takes the line of its first caller, whom no worker can know.
static bool has_settled_lines(const vgpu_launch *launch, const vgpu_worker *worker) {
    for (uint32_t site = 0; site < launch->kernel->site_count; site++) {
        const vgpu_line *line = new_line(launch, worker, site);
        const vgpu_instruction *at =
            line ? &launch->kernel->code[number_in_code(worker, line)] : NULL;
        if (at && line->place.file != launch->kernel->places[at - launch->kernel->code].file)
            return false;
    }
    return true;
}

static void number_lines(vgpu_launch *launch, const vgpu_worker *worker) {
    for (uint32_t site = 0; site < launch->kernel->site_count; site++) {
        const vgpu_line *line = new_line(launch, worker, site);
        if (line)
            vgpu_number_site(launch, &launch->kernel->code[number_in_code(worker, line)],
                             line->place);
    }
}

static void announce_regions(vgpu_launch *launch, vgpu_access_log *log) {
    for (vgpu_region_log *own = log->regions; own < log->regions + log->region_count; own++) {
        if (own->is_visited)
            vgpu_expect_visits(launch, own->region, own->is_written);
        own->is_visited = own->is_written = false;
    }
}

static bool admit_visits(const vgpu_checks *checks, const vgpu_access_log *log) {
    const vgpu_visit *next = log->visits, *end = next + log->visit_count;
    while (next < end) {
        const vgpu_visit_row row = vgpu_take_row(&next, end);
        if (!vgpu_admit_row(checks, &row))
            return false;
    }
    return true;
}

static bool admit(vgpu_batches *batches) {
    vgpu_launch *launch = batches->batch.launch;
    const vgpu_checks *checks = launch->gpu->checks;
    uint64_t end_time = checks->history.now;
    FOR_EACH_WORKER (worker, batches) {
        if (!has_settled_lines(launch, worker))
            return false;
        announce_regions(launch, &worker->log);
        for (size_t i = 0; i < worker->result_count; i++)
            end_time += 1 + worker->results[i].ticks;
    }
    // Two visits that conflict do so in either order.
    FOR_EACH_WORKER (worker, batches)
        if (!admit_visits(checks, &worker->log))
            return false;
    return end_time < UINT32_MAX - 1;
}

static void mark_stored_bytes(const vgpu_access_log *log) {
    const vgpu_visit *next = log->visits, *end = next + log->visit_count;
    while (next < end) {
        const vgpu_visit_row row = vgpu_take_row(&next, end);
        const vgpu_byte_ranges stored = row.first.footprint->bytes[ACCESS_STORE];
        for (uint32_t i = 0; i < stored.count && row.first.region->shadow->unwritten_bytes; i++) {
            const vgpu_byte_range bytes = bytes_of_row(&row, stored.ranges[i]);
            vgpu_mark_range_written(row.first.region, bytes.start, bytes.end - bytes.start);
        }
    }
}

static void commit_chunk(vgpu_launch *launch, const vgpu_chunk_result *chunk) {
    vgpu_history *history = &launch->gpu->checks->history;
    const vgpu_block_result *results = chunk->worker->results + chunk->first_result;
    const vgpu_visit *visit = chunk->worker->log.visits + chunk->first_visit;
    for (uint64_t i = 0; i < chunk->block_count; i++) {
        vgpu_record_block_turn(history, chunk->first_block + i, 0);
        history->now += results[i].ticks;
        for (const vgpu_visit *end = visit + results[i].visit_count; visit < end; visit++)
            vgpu_list_visit(history, visit);
    }
    if (chunk->place.file)
        launch->place = chunk->place;
    launch->blocks_started += chunk->block_count;
}

static void claim_host_memory(const vgpu_launch *launch, const vgpu_worker *worker) {
    const vgpu_hooks *hooks = &launch->gpu->hooks;
    for (uint32_t i = 0; i < worker->host_use_count; i++) {
        const vgpu_host_use *use = &worker->host_uses[i];
        hooks->before_host_access(hooks->context, use->region, use->bytes.start,
                                  use->bytes.end - use->bytes.start, use->writes);
    }
}

// No two blocks of an admitted batch store to one byte. But they may have atomics on one, and hooks
// must hear of stores in their order.
static bool can_store_in_any_order(const vgpu_batches *batches) {
    const vgpu_launch *launch = batches->batch.launch;
    FOR_EACH_WORKER (worker, batches)
        if (worker->held.has_atomics)
            return false;
    return !launch->batch_plan->in_place && !launch->gpu->hooks.in_batches;
}

// A job for the crew. The caller does it for each worker whose own thread has not begun.
static void apply_workers_stores(void *context, uint32_t number) {
    vgpu_batches *batches = context;
    vgpu_worker *worker = &batches->workers[number];
    if (worker->chunk_count && !atomic_exchange(&worker->are_stores_taken, true))
        vgpu_apply_held_stores(batches->batch.launch->gpu, worker->held.start, worker->held.next);
}

static void invite_to_apply_stores(vgpu_batches *batches) {
    uint32_t last = 0;
    FOR_EACH_WORKER (worker, batches)
        if (batches->options.is_eager || worker->held.next - worker->held.start > BYTES_TO_SHARE)
            last = worker - batches->workers;
    vgpu_invite_crew(batches->crew, last, apply_workers_stores);
}

static int by_first_block(const void *left, const void *right) {
    const vgpu_chunk_result *a = left, *b = right;
    return (a->first_block > b->first_block) - (a->first_block < b->first_block);
}

bool vgpu_commit_batch(vgpu_batches *batches) {
    vgpu_launch *launch = batches->batch.launch;
    if (batches->batch.is_spoiled || !admit(batches))
        return false;
    FOR_EACH_WORKER (worker, batches)
        claim_host_memory(launch, worker);
    const bool in_any_order = can_store_in_any_order(batches);
    if (in_any_order)
        invite_to_apply_stores(batches);
    size_t count = 0;
    FOR_EACH_WORKER (worker, batches)
        count += worker->chunk_count;
    vgpu_chunk_result *chunks = vgpu_needed(calloc(count + 1, sizeof *chunks)), *next = chunks;
    FOR_EACH_WORKER (worker, batches) {
        next = mempcpy(next, worker->chunks, worker->chunk_count * sizeof *chunks);
        number_lines(launch, worker);
        mark_stored_bytes(&worker->log);
        if (worker->notes)
            launch->gpu->hooks.in_batches->commit_notes(worker->notes);
        vgpu_merge_counts(launch, worker->launch);
        batches->totals.committed_blocks += worker->result_count;
        batches->totals.helpers_blocks += worker->is_caller ? 0 : worker->result_count;
    }
    // One worker's chunks are in order already.
    if (count != batches->workers->chunk_count)
        qsort(chunks, count, sizeof *chunks, by_first_block);
    for (size_t i = 0; i < count; i++) {
        commit_chunk(launch, &chunks[i]);
        if (!in_any_order && !launch->batch_plan->in_place)
            vgpu_apply_held_stores(launch->gpu, chunks[i].stores, chunks[i].stores_end);
    }
    free(chunks);
    for (uint32_t i = 0; in_any_order && i < batches->batch.threads; i++)
        apply_workers_stores(batches, i);
    vgpu_end_invitation(batches->crew);
    FOR_EACH_WORKER (worker, batches)
        vgpu_clear_results(worker);
    return true;
}
