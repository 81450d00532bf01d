#include <stdlib.h>
#include <sys/param.h>

#include "check/estimate/latency.h"
#include "check/state.h"
#include "protocol/rates.h"

// In a smaller grid even one block is much of the work, so only the start of each warp is watched.
enum { SMALL_GRID = 32, REQUESTS_IN_A_SMALL_GRID = 1024 };
enum { L1_WAYS = 8 };

static vgpu_launch_samples *new_samples(const vgpu_launch *launch) {
    const size_t site_bytes = launch->kernel->site_count * sizeof(vgpu_site_samples);
    vgpu_launch_samples *samples = vgpu_needed(calloc(1, sizeof *samples + site_bytes));
    for (uint32_t i = 0; i < launch->kernel->length; i++) {
        const vgpu_instruction *at = &launch->kernel->code[i];
        samples->has_atomics |= at->accesses_memory && at->site->kind == ACCESS_ATOMIC;
    }
    return launch->checks->samples = samples;
}

void vgpu_create_samples(vgpu_launch *launch) {
    vgpu_list_kernel(&new_samples(launch)->listing, launch->gpu->checks, launch->kernel);
    vgpu_set_warp_clocks(launch);
    launch->checks->samples->is_off = strcmp(getenv("WB_VGPU_ESTIMATE") ?: "", "off") == 0;
}

void vgpu_create_workers_samples(vgpu_launch *copy, const vgpu_launch *launch) {
    new_samples(copy)->listing.site_plans = launch->checks->samples->listing.site_plans;
    copy->checks->samples->is_off = launch->checks->samples->is_off;
}

void vgpu_clear_samples(const vgpu_launch *launch) {
    vgpu_launch_samples *samples = launch->checks->samples;
    free(samples->hot_spots);
    samples->hot_spots = NULL;
    samples->block_cycles = samples->longest_block_cycles = 0;
    memset(samples->sites, 0, launch->kernel->site_count * sizeof *samples->sites);
}

void vgpu_free_samples(vgpu_launch *launch) {
    vgpu_launch_samples *samples = launch->checks->samples;
    vgpu_arena_free(&samples->listing.arena);
    free(samples->hot_spots);
    free(samples);
}

static void merge_array(vgpu_array_use *into, const vgpu_array_use *from) {
    if (from->address == into->address) {
        into->start = MIN(into->start, from->start);
        into->end = MAX(into->end, from->end);
    } else if (from->size != into->size ? from->size > into->size : from->address > into->address) {
        *into = *from;
    }
}

static void merge_site(vgpu_site_samples *into, const vgpu_site_samples *from) {
    for (size_t kind = 0; kind < COUNT_OF(into->probes); kind++) {
        into->probes[kind].requests += from->probes[kind].requests;
        into->probes[kind].pass_parts += from->probes[kind].pass_parts;
        into->probes[kind].lines += from->probes[kind].lines;
        into->probes[kind].span += from->probes[kind].span;
        into->probes[kind].turns += from->probes[kind].turns;
    }
    into->address_bits |= from->address_bits;
    into->l1.lines += from->l1.lines;
    into->l1.sectors += from->l1.sectors;
    into->l1.missed_lines += from->l1.missed_lines;
    into->l1.missed_sectors += from->l1.missed_sectors;
    into->l1.missed_halves += from->l1.missed_halves;
    into->l1.awaited_lines += from->l1.awaited_lines;
    merge_array(&into->array, &from->array);
}

static void merge_hot_spots(vgpu_launch_samples *samples, const vgpu_hot_spots *from) {
    if (!samples->hot_spots)
        samples->hot_spots = vgpu_needed(calloc(1, sizeof *samples->hot_spots));
    for (int i = 0; i < HOT_SPOTS; i++) {
        samples->hot_spots->chunks[i] += from->chunks[i];
        samples->hot_spots->float_sectors[i] += from->float_sectors[i];
    }
    samples->hot_spots->requests += from->requests;
}

void vgpu_merge_samples(const vgpu_launch *into, const vgpu_launch *from) {
    vgpu_launch_samples *sum = into->checks->samples;
    const vgpu_launch_samples *part = from->checks->samples;
    for (uint32_t i = 0; i < into->kernel->site_count; i++)
        merge_site(&sum->sites[i], &part->sites[i]);
    if (part->hot_spots)
        merge_hot_spots(sum, part->hot_spots);
    sum->block_cycles += part->block_cycles;
    sum->longest_block_cycles = MAX(sum->longest_block_cycles, part->longest_block_cycles);
    vgpu_clear_samples(from);
}

