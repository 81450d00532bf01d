// What is sampled while a launch runs. A few blocks are watched. One line in 8 of those that one
// reads goes through a model of L1, which is as much smaller, and one of its requests in 8 is
// *probed* for how the lanes' addresses collide. Atomics are probed, more rarely, in every block,
// because they contend with those of other blocks.
//
// What a block contributes depends on that block alone, and contributions are only summed. So the
// estimate is the same in whatever order, and on however many threads, blocks run.
#ifndef VGPU_CHECK_ESTIMATE_SAMPLES_H
#define VGPU_CHECK_ESTIMATE_SAMPLES_H

#include <sys/param.h>

#include "check/estimate/listing.h"
#include "exec/events.h"

enum { LINE_SECTORS = 4, LINES_FOR_A_SAMPLE = 8, L1_SLOTS = 1024, HOT_SPOTS = 512 };
enum { REQUESTS_FOR_A_PROBE = 8, ATOMICS_FOR_A_PROBE = 64 };

// Passes are counted in parts of one, so that they can be summed exactly.
enum { PARTS_OF_A_PASS = 256 };

// Multiples of the golden ratio pick one number in so many, evenly, whatever stride a kernel has.
// The number may be a vector of them.
#define IS_IN_SAMPLE(number, one_in) ((number)*0x9E3779B9U <= UINT32_MAX / (one_in))

// One block in so many is watched. An average gains ever less from further samples, so in a large
// grid their number only doubles as the grid grows fourfold.
static inline uint32_t blocks_for_a_sample(uint64_t blocks) {
    uint32_t one_in = 64;
    for (uint32_t rest = MIN(blocks, UINT32_MAX); rest >= 512; rest /= 4)
        one_in *= 2;
    return one_in;
}

// Stands for an array in hashes. Its address would not do, as that differs from run to run.
static inline uint32_t key_of_array(const vgpu_region *array) {
    return ((uint32_t)array->size * 31 + (uint32_t)array->allocated_at.line) * 0x85EBCA6BU;
}

// Sums over a site's probed requests to one kind of memory.
typedef struct {
    uint64_t requests;
    uint64_t pass_parts;
    uint64_t lines, span; // of global memory; the span is from the first byte to the last
    uint64_t turns;       // that an atomic takes at sectors of global memory
} vgpu_probes;

// Sums over the sampled lines that a load's requests touched.
typedef struct {
    uint64_t lines, sectors;
    uint64_t missed_lines, missed_sectors;
    uint64_t missed_halves; // of lines: DRAM is read 64 bytes at a time
    // Missed, or new to this warp, which on a card runs in step with the one that missed.
    uint64_t awaited_lines;
} vgpu_l1_samples;

typedef struct {
    vgpu_probes probes[3]; // by the kind of traffic
    uint64_t address_bits; // the union of those of the probed addresses
    vgpu_l1_samples l1;
    vgpu_array_use array; // the largest that it was seen to use
} vgpu_site_samples;

// How many turns probed atomics took at places with each hash.
typedef struct {
    uint64_t chunks[HOT_SPOTS], float_sectors[HOT_SPOTS];
    uint64_t requests;
} vgpu_hot_spots;

typedef struct {
    uint64_t address;
    uint64_t arrival; // how many lines had come in by then
    uint8_t sectors;
    uint8_t warp, warp_sectors; // the latest to read it, and what that one has read
} vgpu_l1_line;

typedef struct vgpu_launch_samples {
    bool is_off; // WB_VGPU_ESTIMATE=off, by which bench/vgpu measures what the estimate costs
    bool has_atomics;
    vgpu_listing listing;
    // The running block's L1. Lines leave in the order in which they came.
    vgpu_l1_line l1[L1_SLOTS];
    uint64_t l1_arrivals;
    vgpu_hot_spots *hot_spots; // NULL until an atomic is probed
    // By the warps' clocks: a block lasts as long as its slowest warp.
    uint64_t block_cycles, longest_block_cycles;
    vgpu_site_samples sites[];
} vgpu_launch_samples;

typedef struct {
    bool is_sampled; // while it is not, only atomics need be shown to sampler.h
    uint32_t requests_left;
    uint32_t until_probe, until_atomic_probe;
    uint32_t random;
} vgpu_warp_samples;

// Gives a random number of requests that has about this mean.
static inline uint32_t requests_until_probe(vgpu_warp_samples *warp, uint32_t mean) {
    uint32_t mixed = warp->random * 0x9E3779B1U + 1;
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA6BU;
    warp->random = mixed ^ mixed >> 13;
    return 1 + (uint32_t)((uint64_t)mixed * (2 * mean - 1) >> 32);
}

void vgpu_create_samples(vgpu_launch *launch);
// For a copy of the launch that runs some of its blocks on another thread.
void vgpu_create_workers_samples(vgpu_launch *copy, const vgpu_launch *launch);
void vgpu_free_samples(vgpu_launch *launch);
void vgpu_clear_samples(const vgpu_launch *launch);
// Adds the samples of another launch of the same kernel, and clears them.
void vgpu_merge_samples(const vgpu_launch *into, const vgpu_launch *from);

void vgpu_start_sampling_block(vgpu_block *block);
void vgpu_finish_sampling_block(vgpu_block *block);

void vgpu_sample_array(const vgpu_access *access);
// A load reads these sectors, one bit each, of a sampled line of its array.
void vgpu_sample_line(const vgpu_access *access, uint64_t line, uint32_t sectors);

// probes.c
void vgpu_probe(const vgpu_access *access, int traffic_kind);

#endif
