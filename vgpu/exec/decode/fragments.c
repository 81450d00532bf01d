#include "exec/decode/fragments.h"

#include <sys/param.h>

vgpu_matrix_shape vgpu_take_shape(vgpu_decoder *d) {
    static const struct {
        const char *name;
        vgpu_matrix_shape shape;
    } SHAPES[] = {
#define SHAPE(m, n, k)                                                                             \
    {                                                                                              \
        "m" #m "n" #n "k" #k, {                                                                    \
            m, n, k, false                                                                         \
        }                                                                                          \
    }
        SHAPE(16, 16, 16), SHAPE(32, 8, 16), SHAPE(8, 32, 16), SHAPE(16, 16, 8), SHAPE(16, 8, 4),
        SHAPE(16, 8, 8),   SHAPE(16, 8, 16), SHAPE(16, 8, 32), SHAPE(16, 8, 64), SHAPE(16, 8, 128),
        SHAPE(16, 8, 256), SHAPE(8, 8, 4),   SHAPE(8, 8, 16),  SHAPE(8, 8, 32),  SHAPE(8, 8, 128),
    };
    vgpu_take(d, "sync");
    vgpu_take(d, "aligned");
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        if (vgpu_take(d, SHAPES[i].name))
            return SHAPES[i].shape;
    d->refused = true;
    return SHAPES->shape;
}

vgpu_matrix_format vgpu_take_format(vgpu_decoder *d) {
    return vgpu_need_one_of(d, "f16 bf16 tf32 f32 e4m3 e5m2 f64 s32 s8 u8 s4 u4 b1");
}

vgpu_register_list vgpu_register_list_of(vgpu_decoder *d, const ptx_operand *list, uint32_t word,
                                         bool is_result) {
    vgpu_register_list registers = {.word = word};
    const ptx_operand *items = vgpu_ptx_items(list, &registers.count);
    d->refused |= registers.count > MOST_MATRIX_REGISTERS;
    registers.count = MIN(registers.count, MOST_MATRIX_REGISTERS);
    for (uint32_t i = 0; i < registers.count; i++)
        registers.slots[i] = is_result ? vgpu_target(d, &items[i], BITS_TYPE(8 * word))
                                       : vgpu_source(d, &items[i], BITS_TYPE(8 * word));
    return registers;
}

typedef struct {
    uint32_t row, column;
} position;

static position transposed(position at) {
    return (position){at.column, at.row};
}

// `number` counts a lane's cells, through all its registers.
static position position_by_quarters(vgpu_fragment_kind kind, uint32_t lane, uint32_t number) {
    const uint32_t upper = lane / 16 * 4;
    if (kind.role == MATRIX_C && kind.format == FORMAT_F32)
        return (position){upper + (lane & 1) + (number & 2), (number & 5) + (lane & 2)};
    const bool runs_along_k =
        kind.role == MATRIX_C || kind.is_column_major == (kind.role == MATRIX_B);
    const position at =
        runs_along_k ? (position){upper + lane % 4, number} : (position){upper + number, lane % 4};
    return kind.role == MATRIX_B ? transposed(at) : at;
}

// Every other layout is made of tiles of 8 rows. Four neighbouring lanes share a row, and each has
// a run of cells from it. Tiles go down a band of `band_rows`, then along it, then to the next
// band.
static position position_in_tiles(uint32_t columns, uint32_t band_rows, uint32_t run, uint32_t lane,
                                  uint32_t number) {
    const uint32_t tile = number / run, down = band_rows / 8, along = MAX(columns / (4 * run), 1);
    return (position){tile / (down * along) * band_rows + tile % down * 8 + lane / 4,
                      (tile / down % along * 4 + lane % 4) * run + number % run};
}

// The card works out the wide shape as the transpose of the tall one, with A and B exchanged.
static position position_of(vgpu_fragment_kind kind, const vgpu_fragment *fragment, uint32_t lane,
                            uint32_t number) {
    const bool is_wide = kind.shape.n == 32;
    const uint32_t run =
        kind.role == MATRIX_C ? 2 : fragment->registers.word / fragment->cell_bytes;
    const bool is_transposed = kind.role == MATRIX_B || (kind.role == MATRIX_C && is_wide);
    const bool is_second_factor = kind.role == (is_wide ? MATRIX_A : MATRIX_B);
    const uint32_t rows = is_transposed ? fragment->columns : fragment->rows;
    const uint32_t columns = is_transposed ? fragment->rows : fragment->columns;
    const position at =
        position_in_tiles(columns, is_second_factor ? 8 : MIN(rows, 16), run, lane, number);
    return is_transposed ? transposed(at) : at;
}

uint32_t vgpu_cell_at(vgpu_fragment_kind kind, const vgpu_fragment *fragment, uint32_t byte) {
    const uint32_t word = fragment->registers.word, lane = byte / word % LANES;
    const uint32_t number = (byte / word / LANES * word + byte % word) / fragment->cell_bytes;
    const position at = kind.shape.by_quarters ? position_by_quarters(kind, lane, number)
                                               : position_of(kind, fragment, lane, number);
    const uint32_t matrix = kind.shape.by_quarters ? lane / 4 % 4 : 0;
    return (matrix * fragment->rows + at.row % fragment->rows) * fragment->columns +
           at.column % fragment->columns;
}

vgpu_fragment vgpu_fragment_in(vgpu_decoder *d, vgpu_fragment_kind kind, const ptx_operand *list,
                               bool is_result) {
    const uint32_t bits = vgpu_format_bits(kind.format), inner = kind.shape.k * MIN(bits, 8) / 8;
    uint16_t cells[MOST_CELLS] = {0};
    vgpu_fragment fragment = {.registers =
                                  vgpu_register_list_of(d, list, bits == 64 ? 8 : 4, is_result),
                              .format = kind.format,
                              .rows = kind.role == MATRIX_B ? inner : kind.shape.m,
                              .columns = kind.role == MATRIX_A ? inner : kind.shape.n,
                              .cell_bytes = MAX(bits / 8, 1)};
    const uint32_t count = fragment.rows * fragment.columns * (kind.shape.by_quarters ? 4 : 1);
    const uint32_t bytes = count * fragment.cell_bytes,
                   register_bytes = LANES * fragment.registers.word;
    d->refused |= count == 0 || count > MOST_CELLS || bytes % register_bytes != 0 ||
                  bytes > fragment.registers.count * register_bytes;
    d->refused |= kind.role == MATRIX_C && bytes != fragment.registers.count * register_bytes;
    if (d->refused)
        return fragment;
    for (uint32_t byte = 0; byte < bytes; byte += fragment.cell_bytes)
        cells[vgpu_cell_at(kind, &fragment, byte)] = byte;
    fragment.cells = vgpu_arena_copy(d->arena, cells, count, sizeof *cells);
    return fragment;
}

vgpu_instruction *vgpu_emit_matrix_collective(vgpu_decoder *d, vgpu_handler *run,
                                              const void *detail, size_t size) {
    const uint32_t members = vgpu_constant(d, ALL_LANES, 32);
    vgpu_instruction *emitted = vgpu_emit(d, run);
    emitted->control = CONTROL_COLLECTIVE;
    emitted->operands[MEMBERS] = members;
    emitted->detail = vgpu_arena_copy(d->arena, detail, 1, size);
    return emitted;
}
