// The instructions on whole matrices, apart from the arithmetic, which is in products.c.
#include "exec/ops/matrix.h"

#include "exec/addresses.h"
#include "exec/events.h"
#include "exec/variants.h"

uint32_t vgpu_format_bits(vgpu_matrix_format format) {
    static const uint8_t BITS[] = {
        [FORMAT_F16] = 16, [FORMAT_BF16] = 16, [FORMAT_TF32] = 32, [FORMAT_F32] = 32,
        [FORMAT_E4M3] = 8, [FORMAT_E5M2] = 8,  [FORMAT_F64] = 64,  [FORMAT_S32] = 32,
        [FORMAT_S8] = 8,   [FORMAT_U8] = 8,    [FORMAT_S4] = 4,    [FORMAT_U4] = 4,
        [FORMAT_B1] = 1};
    return BITS[format];
}

uint64_t vgpu_product_operations(const vgpu_matrix_product *product) {
    const vgpu_fragment *a = &product->a;
    const uint32_t inner = a->columns * a->cell_bytes * 8 / vgpu_format_bits(a->format);
    return 2ULL * product->matrices * a->rows * inner * product->b.columns;
}

// A nibble of metadata tells which half of a chunk is there: as two indices of 2 bits, or for TF32
// as those of the one element's two halves. Four lanes hold the nibbles of rows r and r + 8, and if
// fewer are needed, the selector says which of them do.
static uint32_t nibble_of_chunk(const vgpu_warp *warp, const vgpu_matrix_product *product,
                                uint32_t row, uint32_t chunk, uint32_t chunks) {
    const uint32_t *words = register_at(warp, product->metadata);
    const uint32_t first = row % 8 * 4 + product->selector * (chunks / 4) % 4,
                   is_lower_row = row / 8;
    if (product->a.cell_bytes == 1)
        return words[(first + chunk / 8 * 2 + is_lower_row) % LANES] >> chunk % 8 * 4 & 15;
    return words[first + chunk / 4] >> (is_lower_row * 16 + chunk % 4 * 4) & 15;
}

void vgpu_pick_rows(const vgpu_warp *warp, const vgpu_matrix_product *product,
                    uint8_t picks[MOST_CELLS]) {
    const uint32_t columns = product->a.columns, kept = product->a.format == FORMAT_TF32 ? 1 : 2;
    if (!product->metadata) {
        const uint32_t cells = product->a.rows * columns;
        for (uint32_t i = 0; i < cells; i++)
            picks[i] = i & (columns - 1); // a power of two
        return;
    }
    for (uint32_t row = 0; row < product->a.rows; row++, picks += columns) {
        for (uint32_t k = 0; k < columns; k++) {
            const uint32_t chunk = k / kept,
                           nibble = nibble_of_chunk(warp, product, row, chunk, columns / kept);
            picks[k] =
                kept == 1 ? 2 * chunk + nibble % 4 / 2 : 4 * chunk + (nibble >> k % 2 * 2 & 3);
        }
    }
}

void vgpu_multiply_matrices(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    if (mask != ALL_LANES)
        vgpu_on_partial_warp(warp, instruction, mask);
    gpu_of(warp)->variant->multiply(warp, instruction->detail, mask);
}

HOT void copy_units(uint8_t *to, const uint8_t *from, const vgpu_rearrangement *how, size_t unit) {
    const size_t count = (size_t)how->to.count * LANES * how->to.word / unit;
    const uint16_t *sources = how->sources;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * unit, from + sources[i], unit);
}

HOT void transpose_square(uint8_t *to, const uint8_t *from) {
    vgpu_vector even_rows[QUAD_WORDS], odd_rows[QUAD_WORDS];
    FOR_EACH_IN_QUAD (i) {
        even_rows[i] = repeated_quad(from + 2UL * i * QUAD_BYTES);
        odd_rows[i] = repeated_quad(from + (2UL * i + 1) * QUAD_BYTES);
    }
    transpose_quads(even_rows);
    transpose_quads(odd_rows);
    FOR_EACH_IN_QUAD (i) {
        const vgpu_vector even = (even_rows[i] & 0xFFFF) | odd_rows[i] << 16;
        const vgpu_vector odd = even_rows[i] >> 16 | (odd_rows[i] & 0xFFFF0000);
        memcpy(to + 2UL * i * QUAD_BYTES, &even, QUAD_BYTES);
        memcpy(to + (2UL * i + 1) * QUAD_BYTES, &odd, QUAD_BYTES);
    }
}

