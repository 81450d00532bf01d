// WMMA. A fragment moves as ordinary loads and stores, so that they are checked like any other.
#include "exec/decode/decoder.h"

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C } matrix_role; // d is shaped as c is

static int take_shape(vgpu_decoder *d) {
    vgpu_take(d, "sync");
    vgpu_take(d, "aligned");
    return vgpu_need_one_of(d, "m16n16k16 m8n32k16 m32n8k16");
}

static vgpu_fragment fragment_of(vgpu_decoder *d, int shape, matrix_role role, ptx_type type,
                                 const ptx_operand *list, bool is_result) {
    static const uint32_t ROWS[] = {16, 8, 32}, COLUMNS[] = {16, 32, 8}, INNER = 16;
    uint32_t count = list->kind == PTX_LIST ? list->index : 1;
    vgpu_fragment fragment = {.rows = role == MATRIX_B ? INNER : ROWS[shape],
                              .columns = role == MATRIX_A ? INNER : COLUMNS[shape],
                              .elements = count * 32 / type.bits,
                              .type = type};
    d->refused |= count > COUNT_OF(fragment.registers) ||
                  fragment.elements * LANES < fragment.rows * fragment.columns;
    for (uint32_t i = 0; i < count && !d->refused; i++)
        fragment.registers[i] = is_result ? vgpu_target(d, vgpu_item(list, i), BITS_TYPE(32))
                                          : vgpu_source(d, vgpu_item(list, i), BITS_TYPE(32));
    return fragment;
}

typedef struct {
    const vgpu_fragment *fragment;
    int space;
    bool stores;
    uint32_t layout, stride, base, address, value;
    uint64_t offset;
} transfer;

static void move_element(vgpu_decoder *d, const transfer *t, uint32_t element) {
    const uint32_t bits = t->fragment->type.bits,
                   word = t->fragment->registers[element * bits / 32];
    const uint32_t position = vgpu_constant(d, element * bits % 32, 32);
    vgpu_instruction *locate = vgpu_emit(d, vgpu_matrix_offset);
    memcpy(locate->operands, (uint32_t[]){t->address, t->stride}, 2 * sizeof(uint32_t));
    locate->immediate = element | t->layout;
    locate->detail = t->fragment;
    uint32_t address = vgpu_apply(d, "add_b64", t->address, t->address, t->base, 0);
    if (t->space == PTX_SHARED)
        address = vgpu_apply(d, "cvt_u32_u64", vgpu_temporary(d, 32), address, 0, 0);
    if (t->stores)
        vgpu_apply(d, "shr_b32", t->value, word, position, 0);
    vgpu_site site = {.kind = t->stores ? ACCESS_STORE : ACCESS_LOAD,
                      .size = bits / 8,
                      .elements = 1,
                      .type = t->fragment->type.kind};
    vgpu_emit_access(d, site, t->space, address, t->offset)->operands[0] = t->value;
    if (t->stores)
        return;
    vgpu_apply(d, "shl_b32", t->value, t->value, position, 0);
    if (element * bits % 32 == 0)
        vgpu_apply(d, "mov_b32", word, t->value, 0, 0);
    else
        vgpu_apply(d, "or_b32", word, t->value, word, 0);
}

// wmma.load fragment, [address] (, stride)?        wmma.store [address], fragment (, stride)?
static void decode_transfer(vgpu_decoder *d, bool stores) {
    int shape = take_shape(d), role = vgpu_need_one_of(d, "a b c d");
    vgpu_fragment fragment =
        fragment_of(d, shape, role < MATRIX_C ? role : MATRIX_C, vgpu_take_type(d),
                    vgpu_operand(d, stores ? 1 : 0), !stores);
    transfer t = {.fragment = vgpu_arena_copy(d->arena, &fragment, 1, sizeof fragment),
                  .space = vgpu_take_space(d),
                  .stores = stores,
                  .layout = vgpu_need_one_of(d, "row col") ? COLUMN_MAJOR : 0,
                  .address = vgpu_temporary(d, 64),
                  .value = vgpu_temporary(d, 32)};
    t.base = vgpu_address_base(d, vgpu_operand(d, stores ? 0 : 1), 64, &t.offset);
    t.stride = d->instruction->operand_count > 2
                   ? vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(32))
                   : vgpu_constant(d, t.layout ? fragment.rows : fragment.columns, 32);
    vgpu_instruction *check = vgpu_emit(d, vgpu_check_matrix_alignment);
    check->operands[1] = t.base;
    check->operands[2] = t.stride;
    check->immediate = t.offset;
    check->detail = t.fragment;
    for (uint32_t element = 0; element < fragment.elements && !d->refused; element++)
        move_element(d, &t, element);
}

// Its types are d.c for halves, and d.a.b.c for integers.
static void decode_product(vgpu_decoder *d) {
    int shape = take_shape(d);
    vgpu_need_one_of(d, "row col");
    vgpu_need_one_of(d, "row col");
    vgpu_matrix_product *product = vgpu_arena_take(d->arena, 1, sizeof *product);
    product->d = fragment_of(d, shape, MATRIX_C, vgpu_take_type(d), vgpu_operand(d, 0), true);
    bool halves = product->d.type.kind == 'f';
    product->a = fragment_of(d, shape, MATRIX_A, halves ? FLOAT_TYPE(16) : vgpu_take_type(d),
                             vgpu_operand(d, 1), false);
    product->b = fragment_of(d, shape, MATRIX_B, halves ? FLOAT_TYPE(16) : vgpu_take_type(d),
                             vgpu_operand(d, 2), false);
    product->c = fragment_of(d, shape, MATRIX_C, vgpu_take_type(d), vgpu_operand(d, 3), false);
    product->saturate = !halves && vgpu_take(d, "satfinite");
    uint32_t members = vgpu_constant(d, ALL_LANES, 32);
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_multiply_matrices);
    emitted->control = CONTROL_COLLECTIVE;
    emitted->operands[MEMBERS] = members;
    emitted->detail = product;
    emitted->flops = halves ? 2 * 16 * 16 * 16 / LANES : 0;
}

void vgpu_decode_wmma(vgpu_decoder *d) {
    if (vgpu_take(d, "mma"))
        decode_product(d);
    else if (vgpu_take(d, "load"))
        decode_transfer(d, false);
    else if (vgpu_take(d, "store"))
        decode_transfer(d, true);
    else
        d->refused = true;
}
