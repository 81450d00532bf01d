// Branches, calls, barriers, and the instructions that a warp's lanes run together.
#include <sys/param.h>

#include "exec/decode/decoder.h"
#include "exec/names.h"

static vgpu_instruction *emit_control(vgpu_decoder *d, vgpu_control control) {
    vgpu_instruction *emitted = vgpu_emit(d, NULL);
    emitted->control = control;
    vgpu_take(d, "uni");
    return emitted;
}

// Targets are PTX instruction numbers until the whole function has been laid out.
void vgpu_decode_branch(vgpu_decoder *d) {
    d->refused |= vgpu_operand(d, 0)->kind != PTX_LABEL;
    emit_control(d, CONTROL_BRANCH)->target = vgpu_operand(d, 0)->index;
}

void vgpu_decode_switch(vgpu_decoder *d) {
    const ptx_operand *labels = vgpu_operand(d, 1);
    uint32_t choice = vgpu_source(d, vgpu_operand(d, 0), BITS_TYPE(32));
    vgpu_instruction *emitted = emit_control(d, CONTROL_SWITCH);
    vgpu_need_one_of(d, "idx");
    emitted->operands[0] = choice;
    emitted->immediate = labels->kind == PTX_LIST ? labels->index : 0;
    emitted->targets = vgpu_arena_take(d->arena, emitted->immediate, sizeof *emitted->targets);
    for (uint32_t i = 0; i < emitted->immediate; i++) {
        d->refused |= labels->items[i].kind != PTX_LABEL;
        emitted->targets[i] = labels->items[i].index;
    }
}

void vgpu_decode_leave(vgpu_decoder *d) {
    bool returns = vgpu_opcode_is(d, "ret") && !d->routine->function->is_kernel;
    emit_control(d, returns ? CONTROL_RETURN : CONTROL_EXIT);
}

static vgpu_extent extent_of(vgpu_decoder *d, const ptx_operand *operand) {
    if (operand->kind == PTX_VARIABLE && operand->variable->in_function)
        return d->routine->variables[operand->variable->index];
    d->refused |= operand->kind != PTX_SINK;
    return (vgpu_extent){0};
}

// call (result)?, callee (, (arguments))? (, prototype)?
static vgpu_call *describe_call(vgpu_decoder *d, bool has_result) {
    const uint32_t callee = has_result ? 1 : 0;
    vgpu_call *call = vgpu_arena_take(d->arena, 1, sizeof *call);
    if (has_result)
        call->result = extent_of(d, vgpu_item(vgpu_operand(d, 0), 0));
    const ptx_operand *list =
        callee + 1 < d->instruction->operand_count ? vgpu_operand(d, callee + 1) : NULL;
    for (uint32_t i = 0; list && list->kind == PTX_LIST && i < list->index; i++)
        *ARENA_PUSH(d->arena, call->arguments, call->argument_count) =
            extent_of(d, &list->items[i]);
    return call;
}

static void call_builtin(vgpu_decoder *d, const char *name, const vgpu_call *call) {
    vgpu_take(d, "uni");
    if (vgpu_builtin(name))
        vgpu_emit(d, vgpu_builtin(name))->call = call;
    else
        vgpu_emit_unsupported(
            d, strstr(name, "cuda") ? "a kernel's call of " : "the external device function ",
            vgpu_demangle(d->ptx, name));
}

// The toolkit links in NVIDIA's own device runtime, which is passed over.
static bool call_device_runtime(vgpu_decoder *d, const char *name, vgpu_call *call) {
    static const char PREFIX[] = "__cudaCDP2";
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;
    vgpu_take(d, "uni");
    call->runtime_function = name + strlen(PREFIX);
    vgpu_emit(d, vgpu_call_device_runtime)->call = call;
    d->kernel->features |= FEATURE_LAUNCHES;
    return true;
}

void vgpu_decode_call(vgpu_decoder *d) {
    const bool has_result = vgpu_operand(d, 0)->kind == PTX_LIST;
    const ptx_operand *callee = vgpu_operand(d, has_result ? 1 : 0);
    vgpu_call *call = describe_call(d, has_result);
    uint32_t pointer = 0;
    if (callee->kind == PTX_FUNCTION && call_device_runtime(d, callee->function->name, call))
        return;
    if (callee->kind != PTX_FUNCTION) {
        pointer = vgpu_source(d, callee, BITS_TYPE(64));
        for (uint32_t i = 0; i < d->ptx->function_count; i++)
            if (d->ptx->functions[i]->address_taken && d->ptx->functions[i]->defined &&
                !d->ptx->functions[i]->is_kernel)
                vgpu_reach(d, d->ptx->functions[i]);
    } else if (callee->function->defined) {
        call->callee = vgpu_reach(d, callee->function);
    } else {
        call_builtin(d, callee->function->name, call);
        return;
    }
    vgpu_instruction *emitted = emit_control(d, CONTROL_CALL);
    emitted->call = call;
    emitted->operands[0] = pointer;
}

// The lanes' mask is always the last operand.
static vgpu_instruction *emit_collective(vgpu_decoder *d, vgpu_handler *run,
                                         const uint32_t operands[4]) {
    const ptx_operand *last = vgpu_operand(d, d->instruction->operand_count - 1);
    uint32_t members = vgpu_source(d, last, BITS_TYPE(32));
    vgpu_instruction *emitted = vgpu_emit(d, run);
    vgpu_need_one_of(d, "sync");
    emitted->control = CONTROL_COLLECTIVE;
    memcpy(emitted->operands, operands, 4 * sizeof *operands);
    emitted->operands[MEMBERS] = members;
    return emitted;
}

