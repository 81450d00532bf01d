// Calls and returns. Each function has registers of its own, so only a recursive call saves any.
// Parameters and local variables lie in a stack of frames for each lane.
#include <stdlib.h>

#include "base/numbers.h"
#include "exec/addresses.h"
#include "exec/events.h"
#include "exec/ops/special.h"

// These are the interpreter's own bounds. A card's stack ends sooner.
enum { MOST_DEPTH = UINT16_MAX, MOST_STACK_BYTES = 1 << 23, FRAME_ALIGNMENT = 16 };
enum { KEPT_STACK_BYTES = 1024 }; // from one block to the next, beyond the kernel's own frame

// The least that a call takes of a card's stack besides its local variables, as measured on an
// H100.
enum { CALL_BYTES = 16 };

typedef struct vgpu_activation {
    struct vgpu_activation *outer;
    const vgpu_routine *callee;
    const vgpu_instruction *call;
    uint64_t caller_frame;
    uint32_t caller_top;
    uint64_t card_bytes; // the least that this and the outer calls take of a card's stack
    bool recursive;
    uint64_t saved[];
} vgpu_activation;

uint8_t *vgpu_frame_bytes(const vgpu_warp *warp, uint32_t lane) {
    return warp->stacks + (size_t)lane * warp->stack_bytes + (warp->frame[lane] - LOCAL_BASE);
}

static void reserve_stacks(vgpu_warp *warp, uint32_t bytes) {
    if (bytes <= warp->stack_bytes)
        return;
    bytes = vgpu_round_up(bytes > 2 * warp->stack_bytes ? bytes : 2 * warp->stack_bytes,
                          FRAME_ALIGNMENT);
    uint8_t *stacks = vgpu_needed(malloc((size_t)LANES * bytes));
    memset(stacks, gpu_of(warp)->shared_junk, (size_t)LANES * bytes);
    for (size_t lane = 0; lane < LANES && warp->stacks; lane++)
        memcpy(stacks + lane * bytes, warp->stacks + lane * warp->stack_bytes, warp->stack_bytes);
    free(warp->stacks);
    warp->stacks = stacks;
    warp->stack_bytes = bytes;
}

static void drop_activation(vgpu_warp *warp, uint32_t lane) {
    vgpu_activation *innermost = warp->calls[lane];
    warp->stack_top[lane] = innermost->caller_top;
    warp->frame[lane] = innermost->caller_frame;
    warp->calls[lane] = innermost->outer;
    free(innermost);
}

void vgpu_unwind(vgpu_warp *warp, uint32_t lanes) {
    FOR_EACH_LANE (lane, lanes)
        while (warp->calls[lane])
            drop_activation(warp, lane);
}

void vgpu_reset_stacks(vgpu_warp *warp, const vgpu_routine *kernel) {
    vgpu_unwind(warp, ALL_LANES);
    reserve_stacks(warp, kernel->frame_bytes);
    FOR_ALL_LANES (lane) {
        warp->frame[lane] = LOCAL_BASE;
        warp->stack_top[lane] = kernel->frame_bytes;
    }
}

// One deep recursion must not make every later block pay for its stacks.
void vgpu_clear_stacks(vgpu_warp *warp) {
    const vgpu_routine *kernel = warp->block->launch->kernel->main;
    if (warp->stack_bytes > kernel->frame_bytes + KEPT_STACK_BYTES) {
        free(warp->stacks);
        warp->stacks = NULL;
        warp->stack_bytes = 0;
    }
    vgpu_reset_stacks(warp, kernel);
    if (warp->stacks)
        memset(warp->stacks, gpu_of(warp)->shared_junk, (size_t)LANES * warp->stack_bytes);
}

static _Noreturn void fail(vgpu_stray_kind kind, const vgpu_warp *warp,
                           const vgpu_instruction *call, uint32_t lane) {
    vgpu_on_stray(&(vgpu_stray){.kind = kind, .warp = warp, .instruction = call, .lane = lane});
    vgpu_stop(warp, kind == STRAY_STACK_OVERFLOW ? VGPU_STACK_OVERFLOW : VGPU_ILLEGAL_ADDRESS);
}

static const vgpu_routine *callee_of(const vgpu_warp *warp, const vgpu_instruction *call,
                                     uint32_t lane) {
    if (call->call->callee)
        return call->call->callee;
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    uint64_t index = double_words_of(warp, call, 0)[lane] - FUNCTION_WINDOW;
    if (index >= kernel->module->ptx->function_count || !kernel->routines[index].function ||
        kernel->routines[index].function->is_kernel)
        fail(STRAY_CALL, warp, call, lane);
    return &kernel->routines[index];
}

static void save_registers(const vgpu_warp *warp, uint32_t lane, vgpu_activation *activation) {
    for (uint32_t i = 0; i < activation->callee->slot_count; i++) {
        vgpu_slot slot = activation->callee->slots[i];
        activation->saved[i] =
            lane_value(register_at(warp, slot.offset), slot.bits > 1 ? lane : 0, slot.bits == 64);
    }
}

static void restore_registers(vgpu_warp *warp, uint32_t lane, const vgpu_activation *activation) {
    for (uint32_t i = 0; i < activation->callee->slot_count; i++) {
        vgpu_slot slot = activation->callee->slots[i];
        if (slot.bits == 1)
            put_predicate(register_at(warp, slot.offset), activation->saved[i], 1U << lane);
        else
            set_lane(register_at(warp, slot.offset), lane, slot.bits == 64, activation->saved[i]);
    }
}

