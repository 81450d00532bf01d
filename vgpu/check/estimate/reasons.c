// Says in a sentence why a launch has its limit, at the line that costs most.
#include <math.h>
#include <stdlib.h>

#include "check/estimate/model.h"
#include "check/phrases.h"
#include "check/state.h"
#include "protocol/rates.h"

// A line wastes a unit if it takes this many times what it needs.
static const double WASTEFUL = 1.75;

typedef struct {
    vgpu_place place;
    vgpu_demand demand;
    double blame, memory_blame, barrier_blame; // for latency: all of it, and two of its causes
} line_costs;

const char *vgpu_limit_name(vgpu_limit limit) {
    static const char *const NAMES[LIMIT_COUNT] = {
        [LIMIT_ISSUE] = "arithmetic",
        [LIMIT_LOGIC] = "integer arithmetic",
        [LIMIT_MULTIPLY] = "integer arithmetic",
        [LIMIT_DOUBLE] = "double precision",
        [LIMIT_SPECIAL] = "special functions",
        [LIMIT_TENSOR] = "tensor cores",
        [LIMIT_L1] = "L1 traffic",
        [LIMIT_CONSTANT] = "constant memory",
        [LIMIT_TEXTURE] = "textures",
        [LIMIT_BARRIERS] = "barriers",
        [LIMIT_BLOCKS] = "starting blocks",
        [LIMIT_PORT_READ] = "L2 traffic",
        [LIMIT_PORT_WRITE] = "L2 traffic",
        [LIMIT_L2] = "L2 traffic",
        [LIMIT_ATOMICS] = "atomics",
        [LIMIT_DRAM] = "DRAM traffic",
        [LIMIT_HOST_LINK] = "host memory",
        [LIMIT_LATENCY] = "latency",
        [LIMIT_LAUNCH] = "launch overhead",
    };
    return NAMES[limit];
}

static bool is_mostly_shared(const vgpu_demand *demand) {
    return demand->shared_passes > demand->global_passes;
}

static const char *name_of(const vgpu_launch_model *model, vgpu_limit limit) {
    if (limit == LIMIT_L1 && is_mostly_shared(&model->demand))
        return "shared memory";
    if (limit == LIMIT_ATOMICS && model->has_hot_spot)
        return "contended atomics";
    return vgpu_limit_name(limit);
}

static double cost_of(const line_costs *line, vgpu_limit limit) {
    return limit == LIMIT_LATENCY ? line->blame : line->demand.cycles[limit];
}

typedef struct {
    vgpu_place place;
    const vgpu_op *op;
} placed_op;

static int compare_places(vgpu_place a, vgpu_place b) {
    return a.line != b.line ? a.line - b.line : strcmp(a.file ?: "", b.file ?: "");
}

static int by_place(const void *left, const void *right) {
    const placed_op *a = left, *b = right;
    return compare_places(a->place, b->place) ?: (a->op > b->op) - (a->op < b->op);
}

static void add_op(line_costs *line, const vgpu_launch_model *model, const vgpu_op *op) {
    vgpu_add_demand(&line->demand, &model->evidence, op);
    line->blame += op->blame;
    line->memory_blame += op->has_sites ? op->blame : 0;
    line->barrier_blame += op->role == ROLE_BARRIER ? op->blame : 0;
}

// Code in the toolkit's headers that no line of the program's called counts as one line.
static line_costs costliest_line(const vgpu_launch_model *model, vgpu_limit limit) {
    const vgpu_launch *launch = model->evidence.launch;
    const vgpu_listing *listing = &launch->checks->samples->listing;
    placed_op *ops = vgpu_needed(calloc(listing->count + 1, sizeof *ops));
    size_t count = 0;
    for (const vgpu_op *op = listing->ops; op < listing->ops + listing->count; op++)
        if (launch->tallies[op->counted_at].issues)
            ops[count++] = (placed_op){launch->kernel->places[op->position], op};
    qsort(ops, count, sizeof *ops, by_place);
    line_costs costliest = {0};
    for (size_t i = 0; i < count;) {
        line_costs line = {.place = ops[i].place};
        for (; i < count && compare_places(ops[i].place, line.place) == 0; i++)
            add_op(&line, model, ops[i].op);
        if (cost_of(&line, limit) > cost_of(&costliest, limit))
            costliest = line;
    }
    free(ops);
    return costliest;
}

// To two figures.
static vgpu_phrase figure(double value) {
    return value < 9.95 ? vgpu_phrase_of("%.2g", value) : vgpu_phrase_of("%.0f", value);
}

static vgpu_phrase amount(double bytes) {
    return bytes < 1e6 ? vgpu_phrase_of("%s kB", figure(bytes / 1e3).text)
                       : vgpu_phrase_of("%s MB", figure(bytes / 1e6).text);
}

static vgpu_phrase part_of(double bytes, double all_bytes) {
    const vgpu_phrase part = amount(bytes), all = amount(all_bytes);
    return strcmp(part.text, all.text) == 0 ? vgpu_phrase_of("all %s", all.text)
                                            : vgpu_phrase_of("%s of the %s", part.text, all.text);
}

static vgpu_phrase deed_in_l1(const vgpu_demand *line, double percent) {
    const bool is_shared = is_mostly_shared(line);
    const double waste = is_shared ? line->shared_passes / line->fewest_shared_passes
                                   : line->global_passes / line->fewest_global_passes;
    if (!(waste >= WASTEFUL))
        return vgpu_phrase_of("makes %.0f%% of the passes through L1 and shared memory", percent);
    const char *cause = !is_shared                 ? "its threads' addresses lie far apart"
                        : line->shared_atomics > 0 ? "its atomics collide"
                                                   : "of bank conflicts";
    return vgpu_phrase_of("takes %s times the passes that it needs, because %s", figure(waste).text,
                          cause);
}

