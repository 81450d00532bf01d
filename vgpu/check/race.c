#include "check/race.h"

#include "check/async/clusters.h"
#include "check/async/fetches.h"
#include "check/race_filter.h"

// Sites past this many share the last number, and are not checked.
enum { LAST_LINE = (1 << (32 - WHO_LINE_SHIFT)) - 1 };

const vgpu_line *vgpu_line_of(const vgpu_checks *checks, uint32_t who) {
    return &checks->races.lines[(who >> WHO_LINE_SHIFT) - 1];
}

const vgpu_intent *vgpu_intent_of(vgpu_checks *checks, uint32_t who) {
    vgpu_line *line = &checks->races.lines[(who >> WHO_LINE_SHIFT) - 1];
    if (!line->has_intent)
        line->intent =
            vgpu_find_intent(vgpu_source_of(checks, line->kernel, line->instruction), line->site);
    line->has_intent = true;
    return &line->intent;
}

bool vgpu_awaits(vgpu_checks *checks, uint32_t who) {
    const vgpu_site *site = vgpu_line_of(checks, who)->site;
    if (site->strength == STRENGTH_WEAK || site->kind == ACCESS_STORE)
        return false;
    return vgpu_intent_of(checks, who)->polls || vgpu_intent_of(checks, who)->watches;
}

static vgpu_class class_of(const vgpu_gpu *gpu, const vgpu_site *site, uint32_t who) {
    vgpu_checks *checks = gpu->checks;
    if (site->kind == ACCESS_LOAD)
        return site->strength == STRENGTH_ATOMIC || vgpu_awaits(checks, who) ? CLASS_POLLS
                                                                             : CLASS_LOADS;
    if (site->strength != STRENGTH_ATOMIC)
        return CLASS_STORES;
    // Those of CLASS_ATOMICS are never compared, so they must all be one GPU's.
    return reach_of(site->ordering) == IN_DEVICE && gpu->ordinal == 0 ? CLASS_ATOMICS
                                                                      : CLASS_BLOCK_ATOMICS;
}

void vgpu_number_site(const vgpu_launch *launch, const vgpu_instruction *at, vgpu_place place) {
    vgpu_checks *checks = launch->gpu->checks;
    vgpu_races *races = &checks->races;
    if (races->line_count < LAST_LINE)
        *ARENA_PUSH(&races->arena, races->lines, races->line_count) =
            (vgpu_line){place, launch->kernel, at, .site = at->site};
    vgpu_site_checks *site = &launch->checks->sites[at->operands[SITE_NUMBER]];
    site->who = races->line_count << WHO_LINE_SHIFT;
    site->class = class_of(launch->gpu, at->site, site->who);
}

void vgpu_number_line(const vgpu_access *access) {
    const uint32_t lane = first_lane(pattern_lanes(access->pattern));
    vgpu_number_site(access->warp->block->launch, access->instruction,
                     vgpu_place_of(access->warp, lane, access->instruction));
}

// One of a pair.
typedef struct {
    const vgpu_line *line;
    const vgpu_site *site;
    const vgpu_intent *intent;
} side;

// Compares what the lane stores in this word with what is there, or with what a lower lane of the
// same instruction is about to put there.
static bool keeps_value(const vgpu_pair *pair) {
    const vgpu_access *access = pair->access;
    const uint32_t *offsets = access->pattern->offsets;
    const uint64_t skipped = pair->offset - access->origin - offsets[pair->lane];
    const uint8_t *there = access->region->bytes + pair->offset;
    uint8_t stored[16], earlier[16];
    vgpu_stored_bytes(access, pair->lane, stored);
    for (uint32_t lane = pair->lane; access->pattern->overlaps && lane--;) {
        if (pattern_lanes(access->pattern) >> lane & 1 && offsets[lane] == offsets[pair->lane]) {
            vgpu_stored_bytes(access, lane, earlier);
            there = earlier + skipped;
            break;
        }
    }
    return !memcmp(stored + skipped, there, access->site->size < 4 ? access->site->size : 4);
}

// The flow of data must show that the two are equal: they are literals, or one line's value that
// does not depend on what tells the two threads apart. The run only confirms it.
static bool store_one_value(const vgpu_pair *pair, side a, side b) {
    static const uint8_t TELLS_APART[] = {
        [SAME_WARP] = VARIES_BY_LANE,
        [SAME_BLOCK] = VARIES_BY_LANE | VARIES_BY_WARP,
        [OTHER_BLOCK] = VARIES_FULLY,
    };
    if (a.site->kind != ACCESS_STORE || b.site->kind != ACCESS_STORE)
        return false;
    const bool one_line =
        a.line->place.file == b.line->place.file && a.line->place.line == b.line->place.line;
    const bool is_uniform =
        pair->relation != OTHER_STREAM && one_line && !b.intent->updates &&
        !((a.intent->variation | b.intent->variation) & TELLS_APART[pair->relation]);
    return (is_uniform || (a.intent->is_literal && b.intent->is_literal)) && keeps_value(pair);
}