static void push_activation(vgpu_warp *warp, uint32_t lane, const vgpu_instruction *call,
                            const vgpu_routine *callee) {
    const vgpu_activation *same = warp->calls[lane];
    while (same && same->callee != callee)
        same = same->outer;
    // The driver makes room for all that a kernel needs, unless it recurses.
    const uint64_t outer_bytes = warp->calls[lane] ? warp->calls[lane]->card_bytes
                                                   : warp->block->launch->kernel->main->local_bytes;
    const uint64_t card_bytes = outer_bytes + callee->local_bytes + CALL_BYTES;
    if (same && card_bytes > gpu_of(warp)->limits.stack_bytes)
        fail(STRAY_STACK_OVERFLOW, warp, call, lane);
    vgpu_activation *activation = vgpu_needed(
        malloc(sizeof *activation + (same ? callee->slot_count : 0) * sizeof(uint64_t)));
    *activation = (vgpu_activation){warp->calls[lane],     callee,     call, warp->frame[lane],
                                    warp->stack_top[lane], card_bytes, same};
    if (same) {
        save_registers(warp, lane, activation);
        warp->call_count++;
    }
    warp->calls[lane] = activation;
    uint32_t start = vgpu_round_up(warp->stack_top[lane], FRAME_ALIGNMENT);
    warp->frame[lane] = LOCAL_BASE + start;
    warp->stack_top[lane] = start + callee->frame_bytes;
}

static void copy_value(uint8_t *to_frame, vgpu_extent to, const uint8_t *from_frame,
                       vgpu_extent from) {
    memcpy(to_frame + to.offset, from_frame + from.offset,
           to.size < from.size ? to.size : from.size);
}

void vgpu_call_function(vgpu_warp *warp, vgpu_path path) {
    const vgpu_call *call = path.at->call;
    FOR_EACH_LANE (lane, path.lanes) {
        const vgpu_routine *callee = callee_of(warp, path.at, lane);
        const ptx_function *function = callee->function;
        uint32_t top = warp->stack_top[lane] + FRAME_ALIGNMENT + callee->frame_bytes;
        if (path.depth == MOST_DEPTH || top > MOST_STACK_BYTES)
            fail(STRAY_STACK_OVERFLOW, warp, path.at, lane);
        reserve_stacks(warp, top);
        const uint8_t *caller_frame = vgpu_frame_bytes(warp, lane);
        push_activation(warp, lane, path.at, callee);
        for (uint32_t i = 0; i < call->argument_count && i < function->parameter_count; i++)
            copy_value(vgpu_frame_bytes(warp, lane), callee->variables[function->result_count + i],
                       caller_frame, call->arguments[i]);
        const vgpu_instruction *entry = warp->block->launch->kernel->code + callee->entry;
        vgpu_add_path(warp, (vgpu_path){entry, 1U << lane, path.depth + 1, PATH_READY});
    }
}

void vgpu_return(vgpu_warp *warp, vgpu_path path) {
    FOR_EACH_LANE (lane, path.lanes) {
        const vgpu_activation *activation = warp->calls[lane];
        const vgpu_routine *callee = activation->callee;
        const vgpu_instruction *call = activation->call;
        const uint8_t *callee_frame = vgpu_frame_bytes(warp, lane);
        if (activation->recursive)
            restore_registers(warp, lane, activation);
        drop_activation(warp, lane);
        if (callee->function->result_count)
            copy_value(vgpu_frame_bytes(warp, lane), call->call->result, callee_frame,
                       callee->variables[0]);
        vgpu_add_path(warp, (vgpu_path){call + 1, 1U << lane, path.depth - 1, PATH_READY});
    }
}

// The driver cannot know how much alloca will take, so that must fit the stack's limit.
void vgpu_allocate_on_stack(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    const uint32_t fixed_bytes = kernel->sources[instruction - kernel->code].routine->frame_bytes;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t size = double_words_of(warp, instruction, 1)[lane];
        const uint64_t start = vgpu_round_up(warp->stack_top[lane], instruction->immediate);
        const uint64_t taken = start - (warp->frame[lane] - LOCAL_BASE) - fixed_bytes;
        if (size > MOST_STACK_BYTES || start + size > MOST_STACK_BYTES ||
            taken + size > gpu_of(warp)->limits.stack_bytes)
            fail(STRAY_STACK_OVERFLOW, warp, instruction, lane);
        reserve_stacks(warp, start + size);
        warp->stack_top[lane] = start + size;
        double_words_of(warp, instruction, 0)[lane] = LOCAL_BASE + start;
    }
}

void vgpu_restore_stack(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    const uint32_t fixed_bytes = kernel->sources[instruction - kernel->code].routine->frame_bytes;
    FOR_EACH_LANE (lane, mask) {
        const uint64_t saved = double_words_of(warp, instruction, 1)[lane];
        if (saved < warp->frame[lane] + fixed_bytes || saved - LOCAL_BASE > warp->stack_bytes)
            fail(STRAY_STACK_OVERFLOW, warp, instruction, lane);
        warp->stack_top[lane] = saved - LOCAL_BASE;
    }
}

vgpu_place vgpu_place_of(const vgpu_warp *warp, uint32_t lane,
                         const vgpu_instruction *instruction) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    vgpu_place place = kernel->places[instruction - kernel->code];
    for (const vgpu_activation *a = warp->calls[lane]; a && !place.file; a = a->outer)
        place = kernel->places[a->call - kernel->code];
    return place;
}