static vgpu_phrase deed_in_l2(const vgpu_demand *line, const vgpu_demand *all) {
    const double waste = line->sectors / line->fewest_sectors;
    if (waste >= WASTEFUL)
        return vgpu_phrase_of("touches %s times the sectors that it needs", figure(waste).text);
    return vgpu_phrase_of("moves %s that L1 does not catch",
                          part_of(line->l2_bytes, all->l2_bytes).text);
}

static vgpu_phrase deed_in_dram(const vgpu_demand *line, const vgpu_demand *all) {
    // An atomic both reads and writes.
    const double waste = line->dram_bytes / line->bytes_used / (line->global_atomics > 0 ? 2 : 1);
    if (waste >= WASTEFUL)
        return vgpu_phrase_of("fetches %s times the bytes that it uses", figure(waste).text);
    return vgpu_phrase_of("moves %s, and wastes little",
                          part_of(line->dram_bytes, all->dram_bytes).text);
}

static vgpu_phrase deed_in_arithmetic(const vgpu_demand *line, vgpu_limit unit, double percent) {
    const double lanes = line->threads / line->issues;
    const vgpu_phrase share =
        vgpu_phrase_of(unit == LIMIT_ISSUE ? "issues %.0f%% of the instructions"
                                           : "takes %.0f%% of that unit's time",
                       percent);
    if (!(lanes * WASTEFUL <= LANES))
        return share;
    return vgpu_phrase_of("%s, with only %s of a warp's 32 threads active", share.text,
                          figure(lanes).text);
}

static vgpu_phrase deed_in_latency(const vgpu_launch_model *model, const line_costs *line) {
    const int multiprocessors = vgpu_measured_profile()->multiprocessors;
    const char *wait = 2 * line->memory_blame > line->blame    ? "waits for memory"
                       : 2 * line->barrier_blame > line->blame ? "waits at a barrier"
                                                               : "waits for its own results";
    if (model->blocks < multiprocessors)
        return vgpu_phrase_of("%s, and the grid uses only %.0f of the %d multiprocessors", wait,
                              model->blocks, multiprocessors);
    return vgpu_phrase_of("%s, and a multiprocessor's %.0f warp%s too little else to do", wait,
                          model->resident_warps, model->resident_warps > 1 ? "s have" : " has");
}

static vgpu_phrase deed_of(const vgpu_launch_model *model, vgpu_limit limit,
                           const line_costs *costs) {
    if (limit == LIMIT_LATENCY)
        return deed_in_latency(model, costs);
    const vgpu_demand *line = &costs->demand;
    const double percent = 100 * line->cycles[limit] / fmax(model->demand.cycles[limit], 1e-9);
    switch (limit) {
    case LIMIT_L1:
        return deed_in_l1(line, percent);
    case LIMIT_CONSTANT:
        return vgpu_phrase_of(
            "reads %s addresses in a warp, and it serves one at a time",
            figure(line->cycles[limit] / VGPU_RATES.constant_address / line->constant_requests)
                .text);
    case LIMIT_PORT_READ:
    case LIMIT_PORT_WRITE:
    case LIMIT_L2:
        return deed_in_l2(line, &model->demand);
    case LIMIT_ATOMICS:
        return vgpu_phrase_of("makes %.0f updates%s", line->global_atomics,
                              model->has_hot_spot ? ", which queue at a few addresses"
                                                  : " of global memory");
    case LIMIT_DRAM:
        return deed_in_dram(line, &model->demand);
    case LIMIT_BARRIERS:
        return vgpu_phrase_of("has %.0f%% of those that warps arrive at", percent);
    case LIMIT_HOST_LINK:
        return vgpu_phrase_of("reaches pinned memory, across the link to the host");
    default:
        return deed_in_arithmetic(line, limit, percent);
    }
}

static vgpu_diagnosis diagnose(const vgpu_launch_model *model, vgpu_limit limit) {
    const char *name = name_of(model, limit);
    if (limit == LIMIT_BLOCKS)
        return (vgpu_diagnosis){
            .limit = name,
            .reason = vgpu_phrase_of("each of the %.0f blocks of %u threads has too little to do",
                                     model->blocks, model->evidence.launch->block_threads)};
    const line_costs line = costliest_line(model, limit);
    const vgpu_phrase who = line.place.file ? vgpu_phrase_of("line %d", line.place.line)
                                            : vgpu_phrase_of("library code");
    return (vgpu_diagnosis){
        name, vgpu_phrase_of("%s %s", who.text, deed_of(model, limit, &line).text), line.place};
}

// A small test is nearly always bound by its launch, so it also hears what would come next.
vgpu_diagnosis vgpu_explain(const vgpu_launch_model *model) {
    if (model->limit != LIMIT_LAUNCH)
        return diagnose(model, model->limit);
    const vgpu_diagnosis next = diagnose(model, model->busiest_unit);
    vgpu_diagnosis diagnosis = {vgpu_limit_name(LIMIT_LAUNCH),
                                vgpu_phrase_of("it has too little work to outweigh that"),
                                next.place};
    if (next.place.file)
        diagnosis.reason = vgpu_phrase_of("%s. On more data, expect %s: %s", diagnosis.reason.text,
                                          next.limit, next.reason.text);
    return diagnosis;
}