static bool is_flag_pair(side reader, side writer) {
    if (writer.site->kind == ACCESS_LOAD)
        return false;
    const bool signals = writer.site->strength == STRENGTH_ATOMIC || writer.intent->is_literal;
    return reader.intent->polls || (reader.intent->watches && signals);
}

// A guard is sound only while the word moves one way, or if the atomic's result has the last word.
static bool is_harmless_look(side look, side writer) {
    const vgpu_atomic_operation guarded = look.intent->guarded;
    const bool is_update = writer.site->kind == ACCESS_ATOMIC;
    switch (look.intent->look) {
    case LOOK_GUARDS:
        if (guarded == ATOMIC_EXCHANGE || guarded == ATOMIC_COMPARE_AND_SWAP)
            return writer.site->strength != STRENGTH_WEAK;
        return is_update && writer.site->operation == guarded;
    case LOOK_SEEDS:
        return writer.site->strength == STRENGTH_ATOMIC;
    case LOOK_ESCAPES:
        return is_update && writer.site->operation == ATOMIC_COMPARE_AND_SWAP;
    default:
        return false;
    }
}

static bool is_cap(side store, side other) {
    return store.intent->caps &&
           (other.intent->caps ||
            (other.site->kind == ACCESS_ATOMIC && other.site->operation == ATOMIC_ACCUMULATE));
}

// Lanes that update one word in one instruction lose updates even when they do run in step.
static bool is_sound_in_step(const vgpu_pair *pair, side a, side b) {
    if (pair->relation != SAME_WARP || a.site->strength == STRENGTH_ATOMIC ||
        b.site->strength == STRENGTH_ATOMIC ||
        (a.site->strength == STRENGTH_WEAK && b.site->strength == STRENGTH_WEAK))
        return false;
    return !(a.line == b.line && b.intent->updates && pair->access->pattern->overlaps);
}

bool vgpu_lacks_system_scope(const vgpu_line *a, const vgpu_line *b) {
    return a->site->strength == STRENGTH_ATOMIC && b->site->strength == STRENGTH_ATOMIC &&
           a->kernel->module->ordinal != b->kernel->module->ordinal &&
           (a->site->ordering.scope != SCOPE_SYSTEM || b->site->ordering.scope != SCOPE_SYSTEM);
}

// Only the toolkit's code for tiles of several warps can reach this memory. It has all lanes of a
// warp store the warp's result there, and counts on their running in step.
static bool is_in_reserved_memory(const vgpu_access *access) {
    const vgpu_region *region = access->region;
    if (region->kind != REGION_SHARED)
        return false;
    const vgpu_block *owner = block_holding(access->warp->block, region->address);
    return owner->launch->kernel->shared_arrays[region - owner->shared].is_reserved;
}

// The table of docs/findings.md.
static vgpu_verdict judge(const vgpu_pair *pair) {
    vgpu_checks *checks = checks_of(pair->access->warp);
    side a = {vgpu_line_of(checks, pair->earlier_who), NULL, NULL};
    side b = {vgpu_line_of(checks, pair->who), NULL, NULL};
    a.site = a.line->site;
    b.site = b.line->site;
    const bool in_one_block = pair->relation == SAME_WARP || pair->relation == SAME_BLOCK;
    if (!in_one_block &&
        (a.site->ordering.scope == SCOPE_BLOCK || b.site->ordering.scope == SCOPE_BLOCK))
        return VERDICT_HARMFUL;
    if (!in_one_block &&
        (a.site->ordering.scope == SCOPE_CLUSTER || b.site->ordering.scope == SCOPE_CLUSTER) &&
        !vgpu_ran_in_cluster(pair->access->warp, pair->earlier_time))
        return VERDICT_HARMFUL;
    if (vgpu_lacks_system_scope(a.line, b.line))
        return VERDICT_HARMFUL;
    if (a.site->strength == STRENGTH_ATOMIC && b.site->strength == STRENGTH_ATOMIC)
        return VERDICT_HARMLESS;
    if (pair->relation == SAME_WARP && is_in_reserved_memory(pair->access))
        return VERDICT_HARMLESS;

    a.intent = vgpu_intent_of(checks, pair->earlier_who);
    b.intent = vgpu_intent_of(checks, pair->who);
    const bool both_strong = a.site->strength != STRENGTH_WEAK && b.site->strength != STRENGTH_WEAK;
    if (both_strong &&
        (is_flag_pair(a, b) || is_flag_pair(b, a) || (a.intent->sets_flag && b.intent->sets_flag)))
        return VERDICT_HARMLESS;
    if (is_harmless_look(a, b) || is_harmless_look(b, a))
        return VERDICT_LOOK;
    if (is_cap(a, b) || is_cap(b, a))
        return VERDICT_CAP;
    if (store_one_value(pair, a, b))
        return VERDICT_ONE_VALUE;
    return is_sound_in_step(pair, a, b) ? VERDICT_IN_STEP : VERDICT_HARMFUL;
}

