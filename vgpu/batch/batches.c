// Decides which blocks to try in batches, and how long each batch is. That may depend on the time,
// since results never depend on it.
#include <stdlib.h>
#include <sys/param.h>

#include "base/seconds.h"
#include "batch/worker.h"

// Batches start short and double, so that a spoiled one wastes no more than the others gained. A
// kernel whose last launch had none spoiled starts further on.
static const double FIRST_SECONDS = 100e-6, TRUSTED_SECONDS = 0.004, LONGEST_SECONDS = 0.02;
// Workers that wait for a batch's last block are idle, so a batch is also at least this many long.
enum { BLOCKS_PER_WORKER = 32 };
// Taking a chunk and reading the clock are then cheap beside running it, and its blocks find each
// other's data in the cache.
static const double CHUNK_SECONDS = 100e-6;
// Later blocks may take far longer, so each worker is left at least this many chunks.
enum { FEWEST_CHUNKS = 8 };
// Less work than this does not repay waking a helper, or setting up the first worker.
static const double SECONDS_TO_SHARE = 200e-6, SECONDS_TO_BATCH = 100e-6;

// One worker's stores stay in its cache. Several workers meet less often.
enum { HELD_BYTES_ALONE = 128 << 10, HELD_BYTES_TOGETHER = 1 << 20 };

enum { FEWEST_BLOCKS = 4 };
// A kernel that has used up its lasting patterns gets this many for each further try.
enum { PATTERNS_PER_TRY = 4 };
// After each spoiled batch, this many times more blocks run one by one than after the last.
enum { FIRST_PAUSE = 8, PAUSE_GROWTH = 4 };
enum { MOST_LAUNCHES_SKIPPED = 64 };

vgpu_batches *vgpu_create_batches(vgpu_batch_options options) {
    vgpu_batches *batches = vgpu_needed(malloc(sizeof *batches));
    *batches = (vgpu_batches){.options = options,
                              .patterns.lock = PTHREAD_MUTEX_INITIALIZER,
                              .footprints_lock = PTHREAD_MUTEX_INITIALIZER,
                              .crew = vgpu_create_crew(options.threads - 1, batches),
                              .workers = vgpu_needed(aligned_alloc(
                                  alignof(vgpu_worker), options.threads * sizeof(vgpu_worker)))};
    for (uint32_t i = 0; i < options.threads; i++)
        batches->workers[i] = (vgpu_worker){.all = batches, .is_caller = i == 0};
    return batches;
}

void vgpu_destroy_batches(vgpu_batches *batches) {
    vgpu_destroy_crew(batches->crew);
    for (uint32_t i = 0; i < batches->options.threads; i++)
        vgpu_free_worker(&batches->workers[i]);
    vgpu_free_lasting_patterns(&batches->patterns);
    vgpu_arena_free(&batches->plans);
    free(batches->workers);
    free(batches);
}

vgpu_batch_totals vgpu_total_of_batches(const vgpu_batches *batches) {
    return batches->totals;
}

static uint64_t threads_of(const vgpu_launch *launch) {
    return launch->grid_blocks * launch->block_threads;
}

// Hooks that follow instructions hear of a batch's stores only when it is committed.
static bool can_batch(vgpu_batches *batches, vgpu_launch *launch) {
    const vgpu_gpu *gpu = launch->gpu;
    if (launch->grid_blocks < FEWEST_BLOCKS || gpu->watch || launch->request.cooperative)
        return false;
    const vgpu_batch_plan *plan = vgpu_plan_of(batches, launch);
    return plan->kernel &&
           (!gpu->hooks.before_instruction || (gpu->hooks.in_batches && !plan->in_place));
}

static bool skips_launch(vgpu_batch_plan *plan, const vgpu_launch *launch) {
    if (launch->blocks_started || !plan->launches_to_skip ||
        threads_of(launch) > 2 * plan->skipped_threads)
        return false;
    plan->launches_to_skip--;
    return true;
}

// The next launches of a kernel are likely to go as this one did.
static void note_whether_it_paid(vgpu_batch_plan *plan, const vgpu_launch *launch, bool paid) {
    plan->latest_skip = paid ? 0 : MIN(2 * plan->latest_skip + 1, MOST_LAUNCHES_SKIPPED);
    plan->launches_to_skip = plan->latest_skip;
    plan->skipped_threads = threads_of(launch);
}

static uint32_t share_of_threads(const vgpu_batch_options *options) {
    const uint32_t sharers = options->sharers ? *options->sharers : 1;
    return MAX(1, options->threads / MAX(1, sharers));
}

