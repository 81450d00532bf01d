#include <fenv.h>

#include "exec/addresses.h"
#include "exec/async/clusters.h"
#include "exec/events.h"
#include "exec/ops/special.h"
#include "exec/variants.h"

// Clocks only count their own readings, which keeps runs repeatable and lets timed waits end soon.
enum { TICKS_PER_READING = 1024 };

// A GPU subtracts by adding the complement, so its flag means "no borrow". PTX says otherwise, but
// nvcc's 128-bit division relies on this.
void vgpu_add_with_carry(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const uint64_t flags = instruction->immediate;
    const bool is_64_bits = flags & CARRY_64_BITS;
    const uint64_t inversion = flags & CARRY_SUBTRACT ? ~0ULL >> (is_64_bits ? 0 : 32) : 0;
    FOR_EACH_LANE (lane, mask) {
        unsigned __int128 a = lane_value(operand_of(warp, instruction, 1), lane, is_64_bits);
        unsigned __int128 b = lane_value(operand_of(warp, instruction, 2), lane, is_64_bits);
        bool carry = flags & CARRY_IN ? warp->carry >> lane & 1 : flags & CARRY_SUBTRACT;
        unsigned __int128 result = a + (b ^ inversion) + carry;
        set_lane(operand_of(warp, instruction, 0), lane, is_64_bits, (uint64_t)result);
        if (flags & CARRY_OUT)
            put_predicate(&warp->carry, result >> (is_64_bits ? 64 : 32) ? ALL_LANES : 0,
                          1U << lane);
    }
}

void vgpu_run_rounded(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    fesetround(MODES[instruction->immediate]);
    instruction->inner(warp, instruction, mask);
    fesetround(FE_TONEAREST);
}

void vgpu_read_clock(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const uint64_t ticks = gpu_of(warp)->ticks += TICKS_PER_READING;
    FOR_EACH_LANE (lane, mask)
        double_words_of(warp, instruction, 0)[lane] = ticks;
}

void vgpu_read_active_mask(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        words_of(warp, instruction, 0)[lane] = mask;
}

static ptx_space space_of(const vgpu_gpu *gpu, uint64_t address) {
    if (in_window(address, SHARED_WINDOW))
        return PTX_SHARED;
    if (is_local(address))
        return PTX_LOCAL;
    const vgpu_region *region = vgpu_region_near(gpu, address);
    if (region && region->kind == REGION_PARAMETERS)
        return PTX_PARAMETER;
    return region && region->kind == REGION_CONSTANT ? PTX_CONSTANT : PTX_GLOBAL;
}

void vgpu_test_space(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    uint32_t inside = 0;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = double_words_of(warp, instruction, 1)[lane];
        const ptx_space space = space_of(gpu_of(warp), address);
        const bool is_remote =
            space == PTX_SHARED && block_holding(warp->block, address) != warp->block;
        if (space == instruction->immediate && !is_remote)
            inside |= 1U << lane;
    }
    put_predicate(words_of(warp, instruction, 0), inside, mask);
}

// A loop around a fence reads even plain memory afresh, so it may be a spin.
void vgpu_fence(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    warp->outside_polls++;
    vgpu_on_fence(warp, mask, instruction->fence);
}

void vgpu_sleep(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    (void)instruction, (void)mask;
    warp->outside_polls += REPEATED_POLL;
}

void vgpu_trap(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    vgpu_note_place(warp, instruction, mask);
    vgpu_stop(warp, VGPU_TRAPPED);
}
