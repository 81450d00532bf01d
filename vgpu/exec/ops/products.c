// The arithmetic of tensor cores, bit for bit as an H200 does it. Compiled for each vector
// instruction set: the innermost loops run along a row of the result.
#include <fenv.h>

#include "exec/ops/sums.h"

enum { MOST_RESULTS = 256, MOST_COLUMNS = 32 };

// One matrix of each operand, with a cell in each word. The result replaces `c`.
typedef struct {
    uint32_t rows, columns; // of `c`
    // The cells in a row of `a` and in a column of `b`, which differ if `a` is sparse.
    uint32_t inner, b_rows;
    u32 a[MOST_CELLS], b[MOST_CELLS], c[MOST_RESULTS];
    u8 picks[MOST_CELLS];
} operands;

HOT void gather(const vgpu_warp *warp, const vgpu_fragment *fragment, u32 matrix, u32 *cells) {
    u8 bytes[MOST_MATRIX_BYTES];
    const u32 count = fragment->rows * fragment->columns,
              keep = ~0U >> (32 - 8 * fragment->cell_bytes);
    const u16 *places = fragment->cells + (size_t)matrix * count;
    read_registers(warp, &fragment->registers, bytes);
    // A cell lies within one word, whose neighbours in it are shifted and masked away.
    // Every fragment has a whole number of cells for each lane.
    for (u32 first = 0; first < count; first += LANES, places += LANES, cells += LANES) {
        u32 offsets[LANES], words[LANES];
        FOR_ALL_LANES (i)
            offsets[i] = places[i] & ~3U;
        gather_words(words, bytes, offsets, sizeof bytes);
        FOR_ALL_LANES (i)
            cells[i] = words[i] >> places[i] % 4 * 8 & keep;
    }
}