// `block_seconds` is what one worker needs for a block, or 0 if that is not known yet.
static void open_batch(vgpu_batches *batches, vgpu_launch *launch, double seconds,
                       double block_seconds) {
    const double now = vgpu_seconds(CLOCK_MONOTONIC);
    const uint64_t blocks_left = launch->grid_blocks - launch->blocks_started;
    const bool is_long =
        batches->options.is_eager || (double)blocks_left * block_seconds > 2 * SECONDS_TO_SHARE;
    vgpu_batch *batch = &batches->batch;
    batch->launch = launch;
    batch->threads = launch->batch_plan->in_place ? 1 : share_of_threads(&batches->options);
    const uint64_t blocks_in_time =
        block_seconds > 0 ? (uint64_t)(CHUNK_SECONDS / block_seconds) : 0;
    batch->chunk_blocks = 1 + MIN(blocks_in_time, blocks_left / FEWEST_CHUNKS / batch->threads);
    batch->share_at = now + SECONDS_TO_SHARE;
    batch->close_at = now + seconds;
    batch->most_held_bytes = batch->threads > 1 ? HELD_BYTES_TOGETHER : HELD_BYTES_ALONE;
    batch->next_block = launch->blocks_started;
    batch->is_closed = batch->is_spoiled = false;
    if (is_long)
        vgpu_invite_crew(batches->crew, MIN(batch->threads, blocks_left) - 1, vgpu_work_on_batch);
}

// Returns false at the first batch that is spoiled.
static bool run_to_the_end(vgpu_batches *batches, vgpu_launch *launch) {
    double block_seconds = launch->batch_plan->block_seconds;
    double seconds = block_seconds > 0 ? TRUSTED_SECONDS : FIRST_SECONDS;
    launch->batch_plan->block_seconds = 0;
    while (launch->blocks_started < launch->grid_blocks) {
        const double start = vgpu_seconds(CLOCK_MONOTONIC);
        open_batch(batches, launch, seconds, block_seconds);
        vgpu_work_on_batch(batches, 0);
        vgpu_end_invitation(batches->crew);
        if (batches->workers->result_count)
            block_seconds =
                (vgpu_seconds(CLOCK_MONOTONIC) - start) / (double)batches->workers->result_count;
        if (!vgpu_commit_batch(batches))
            return false;
        seconds = MIN(2 * MAX(seconds, block_seconds),
                      MAX(LONGEST_SECONDS, BLOCKS_PER_WORKER * block_seconds));
    }
    launch->batch_plan->block_seconds = block_seconds;
    return true;
}

// Returns whether one of them found that the kernel must run in place.
static bool dismiss_workers(vgpu_batches *batches) {
    bool needs_place = false;
    for (uint32_t i = 0; i < batches->options.threads; i++) {
        needs_place |= batches->workers[i].log.needs_place;
        vgpu_dismiss_worker(&batches->workers[i]);
    }
    return needs_place;
}

void vgpu_run_batches(vgpu_launch *launch) {
    vgpu_batches *batches = launch->gpu->batches;
    launch->next_batch_at = UINT64_MAX;
    // A child's blocks start from a clock that they share.
    if (vgpu_current_operation(launch->gpu->checks)->ancestry.parent ||
        !can_batch(batches, launch) || skips_launch(launch->batch_plan, launch))
        return;
    const double start = vgpu_seconds(CLOCK_MONOTONIC);
    const uint64_t first = launch->blocks_started;
    vgpu_batch_plan *plan = launch->batch_plan;
    batches->patterns.allowance = MAX(plan->patterns_left, PATTERNS_PER_TRY);
    const bool finished = run_to_the_end(batches, launch);
    plan->patterns_left = finished ? PATTERNS_PER_KERNEL : batches->patterns.allowance;
    if (dismiss_workers(batches) && !plan->in_place) {
        plan->in_place = true;
        launch->next_batch_at = launch->blocks_started;
        return;
    }

    const bool paid = launch->blocks_started - first >= launch->grid_blocks / 4 &&
                      vgpu_seconds(CLOCK_MONOTONIC) - start > SECONDS_TO_BATCH;
    if (!batches->options.is_eager && (paid || !first))
        note_whether_it_paid(plan, launch, paid);
    if (finished)
        return;
    batches->totals.spoiled_batches++;
    launch->batch_pause = launch->batch_pause ? PAUSE_GROWTH * launch->batch_pause : FIRST_PAUSE;
    launch->next_batch_at = batches->batch.next_block + launch->batch_pause;
}
