// The mbarrier instructions.
#include "exec/async/mbarriers.h"

#include "exec/addresses.h"
#include "exec/decode/decoder.h"
#include "ptx/waits.h"

uint32_t vgpu_generic_address(vgpu_decoder *d, const ptx_operand *operand, int space) {
    const bool names_shared_array =
        operand->kind == PTX_VARIABLE && operand->variable->space == PTX_SHARED;
    const uint32_t address = vgpu_source(d, operand, BITS_TYPE(64));
    d->refused |= !operand->bracketed;
    if (space != PTX_SHARED && !names_shared_array)
        return address;
    const uint32_t generic = vgpu_temporary(d, 64);
    vgpu_apply(d, "and_b64", generic, address, vgpu_constant(d, UINT32_MAX, 64), 0);
    return vgpu_apply(d, "or_b64", generic, generic, vgpu_constant(d, SHARED_WINDOW, 64), 0);
}

typedef struct {
    uint32_t operands[OPERANDS];
    uint64_t flags;
} arguments;

// A barrier orders all the threads that use it, whichever scope they give.
static arguments take_barrier(vgpu_decoder *d, uint32_t address) {
    const vgpu_ordering ordering = vgpu_take_ordering(d);
    const bool is_relaxed = ordering.is_stated && !ordering.acquires && !ordering.releases;
    const int space = vgpu_take_space(d);
    vgpu_need_one_of(d, "b64");
    d->kernel->features |= FEATURE_MBARRIERS;
    return (arguments){{[ADDRESS] = vgpu_generic_address(d, vgpu_operand(d, address), space)},
                       is_relaxed ? MBARRIER_IS_RELAXED : 0};
}

static uint32_t word_operand(vgpu_decoder *d, uint32_t number) {
    return vgpu_source(d, vgpu_operand(d, number), BITS_TYPE(32));
}

static vgpu_instruction *emit(vgpu_decoder *d, vgpu_handler *run, const arguments *given) {
    vgpu_instruction *emitted = vgpu_emit(d, run);
    memcpy(emitted->operands, given->operands, sizeof given->operands);
    emitted->immediate = given->flags;
    return emitted;
}

// arrive token, [barrier] (, count)?        arrive.expect_tx token, [barrier], bytes
static void decode_arrival(vgpu_decoder *d, bool drops) {
    arguments given = take_barrier(d, 1);
    const bool expects_bytes = vgpu_take(d, "expect_tx");
    const bool has_count = !expects_bytes && d->instruction->operand_count > 2;
    vgpu_take(d, "noComplete");
    given.operands[MBARRIER_RESULT] = vgpu_target(d, vgpu_operand(d, 0), BITS_TYPE(64));
    given.operands[MBARRIER_VALUE] = has_count ? word_operand(d, 2) : vgpu_constant(d, 1, 32);
    given.operands[MBARRIER_BYTES] = expects_bytes ? word_operand(d, 2) : vgpu_constant(d, 0, 32);
    given.flags |= drops ? MBARRIER_DROPS : 0;
    emit(d, vgpu_mbarrier_arrive, &given);
}

// test_wait passed, [barrier], token or parity        try_wait may add a time limit
static void decode_wait(vgpu_decoder *d) {
    arguments given = take_barrier(d, 1);
    const bool by_parity = vgpu_take(d, "parity");
    given.operands[MBARRIER_VALUE] =
        vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(by_parity ? 32 : 64));
    given.flags |= by_parity ? MBARRIER_BY_PARITY : 0;
    if (vgpu_ptx_waits_until_passed(d->flow, d->source.number))
        emit(d, NULL, &given)->control = CONTROL_WAIT;
    given.operands[MBARRIER_RESULT] = vgpu_target(d, vgpu_operand(d, 0), PREDICATE_TYPE);
    emit(d, vgpu_mbarrier_test, &given);
}

// expect_tx [barrier], bytes        complete_tx [barrier], bytes
static void decode_bytes(vgpu_decoder *d, bool completes) {
    arguments given = take_barrier(d, 0);
    given.operands[MBARRIER_BYTES] = word_operand(d, 1);
    given.flags |= completes ? MBARRIER_COMPLETES : 0;
    emit(d, vgpu_mbarrier_count_bytes, &given);
}

// init [barrier], count        inval [barrier]
static void decode_lifetime(vgpu_decoder *d, bool begins) {
    arguments given = take_barrier(d, 0);
    given.operands[MBARRIER_VALUE] = begins ? word_operand(d, 1) : 0;
    emit(d, begins ? vgpu_mbarrier_init : vgpu_mbarrier_invalidate, &given);
}

// pending_count count, token
static void decode_pending_count(vgpu_decoder *d) {
    const uint32_t token = vgpu_source(d, vgpu_operand(d, 1), vgpu_take_type(d));
    d->refused |= !vgpu_ptx_has(d->instruction, "b64");
    vgpu_apply(d, "cvt_u32_u64", vgpu_target(d, vgpu_operand(d, 0), BITS_TYPE(32)), token, 0, 0);
}

void vgpu_decode_mbarrier(vgpu_decoder *d) {
    int which;
    if ((which = vgpu_take_one_of(d, "arrive arrive_drop")) >= 0)
        decode_arrival(d, which == 1);
    else if (vgpu_take(d, "test_wait try_wait"))
        decode_wait(d);
    else if ((which = vgpu_take_one_of(d, "expect_tx complete_tx")) >= 0)
        decode_bytes(d, which == 1);
    else if ((which = vgpu_take_one_of(d, "init inval")) >= 0)
        decode_lifetime(d, which == 0);
    else if (vgpu_take(d, "pending_count"))
        decode_pending_count(d);
    else
        d->refused = true;
}

// cp.async.mbarrier.arrive [barrier]
void vgpu_decode_arrival_after_copies(vgpu_decoder *d) {
    arguments given = take_barrier(d, 0);
    vgpu_need_one_of(d, "arrive");
    given.flags |= vgpu_take(d, "noinc") ? MBARRIER_COUNTS : 0;
    emit(d, vgpu_mbarrier_arrive_after_copies, &given);
}
