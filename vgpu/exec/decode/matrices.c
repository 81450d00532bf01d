// Products on tensor cores: mma, mma.sp and wmma.mma.
#include "exec/decode/fragments.h"

typedef struct {
    vgpu_fragment_kind d, a, b, c;
} operand_kinds;

static bool is_sum_format(vgpu_matrix_format sum, vgpu_matrix_format factor) {
    if (factor >= FORMAT_S8)
        return sum == FORMAT_S32;
    if (factor == FORMAT_F64)
        return sum == FORMAT_F64;
    return factor != FORMAT_S32 && factor != FORMAT_F32 && (sum == FORMAT_F32 || sum == FORMAT_F16);
}

// The types are d.a.b.c, but WMMA on halves names only d.c.
static operand_kinds take_kinds(vgpu_decoder *d) {
    vgpu_matrix_shape shape = vgpu_take_shape(d);
    const bool a_by_columns = vgpu_need_one_of(d, "row col"),
               b_by_columns = vgpu_need_one_of(d, "row col");
    const bool names_factors =
        vgpu_opcode_is(d, "mma") || vgpu_ptx_has(d->instruction, "bf16 tf32 f64 s32");
    const vgpu_matrix_format result = vgpu_take_format(d);
    const vgpu_matrix_format a = names_factors ? vgpu_take_format(d) : FORMAT_F16;
    const vgpu_matrix_format b = names_factors ? vgpu_take_format(d) : FORMAT_F16;
    const vgpu_matrix_format c = vgpu_take_format(d);
    d->refused |= (a != b && vgpu_format_bits(a) > 8) ||
                  vgpu_format_bits(a) != vgpu_format_bits(b) || !is_sum_format(result, a) ||
                  !is_sum_format(result, b) || !is_sum_format(c, a);
    shape.by_quarters = a == FORMAT_F16 && shape.m == 8 && shape.k == 4;
    return (operand_kinds){{shape, MATRIX_C, result, false},
                           {shape, MATRIX_A, a, a_by_columns},
                           {shape, MATRIX_B, b, b_by_columns},
                           {shape, MATRIX_C, c, false}};
}

// mma d, a, b, c (, metadata, selector)?
void vgpu_decode_matrix_product(vgpu_decoder *d) {
    operand_kinds kinds = take_kinds(d);
    vgpu_matrix_product product = {.matrices = kinds.a.shape.by_quarters ? 4 : 1};
    if (vgpu_take(d, "sp sp::ordered_metadata")) {
        d->refused |= kinds.a.shape.m != 16 || kinds.a.format == FORMAT_F64;
        kinds.a.shape.k /= 2;
        product.metadata = vgpu_source(d, vgpu_operand(d, 4), BITS_TYPE(32));
        product.selector = vgpu_operand(d, 5)->value % 4;
    }
    product.d = vgpu_fragment_in(d, kinds.d, vgpu_operand(d, 0), true);
    product.a = vgpu_fragment_in(d, kinds.a, vgpu_operand(d, 1), false);
    product.b = vgpu_fragment_in(d, kinds.b, vgpu_operand(d, 2), false);
    product.c = vgpu_fragment_in(d, kinds.c, vgpu_operand(d, 3), false);
    product.block = kinds.a.format == FORMAT_TF32 && vgpu_opcode_is(d, "wmma") ? 4 : 16;
    if (kinds.d.format == FORMAT_S32) {
        product.saturate = vgpu_take(d, "satfinite");
        product.counts_differences =
            kinds.a.format == FORMAT_B1 && vgpu_take(d, "popc") && vgpu_need_one_of(d, "and xor");
    } else if (kinds.d.format == FORMAT_F64) {
        const int rounding = vgpu_take_one_of(d, "rn rz rm rp");
        product.rounding = rounding < 0 ? ROUND_NEAREST : rounding;
    }
    if (d->refused)
        return;
    vgpu_instruction *emitted =
        vgpu_emit_matrix_collective(d, vgpu_multiply_matrices, &product, sizeof product);
    emitted->flops = kinds.d.format == FORMAT_S32 ? 0 : vgpu_product_operations(&product) / LANES;
}
