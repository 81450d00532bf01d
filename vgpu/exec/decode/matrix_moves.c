// wmma.load, wmma.store, ldmatrix, stmatrix and movmatrix. Memory is reached by ordinary loads and
// stores, so that they are checked and counted like any other, and a rearrangement passes the
// bytes between the lanes that move them and the lanes that hold them.
#include <sys/param.h>

#include "exec/addresses.h"
#include "exec/decode/fragments.h"

static vgpu_register_list temporaries(vgpu_decoder *d, uint32_t count, uint32_t word) {
    vgpu_register_list list = {.count = count, .word = word};
    for (uint32_t i = 0; i < count; i++)
        list.slots[i] = vgpu_temporary(d, 8 * word);
    return list;
}

static uint32_t bytes_in(const vgpu_register_list *list) {
    return list->count * LANES * list->word;
}

static uint32_t byte_number(uint32_t word, uint32_t lane, uint32_t byte_in_lane) {
    return (byte_in_lane / word * LANES + lane) * word + byte_in_lane % word;
}

static bool transposes_squares(const uint16_t *sources, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; i++)
        if (sources[i] != sources[i - i % SQUARE_BYTES] + transposed_byte(i % SQUARE_BYTES))
            return false;
    return true;
}

// `sources` has an entry for each byte of `to`. Bytes that stay together are copied together.
static void emit_rearrangement(vgpu_decoder *d, vgpu_register_list to, vgpu_register_list from,
                               const uint16_t *sources) {
    const uint32_t bytes = bytes_in(&to);
    uint32_t unit = LANES * to.word;
    const bool transposes = unit == SQUARE_BYTES && transposes_squares(sources, bytes);
    for (uint32_t i = 1; i < bytes && !transposes; i++)
        while (i % unit && sources[i] != sources[i - 1] + 1)
            unit /= 2;
    uint16_t *firsts = vgpu_arena_take(d->arena, bytes / unit, sizeof *firsts);
    for (size_t i = 0; i < bytes / unit; i++)
        firsts[i] = sources[i * unit];
    const vgpu_rearrangement how = {to, from, unit, transposes, firsts};
    vgpu_emit_matrix_collective(d, vgpu_rearrange, &how, sizeof how);
}

// WMMA. In memory a matrix is lines, which are its rows or its columns. As on a card, one access
// covers a tile of several lines, in which each lane moves `piece` bytes.
typedef struct {
    vgpu_fragment_kind kind;
    vgpu_fragment fragment;
    uint32_t piece, pieces_across, tile_lines, tiles_across, tiles;
} transfer;

static void divide_into_tiles(transfer *t) {
    const vgpu_fragment *fragment = &t->fragment;
    const uint32_t lines = t->kind.is_column_major ? fragment->columns : fragment->rows;
    const uint32_t line_bytes = fragment->rows * fragment->columns * fragment->cell_bytes / lines;
    t->piece = t->kind.role == MATRIX_C ? 2 * fragment->cell_bytes : fragment->registers.word;
    t->pieces_across = MIN(line_bytes / t->piece, 4);
    if (lines * t->pieces_across < LANES)
        t->pieces_across = LANES / lines;
    t->tile_lines = LANES / t->pieces_across;
    t->tiles_across = line_bytes / t->piece / t->pieces_across;
    t->tiles = lines / t->tile_lines * t->tiles_across;
}

// Where a byte of a cell is, among the registers that the accesses use.
static uint32_t moved_byte(const transfer *t, uint32_t cell, uint32_t byte) {
    const uint32_t row = cell / t->fragment.columns, column = cell % t->fragment.columns;
    const uint32_t line = t->kind.is_column_major ? column : row;
    const uint32_t offset =
        (t->kind.is_column_major ? row : column) * t->fragment.cell_bytes + byte;
    const uint32_t piece = offset / t->piece;
    const uint32_t tile = line / t->tile_lines * t->tiles_across + piece / t->pieces_across;
    const uint32_t lane = line % t->tile_lines * t->pieces_across + piece % t->pieces_across;
    return byte_number(t->fragment.registers.word, lane, tile * t->piece + offset % t->piece);
}

static void rearrange_fragment(vgpu_decoder *d, const transfer *t, vgpu_register_list moved,
                               bool stores) {
    const vgpu_fragment *fragment = &t->fragment;
    uint16_t sources[MOST_MATRIX_BYTES] = {0};
    for (uint32_t held = 0; held < bytes_in(&fragment->registers); held++) {
        const uint32_t byte = held % fragment->cell_bytes;
        const uint32_t in_memory =
            moved_byte(t, vgpu_cell_at(t->kind, fragment, held - byte), byte);
        sources[stores ? in_memory : held] = stores ? held : in_memory;
    }
    emit_rearrangement(d, stores ? moved : fragment->registers,
                       stores ? fragment->registers : moved, sources);
}

