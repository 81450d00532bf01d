// Runs the laps of a gather loop (gather_loop.h). What the dispatch loop tests and counts at each
// load is done here once for all laps, and lanes that finish simply wait at the loop's branch.
//
// As with quick_accesses.h, the observers compile this file, and define its inline events.
#ifndef VGPU_EXEC_LAPS_H
#define VGPU_EXEC_LAPS_H

#include "exec/ops/common.h"
#include "exec/quick_accesses.h"
#include "exec/row_reads.h"

// The sum of the vgpu_request_costs of up to so many laps.
typedef struct {
    uint16_t requests, threads, cost, ideal;
} vgpu_cost_sum;
enum { MOST_LAPS = 1024 };

// Of a gather in which no two of the lanes share a sector.
HOT vgpu_request_cost vgpu_cost_of_lanes_apart(uint32_t mask);

// In place of vgpu_on_gather() for each.
HOT void vgpu_on_gathers(void *note, const vgpu_cost_sum *sum);

// What the finished laps add up to.
typedef struct {
    alignas(64) int32_t laps_of_lane[LANES];
    vgpu_cost_sum costs[MOST_LOADS_IN_A_LAP];
    vgpu_passage passage;
    uint32_t latest_lanes;
    uint32_t splits; // at the branches between them
} lap_totals;

HOT bool all_loads_gather(const vgpu_warp *warp, const vgpu_gather_loop *loop) {
    FOR_EACH_IN (site, loop->sites, loop->load_count)
        if (!warp->site_caches[*site].gathers_from)
            return false;
    return true;
}

// Most of a lap's loads have their lanes apart, and then need not say so.
HOT void presume_lanes_apart(vgpu_request_cost costs[MOST_LOADS_IN_A_LAP], uint32_t lanes) {
    const vgpu_request_cost apart = vgpu_cost_of_lanes_apart(lanes);
    uint32_t word;
    memcpy(&word, &apart, sizeof word);
    FOR_EACH_VECTOR (i, MOST_LOADS_IN_A_LAP)
        *(vgpu_vector *)(costs + i) = (vgpu_vector){0} + word;
}

// The processor can wait for only so many lines, so they are best asked for a few at a time.
HOT void prefetch_some_entries(const vgpu_table *large_table) {
    if (large_table)
        prefetch_entries(large_table, FORESEEN_AT_ONCE / 3);
}

HOT bool look_up_in_lap(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                        const vgpu_table *table, vgpu_request_cost costs[]) {
    uint32_t offsets[LANES];
    if (RARELY(!find_entries(offsets, table, words_of(warp, at, ADDRESS), lanes)))
        return false;
    gather_words(words_of(warp, at, 0), table->bytes, offsets, UINT32_MAX);
    const vgpu_request_cost cost = vgpu_cost_of_look_up(lanes, offsets, table->address);
    if (cost.cost != cost.threads)
        costs[at->operands[LOAD_NUMBER]] = cost;
    return true;
}

#define LAP_CASE(name)                                                                             \
    case STEP_##name:                                                                              \
        run_##name(warp, at, ALL_LANES);                                                           \
        break;

// All of a lap but its row reads. False if some lane's index is outside its table.
// `large_table` is the latest whose entries can be fetched ahead, or NULL.
HOT bool compute_lap(vgpu_warp *warp, const vgpu_gather_loop *loop, uint32_t lanes,
                     vgpu_request_cost costs[], const vgpu_table **large_table) {
    FOR_EACH_IN (at, loop->lap, loop->lap_length) {
        prefetch_some_entries(*large_table);
        if (at->step == STEP_LOAD_INDEXED) {
            const vgpu_table *table = &site_cache_of(warp, at)->table;
            if (!look_up_in_lap(warp, at, lanes, table, costs))
                return false;
            if (table->index_source) {
                *large_table = table;
                prefetch_some_entries(table);
            }
        } else if (at->step < SECOND_TIER) {
            switch (at->step) {
                FIRST_OPERATIONS(LAP_CASE)
            default:
                at->run(warp, at, lanes);
            }
        } else {
            switch (at->step) {
                SECOND_OPERATIONS(LAP_CASE)
                OTHER_OPERATIONS(LAP_CASE)
            default:
                __builtin_unreachable();
            }
        }
    }
    return true;
}

// Inlined, its masks would be worked out for every lap of every loop.
__attribute__((noinline)) static void keep_wide_result(void *to, const void *from, uint32_t lanes) {
    put_double_words(to, from, lanes);
}

