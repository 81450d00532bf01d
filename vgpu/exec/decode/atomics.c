// atom and red: on one value, on each element of a vector, or on 128 bits.
#include "exec/access.h"
#include "exec/decode/decoder.h"

static const ptx_operand SINK = {.kind = PTX_SINK};

static bool works_on(const vgpu_atomic *atomic, ptx_type type) {
    for (const char *word = atomic->types; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        const ptx_type own = vgpu_ptx_type(word, length);
        if (own.kind == type.kind && own.bits == type.bits && own.packed == type.packed)
            return true;
        word += length;
    }
    return false;
}

const vgpu_atomic *vgpu_take_atomic_operation(vgpu_decoder *d, ptx_type type) {
    for (const vgpu_atomic *atomic = vgpu_atomics; atomic->name; atomic++)
        if (works_on(atomic, type) && vgpu_take(d, atomic->name))
            return atomic;
    d->refused = true;
    return vgpu_atomics;
}

static bool is_never_read(const vgpu_decoder *d, const ptx_operand *result) {
    return result->kind != PTX_REGISTER ||
           (d->registers[result->index].temporary && d->registers[result->index].uses_left == 1);
}

// The operands of an instruction, or of one element of its vectors.
typedef struct {
    const ptx_operand *result, *address, *b, *c;
    int space;
} atomic_operands;

static void emit_one(vgpu_decoder *d, vgpu_site site, ptx_type type, atomic_operands operands) {
    uint32_t data[4] = {vgpu_target(d, operands.result, type), vgpu_source(d, operands.b, type)};
    data[2] =
        site.operation == ATOMIC_COMPARE_AND_SWAP ? vgpu_source(d, operands.c, type) : data[1];
    site.result_unused = is_never_read(d, operands.result);
    vgpu_emit_access_at(d, site, operands.space, operands.address, data);
}

// PTX makes each element atomic by itself, and only asks that the whole be aligned.
static void emit_vector(vgpu_decoder *d, vgpu_site site, ptx_type type, atomic_operands operands,
                        uint32_t elements) {
    ptx_operand address = *operands.address;
    vgpu_site whole = site;
    whole.size *= elements;
    vgpu_instruction *check =
        vgpu_emit_access_at(d, whole, operands.space, &address, (uint32_t[4]){0});
    check->run = vgpu_check_alignment;
    check->accesses_memory = false;
    for (uint32_t i = 0; i < elements; i++, address.value += site.size)
        emit_one(d, site, type,
                 (atomic_operands){vgpu_item(operands.result, i), &address,
                                   vgpu_item(operands.b, i), &SINK, operands.space});
}

// Slots are handed out in order, so the upper half's follows the lower's.
static uint32_t new_wide_slot(vgpu_decoder *d) {
    const uint32_t lower = vgpu_new_slot(d, 64);
    vgpu_new_slot(d, 64);
    return lower;
}

static uint32_t wide_source(vgpu_decoder *d, const ptx_operand *halves) {
    const uint32_t slot = new_wide_slot(d);
    for (uint32_t i = 0; i < 2; i++)
        vgpu_apply(d, "mov_b64", slot + i * UPPER_HALF,
                   vgpu_source(d, vgpu_item(halves, i), BITS_TYPE(64)), 0, 0);
    return slot;
}

static void emit_128_bits(vgpu_decoder *d, vgpu_site site, atomic_operands operands) {
    const bool compares = site.operation == ATOMIC_COMPARE_AND_SWAP;
    d->refused |= !compares && site.operation != ATOMIC_EXCHANGE;
    uint32_t data[4] = {new_wide_slot(d), wide_source(d, operands.b)};
    data[2] = compares ? wide_source(d, operands.c) : data[1];
    site.size = 16;
    site.result_unused = is_never_read(d, vgpu_item(operands.result, 0)) &&
                         is_never_read(d, vgpu_item(operands.result, 1));
    vgpu_emit_access_at(d, site, operands.space, operands.address, data);
    for (uint32_t i = 0; i < 2; i++)
        vgpu_emit_move(d, vgpu_item(operands.result, i), BITS_TYPE(64), data[0] + i * UPPER_HALF);
}

// atom result, [address], b (, c)?        red [address], b
void vgpu_decode_atomic(vgpu_decoder *d) {
    const bool is_128_bits = vgpu_take(d, "b128");
    const ptx_type type = is_128_bits ? BITS_TYPE(64) : vgpu_take_type(d);
    const vgpu_atomic *atomic = vgpu_take_atomic_operation(d, type);
    const uint32_t address = vgpu_opcode_is(d, "atom") ? 1 : 0;
    const atomic_operands operands = {address ? vgpu_operand(d, 0) : &SINK,
                                      vgpu_operand(d, address), vgpu_operand(d, address + 1),
                                      vgpu_ptx_operand(d->instruction, address + 2),
                                      vgpu_take_space(d)};
    const vgpu_site site = {.kind = ACCESS_ATOMIC,
                            .strength = STRENGTH_ATOMIC,
                            .ordering = vgpu_take_ordering(d),
                            .size = type.bits / 8,
                            .elements = 1,
                            .type = type.kind,
                            .operation = atomic->operation,
                            .update_global = atomic->update,
                            .update_shared =
                                atomic->update_shared ? atomic->update_shared : atomic->update};
    vgpu_take(d, "noftz");
    const int vector = vgpu_take_one_of(d, "v2 v4 v8");
    if (is_128_bits)
        emit_128_bits(d, site, operands);
    else if (vector >= 0)
        emit_vector(d, site, type, operands, 2U << vector);
    else
        emit_one(d, site, type, operands);
}
