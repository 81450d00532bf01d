// How the lanes of one request collide: in banks, in lines, and at the addresses of atomics.
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "check/state.h"
#include "protocol/rates.h"

enum { BANK_COUNT = 32, WORDS_IN_A_SECTOR = 8, WORDS_IN_A_LINE = 32, WORDS_IN_A_CHUNK = 128 };

// Each lane's first word, counted from the start of the array.
typedef struct {
    uint32_t lanes;
    uint32_t words[LANES];
} request;

// For each of the lanes, the latest one before it in the same piece of so many words, or itself.
static void find_predecessors(const request *asked, uint32_t lanes, uint32_t piece_words,
                              uint8_t predecessors[LANES]) {
    enum { SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS };
    const int shift = __builtin_ctz(piece_words);
    uint8_t latest[SLOTS] = {0}; // lanes, counted from 1
    FOR_EACH_LANE (lane, lanes) {
        const uint32_t piece = asked->words[lane] >> shift;
        uint32_t slot = piece * 0x9E3779B1U >> (32 - SLOT_BITS);
        while (latest[slot] && asked->words[latest[slot] - 1] >> shift != piece)
            slot = (slot + 1) % SLOTS;
        predecessors[lane] = latest[slot] ? latest[slot] - 1U : lane;
        latest[slot] = lane + 1;
    }
}

static uint32_t distinct_in_any_order(const request *asked, uint32_t lanes, uint32_t piece_words) {
    uint8_t predecessors[LANES];
    find_predecessors(asked, lanes, piece_words, predecessors);
    uint32_t distinct = 0;
    FOR_EACH_LANE (lane, lanes)
        distinct |= (uint32_t)(predecessors[lane] == lane) << lane;
    return distinct;
}

// Of the lanes, the first in each piece. They usually ascend, and then need no search.
static uint32_t distinct_lanes(const request *asked, uint32_t lanes, uint32_t piece_words) {
    uint32_t distinct = lanes & -lanes, latest = 0;
    FOR_EACH_LANE (lane, lanes) {
        const uint32_t piece = asked->words[lane] & -piece_words;
        if (piece < latest)
            return distinct_in_any_order(asked, lanes, piece_words);
        distinct |= (uint32_t)(piece != latest) << lane;
        latest = piece;
    }
    return distinct;
}

static uint32_t lanes_in_busiest_bank(const request *asked, uint32_t lanes) {
    uint8_t counts[BANK_COUNT] = {0}, most = 0;
    FOR_EACH_LANE (lane, lanes)
        most += ++counts[asked->words[lane] % BANK_COUNT] > most;
    return most;
}

// A pass serves one word from each bank, to one group of lanes.
static uint32_t bank_passes(const request *asked, uint32_t group) {
    uint32_t passes = 0;
    for (uint32_t start = 0; start < LANES; start += group) {
        const uint32_t lanes = asked->lanes & ALL_LANES >> (LANES - group) << start;
        passes += lanes_in_busiest_bank(asked, distinct_lanes(asked, lanes, 1));
    }
    return passes;
}

static bool shares_with_partner(const request *asked, uint32_t distance) {
    FOR_EACH_LANE (lane, asked->lanes)
        if (asked->lanes >> (lane ^ distance) & 1 &&
            asked->words[lane] != asked->words[lane ^ distance])
            return false;
    return true;
}

// Shared memory serves twice as many lanes in a pass where they read in pairs.
static uint32_t wide_shared_passes(const request *asked, uint32_t size, bool reads) {
    const bool is_paired =
        reads && (shares_with_partner(asked, 1) || shares_with_partner(asked, 2));
    return bank_passes(asked, LANES * (is_paired ? 8 : 4) / size);
}

// Lanes that update one word take turns, unless each only adds 1.
static uint32_t shared_atomic_passes(const request *asked, const vgpu_access *access) {
    const vgpu_site *site = access->site;
    bool all_add_one =
        site->operation == ATOMIC_ACCUMULATE && site->size == 4 && site->result_unused;
    FOR_EACH_LANE (lane, asked->lanes)
        all_add_one = all_add_one && words_of(access->warp, access->instruction, 1)[lane] == 1;
    return all_add_one ? bank_passes(asked, LANES) : lanes_in_busiest_bank(asked, asked->lanes);
}