// a * b + c, with 32 bits in a and b, and as many in c as an address has.
static uint32_t add_product(vgpu_decoder *d, uint32_t a, uint32_t b, uint32_t c, uint32_t bits) {
    return vgpu_apply(d, bits == 64 ? "mad_wide_u32" : "mad_lo_b32", vgpu_temporary(d, bits), a, b,
                      c);
}

static uint32_t with_constant(vgpu_decoder *d, const char *operation, uint32_t a, uint32_t b) {
    return vgpu_apply(d, operation, vgpu_temporary(d, 32), a, vgpu_constant(d, b, 32), 0);
}

static uint32_t lane_number(vgpu_decoder *d) {
    return vgpu_source(d, &(ptx_operand){.kind = PTX_SPECIAL, .name = "%laneid"}, BITS_TYPE(32));
}

// As a ptx_type has it. Explanations show what has the kind 'b' as plain bits.
static char element_kind(vgpu_matrix_format format) {
    if (format == FORMAT_S8 || format == FORMAT_S32)
        return 's';
    return format == FORMAT_F16 || format == FORMAT_TF32 || format == FORMAT_F32 ||
                   format == FORMAT_F64
               ? 'f'
               : 'b';
}

static void emit_tiles(vgpu_decoder *d, const transfer *t, const vgpu_register_list *moved,
                       bool stores) {
    const int space = vgpu_take_space(d);
    const uint32_t bits = space == PTX_SHARED ? 32 : 64,
                   element_bits = vgpu_format_bits(t->kind.format);
    const ptx_operand *matrix = vgpu_operand(d, stores ? 0 : 1);
    const uint32_t line_cells = t->kind.is_column_major ? t->fragment.rows : t->fragment.columns;
    const uint32_t stride = d->instruction->operand_count > 2
                                ? vgpu_source(d, vgpu_operand(d, 2), BITS_TYPE(32))
                                : vgpu_constant(d, line_cells * 8 / MIN(element_bits, 8), 32);
    uint64_t offset;
    const uint32_t base = vgpu_address_base(d, matrix, 64, &offset);
    if (space < 0 && matrix->kind == PTX_VARIABLE && matrix->variable->space == PTX_SHARED)
        offset += SHARED_WINDOW;
    vgpu_instruction *check = vgpu_emit(d, vgpu_check_matrix_place);
    check->operands[1] = base;
    check->operands[2] = stride;
    check->immediate = offset;
    check->detail = vgpu_arena_copy(d->arena, &t->fragment, 1, sizeof t->fragment);

    const uint32_t stride_bytes =
        element_bits < 8 ? with_constant(d, "shr_b32", stride, __builtin_ctz(8 / element_bits))
                         : with_constant(d, "mul_lo_b32", stride, element_bits / 8);
    // An odd stride has been reported. It makes a card move the wrong elements, but not fault.
    const uint32_t pitch = with_constant(d, "and_b32", stride_bytes, -t->piece);
    const uint32_t line =
        with_constant(d, "shr_b32", lane_number(d), __builtin_ctz(t->pieces_across));
    const uint32_t piece = with_constant(d, "and_b32", lane_number(d), t->pieces_across - 1);
    uint32_t address =
        bits == 64 ? base : vgpu_apply(d, "cvt_u32_u64", vgpu_temporary(d, 32), base, 0, 0);
    address = add_product(d, line, pitch, address, bits);
    address = add_product(d, piece, vgpu_constant(d, t->piece, 32), address, bits);
    const vgpu_site site = {.kind = stores ? ACCESS_STORE : ACCESS_LOAD,
                            .size = t->piece,
                            .elements = t->piece / moved->word,
                            .part_size = t->fragment.cell_bytes,
                            .type = element_kind(t->kind.format)};
    for (size_t tile = 0; tile < t->tiles; tile++) {
        if (tile && tile % t->tiles_across == 0)
            address = add_product(d, pitch, vgpu_constant(d, t->tile_lines, 32), address, bits);
        const uint64_t across = tile % t->tiles_across * t->pieces_across * t->piece;
        memcpy(vgpu_emit_access(d, site, space, address, offset + across)->operands,
               moved->slots + tile * site.elements, site.elements * sizeof *moved->slots);
    }
}