void vgpu_rearrange(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_rearrangement *how = instruction->detail;
    uint8_t from[MOST_MATRIX_BYTES], to[MOST_MATRIX_BYTES];
    if (mask != ALL_LANES)
        vgpu_on_partial_warp(warp, instruction, mask);
    read_registers(warp, &how->from, from);
    if (how->transposes)
        for (size_t i = 0; i < how->to.count; i++)
            transpose_square(to + i * SQUARE_BYTES, from + how->sources[i]);
    else if (how->unit == SQUARE_BYTES)
        copy_units(to, from, how, SQUARE_BYTES);
    else if (how->unit == 1)
        copy_units(to, from, how, 1);
    else if (how->unit == 2)
        copy_units(to, from, how, 2);
    else if (how->unit == 4)
        copy_units(to, from, how, 4);
    else
        copy_units(to, from, how, how->unit);
    write_registers(warp, &how->to, to, mask);
}

static void check_same_matrix(const vgpu_warp *warp, const vgpu_instruction *instruction,
                              uint32_t mask) {
    const uint64_t *addresses = double_words_of(warp, instruction, 1);
    const uint32_t *strides = words_of(warp, instruction, 2), first = first_lane(mask);
    uint64_t differences = 0;
    FOR_ALL_LANES (lane)
        differences |= (addresses[lane] ^ addresses[first]) | (strides[lane] ^ strides[first]);
    FOR_EACH_LANE (lane, differences ? mask : 0) {
        if (addresses[lane] != addresses[first] || strides[lane] != strides[first]) {
            vgpu_on_different_matrices(warp, instruction, first, lane);
            return;
        }
    }
}

void vgpu_check_matrix_place(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_fragment *fragment = instruction->detail;
    const uint32_t lane = first_lane(mask), bits = vgpu_format_bits(fragment->format);
    const uint64_t address = double_words_of(warp, instruction, 1)[lane] + instruction->immediate;
    const uint64_t stride = (uint64_t)words_of(warp, instruction, 2)[lane] * bits / 8;
    check_same_matrix(warp, instruction, mask);
    if (address % MATRIX_ALIGNMENT == 0 && stride % MATRIX_ALIGNMENT == 0)
        return;
    vgpu_on_misaligned_matrix(warp, instruction, lane, address, stride);
    // In global memory a card gets by, as long as each of the accesses that follow is aligned.
    if (in_window(address, SHARED_WINDOW) || in_window(address, 0))
        vgpu_stop(warp, VGPU_MISALIGNED_ADDRESS);
}

// Labels by register and lane, in the order of a list's bytes.
typedef struct {
    const vgpu_labelling *labelling;
    const vgpu_register_list *list;
    uint32_t labels[MOST_MATRIX_REGISTERS * LANES];
} result_labels;

static void add_label(result_labels *result, uint32_t byte, const vgpu_register_list *from,
                      uint32_t from_byte) {
    const vgpu_labelling *labelling = result->labelling;
    uint32_t *label = &result->labels[byte / result->list->word];
    *label = labelling->join(labelling->context, *label,
                             labelling->get(labelling->context, register_of_byte(from, from_byte)));
}

static void label_product(const vgpu_warp *warp, const vgpu_matrix_product *product,
                          result_labels *result) {
    const vgpu_fragment *a = &product->a, *b = &product->b, *c = &product->c;
    uint8_t picks[MOST_CELLS] = {0};
    vgpu_pick_rows(warp, product, picks);
    for (uint32_t i = 0; i < product->matrices * c->rows * c->columns; i++) {
        const uint32_t byte = product->d.cells[i], row = i / c->columns, matrix = row / c->rows;
        add_label(result, byte, &c->registers, c->cells[i]);
        for (uint32_t k = 0; k < a->columns; k++) {
            const uint32_t b_row = matrix * b->rows + picks[row % c->rows * a->columns + k];
            add_label(result, byte, &a->registers, a->cells[row * a->columns + k]);
            add_label(result, byte, &b->registers, b->cells[b_row * b->columns + i % c->columns]);
        }
    }
}

void vgpu_pass_labels(const vgpu_warp *warp, const vgpu_instruction *collective,
                      const vgpu_labelling *labelling) {
    result_labels result = {.labelling = labelling};
    if (collective->run == vgpu_multiply_matrices) {
        const vgpu_matrix_product *product = collective->detail;
        result.list = &product->d.registers;
        label_product(warp, product, &result);
    } else {
        const vgpu_rearrangement *how = collective->detail;
        result.list = &how->to;
        for (uint32_t byte = 0; byte < how->to.count * LANES * how->to.word; byte++) {
            const uint32_t in_unit = byte % how->unit;
            add_label(&result, byte, &how->from,
                      how->sources[byte / how->unit] +
                          (how->transposes ? transposed_byte(in_unit) : in_unit));
        }
    }
    for (uint32_t i = 0; i < result.list->count * LANES; i++)
        labelling->set(labelling->context, register_of_byte(result.list, i * result.list->word),
                       result.labels[i]);
}
