#include "check/estimate/latency.h"

#include <math.h>
#include <sys/param.h>

#include "check/state.h"
#include "protocol/rates.h"

// Each warp issues to one quarter of a multiprocessor.
enum { QUARTERS = 4, MOST_ASYNC_GROUPS = 8 };

typedef struct vgpu_pending_result {
    double ready;
    double runs;     // how often the instruction that sets it ran
    vgpu_op *source; // that instruction, or the one before it that was not folded away
} pending_result;

typedef struct {
    vgpu_listing *listing;
    double barrier_latency;
    double block_start, block_runs;
    double now;             // when the latest instruction so far is issued
    double issued;          // the same, if none had waited for another since `not_before`
    double not_before;      // the start of the block, or its latest barrier
    pending_result carried; // the last result that a loop's next lap may need
    pending_result groups[MOST_ASYNC_GROUPS]; // of asynchronous copies; the first is uncommitted
} walk;

static void wait_for(const walk *w, pending_result *start, pending_result input) {
    // A value from before a loop, or from a branch seldom taken, delays only some of these runs.
    if (input.runs < w->block_runs && input.ready > w->block_start)
        input.ready = w->block_start + (input.ready - w->block_start) * input.runs / w->block_runs;
    if (input.ready > start->ready)
        *start = input;
}

// `cp.async.wait_group N` lets the latest N groups go on. Other waits are for all.
static void wait_for_copies(const walk *w, pending_result *start, const vgpu_op *op) {
    const ptx_operand *count = vgpu_ptx_operand(op->instruction, 0);
    const uint64_t first =
        count->kind == PTX_INTEGER ? MIN(count->value, MOST_ASYNC_GROUPS) + 1 : 0;
    for (uint64_t i = first; i < MOST_ASYNC_GROUPS; i++)
        wait_for(w, start, w->groups[i]);
}

static bool holds_back_others(const vgpu_op *op) {
    return op->role == ROLE_BARRIER || op->role == ROLE_FENCE || op->role == ROLE_LOOP_END ||
           op->role == ROLE_ASYNC_WAIT;
}

static pending_result start_of(const walk *w, vgpu_op *op) {
    const pending_result *registers = w->listing->registers + op->register_base;
    pending_result start = {holds_back_others(op) ? w->now : w->not_before, .source = op};
    FOR_EACH_ITEM (source, op->sources)
        wait_for(w, &start, registers[source]);
    if (op->instruction->guard)
        wait_for(w, &start, registers[op->instruction->guard->index]);
    if (op->follows)
        start.ready = fmax(start.ready, op->follows->issued_at);
    if (op->role == ROLE_LOOP_END)
        wait_for(w, &start, w->carried);
    if (op->role == ROLE_ASYNC_WAIT)
        wait_for_copies(w, &start, op);
    return start;
}

static void note_results(walk *w, vgpu_op *op, pending_result start) {
    const pending_result result = {start.ready + fmax(op->cost.latency, op->memory_latency),
                                   w->block_runs, op->cost.instructions > 0 ? op : start.source};
    FOR_EACH_ITEM (number, op->results)
        w->listing->registers[op->register_base + number] = result;
    if (op->is_carried && result.ready > w->carried.ready)
        w->carried = result;
    if (op->role == ROLE_ASYNC_COPY && result.ready > w->groups[0].ready)
        w->groups[0] = result;
    if (op->role == ROLE_ASYNC_COMMIT)
        memmove(w->groups + 1, w->groups, sizeof w->groups - sizeof *w->groups);
}

// Returns by how much the op lengthens its block.
static double issue(walk *w, vgpu_op *op) {
    const double before = w->now;
    const pending_result start = start_of(w, op);
    op->issued_at = start.ready;
    note_results(w, op, start);
    if (op->cost.instructions == 0)
        return 0;
    w->issued += fmax(op->cost.instructions, QUARTERS * op->cost.cycles);
    w->now = fmax(w->now, fmax(w->issued, start.ready));
    start.source->blame += w->block_runs * (w->now - before);
    if (holds_back_others(op)) {
        const double own = op->role == ROLE_BARRIER    ? w->barrier_latency
                           : op->role == ROLE_LOOP_END ? VGPU_RATES.branch_latency
                                                       : op->cost.latency;
        op->blame += w->block_runs * own;
        w->not_before = w->issued = w->now += own;
    }
    return w->now - before;
}

// Sets each op's `delay`. Without tallies, every block counts as having run once.
static void walk_listing(vgpu_listing *listing, const vgpu_tally *tallies, double barrier_latency) {
    memset(listing->registers, 0, listing->register_count * sizeof *listing->registers);
    walk w = {.listing = listing, .barrier_latency = barrier_latency};
    for (vgpu_op *op = listing->ops; op < listing->ops + listing->count; op++) {
        if (op->starts_block) {
            w.block_start = w.not_before = w.issued = w.now;
            w.block_runs = tallies ? (double)tallies[op->counted_at].issues : 1;
        }
        op->blame = 0;
        op->delay = w.block_runs > 0 ? issue(&w, op) : 0;
    }
}

static double usual_latency(const vgpu_op *op) {
    if (!op->has_sites || op->cost.instructions == 0)
        return 0;
    const bool is_on_chip =
        op->role != ROLE_ASYNC_COPY && vgpu_ptx_has(op->instruction, "shared const local");
    return is_on_chip ? VGPU_RATES.shared_latency : VGPU_RATES.l2_latency;
}

void vgpu_set_warp_clocks(vgpu_launch *launch) {
    vgpu_listing *listing = &launch->checks->samples->listing;
    vgpu_op *const end = listing->ops + listing->count;
    listing->registers =
        vgpu_arena_take(&listing->arena, listing->register_count, sizeof *listing->registers);
    for (vgpu_op *op = listing->ops; op < end; op++)
        op->memory_latency = usual_latency(op);
    walk_listing(listing, NULL, VGPU_RATES.barrier.latency);
    for (vgpu_op *op = listing->ops; op < end; op++) {
        op->usual_delay = (uint32_t)lround(op->delay);
        launch->cycles_before[op->counted_at + 1] += op->usual_delay;
    }
    for (uint32_t i = 0; i < launch->kernel->length; i++)
        launch->cycles_before[i + 1] += launch->cycles_before[i];
}

// The clocks ran before the caches' hit rates were known, so they are scaled by how much longer or
// shorter the mean warp has turned out to be.
vgpu_block_cycles vgpu_time_blocks(const vgpu_launch *launch) {
    vgpu_launch_samples *samples = launch->checks->samples;
    vgpu_listing *listing = &samples->listing;
    const double warps = ceil((double)launch->block_threads / LANES);
    walk_listing(listing, launch->tallies,
                 VGPU_RATES.barrier.latency + (warps - 1) * VGPU_RATES.barrier.cycles);
    double cycles = 0, usual_cycles = 0;
    for (const vgpu_op *op = listing->ops; op < listing->ops + listing->count; op++) {
        cycles += (double)launch->tallies[op->counted_at].issues * op->delay;
        usual_cycles += (double)launch->tallies[op->counted_at].issues * op->usual_delay;
    }
    const double scale = cycles / fmax(usual_cycles, 1);
    return (vgpu_block_cycles){scale * (double)samples->block_cycles /
                                   fmax((double)launch->blocks_started, 1),
                               scale * (double)samples->longest_block_cycles};
}