HOT void scatter(const vgpu_fragment *fragment, u32 matrix, const u32 *cells, u8 *bytes) {
    const u32 count = fragment->rows * fragment->columns;
    const u16 *places = fragment->cells + (size_t)matrix * count;
    if (fragment->cell_bytes == 2) {
        for (u32 i = 0; i < count; i++)
            *(u16 *)(bytes + places[i]) = cells[i];
        return;
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        *(u32 *)(bytes + places[i]) = cells[i];
}

// Integers

// Of the one or two elements in a byte.
HOT s32 integer_in(u32 cell, vgpu_matrix_format format, u32 element) {
    const u32 bits = format >= FORMAT_S4 ? 4 : 8;
    const s32 sign = format == FORMAT_S8 || format == FORMAT_S4 ? 1 << (bits - 1) : 0;
    return ((s32)(cell >> element * bits & ((1U << bits) - 1)) ^ sign) - sign;
}

static void multiply_integers(const vgpu_matrix_product *product, operands *o) {
    const vgpu_matrix_format a_format = product->a.format, b_format = product->b.format;
    const u32 columns = o->columns;
    for (u32 row = 0; row < o->rows; row++) {
        s32 sums[MOST_COLUMNS] = {0};
        for (u32 k = row * o->inner; k < (row + 1) * o->inner; k++) {
            const u32 a = o->a[k], *b = o->b + (size_t)o->picks[k] * columns;
            for (u32 j = 0; a_format == FORMAT_B1 && j < columns; j++)
                sums[j] += __builtin_popcount(product->counts_differences ? a ^ b[j] : a & b[j]);
            const u32 elements = a_format == FORMAT_B1 ? 0 : a_format >= FORMAT_S4 ? 2 : 1;
            for (u32 element = 0; element < elements; element++)
                for (u32 j = 0; j < columns; j++)
                    sums[j] +=
                        integer_in(a, a_format, element) * integer_in(b[j], b_format, element);
        }
        for (u32 j = 0; j < columns; j++) {
            const s64 sum = (s64)(s32)o->c[row * columns + j] + sums[j];
            o->c[row * columns + j] =
                product->saturate ? GREATER(LESSER(sum, INT32_MAX), INT32_MIN) : sum;
        }
    }
}

// Floating point, below double precision (sums.h)

enum { ZERO_EXPONENT = -1000, LEAST_EXPONENT = -133 };

typedef struct {
    f32 significands[MOST_CELLS]; // with their signs; infinities and NaNs are themselves
    s32 exponents[MOST_CELLS];
    bool all_finite;
} split_numbers;

// `dropped` bits at the bottom are ignored.
HOT void split_as(split_numbers *to, const u32 *cells, u32 count, u32 exponent_bits,
                  u32 fraction_bits, u32 dropped) {
    const u32 ones = (1U << exponent_bits) - 1;
    u32 any_special = 0;
    for (u32 i = 0; i < count; i++) {
        const u32 bits = cells[i] >> dropped, field = bits >> fraction_bits & ones;
        const u32 fraction = bits & ((1U << fraction_bits) - 1),
                  sign = bits >> (exponent_bits + fraction_bits) << 31;
        const s32 whole = (s32)(fraction | (field ? 1U << fraction_bits : 0));
        const u32 finite = bits_of_f32((f32)whole / (f32)(1U << fraction_bits));
        to->significands[i] = f32_of_bits(sign | (field == ones ? 0x7F800000 | fraction : finite));
        to->exponents[i] = whole ? (s32)(GREATER(field, 1) - ones / 2) : ZERO_EXPONENT;
        any_special |= field == ones;
    }
    to->all_finite = !any_special;
}

static void split(split_numbers *to, const u32 *cells, u32 count, vgpu_matrix_format format) {
    if (format == FORMAT_BF16)
        split_as(to, cells, count, 8, 7, 0);
    else if (format == FORMAT_TF32)
        split_as(to, cells, count, 8, 10, 13);
    else if (format == FORMAT_F32)
        split_as(to, cells, count, 8, 23, 0);
    else
        split_as(to, cells, count, 5, 10, 0);
}

// A term in units of the last kept bit. `below` is how far its exponent is from the largest.
HOT s32 aligned(f32 significand, s32 below) {
    return (s32)(significand * f32_of_bits((u32)(127 + KEPT_BITS - LESSER(below, 64)) << 23));
}

HOT u32 chopped_to_single(f64 sum) {
    const f64 denormal =
        (f64)(s32)(LESSER(fabs(sum), 0x1p-126) * 0x1p149) * copysign(0x1p-149, sum);
    return bits_of_f32((f32)(fabs(sum) < 0x1p-126 ? denormal : chopped(sum)) + 0.0F);
}

typedef struct {
    const operands *o;
    split_numbers a, b, c;
    u32 first, end; // the block's cells in each row of `a`
} block;

HOT void sum_row(const block *terms, u32 row, u32 columns, f64 *sums) {
    const u32 first = row * terms->o->inner + terms->first,
              end = row * terms->o->inner + terms->end;
    s32 largest[MOST_COLUMNS], parts[2][MOST_COLUMNS]; // all the terms together would overflow
    for (u32 j = 0; j < columns; j++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all of c was split
        largest[j] = GREATER(terms->c.exponents[row * columns + j], LEAST_EXPONENT);
    for (u32 k = first; k < end; k++) {
        const s32 *exponents = terms->b.exponents + (size_t)terms->o->picks[k] * columns;
        for (u32 j = 0; j < columns; j++)
            largest[j] = GREATER(largest[j], terms->a.exponents[k] + exponents[j]);
    }
    for (u32 j = 0; j < columns; j++) {
        const u32 i = row * columns + j;
        parts[0][j] = aligned(terms->c.significands[i], largest[j] - terms->c.exponents[i]);
        parts[1][j] = 0;
    }
    for (u32 k = first; k < end; k += 2) {
        for (u32 part = 0; part < 2; part++) {
            const size_t b = (size_t)terms->o->picks[k + part] * columns;
            const f32 significand = terms->a.significands[k + part];
            const s32 exponent = terms->a.exponents[k + part];
            for (u32 j = 0; j < columns; j++)
                parts[part][j] += aligned(significand * terms->b.significands[b + j],
                                          largest[j] - exponent - terms->b.exponents[b + j]);
        }
    }
    for (u32 j = 0; j < columns; j++)
        sums[j] = ((f64)parts[0][j] + parts[1][j]) * power_of_two(largest[j] - KEPT_BITS);
}

// Where an infinity or a NaN takes part, the significands alone give the result.
static void put_special_results(const block *terms, u32 *results, bool to_halves) {
    const operands *o = terms->o;
    for (u32 i = 0; i < o->rows * o->columns; i++) {
        const u32 start = i / o->columns * o->inner;
        f32 sum = terms->c.significands[i];
        for (u32 k = start + terms->first; k < start + terms->end; k++)
            sum += terms->a.significands[k] *
                   terms->b.significands[o->picks[k] * o->columns + i % o->columns];
        if (!isfinite(sum))
            results[i] =
                vgpu_encode_float(sum, (ptx_type){'f', to_halves ? 16 : 32, false}, ROUND_NEAREST);
    }
}

static void sum_block(const block *terms, u32 *results, bool to_halves) {
    const u32 rows = terms->o->rows, columns = terms->o->columns;
    f64 sums[MOST_RESULTS];
    // With a constant width, the loops along a row become single vector instructions.
    for (size_t row = 0; row < rows; row++) {
        if (columns == 8)
            sum_row(terms, row, 8, sums + row * 8);
        else if (columns == 16)
            sum_row(terms, row, 16, sums + row * 16);
        else
            sum_row(terms, row, 32, sums + row * 32);
    }
    for (u32 i = 0; i < rows * columns; i++)
        results[i] = to_halves ? rounded_to_half(sums[i]) : chopped_to_single(sums[i]);
    if (!terms->a.all_finite || !terms->b.all_finite || !terms->c.all_finite)
        put_special_results(terms, results, to_halves);
}

// Adds the products to `c`, a block at a time. The result is in the format of `c`.
static void sum_blocks(operands *o, vgpu_matrix_format factors, vgpu_matrix_format sums,
                       u32 block_size) {
    block terms;
    terms.o = o;
    split(&terms.a, o->a, o->rows * o->inner, factors);
    split(&terms.b, o->b, o->b_rows * o->columns, factors);
    for (terms.first = 0; terms.first < o->inner; terms.first = terms.end) {
        terms.end = LESSER(terms.first + block_size, o->inner);
        split(&terms.c, o->c, o->rows * o->columns, sums);
        sum_block(&terms, o->c, sums == FORMAT_F16);
    }
}

// The other forms have no hardware of their own. These are the steps that a card's assembler puts
// in their place.

static ptx_type type_of(vgpu_matrix_format format) {
    return (ptx_type){format == FORMAT_E4M3 ? 'E' : 'f', vgpu_format_bits(format), false};
}

static f32 value_of(u32 cell, vgpu_matrix_format format) {
    return (f32)vgpu_decode_float(cell, type_of(format));
}

static void convert_cells(u32 *cells, u32 count, vgpu_matrix_format from, vgpu_matrix_format to) {
    for (u32 i = 0; i < count && from != to; i++)
        cells[i] = vgpu_encode_float(value_of(cells[i], from), type_of(to), ROUND_NEAREST);
}

static void multiply_into_other_format(const vgpu_matrix_product *product, operands *o) {
    convert_cells(o->c, o->rows * o->columns, product->c.format, FORMAT_F32);
    sum_blocks(o, product->a.format, FORMAT_F32, product->block);
    convert_cells(o->c, o->rows * o->columns, FORMAT_F32, product->d.format);
}

// FP8 becomes halves. The lower pair of each register goes into one product and the upper pair
// into a second, and `c` is added afterwards.
static void multiply_fp8(const vgpu_matrix_product *product, operands *o) {
    const operands given = *o;
    const vgpu_matrix_format sums = product->d.format;
    for (u32 i = 0; i < o->rows * o->inner; i++) {
        const u32 k = i % o->inner, place = i - k + k / 2 % 2 * (o->inner / 2) + k / 4 * 2 + k % 2;
        o->a[place] = given.a[i];
        o->picks[place] = given.picks[i];
    }
    convert_cells(o->a, o->rows * o->inner, product->a.format, FORMAT_F16);
    convert_cells(o->b, o->b_rows * o->columns, product->b.format, FORMAT_F16);
    memset(o->c, 0, sizeof o->c);
    sum_blocks(o, FORMAT_F16, sums, LESSER(o->inner / 2, product->block));
    for (u32 i = 0; i < o->rows * o->columns; i++) {
        const f64 sum = (f64)value_of(o->c[i], sums) + value_of(given.c[i], product->c.format);
        o->c[i] = vgpu_encode_float(sum, type_of(sums), ROUND_NEAREST);
    }
}

// The oldest shape is ordinary arithmetic in singles, in which each product is exact.
static void multiply_quarter(const vgpu_matrix_product *product, operands *o) {
    for (u32 i = 0; i < o->rows * o->columns; i++) {
        const f32 c = value_of(o->c[i], product->c.format);
        f32 terms[4];
        for (u32 k = 0; k < 4; k++)
            terms[k] = value_of(o->a[i / o->columns * 4 + k], FORMAT_F16) *
                       value_of(o->b[k * o->columns + i % o->columns], FORMAT_F16);
        const f32 sum = product->d.format == FORMAT_F16
                            ? (c + (terms[0] + terms[1])) + (terms[2] + terms[3])
                            : c + (0 + terms[0] + terms[1] + terms[2] + terms[3]);
        o->c[i] = vgpu_encode_float(sum, type_of(product->d.format), ROUND_NEAREST);
    }
}

// Doubles are a chain of fused multiply-adds.
static void multiply_doubles(vgpu_warp *warp, const vgpu_matrix_product *product, u8 *results) {
    static const int MODES[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const u32 columns = product->d.columns, inner = product->a.columns;
    f64 a[MOST_MATRIX_BYTES / 8], b[MOST_MATRIX_BYTES / 8], c[MOST_MATRIX_BYTES / 8];
    read_registers(warp, &product->a.registers, (u8 *)a);
    read_registers(warp, &product->b.registers, (u8 *)b);
    read_registers(warp, &product->c.registers, (u8 *)c);
    if (product->rounding != ROUND_NEAREST)
        fesetround(MODES[product->rounding]);
    for (u32 i = 0; i < product->d.rows * columns; i++) {
        f64 sum = c[product->c.cells[i] / 8];
        for (u32 k = 0; k < inner; k++) {
            const f64 x = a[product->a.cells[i / columns * inner + k] / 8];
            const f64 y = b[product->b.cells[k * columns + i % columns] / 8];
            sum = propagate(fma(x, y, sum), x, y, sum);
        }
        *(f64 *)(results + product->d.cells[i]) = sum;
    }
    if (product->rounding != ROUND_NEAREST)
        fesetround(FE_TONEAREST);
}

static void multiply_one(const vgpu_warp *warp, const vgpu_matrix_product *product, u32 matrix,
                         u8 *results) {
    operands o;
    o.rows = product->d.rows;
    o.columns = product->d.columns;
    o.inner = product->a.columns;
    o.b_rows = product->b.rows;
    gather(warp, &product->a, matrix, o.a);
    gather(warp, &product->b, matrix, o.b);
    gather(warp, &product->c, matrix, o.c);
    vgpu_pick_rows(warp, product, o.picks);
    if (product->d.format == FORMAT_S32)
        multiply_integers(product, &o);
    else if (product->matrices > 1)
        multiply_quarter(product, &o);
    else if (product->a.cell_bytes == 1)
        multiply_fp8(product, &o);
    else if (product->c.format != product->d.format)
        multiply_into_other_format(product, &o);
    else
        sum_blocks(&o, product->a.format, product->d.format, product->block);
    scatter(&product->d, matrix, o.c, results);
}

void WIDE(vgpu_multiply)(vgpu_warp *warp, const vgpu_matrix_product *product, uint32_t mask) {
    alignas(64) u8 results[MOST_MATRIX_BYTES];
    if (product->d.format == FORMAT_F64)
        multiply_doubles(warp, product, results);
    else if (!WIDE(vgpu_multiply_halves)(warp, product, results))
        for (u32 matrix = 0; matrix < product->matrices; matrix++)
            multiply_one(warp, product, matrix, results);
    write_registers(warp, &product->d.registers, results, mask);
}
