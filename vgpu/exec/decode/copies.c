// Asynchronous copies, and the instructions that wait for them. exec/async/copies.h has the scheme.
#include "exec/async/copies.h"

#include "exec/decode/decoder.h"

// A copy's instruction and its steps, until they are emitted.
typedef struct {
    vgpu_copy_plan plan;
    vgpu_site write;
    uint32_t values[4]; // slots, from the load to the store
    bool is_bulk;
} copy_parts;

static vgpu_site store_of(ptx_type type, uint32_t elements) {
    return (vgpu_site){.kind = ACCESS_STORE,
                       .size = elements * type.bits / 8,
                       .elements = elements,
                       .type = type.kind};
}

static vgpu_site take_reduction(vgpu_decoder *d, ptx_type type) {
    const vgpu_atomic *atomic = vgpu_take_atomic_operation(d, type);
    vgpu_take(d, "noftz");
    // Unlike an atomic in global memory, it keeps denormals, as measured on an H200.
    vgpu_update *update = atomic->update_shared ?: atomic->update;
    return (vgpu_site){.kind = ACCESS_ATOMIC,
                       .strength = STRENGTH_ATOMIC,
                       .ordering = {.scope = SCOPE_DEVICE, .is_stated = true},
                       .size = type.bits / 8,
                       .elements = 1,
                       .type = type.kind,
                       .operation = atomic->operation,
                       .result_unused = true,
                       .update_global = update,
                       .update_shared = update};
}

static void take_temporary_values(vgpu_decoder *d, copy_parts *copy) {
    for (uint32_t i = 0; i < copy->write.elements; i++)
        copy->values[i] = vgpu_temporary(d, 8 * copy->write.size / copy->write.elements);
}

static void emit_step(vgpu_decoder *d, const copy_parts *copy, vgpu_site site, uint32_t address,
                      uint64_t offset, const uint32_t values[4]) {
    if (!d->step_guard)
        d->step_guard = vgpu_new_slot(d, 1);
    site.is_async = true;
    site.is_bulk = copy->is_bulk;
    vgpu_instruction *step = vgpu_emit_access(d, site, -1, address, offset);
    memcpy(step->operands, values, 4 * sizeof *values);
    step->guard = d->step_guard;
    step->guard_flip = 0;
}

static vgpu_site load_of(uint32_t size, uint32_t elements, char type) {
    return (vgpu_site){.kind = ACCESS_LOAD, .size = size, .elements = elements, .type = type};
}

// A bulk copy's steps have addresses of their own, which move from piece to piece.
static void emit_copy(vgpu_decoder *d, const copy_parts *copy) {
    const vgpu_copy_plan *plan = &copy->plan;
    const vgpu_site write = copy->write;
    const uint32_t to = copy->is_bulk ? vgpu_temporary(d, 64) : plan->to;
    const uint32_t from = copy->is_bulk ? vgpu_temporary(d, 64) : plan->from;
    const uint32_t update[4] = {vgpu_temporary(d, 64), copy->values[0], copy->values[0]};
    d->kernel->features |= FEATURE_COPIES;
    vgpu_emit(d, copy->is_bulk ? vgpu_copy_bulk : vgpu_copy_small)->detail =
        vgpu_arena_copy(d->arena, plan, 1, sizeof *plan);
    emit_step(d, copy, write, to, 0, write.kind == ACCESS_ATOMIC ? update : copy->values);
    if (plan->from)
        emit_step(d, copy, load_of(write.size, write.elements, write.type), from, 0, copy->values);
    if (!plan->read_size)
        return;
    emit_step(d, copy, load_of(1, 1, 'u'), vgpu_temporary(d, 64), 0,
              (uint32_t[4]){vgpu_temporary(d, 32)});
    for (uint32_t i = 0; i < write.elements; i++)
        emit_step(d, copy, load_of(4, 1, 'b'), from, 4UL * i, (uint32_t[4]){copy->values[i]});
}