static uint32_t hot_spot(const vgpu_region *array, uint32_t piece) {
    return (piece + key_of_array(array)) * 0x9E3779B9U / (UINT32_MAX / HOT_SPOTS + 1);
}

// L2 updates a sector's words together, but lanes with the same word take turns.
static uint32_t probe_global_atomic(const request *asked, const vgpu_access *access) {
    vgpu_launch_samples *samples = access->warp->block->launch->checks->samples;
    if (!samples->hot_spots)
        samples->hot_spots = vgpu_needed(calloc(1, sizeof *samples->hot_spots));
    uint8_t same_word[LANES], same_sector[LANES], turn[LANES], sector_turns[LANES];
    find_predecessors(asked, asked->lanes, 1, same_word);
    find_predecessors(asked, asked->lanes, WORDS_IN_A_SECTOR, same_sector);
    uint32_t turns = 0;
    FOR_EACH_LANE (lane, asked->lanes) {
        const uint32_t before = same_sector[lane] == lane ? 0 : sector_turns[same_sector[lane]];
        turn[lane] = same_word[lane] == lane ? 1 : turn[same_word[lane]] + 1;
        sector_turns[lane] = MAX(before, turn[lane]);
        if (sector_turns[lane] == before)
            continue;
        const uint32_t word = asked->words[lane];
        turns++;
        samples->hot_spots->chunks[hot_spot(access->region, word / WORDS_IN_A_CHUNK)]++;
        if (access->site->type == 'f')
            samples->hot_spots->float_sectors[hot_spot(access->region, word / WORDS_IN_A_SECTOR)]++;
    }
    samples->hot_spots->requests++;
    return turns;
}

// L1 has the same banks as shared memory, and also needs time to look up each line.
static double probe_global(request *asked, const vgpu_access *access, vgpu_probes *probes,
                           bool is_combined) {
    const uint32_t words = (access->site->size + 3) / 4;
    if (is_combined)
        asked->lanes &= -asked->lanes;
    const uint32_t lines = lane_count(distinct_lanes(asked, asked->lanes, WORDS_IN_A_LINE));
    probes->lines += lines;
    probes->span += access->pattern->span;
    if (access->site->kind == ACCESS_ATOMIC)
        probes->turns += probe_global_atomic(asked, access);
    const bool has_conflicts = access->pattern->span > CACHE_LINE_BYTES;
    return fmax(has_conflicts ? bank_passes(asked, LANES / words) : words,
                lines * VGPU_RATES.l1_line);
}

void vgpu_probe(const vgpu_access *access, int traffic_kind) {
    vgpu_launch_samples *samples = access->warp->block->launch->checks->samples;
    const uint32_t number = access->instruction->operands[SITE_NUMBER];
    const vgpu_site_plan plan = samples->listing.site_plans[number];
    const vgpu_site *site = access->site;
    const uint32_t size = MAX(site->size, plan.merged_size);
    // The counters have the exact conflicts of these.
    if (traffic_kind == TRAFFIC_SHARED && site->kind != ACCESS_ATOMIC && size <= 4)
        return;

    request asked = {.lanes = pattern_lanes(access->pattern)};
    uint64_t address_bits = 0;
    FOR_EACH_LANE (lane, asked.lanes) {
        const uint64_t offset = access->origin + access->pattern->offsets[lane];
        asked.words[lane] = (uint32_t)(offset / 4);
        address_bits |= offset;
    }
    samples->sites[number].address_bits |= address_bits;
    vgpu_probes *probes = &samples->sites[number].probes[traffic_kind];
    double passes;
    if (traffic_kind == TRAFFIC_GLOBAL)
        passes = probe_global(&asked, access, probes, plan.is_combined);
    else if (traffic_kind == TRAFFIC_CONSTANT)
        passes = lane_count(distinct_lanes(&asked, asked.lanes, 1));
    else if (site->kind == ACCESS_ATOMIC)
        passes = plan.is_combined ? 1 : shared_atomic_passes(&asked, access);
    else
        passes = wide_shared_passes(&asked, size, site->kind == ACCESS_LOAD);
    probes->requests++;
    probes->pass_parts += (uint64_t)(passes * PARTS_OF_A_PASS);
}