// wmma.load fragment, [address] (, stride)?        wmma.store [address], fragment (, stride)?
static void decode_transfer(vgpu_decoder *d, bool stores) {
    transfer t = {.kind = {vgpu_take_shape(d)}};
    const int role = vgpu_need_one_of(d, "a b c d");
    t.kind.role = MIN(role, MATRIX_C);
    t.kind.format = vgpu_take_format(d);
    t.kind.is_column_major = vgpu_need_one_of(d, "row col");
    t.fragment = vgpu_fragment_in(d, t.kind, vgpu_operand(d, stores ? 1 : 0), !stores);
    d->refused |= t.kind.role == MATRIX_C && t.fragment.cell_bytes < 2;
    if (d->refused)
        return;
    divide_into_tiles(&t);
    const uint32_t word = t.fragment.registers.word;
    const vgpu_register_list moved = temporaries(d, t.tiles * t.piece / word, word);
    if (stores)
        rearrange_fragment(d, &t, moved, true);
    emit_tiles(d, &t, &moved, stores);
    if (!stores)
        rearrange_fragment(d, &t, moved, false);
}

void vgpu_decode_wmma(vgpu_decoder *d) {
    if (vgpu_take(d, "mma"))
        vgpu_decode_matrix_product(d);
    else
        decode_transfer(d, vgpu_need_one_of(d, "load store"));
}

// The others work on squares of 8 by 8 half words. A register holds one, with a row in four lanes.
enum { SIDE = 8, ROW_BYTES = 16 };

static void take_square(vgpu_decoder *d) {
    vgpu_need_one_of(d, "sync");
    vgpu_need_one_of(d, "aligned");
    vgpu_need_one_of(d, "m8n8");
    vgpu_need_one_of(d, "b16");
}

// Each of the first lanes moves the row whose address it gives, eight lanes for each square.
static void emit_rows(vgpu_decoder *d, const vgpu_register_list *rows, uint32_t squares,
                      bool stores) {
    const uint32_t guard = d->guard;
    const int8_t guard_flip = d->guard_flip;
    const uint32_t has_row = vgpu_apply(d, "setp_lt_u32", vgpu_temporary(d, 1), lane_number(d),
                                        vgpu_constant(d, (uint64_t)squares * SIDE, 32), 0);
    // This replaces the instruction's own guard, so it must include it, and be set in every lane.
    d->guard = ALWAYS;
    d->guard_flip = 0;
    const uint32_t passes =
        guard_flip ? vgpu_apply(d, "not_pred", vgpu_temporary(d, 1), guard, 0, 0) : guard;
    d->guard = vgpu_apply(d, "and_pred", has_row, has_row, passes, 0);
    const vgpu_site site = {
        .kind = stores ? ACCESS_STORE : ACCESS_LOAD, .size = ROW_BYTES, .elements = 4, .type = 'b'};
    vgpu_emit_access_at(d, site, vgpu_take_space(d), vgpu_operand(d, stores ? 0 : 1), rows->slots);
    d->guard = guard;
    d->guard_flip = guard_flip;
}

// ldmatrix squares, [row]        stmatrix [row], squares
void vgpu_decode_square_access(vgpu_decoder *d) {
    const bool stores = vgpu_opcode_is(d, "stmatrix"), transposes = vgpu_take(d, "trans");
    const vgpu_register_list squares =
        vgpu_register_list_of(d, vgpu_operand(d, stores ? 1 : 0), 4, !stores);
    const vgpu_register_list rows = temporaries(d, ROW_BYTES / 4, 4);
    take_square(d);
    d->refused |= squares.count != 1U << vgpu_need_one_of(d, "x1 x2 x4");
    if (d->refused)
        return;
    // The lanes that store no row may get any bytes, but whole words are quicker to copy.
    uint16_t sources[4 * SQUARE_BYTES];
    for (uint32_t byte = 0; byte < COUNT_OF(sources); byte++)
        sources[byte] = byte % 4;
    for (uint32_t held = 0; held < bytes_in(&squares); held++) {
        const uint32_t byte =
            transposes ? transposed_byte(held % SQUARE_BYTES) : held % SQUARE_BYTES;
        const uint32_t moved =
            byte_number(4, held / SQUARE_BYTES * SIDE + byte / ROW_BYTES, byte % ROW_BYTES);
        sources[stores ? moved : held] = stores ? held : moved;
    }
    if (stores)
        emit_rearrangement(d, rows, squares, sources);
    emit_rows(d, &rows, squares.count, stores);
    if (!stores)
        emit_rearrangement(d, squares, rows, sources);
}

void vgpu_decode_transposition(vgpu_decoder *d) {
    const vgpu_register_list to = vgpu_register_list_of(d, vgpu_operand(d, 0), 4, true);
    const vgpu_register_list from = vgpu_register_list_of(d, vgpu_operand(d, 1), 4, false);
    take_square(d);
    d->refused |= !vgpu_take(d, "trans") || to.count != 1 || from.count != 1;
    if (d->refused)
        return;
    uint16_t sources[SQUARE_BYTES];
    for (uint32_t byte = 0; byte < SQUARE_BYTES; byte++)
        sources[byte] = transposed_byte(byte);
    emit_rearrangement(d, to, from, sources);
}