// The cache policy, if there is one, is the last.
static uint32_t operands_before_policy(const vgpu_decoder *d) {
    return d->instruction->operand_count -
           (strstr(d->instruction->mnemonic, ".L2::cache_hint") != NULL);
}

// The slot of how many bytes to read, which a predicate may make 0. It is 0 itself for all of them.
static uint32_t read_size_of(vgpu_decoder *d, uint32_t size) {
    const ptx_operand *operand = vgpu_ptx_operand(d->instruction, 3);
    if (operands_before_policy(d) < 4 || (operand->kind == PTX_INTEGER && operand->value == size))
        return 0;
    if (operand->kind != PTX_REGISTER || operand->bits != 1)
        return vgpu_source(d, operand, BITS_TYPE(32));
    return vgpu_apply(d, "selp_b32", vgpu_temporary(d, 32), vgpu_constant(d, 0, 32),
                      vgpu_constant(d, size, 32), vgpu_source(d, operand, PREDICATE_TYPE));
}

// cp.async [to], [from], size (, bytes to read | whether to read none)? (, policy)?
static void decode_small_copy(vgpu_decoder *d) {
    const uint64_t size = vgpu_operand(d, 2)->value;
    vgpu_need_one_of(d, "ca cg");
    d->refused |= vgpu_take_space(d) != PTX_SHARED;
    d->refused |= vgpu_take_space(d) != PTX_GLOBAL;
    d->refused |= vgpu_operand(d, 2)->kind != PTX_INTEGER || (size != 4 && size != 8 && size != 16);
    if (d->refused)
        return;
    copy_parts copy = {.plan.completion = BY_GROUP, .write = store_of(BITS_TYPE(32), size / 4)};
    copy.plan.to = vgpu_generic_address(d, vgpu_operand(d, 0), PTX_SHARED);
    copy.plan.from = vgpu_generic_address(d, vgpu_operand(d, 1), PTX_GLOBAL);
    copy.plan.read_size = read_size_of(d, size);
    take_temporary_values(d, &copy);
    for (uint32_t i = 0; i < copy.write.elements && copy.plan.read_size; i++)
        vgpu_apply(d, "mov_b32", copy.values[i], vgpu_constant(d, 0, 32), 0, 0);
    emit_copy(d, &copy);
}

// The spaces are taken in their order: the destination's, then the source's.
static int take_next_space(vgpu_decoder *d) {
    const int position = vgpu_need_one_of(d, "global shared shared::cta shared::cluster");
    return position == 0 ? PTX_GLOBAL : PTX_SHARED;
}

// cp.async.bulk [to], [from], size (, [barrier])? (, blocks)? (, policy)?
static void decode_bulk_copy(vgpu_decoder *d) {
    const int to = take_next_space(d), from = take_next_space(d);
    d->refused |= to == PTX_GLOBAL && from == PTX_GLOBAL;
    copy_parts copy = {.is_bulk = true};
    copy.write = vgpu_take(d, "reduce") ? take_reduction(d, vgpu_take_type(d))
                                        : store_of(BITS_TYPE(32), BULK_ALIGNMENT / 4);
    copy.plan.to = vgpu_generic_address(d, vgpu_operand(d, 0), to);
    copy.plan.from = vgpu_generic_address(d, vgpu_operand(d, 1), from);
    copy.plan.size = vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(32));
    if (to == PTX_GLOBAL) {
        vgpu_need_one_of(d, "bulk_group");
        copy.plan.completion = BY_BULK_GROUP;
    } else {
        vgpu_need_one_of(d, "mbarrier::complete_tx::bytes");
        copy.plan.completion = BY_MBARRIER;
        copy.plan.barrier = vgpu_generic_address(d, vgpu_operand(d, 3), PTX_SHARED);
    }
    if (to == PTX_SHARED && vgpu_take(d, "multicast::cluster")) {
        copy.plan.targets = vgpu_source(d, vgpu_operand(d, 4), BITS_TYPE(16));
        d->kernel->features |= FEATURE_CLUSTERS | FEATURE_DISTRIBUTED;
    }
    d->kernel->features |= from == PTX_SHARED ? FEATURE_BULK_READS : 0;
    take_temporary_values(d, &copy);
    emit_copy(d, &copy);
}

