#include "exec/addresses.h"
#include "exec/events.h"
#include "exec/ops/handlers.h"
#include "exec/ops/special.h"

enum { MOST_ELEMENTS = 512 };

void vgpu_matrix_offset(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_fragment *fragment = instruction->detail;
    FOR_EACH_LANE (lane, mask) {
        u32 number = lane * fragment->elements + instruction->immediate % COLUMN_MAJOR;
        u64 row = number / fragment->columns % fragment->rows, column = number % fragment->columns;
        u64 stride = words_of(warp, instruction, 1)[lane];
        u64 index =
            instruction->immediate & COLUMN_MAJOR ? column * stride + row : row * stride + column;
        double_words_of(warp, instruction, 0)[lane] = index * fragment->type.bits / 8;
    }
}

void vgpu_check_matrix_alignment(vgpu_warp *warp, const vgpu_instruction *instruction,
                                 uint32_t mask) {
    const vgpu_fragment *fragment = instruction->detail;
    const u32 lane = first_lane(mask);
    const u64 address = double_words_of(warp, instruction, 1)[lane] + instruction->immediate;
    const u64 stride = (u64)words_of(warp, instruction, 2)[lane] * fragment->type.bits / 8;
    if (address % MATRIX_ALIGNMENT == 0 && stride % MATRIX_ALIGNMENT == 0)
        return;
    vgpu_on_misaligned_matrix(warp, instruction, lane, address, stride);
    // In global memory a card gets by, as long as it can move two elements at once.
    const bool is_shared = in_window(address, SHARED_WINDOW) || in_window(address, 0);
    if (is_shared || address % (2 * fragment->type.bits / 8))
        vgpu_stop(warp, VGPU_MISALIGNED_ADDRESS);
}

static u8 *element_bytes(const vgpu_warp *warp, const vgpu_fragment *fragment, u32 number) {
    u32 byte = number % fragment->elements * fragment->type.bits / 8;
    u32 *words = register_at(warp, fragment->registers[byte / 4]);
    return (u8 *)&words[number / fragment->elements] + byte % 4;
}

static void unpack(const vgpu_warp *warp, const vgpu_fragment *fragment, f64 *matrix) {
    const ptx_type type = fragment->type;
    for (u32 i = 0; i < fragment->rows * fragment->columns; i++) {
        u64 bits = 0;
        memcpy(&bits, element_bytes(warp, fragment, i), type.bits / 8);
        matrix[i] = type.kind == 'f' ? vgpu_decode_float(bits, type)
                                     : (f64)(s64)extend(bits, type.bits, type.kind == 's');
    }
}

static u64 encode_sum(f64 sum, const vgpu_matrix_product *product) {
    if (product->d.type.kind == 'f')
        return vgpu_encode_float(sum, product->d.type, ROUND_NEAREST);
    return (s64)(product->saturate ? GREATER(LESSER(sum, INT32_MAX), INT32_MIN) : sum);
}

void vgpu_multiply_matrices(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_matrix_product *product = instruction->detail;
    const u32 columns = product->d.columns, inner = product->a.columns;
    f64 a[MOST_ELEMENTS] = {0}, b[MOST_ELEMENTS] = {0}, c[MOST_ELEMENTS] = {0};
    unpack(warp, &product->a, a);
    unpack(warp, &product->b, b);
    unpack(warp, &product->c, c);
    for (u32 i = 0; i < product->d.rows * columns; i++) {
        for (u32 k = 0; k < inner; k++)
            c[i] += a[i / columns * inner + k] * b[k * columns + i % columns];
        u64 bits = encode_sum(c[i], product);
        if (mask >> i / product->d.elements & 1)
            memcpy(element_bytes(warp, &product->d, i), &bits, product->d.type.bits / 8);
    }
}