HOT void keep_results(vgpu_warp *warp, const vgpu_gather_loop *loop, uint32_t lanes) {
    FOR_EACH_IN (result, loop->results, loop->result_count) {
        const uint32_t *from = register_at(warp, result->from);
        uint32_t *to = register_at(warp, result->to.offset);
        if (result->to.bits == 1)
            put_predicate(to, *from, lanes);
        else if (result->to.bits <= 32)
            put_words(to, from, lanes);
        else
            keep_wide_result(to, from, lanes);
    }
}

// A memset of this size would be a slow string instruction.
HOT void clear_totals(lap_totals *totals, uint32_t lanes) {
    FOR_EACH_VECTOR (i, (int)sizeof *totals / 4)
        *(vgpu_vector *)((uint32_t *)totals + i) = (vgpu_vector){0};
    totals->latest_lanes = lanes;
}

HOT void add_lap(lap_totals *totals, const vgpu_request_cost costs[MOST_LOADS_IN_A_LAP],
                 uint32_t lanes) {
    FOR_EACH_VECTOR (i, LANES)
        *(vgpu_vector *)(totals->laps_of_lane + i) -= vector_of_lanes(lanes, i);
    for (size_t i = 0; i < MOST_LOADS_IN_A_LAP * sizeof *costs; i++)
        ((uint16_t *)totals->costs)[i] += ((const uint8_t *)costs)[i];
    totals->passage += (vgpu_passage){1, lane_count(lanes)};
    totals->splits += lanes != totals->latest_lanes;
    totals->latest_lanes = lanes;
}

// The dispatch loop's own stretch of code counts as the first lap. It then takes the last lap's
// branch with all of that one's lanes, and `going_on` pass its guard.
HOT void tally_laps(vgpu_warp *warp, const vgpu_gather_loop *loop, const lap_totals *totals,
                    uint32_t first_lanes, uint32_t going_on) {
    const vgpu_launch *launch = warp->block->launch;
    vgpu_tally *tallies = launch->tallies;
    const vgpu_passage further = totals->passage - (vgpu_passage){1, lane_count(first_lanes)};
    tallies[loop->first].entered += further;
    tallies[loop->branch + 1].entered -= further;
    FOR_EACH_IN (number, loop->tallied_at_once, loop->tallied_count) {
        tallies[*number].issues += totals->passage[PASSAGE_WARPS];
        tallies[*number].runs += totals->passage[PASSAGE_THREADS];
    }
    // If the last lap's lanes stay together, that branch counts an earlier split again.
    const bool is_counted_again = totals->splits && going_on == totals->latest_lanes;
    tallies[loop->branch].splits += totals->splits - is_counted_again;
    const uint32_t lap_cycles =
        launch->cycles_before[loop->branch + 1] - launch->cycles_before[loop->first];
    warp->cycles += further[PASSAGE_WARPS] * lap_cycles;
    warp->laps += further[PASSAGE_WARPS];
    for (uint32_t i = 0; i < loop->load_count; i++)
        vgpu_on_gathers(warp->site_caches[loop->sites[i]].note, &totals->costs[i]);
}

// The lanes stand at the loop's first load, and meet no other path inside it. Runs up to
// `most_laps`, and leaves each lane as it is at the branch of its latest. False if it has run none.
__attribute__((noinline)) static bool run_laps(vgpu_warp *warp, const vgpu_instruction *first_load,
                                               const vgpu_instruction *branch, uint32_t first_lanes,
                                               uint32_t most_laps) {
    const vgpu_gather_loop *loop = first_load->site->loop;
    vgpu_site_cache *cache = site_cache_of(warp, first_load);
    row_positions rows;
    if (looks_again(warp, first_load->site, cache, 1) || !vgpu_allows_short_cuts(warp) ||
        !all_loads_gather(warp, loop) || !place_reads(&rows, warp, loop, first_lanes))
        return false;

    const vgpu_table *large_table = NULL;
    uint32_t lanes = first_lanes;
    lap_totals totals;
    clear_totals(&totals, lanes);
    do {
        vgpu_request_cost costs[MOST_LOADS_IN_A_LAP];
        presume_lanes_apart(costs, lanes);
        if (lanes != totals.latest_lanes)
            narrow_walks(&rows, lanes);
        if (!read_rows(&rows, warp, loop, costs) ||
            !compute_lap(warp, loop, lanes, costs, &large_table))
            break;
        keep_results(warp, loop, lanes);
        add_lap(&totals, costs, lanes);
        lanes = passing_guard(warp, branch, lanes);
    } while (lanes && totals.passage[PASSAGE_WARPS] < MIN(most_laps, MOST_LAPS));
    if (!totals.passage[PASSAGE_WARPS])
        return false;

    move_idle_cursors(warp, loop, totals.laps_of_lane);
    tally_laps(warp, loop, &totals, first_lanes, lanes);
    cache->novelties++;
    return true;
}

#endif