static uint64_t l1_room(void) {
    return (uint64_t)VGPU_RATES.l1_bytes / CACHE_LINE_BYTES / LINES_FOR_A_SAMPLE;
}

void vgpu_start_sampling_block(vgpu_block *block) {
    const vgpu_launch *launch = block->launch;
    if (launch->checks->samples->is_off)
        return;
    const bool is_sampled =
        IS_IN_SAMPLE((uint32_t)block->index, blocks_for_a_sample(launch->grid_blocks));
    const bool is_probed = is_sampled || launch->checks->samples->has_atomics;
    if (is_sampled)
        launch->checks->samples->l1_arrivals += l1_room(); // which empties it
    FOR_EACH_WARP (warp, block->warps, block->warp_count) {
        warp->cycles = 0;
        warp->checks->samples.is_sampled = false;
    }
    for (uint32_t i = 0; is_probed && i < block->warp_count; i++) {
        vgpu_warp_samples *warp = &block->warps[i]->checks->samples;
        *warp = (vgpu_warp_samples){
            .is_sampled = is_sampled,
            .requests_left = launch->grid_blocks < SMALL_GRID ? REQUESTS_IN_A_SMALL_GRID : 0,
            .until_probe = 1 + i % REQUESTS_FOR_A_PROBE,
            .random = (uint32_t)block->index * MOST_WARPS + i};
        warp->until_atomic_probe = requests_until_probe(warp, ATOMICS_FOR_A_PROBE / 2);
    }
}

void vgpu_finish_sampling_block(vgpu_block *block) {
    vgpu_launch_samples *samples = block->launch->checks->samples;
    if (samples->is_off)
        return;
    uint64_t cycles = 0;
    FOR_EACH_WARP (warp, block->warps, block->warp_count) {
        cycles = MAX(cycles, warp->cycles);
        warp->cycles = 0; // a block of a cluster may be paused again once finished
    }
    samples->block_cycles += cycles;
    samples->longest_block_cycles = MAX(samples->longest_block_cycles, cycles);
}

static vgpu_site_samples *samples_of(const vgpu_access *access) {
    vgpu_launch_samples *samples = access->warp->block->launch->checks->samples;
    return &samples->sites[access->instruction->operands[SITE_NUMBER]];
}

void vgpu_sample_array(const vgpu_access *access) {
    const vgpu_region *array = access->region;
    merge_array(&samples_of(access)->array,
                &(vgpu_array_use){array->address, array->size, access->origin,
                                  access->origin + access->pattern->span,
                                  array->kind == REGION_PINNED});
}

// Finds a line in L1, or brings it in with no sectors.
static vgpu_l1_line *find_in_l1(vgpu_launch_samples *samples, const vgpu_region *array,
                                uint64_t line) {
    const uint64_t address = array->address + line * CACHE_LINE_BYTES, room = l1_room();
    const uint32_t hash = ((uint32_t)line + key_of_array(array)) * 0xC2B2AE35U;
    vgpu_l1_line *set = &samples->l1[hash / (UINT32_MAX / (L1_SLOTS / L1_WAYS) + 1) * L1_WAYS];
    vgpu_l1_line *oldest = set;
    for (vgpu_l1_line *way = set; way < set + L1_WAYS; way++) {
        if (way->address == address && samples->l1_arrivals - way->arrival < room)
            return way;
        oldest = way->arrival < oldest->arrival ? way : oldest;
    }
    *oldest = (vgpu_l1_line){.address = address, .arrival = ++samples->l1_arrivals};
    return oldest;
}

void vgpu_sample_line(const vgpu_access *access, uint64_t line, uint32_t sectors) {
    const vgpu_warp *warp = access->warp;
    vgpu_l1_line *cached = find_in_l1(warp->block->launch->checks->samples, access->region, line);
    if (cached->warp != warp->index)
        cached->warp_sectors = 0;
    const uint32_t missed = sectors & ~cached->sectors;
    vgpu_l1_samples *counts = &samples_of(access)->l1;
    counts->lines++;
    counts->sectors += lane_count(sectors);
    counts->missed_lines += missed != 0;
    counts->missed_sectors += lane_count(missed);
    counts->missed_halves += ((missed & 3) != 0) + ((missed & 12) != 0);
    counts->awaited_lines += (sectors & ~cached->warp_sectors) != 0;
    cached->sectors |= sectors;
    cached->warp = warp->index;
    cached->warp_sectors |= sectors;
}
