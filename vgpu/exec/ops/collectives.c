#include "exec/events.h"
#include "exec/ops/shuffles.h"
#include "exec/variants.h"

static uint32_t partners(const vgpu_warp *warp, const vgpu_instruction *instruction,
                         uint32_t lane) {
    return words_of(warp, instruction, MEMBERS)[lane] & warp->together;
}

uint32_t vgpu_shuffled_lane(const vgpu_warp *warp, const vgpu_instruction *shuffle, uint32_t lane) {
    const int32_t *b = operand_of(warp, shuffle, LANE), *clamp = operand_of(warp, shuffle, CLAMP);
    int32_t source = shuffle_source(shuffle->immediate, (int32_t)lane, b[lane] & 31, clamp[lane]);
    return source < 0 ? lane : (uint32_t)source;
}

// Whether every lane runs it, and names every lane.
static bool is_for_all(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const uint32_t *members = words_of(warp, instruction, MEMBERS);
    FOR_ALL_LANES (lane)
        mask &= members[lane];
    return mask == ALL_LANES;
}

void vgpu_shuffle(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    if (!warp->is_traced && is_for_all(warp, instruction, mask)) {
        gpu_of(warp)->variant->shuffle_whole_warp(warp, instruction);
        return;
    }
    const int32_t *b = operand_of(warp, instruction, LANE);
    const int32_t *clamp = operand_of(warp, instruction, CLAMP);
    uint32_t *results = words_of(warp, instruction, RESULT), in_range = 0, absent = 0;
    uint8_t sources[LANES];
    const uint32_t junk = gpu_of(warp)->global_junk * 0x01010101U;
    FOR_EACH_LANE (lane, mask) {
        int32_t source =
            shuffle_source(instruction->immediate, (int32_t)lane, b[lane] & 31, clamp[lane]);
        uint32_t from = source < 0 ? lane : (uint32_t)source;
        in_range |= (uint32_t)(source >= 0) << lane;
        results[lane] = warp->together >> from & 1 ? warp->offered[from] : junk;
        sources[lane] = from;
        // A lane that is missing from its own mask has been reported for that.
        const uint32_t group = partners(warp, instruction, lane);
        if (group >> lane & 1 && !(group >> from & 1))
            absent |= 1U << lane;
    }
    put_predicate(words_of(warp, instruction, RESULT_PREDICATE), in_range, mask);
    if (absent || warp->is_traced)
        vgpu_on_shuffle(warp, instruction, mask, sources, absent);
}

static uint32_t lanes_offering(const vgpu_warp *warp, uint64_t value) {
    uint32_t equal = 0;
    FOR_ALL_LANES (lane)
        equal |= warp->offered[lane] == value ? LANE_BIT[lane] : 0;
    return equal;
}

void vgpu_vote(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    uint32_t *result = words_of(warp, instruction, RESULT), ballot = lanes_offering(warp, 1);
    if (instruction->immediate == VOTE_BALLOT && is_for_all(warp, instruction, mask)) {
        FOR_ALL_LANES (lane)
            result[lane] = ballot;
        return;
    }
    FOR_EACH_LANE (lane, mask) {
        uint32_t voters = partners(warp, instruction, lane), yes = ballot & voters;
        bool holds[] = {
            [VOTE_ALL] = yes == voters, [VOTE_ANY] = yes, [VOTE_UNIFORM] = yes == voters || !yes};
        if (instruction->immediate == VOTE_BALLOT)
            result[lane] = yes;
        else
            put_predicate(result, holds[instruction->immediate] ? ALL_LANES : 0, 1U << lane);
    }
}

void vgpu_match_any(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        words_of(warp, instruction, RESULT)[lane] =
            lanes_offering(warp, warp->offered[lane]) & partners(warp, instruction, lane);
}

void vgpu_match_all(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        uint32_t group = partners(warp, instruction, lane);
        uint32_t agree = group & ~lanes_offering(warp, warp->offered[lane]) ? 0 : ALL_LANES;
        words_of(warp, instruction, RESULT)[lane] = group & agree;
        put_predicate(words_of(warp, instruction, RESULT_PREDICATE), agree, 1U << lane);
    }
}

// Lanes with the same mask get the same result, so it is worked out once for each group.
void vgpu_reduce(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_atomic *combination = instruction->detail;
    uint32_t known_group = 0, result = 0;
    FOR_EACH_LANE (lane, mask) {
        const uint32_t group = partners(warp, instruction, lane) | 1U << lane;
        if (group != known_group) {
            result = warp->offered[first_lane(group)];
            FOR_EACH_LANE (other, group & (group - 1))
                result = combination->update(result, warp->offered[other], 0);
            known_group = group;
        }
        words_of(warp, instruction, RESULT)[lane] = result;
    }
}

void vgpu_elect(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        const uint32_t leader = first_lane(partners(warp, instruction, lane) | 1U << lane);
        words_of(warp, instruction, RESULT)[lane] = leader;
        put_predicate(words_of(warp, instruction, RESULT_PREDICATE), 1U << leader, 1U << lane);
    }
}

// One instruction can be several barriers, each with its own mask.
void vgpu_sync_warp(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const uint32_t *members = words_of(warp, instruction, MEMBERS);
    for (uint32_t left = mask, group; left; left &= ~group) {
        const uint32_t lane = first_lane(left);
        group = (members[lane] & (warp->together | ~warp->live)) | 1U << lane;
        vgpu_on_warp_barrier(warp, group);
    }
}
