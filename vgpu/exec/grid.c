// Runs a grid: one block at a time, but a block that spins lets the next ones start.
#include <stdlib.h>
#include <sys/param.h>

#include "exec/access.h"
#include "exec/async/clusters.h"

// How many blocks each of the launch's `blocks` stands for.
static uint32_t unit_size(const vgpu_launch *launch) {
    return launch->kernel->features & FEATURE_CLUSTERS ? cluster_size(launch) : 1;
}

static uint32_t most_resident_blocks(const vgpu_launch *launch) {
    const vgpu_limits *limits = &launch->gpu->limits;
    uint32_t by_threads =
        limits->multiprocessors * limits->threads_per_multiprocessor / launch->block_threads;
    return MAX(1, MIN(by_threads, limits->multiprocessors * limits->blocks_per_multiprocessor) /
                      unit_size(launch));
}

// Returns whether the block is still running, and so still at this position.
static bool advance(vgpu_launch *launch, uint32_t position) {
    vgpu_block *block = launch->blocks[position];
    bool finished = block->cluster ? vgpu_advance_cluster(block) : vgpu_advance_block(block);
    vgpu_on_block_paused(block);
    if (finished) {
        launch->blocks[position] = launch->blocks[--launch->running];
        launch->blocks[launch->running] = block;
    }
    if (!launch->gpu->hooks.carry_on(launch->gpu->hooks.context)) {
        launch->outcome = VGPU_INTERRUPTED;
        longjmp(launch->stop, 1);
    }
    return !finished;
}

static void start_block(vgpu_launch *launch) {
    if (launch->running == launch->block_count) {
        launch->blocks = vgpu_needed(
            reallocarray(launch->blocks, launch->block_count + 1, sizeof(vgpu_block *)));
        launch->blocks[launch->block_count++] = vgpu_new_block(launch);
    }
    const bool in_clusters = launch->kernel->features & FEATURE_CLUSTERS;
    if (launch->running == launch->prepared)
        (in_clusters ? vgpu_prepare_cluster
                     : vgpu_prepare_block)(launch->blocks[launch->prepared++]);
    (in_clusters ? vgpu_start_cluster : vgpu_start_block)(launch->blocks[launch->running++],
                                                          launch->blocks_started);
    launch->blocks_started += unit_size(launch);
    advance(launch, launch->running - 1);
}

// Gives each resident block a turn and starts more. Returns whether any finished or started.
static bool run_round(vgpu_launch *launch, uint32_t room) {
    const uint32_t before = launch->running;
    const uint64_t started_before = launch->blocks_started;
    for (uint32_t position = 0; position < launch->running; position += advance(launch, position))
        vgpu_on_block_resumed(launch->blocks[position]);
    // Twice as many each round, so that a grid-wide barrier fills in linear time.
    uint32_t wanted = launch->running < before ? before : 2 * before + 1;
    for (uint32_t starts = wanted - launch->running;
         starts && launch->running < room && launch->blocks_started < launch->grid_blocks; starts--)
        start_block(launch);
    return launch->running != before || launch->blocks_started != started_before;
}

static uint64_t add_to_digest(uint64_t digest, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, MIN(sizeof word, size - at));
        digest = (digest ^ digest >> 32 ^ word) * 0x9E3779B97F4A7C15;
    }
    return digest;
}

// Grows whenever the launch may have changed anything besides its own threads and shared memory.
static uint64_t count_effects(const vgpu_launch *launch) {
    uint64_t effects = launch->effects + launch->gpu->ticks;
    vgpu_settle_tallies(launch);
    for (uint32_t i = 0; i < launch->kernel->length; i++) {
        const vgpu_instruction *at = &launch->kernel->code[i];
        if (at->accesses_memory && at->site->kind == ACCESS_STORE && !at->site->short_address &&
            at->run != vgpu_access_local)
            effects += launch->tallies[i].runs;
    }
    return effects;
}

// Of all that decides what the launch does next, apart from memory that others can change.
static uint64_t digest_state(const vgpu_launch *launch) {
    uint64_t digest = count_effects(launch);
    const uint32_t unit = unit_size(launch);
    for (uint32_t number = 0; number < launch->running * unit; number++) {
        const vgpu_block *block = launch->blocks[number / unit];
        block = block->cluster ? block->cluster->blocks[number % unit] : block;
        digest = add_to_digest(digest, block->arrivals, sizeof block->arrivals);
        for (uint32_t i = 0; i < block->shared_count; i++)
            digest = add_to_digest(digest, block->shared[i].bytes, block->shared[i].size);
        for (uint32_t i = 0; i < block->warp_count; i++) {
            const vgpu_warp *warp = block->warps[i];
            digest = add_to_digest(digest, warp + 1, launch->kernel->warp_bytes - sizeof *warp);
            digest = add_to_digest(digest, warp->paths, warp->path_count * sizeof *warp->paths);
            digest = add_to_digest(digest, warp->stacks, (size_t)LANES * warp->stack_bytes);
            digest = add_to_digest(digest, &warp->call_count, sizeof warp->call_count);
        }
    }
    return digest;
}

vgpu_outcome vgpu_run_grid(vgpu_launch *launch) {
    const uint32_t room = most_resident_blocks(launch);
    while (launch->blocks_started < launch->grid_blocks || launch->running) {
        if (launch->gpu->batches && !launch->running &&
            launch->blocks_started >= launch->next_batch_at) {
            vgpu_run_batches(launch);
            continue;
        }
        const uint64_t effects = launch->effects;
        if (run_round(launch, room))
            continue;
        if (launch->effects != effects)
            return VGPU_POLLING;
        // A round that leaves everything as it was would do so for ever.
        uint64_t state = digest_state(launch);
        if (!run_round(launch, room))
            return digest_state(launch) == state ? VGPU_STUCK : VGPU_POLLING;
    }
    return VGPU_FINISHED;
}
