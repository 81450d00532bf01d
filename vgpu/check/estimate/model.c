#include "check/estimate/model.h"

#include <math.h>
#include <stdlib.h>

#include "check/estimate/latency.h"
#include "check/estimate/totals.h"
#include "check/state.h"
#include "protocol/rates.h"

// Nsight Compute's rule: a kernel that keeps no unit this busy is bound by latency.
static const double BUSY = 0.6;

static void add_demands(vgpu_launch_model *model) {
    vgpu_listing *listing = &model->evidence.launch->checks->samples->listing;
    for (vgpu_op *op = listing->ops; op < listing->ops + listing->count; op++)
        op->memory_latency = vgpu_add_demand(&model->demand, &model->evidence, op);
    model->demand.cycles[LIMIT_BLOCKS] = model->blocks * VGPU_RATES.block.cycles;
}

// The share of all the work that falls to the busiest multiprocessor: that of its blocks, or of the
// longest block.
static double busiest_share(const vgpu_launch_model *model, vgpu_block_cycles block) {
    const double blocks = ceil(model->blocks / model->multiprocessors);
    return fmax(blocks, block.longest / fmax(block.mean, 1)) / model->blocks;
}

static vgpu_limit slowest_of(const vgpu_launch_model *model, int first, int end) {
    int slowest = first;
    for (int limit = first; limit < end; limit++)
        slowest = model->cycles[limit] > model->cycles[slowest] ? limit : slowest;
    return slowest;
}

// A card overlaps waiting, computing and moving data, but not perfectly. The result is the longest
// of the three where that stands out, and up to half as much again where they are alike.
static double overlap(double latency, double computing, double moving) {
    const double p = VGPU_RATES.overlap_exponent;
    return pow(pow(latency, p) + pow(computing, p) + pow(moving, p), 1 / p);
}

static void find_time(vgpu_launch_model *model, double resident_blocks) {
    const vgpu_rates *rates = &VGPU_RATES;
    const vgpu_launch *launch = model->evidence.launch;
    const vgpu_block_cycles block = vgpu_time_blocks(launch);
    const double share = busiest_share(model, block);
    double *cycles = model->cycles;
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        cycles[unit] = model->demand.cycles[unit] * (unit < FIRST_SHARED_UNIT ? share : 1);
    cycles[LIMIT_BLOCKS] =
        floor((model->blocks - 1) / model->multiprocessors) * rates->block.cycles;

    const double hot_spot = vgpu_hot_spot_cycles(launch);
    model->has_hot_spot = hot_spot > cycles[LIMIT_ATOMICS];
    cycles[LIMIT_ATOMICS] = fmax(cycles[LIMIT_ATOMICS], hot_spot);

    // The last wave of blocks takes as long as a full one.
    const double waves = ceil(model->blocks / (resident_blocks * model->multiprocessors));
    cycles[LIMIT_LATENCY] =
        fmax(waves * block.mean + (waves - 1) * rates->block.latency, block.longest);
    cycles[LIMIT_LAUNCH] = rates->launch * rates->cycles_per_microsecond;

    model->total_cycles =
        cycles[LIMIT_LAUNCH] + overlap(cycles[LIMIT_LATENCY],
                                       cycles[slowest_of(model, 0, LIMIT_PORT_READ)],
                                       cycles[slowest_of(model, LIMIT_PORT_READ, UNIT_COUNT)]);
}

// How busy the unit is, on average over the launch and over the card.
static double utilisation(const vgpu_launch_model *model, vgpu_limit unit) {
    const double cycles =
        (int)unit < FIRST_SHARED_UNIT
            ? model->demand.cycles[unit] / vgpu_measured_profile()->multiprocessors
            : model->demand.cycles[unit];
    return fmin(cycles / model->total_cycles, 1);
}

static void find_limit(vgpu_launch_model *model) {
    const vgpu_limit slowest = slowest_of(model, 0, UNIT_COUNT);
    const double working = model->total_cycles - model->cycles[LIMIT_LAUNCH];
    model->busiest_unit = LIMIT_ISSUE;
    for (vgpu_limit unit = 0; (int)unit < UNIT_COUNT; unit++)
        if (unit != LIMIT_BLOCKS &&
            utilisation(model, unit) > utilisation(model, model->busiest_unit))
            model->busiest_unit = unit;
    // A unit of a few multiprocessors can be the slowest, but more blocks would share its work out.
    const bool is_shared_out = (int)slowest >= FIRST_SHARED_UNIT ||
                               model->blocks >= BUSY * vgpu_measured_profile()->multiprocessors;
    if (working < model->cycles[LIMIT_LAUNCH])
        model->limit = LIMIT_LAUNCH;
    else if (is_shared_out && model->cycles[slowest] >= BUSY * working)
        model->limit = slowest;
    else
        model->limit = LIMIT_LATENCY;
}

// The request does not say for the kernels behind a nested copy or fill, or for one that fits the
// device's profile but not the measured card.
static double blocks_that_fit(const vgpu_launch *launch, double warps) {
    const vgpu_profile *card = vgpu_measured_profile();
    if (launch->request.resident_blocks)
        return launch->request.resident_blocks;
    return fmin(floor(card->threads_per_multiprocessor / (warps * LANES)),
                card->blocks_per_multiprocessor);
}

void vgpu_estimate_launch(const vgpu_launch *launch, vgpu_kernel_estimate *total) {
    if (!launch->blocks_started || launch->checks->samples->is_off)
        return;
    const vgpu_profile *card = vgpu_measured_profile();
    vgpu_checks *checks = launch->gpu->checks;
    const double blocks = (double)launch->blocks_started;
    const double warps = ceil((double)launch->block_threads / LANES);
    const double resident_blocks = blocks_that_fit(launch, warps);
    const double multiprocessors = fmin(blocks, card->multiprocessors);
    vgpu_site_flow *flows = vgpu_needed(calloc(launch->kernel->site_count + 1, sizeof *flows));
    vgpu_model_caches(launch, multiprocessors,
                      &checks->estimator.l2[launch->kernel->module->ordinal], flows);
    vgpu_launch_model model = {
        .evidence = {launch, flows},
        .multiprocessors = multiprocessors,
        .blocks = blocks,
        .resident_warps = warps * fmin(resident_blocks, ceil(blocks / card->multiprocessors))};
    add_demands(&model);
    find_time(&model, resident_blocks);
    find_limit(&model);

    const double share_of_peak = utilisation(&model, model.busiest_unit);
    const vgpu_work_estimate estimate = {
        .microseconds = model.total_cycles / VGPU_RATES.cycles_per_microsecond,
        .limit = model.limit,
        .occupancy = model.resident_warps * LANES / card->threads_per_multiprocessor,
        .share_of_peak = share_of_peak,
        .share_of_card = fmax(share_of_peak, blocks / (resident_blocks * card->multiprocessors)),
        .dram_bytes = model.demand.cold_dram_bytes};
    vgpu_diagnosis *diagnosis = vgpu_add_estimate(checks, total, &estimate);
    if (diagnosis)
        *diagnosis = vgpu_explain(&model);
    free(flows);
}