// Fills in the pair's earlier half. Returns whether the cell holds an access that is not ordered.
static bool find_unordered(vgpu_pair *pair, int cell) {
    const vgpu_access *access = pair->access;
    const vgpu_cells *cells = &access->region->shadow->cells[cell];
    const uint32_t time = cells->times[pair->offset / 4], who = cells->who[pair->offset / 4];
    if (!time)
        return false;
    pair->earlier_time = time;
    pair->earlier_who = who;
    pair->relation =
        vgpu_relation_to(access->warp, pair->lane, time, who & WHO_THREAD,
                         access->region->kind == REGION_SHARED && !is_distributed_array(access));
    return pair->relation != ORDERED;
}

// Reports the pair if it is worse than `worst`, which has been reported for this word.
static vgpu_verdict judge_cell(vgpu_pair *pair, int cell, vgpu_verdict worst) {
    const vgpu_access *access = pair->access;
    vgpu_checks *checks = checks_of(access->warp);
    if (!find_unordered(pair, cell) ||
        !((pair->earlier_who & pair->who) >> WHO_BYTES_SHIFT & 0xF) ||
        pair->earlier_who >> WHO_LINE_SHIFT == LAST_LINE ||
        pair->who >> WHO_LINE_SHIFT == LAST_LINE)
        return worst;
    if (READING_CELLS >> cell & 1 && vgpu_read_has_finished(access->warp, pair->earlier_time))
        return worst;
    const uint64_t word = actor_of_word(access->region->address + pair->offset);
    const bool is_strong_write =
        WRITING_CELLS >> cell & 1 && vgpu_line_of(checks, pair->earlier_who)->site->strength;
    if (is_strong_write && vgpu_knows(access->warp, pair->lane, word, pair->earlier_time))
        return worst;
    const vgpu_verdict verdict = judge(pair);
    if (verdict == VERDICT_HARMLESS && is_strong_write && access->site->kind != ACCESS_STORE &&
        !access->site->result_unused) {
        vgpu_knowledge *known = &vgpu_order_of_thread(access->warp, pair->lane)->causality.known;
        vgpu_vector_raise(&known->own, word, (vgpu_epoch){.time = pair->earlier_time + 1});
        if (pair->earlier_time == checks->history.now)
            vgpu_tick(&checks->history);
    }
    if (verdict <= worst)
        return worst;
    if (!vgpu_postpone_race(pair, verdict))
        vgpu_report_race(pair, verdict);
    return verdict;
}

static void record_store(vgpu_pair *pair) {
    vgpu_shadow *shadow = pair->access->region->shadow;
    const uint32_t now = checks_of(pair->access->warp)->history.now;
    const uint64_t word = pair->offset / 4;
    const int first = first_cell(CLASS_STORES), second = first + 1;
    if (find_unordered(pair, first)) {
        vgpu_allocate_cells(shadow, second);
        shadow->cells[second].times[word] = pair->earlier_time;
        shadow->cells[second].who[word] = pair->earlier_who;
        shadow->latest[second] = now;
    }
    shadow->cells[first].times[word] = now;
    shadow->cells[first].who[word] = pair->who;
}

// A single-pass compaction in place stores each element that keeps its position back where its
// block read it, while the next block may be reading it as its predecessor. That is as good as no
// store.
static bool puts_back(const vgpu_pair *pair) {
    const vgpu_access *access = pair->access;
    if (!may_put_back(access) || !vgpu_intent_of(checks_of(access->warp), pair->who)->copies ||
        !keeps_value(pair))
        return false;
    vgpu_pair read = *pair;
    FOR_EACH_LANE (cell, CELLS_OF(CLASS_LOADS) & access->region->shadow->used_cells) {
        read.earlier_time = 0;
        if (!find_unordered(&read, (int)cell) &&
            read.earlier_time >= block_order_of(access->warp->block)->born)
            return true;
    }
    return false;
}

// Reads have the lowest cells, and so are named first: lanes that all do `x++` race in their reads.
void vgpu_judge_lanes(const vgpu_access *access, uint32_t cells) {
    const vgpu_site_checks *site = site_checks_of(access);
    const uint32_t size = access->site->size;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        vgpu_pair pair = {access, lane, .offset = access->origin + access->pattern->offsets[lane]};
        pair.who = site->who | bytes_in_word(pair.offset, size) << WHO_BYTES_SHIFT |
                   (access->warp->index * LANES + lane);
        for (uint32_t done = 0; done < size; done += 4, pair.offset += 4) {
            if (site->class == CLASS_STORES && puts_back(&pair))
                continue;
            vgpu_verdict worst = VERDICT_HARMLESS;
            FOR_EACH_LANE (cell, cells)
                worst = judge_cell(&pair, (int)cell, worst);
            if (site->class == CLASS_STORES)
                record_store(&pair);
        }
    }
}