static void emit_wait(vgpu_decoder *d, vgpu_handler *run, vgpu_completion completion,
                      uint32_t groups_spared) {
    vgpu_instruction *wait = vgpu_emit(d, run);
    wait->operands[1] = groups_spared;
    wait->immediate = completion;
}

// commit_group        wait_group groups that may stay in flight        wait_all
static bool decode_group_operation(vgpu_decoder *d, vgpu_completion completion) {
    enum { COMMIT, WAIT, WAIT_FOR_ALL };
    const int operation = vgpu_take_one_of(d, "commit_group wait_group wait_all");
    if (operation < 0)
        return false;
    d->kernel->features |= FEATURE_COPIES;
    if (operation != WAIT)
        vgpu_emit(d, vgpu_commit_group)->immediate = completion;
    if (operation == WAIT)
        emit_wait(d, vgpu_take(d, "read") ? vgpu_wait_for_reads : vgpu_wait_for_groups, completion,
                  vgpu_source(d, vgpu_operand(d, 0), BITS_TYPE(32)));
    if (operation == WAIT_FOR_ALL)
        emit_wait(d, vgpu_wait_for_groups, completion, vgpu_constant(d, 0, 32));
    return true;
}

void vgpu_decode_copy(vgpu_decoder *d) {
    vgpu_need_one_of(d, "async");
    const bool is_bulk = vgpu_take(d, "bulk");
    if (decode_group_operation(d, is_bulk ? BY_BULK_GROUP : BY_GROUP))
        return;
    if (vgpu_ptx_has(d->instruction, "tensor"))
        d->refused = true;
    else if (is_bulk && vgpu_take(d, "prefetch"))
        d->modifier_count = 0; // only a hint
    else if (is_bulk)
        decode_bulk_copy(d);
    else if (vgpu_take(d, "mbarrier"))
        vgpu_decode_arrival_after_copies(d);
    else
        decode_small_copy(d);
}

// st.async [to], values, [barrier]        red.async [to], value, [barrier]
void vgpu_decode_async_store(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    const int space = vgpu_take_space(d), vector = vgpu_take_one_of(d, "v2 v4");
    vgpu_take(d, "async");
    vgpu_take(d, "weak relaxed");
    vgpu_take(d, "cluster");
    vgpu_need_one_of(d, "mbarrier::complete_tx::bytes");
    copy_parts copy = {.plan.completion = BY_MBARRIER};
    copy.write = vgpu_opcode_is(d, "red") ? take_reduction(d, type)
                                          : store_of(type, vector < 0 ? 1 : 2U << vector);
    d->refused |= type.bits < 32;
    copy.plan.to = vgpu_generic_address(d, vgpu_operand(d, 0), PTX_SHARED);
    copy.plan.barrier = vgpu_generic_address(d, vgpu_operand(d, 2), space);
    for (uint32_t i = 0; i < copy.write.elements; i++)
        copy.values[i] = vgpu_source(d, vgpu_item(vgpu_operand(d, 1), i), type);
    emit_copy(d, &copy);
}

// Only the proxy of asynchronous copies can be told from the generic one here.
void vgpu_decode_proxy_fence(vgpu_decoder *d) {
    const int proxy = vgpu_need_one_of(d, "async async::generic alias");
    const bool covers_shared_memory = vgpu_take_space(d) != PTX_GLOBAL;
    vgpu_take_ordering(d);
    vgpu_take(d, "sync_restrict::shared::cta sync_restrict::shared::cluster");
    if (proxy < 2 && covers_shared_memory)
        vgpu_emit(d, vgpu_fence_async_proxy);
}