static vgpu_barrier_kind take_barrier_kind(vgpu_decoder *d) {
    if (vgpu_take(d, "red"))
        return BARRIER_COUNT + vgpu_need_one_of(d, "popc and or");
    return BARRIER_SYNC + vgpu_need_one_of(d, "sync arrive");
}

// bar.sync id (, threads)?        bar.red result, id (, threads)?, predicate
void vgpu_decode_barrier(vgpu_decoder *d) {
    if (vgpu_take(d, "cluster")) {
        vgpu_decode_cluster_barrier(d);
        return;
    }
    if (vgpu_take(d, "warp")) {
        emit_collective(d, vgpu_sync_warp, (uint32_t[4]){0});
        return;
    }
    vgpu_take(d, "cta");
    const bool is_aligned = vgpu_take(d, "aligned") || vgpu_opcode_is(d, "bar");
    const vgpu_barrier_kind kind = take_barrier_kind(d);
    uint32_t operands[] = {
        [BARRIER_THREADS] = vgpu_constant(d, 0, 32), [BARRIER_PREDICATE] = ALWAYS};
    uint32_t next = 0, end = d->instruction->operand_count;
    if (kind >= BARRIER_COUNT) {
        operands[BARRIER_RESULT] = vgpu_target(d, vgpu_operand(d, next++), vgpu_take_type(d));
        operands[BARRIER_PREDICATE] = vgpu_source(d, vgpu_operand(d, --end), PREDICATE_TYPE);
    }
    operands[BARRIER_ID] = vgpu_source(d, vgpu_operand(d, next++), BITS_TYPE(32));
    if (next < end)
        operands[BARRIER_THREADS] = vgpu_source(d, vgpu_operand(d, next), BITS_TYPE(32));
    vgpu_instruction *emitted = emit_control(d, CONTROL_BARRIER);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->immediate = kind;
    emitted->is_aligned = is_aligned;
}

// Lanes may meet at different instructions, so each puts its value where all can find it.
static void offer(vgpu_decoder *d, ptx_type type) {
    uint32_t value = vgpu_source(d, vgpu_operand(d, 1), type);
    uint32_t offered = offsetof(vgpu_warp, offered);
    if (type.bits == 1)
        vgpu_apply(d, "selp_b64", offered, vgpu_constant(d, 1, 64), vgpu_constant(d, 0, 64), value);
    else
        vgpu_apply(d, type.bits == 64 ? "mov_b64" : "cvt_u64_u32", offered, value, 0, 0);
}

static uint32_t result_item(vgpu_decoder *d, uint32_t number) {
    return vgpu_target(d, vgpu_item(vgpu_operand(d, 0), number),
                       number ? PREDICATE_TYPE : BITS_TYPE(32));
}

void vgpu_decode_shuffle(vgpu_decoder *d) {
    offer(d, vgpu_take_type(d));
    uint32_t operands[] = {result_item(d, 0), result_item(d, 1),
                           vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(32)),
                           vgpu_source(d, vgpu_operand(d, 3), BITS_TYPE(32))};
    emit_collective(d, vgpu_shuffle, operands)->immediate = vgpu_need_one_of(d, "up down bfly idx");
}

void vgpu_decode_vote(vgpu_decoder *d) {
    offer(d, PREDICATE_TYPE);
    uint32_t operands[4] = {vgpu_target(d, vgpu_operand(d, 0), vgpu_take_type(d))};
    emit_collective(d, vgpu_vote, operands)->immediate = vgpu_need_one_of(d, "all any uni ballot");
}

void vgpu_decode_match(vgpu_decoder *d) {
    offer(d, vgpu_take_type(d));
    uint32_t operands[4] = {result_item(d, 0), result_item(d, 1)};
    const bool is_any = vgpu_need_one_of(d, "any all") == 0;
    emit_collective(d, is_any ? vgpu_match_any : vgpu_match_all, operands);
}

// redux result, value, mask
void vgpu_decode_reduction(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    const vgpu_atomic *combination = vgpu_take_atomic_operation(d, type);
    d->refused |= type.bits != 32 || type.kind == 'f';
    offer(d, type);
    emit_collective(d, vgpu_reduce, (uint32_t[4]){result_item(d, 0)})->detail = combination;
}

// elect leader|is_leader, mask
void vgpu_decode_election(vgpu_decoder *d) {
    vgpu_apply(d, "mov_b64", offsetof(vgpu_warp, offered), vgpu_constant(d, 0, 64), 0, 0);
    emit_collective(d, vgpu_elect, (uint32_t[4]){result_item(d, 0), result_item(d, 1)});
}

void vgpu_decode_active_mask(vgpu_decoder *d) {
    uint32_t result = vgpu_target(d, vgpu_operand(d, 0), vgpu_take_type(d));
    vgpu_emit(d, vgpu_read_active_mask)->operands[0] = result;
}

// alloca pointer, size (, alignment)?        stacksave pointer        stackrestore pointer
void vgpu_decode_stack(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    d->refused |= type.bits != 64;
    if (vgpu_opcode_is(d, "stackrestore")) {
        const uint32_t pointer = vgpu_source(d, vgpu_operand(d, 0), type);
        vgpu_emit(d, vgpu_restore_stack)->operands[1] = pointer;
        return;
    }
    // Saving the stack's top is allocating nothing.
    const bool allocates = vgpu_opcode_is(d, "alloca");
    const uint32_t operands[] = {vgpu_target(d, vgpu_operand(d, 0), type),
                                 allocates ? vgpu_source(d, vgpu_operand(d, 1), type)
                                           : vgpu_constant(d, 0, 64)};
    const uint64_t alignment = vgpu_ptx_operand(d->instruction, 2)->value;
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_allocate_on_stack);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->immediate = allocates ? MAX((uint32_t)alignment, 8) : 1;
}
