// Multiplies dense matrices of halves where they lie in the lanes. Compiled for each vector
// instruction set.
//
// The product of two halves is exactly a single, and unless `c` is extreme, one factor aligns all
// the terms of a sum (sums.h).
//
// Every matrix is made of squares of 8 by 8. A register holds a square of the left factor with a
// row in each quad, and one of the right factor with a column in each. Each lane has two neighbours
// along k. A square of the result also has a row in each quad, and two neighbours in each lane.
#include "exec/ops/sums.h"
#include "exec/quads.h"

enum { SIDE = 8, MOST_SQUARES = 4, MOST_DEPTH = 2, VECTORS = LANES / VECTOR_WORDS };
enum { HALF_BIAS = 15, SINGLE_BIAS = 127, WIDEST_ALIGNMENT = 60 };

// An exponent takes a byte: the half's field plus this, or 0 for a zero. A sum of two in which
// either is 0 then stands for less than -WIDEST_ALIGNMENT.
enum { EXPONENT_OFFSET = 64, SUM_BIAS = 2 * (EXPONENT_OFFSET + HALF_BIAS) };

// What a vector's lanes hold of a factor, along all of k.
typedef struct {
    vgpu_singles values[MOST_DEPTH][2]; // by square, and by half of the word
    vgpu_vector exponents;
} factors;

// Both neighbours' sums, each in two parts, since all its terms together would overflow. The unit
// is the largest term's last kept bit.
typedef struct {
    s32 parts[2][2][LANES], largest[2][LANES];
} sums;

// A matrix, or its transpose.
typedef struct {
    const vgpu_fragment *fragment;
    bool is_transposed;
} view;

// The number of the register that holds a cell.
HOT u32 register_of_cell(view matrix, u32 row, u32 column) {
    const u32 columns = matrix.fragment->columns;
    const u32 cell = matrix.is_transposed ? column * columns + row : row * columns + column;
    return matrix.fragment->cells[cell] / sizeof(u32[LANES]);
}

HOT const u32 *words_of_cell(const vgpu_warp *warp, view matrix, u32 row, u32 column) {
    return register_at(warp,
                       matrix.fragment->registers.slots[register_of_cell(matrix, row, column)]);
}

// Adds one square's words. The result has a bit set if any is not finite.
HOT vgpu_vector take_halves(factors *to, u32 square, vgpu_vector words) {
    const u32 each_half = 0x00010001;
    const vgpu_vector fields = words >> 10 & 31 * each_half;
    const vgpu_vector exponents =
        vector_max_of_bytes(fields, (vgpu_vector){0} + each_half) + EXPONENT_OFFSET * each_half;
    const vgpu_vector zeros = (vgpu_vector)((vgpu_halves)(words & 0x7FFF * each_half) == 0);
    widen_halves(words, to->values[square]);
    to->exponents = (square ? to->exponents : (vgpu_vector){0}) | (exponents & ~zeros)
                                                                      << 8 * square;
    return (fields + each_half) & 32 * each_half;
}

HOT vgpu_vector take_left(factors left[VECTORS], const vgpu_warp *warp, view matrix, u32 row,
                          u32 depth) {
    vgpu_vector specials = {0};
    for (u32 square = 0; square < depth; square++) {
        const u32 *words = words_of_cell(warp, matrix, row, square * SIDE);
        FOR_EACH_VECTOR (i, LANES)
            specials |= take_halves(&left[i / VECTOR_WORDS], square, vector_at(words + i));
    }
    return specials;
}

// Gives each lane the columns of its own two results: by neighbour, and by the lane of a quad that
// has the same part of k in the left factor.
HOT vgpu_vector take_right(factors right[2][QUAD_WORDS], const vgpu_warp *warp, view matrix,
                           u32 column, u32 depth) {
    vgpu_vector specials = {0};
    for (u32 square = 0; square < depth; square++) {
        const u32 *words = words_of_cell(warp, matrix, square * SIDE, column);
        FOR_BOTH (neighbour) {
            vgpu_vector quads[QUAD_WORDS];
            FOR_EACH_IN_QUAD (i)
                quads[i] = repeated_quad(words + (size_t)(2 * i + neighbour) * QUAD_WORDS);
            transpose_quads(quads);
            FOR_EACH_IN_QUAD (i)
                specials |= take_halves(&right[neighbour][i], square, quads[i]);
        }
    }
    return specials;
}

// The exponents that the terms of `c` bring, at least -WIDEST_ALIGNMENT. Notes any that is extreme.
HOT vgpu_vector exponents_of_sums(vgpu_singles c, bool are_halves, vgpu_vector *extremes) {
    const vgpu_vector bits = (vgpu_vector)c << 1, is_set = (vgpu_vector)(bits != 0);
    vgpu_vector above_least = (bits >> 24) - (SINGLE_BIAS - WIDEST_ALIGNMENT);
    *extremes |= is_set & (vgpu_vector)(above_least > 2 * WIDEST_ALIGNMENT);
    if (are_halves) // whose denormals are not normalised
        above_least =
            vector_max(above_least, (vgpu_vector){0} + (WIDEST_ALIGNMENT + 1 - HALF_BIAS));
    return (above_least & is_set) - WIDEST_ALIGNMENT;
}

HOT vgpu_vector largest_exponents(const factors *left, const factors right[QUAD_WORDS]) {
    vgpu_vector largest = {0};
    FOR_EACH_IN_QUAD (i)
        largest =
            vector_max_of_bytes(largest, spread_in_quads(left->exponents, i) + right[i].exponents);
    largest = vector_max_of_bytes(largest, largest << 16);
    return (vector_max_of_bytes(largest, largest << 8) >> 24) - SUM_BIAS;
}

HOT vgpu_signed_vector aligned(vgpu_singles terms, vgpu_singles scale) {
    return __builtin_convertvector(terms * scale, vgpu_signed_vector);
}

// For a vector's lanes, from this one on.
HOT void add_terms(sums *to, int first, const factors *left, factors right[2][QUAD_WORDS],
                   const vgpu_singles c[2], const vgpu_vector c_exponents[2], u32 depth) {
    vgpu_singles scales[2];
    vgpu_signed_vector parts[2][2] = {0};
    FOR_BOTH (n) {
        const vgpu_vector largest = vector_max(largest_exponents(left, right[n]), c_exponents[n]);
        *(vgpu_vector *)(to->largest[n] + first) = largest;
        scales[n] = (vgpu_singles)((SINGLE_BIAS + KEPT_BITS - largest) << 23);
        parts[n][0] = aligned(c[n], scales[n]);
    }
    for (u32 square = 0; square < depth; square++) {
        FOR_BOTH (half) {
            FOR_EACH_IN_QUAD (i) {
                const vgpu_singles a =
                    (vgpu_singles)spread_in_quads((vgpu_vector)left->values[square][half], i);
                FOR_BOTH (n)
                    parts[n][half] += aligned(a * right[n][i].values[square][half], scales[n]);
            }
        }
    }
    FOR_BOTH (n)
        FOR_BOTH (half)
            *(vgpu_signed_vector *)(to->parts[n][half] + first) = parts[n][half];
}

// No such single is denormal.
HOT void put_singles(u32 *results, const sums *s, int n) {
    FOR_ALL_LANES (lane)
        results[lane] =
            bits_of_f32((f32)chopped((f64)s->parts[n][0][lane] + s->parts[n][1][lane]) *
                        f32_of_bits((u32)(SINGLE_BIAS - KEPT_BITS + s->largest[n][lane]) << 23));
}

static void put_halves(u32 *results, const sums *s) {
    u32 halves[2][LANES];
    FOR_BOTH (n)
        FOR_ALL_LANES (lane)
            halves[n][lane] = rounded_to_half(((f64)s->parts[n][0][lane] + s->parts[n][1][lane]) *
                                              power_of_two(s->largest[n][lane] - KEPT_BITS));
    FOR_ALL_LANES (lane)
        results[lane] = halves[0][lane] | halves[1][lane] << 16;
}

// `c` has each neighbour's register, which for halves is the same one. The result has a bit set if
// any of its numbers is extreme.
HOT vgpu_vector sum_square(sums *to, const factors left[VECTORS], factors right[2][QUAD_WORDS],
                           const u32 *const c[2], bool are_halves, u32 depth) {
    vgpu_vector extremes = {0};
    for (int first = 0; first < LANES; first += VECTOR_WORDS) {
        vgpu_singles given[2] = {(vgpu_singles)vector_at(c[0] + first),
                                 (vgpu_singles)vector_at(c[1] + first)};
        if (are_halves) {
            extremes |= take_halves(&(factors){0}, 0, vector_at(c[0] + first));
            widen_halves(vector_at(c[0] + first), given);
        }
        const vgpu_vector exponents[2] = {exponents_of_sums(given[0], are_halves, &extremes),
                                          exponents_of_sums(given[1], are_halves, &extremes)};
        add_terms(to, first, &left[first / VECTOR_WORDS], right, given, exponents, depth);
    }
    return extremes;
}

// A card works out the wide shape as the transpose of the tall one.
HOT bool multiply_squares(const vgpu_warp *warp, const vgpu_matrix_product *product,
                          u32 results[][LANES], u32 depth) {
    const bool is_wide = product->d.columns > product->d.rows;
    const bool are_halves = product->d.format == FORMAT_F16;
    const view a = {is_wide ? &product->b : &product->a, is_wide};
    const view b = {is_wide ? &product->a : &product->b, is_wide};
    const view c = {&product->c, is_wide}, d = {&product->d, is_wide};
    const u32 rows = GREATER(product->d.rows, product->d.columns);
    const u32 columns = LESSER(product->d.rows, product->d.columns);
    factors left[MOST_SQUARES][VECTORS], right[2][QUAD_WORDS];
    vgpu_vector unfit = {0};
    for (u32 row = 0; row < rows; row += SIDE)
        unfit |= take_left(left[row / SIDE], warp, a, row, depth);
    for (u32 column = 0; column < columns; column += SIDE) {
        unfit |= take_right(right, warp, b, column, depth);
        for (u32 row = 0; row < rows; row += SIDE) {
            const u32 *const given[2] = {words_of_cell(warp, c, row, column),
                                         words_of_cell(warp, c, row, column + 1)};
            sums square;
            unfit |= sum_square(&square, left[row / SIDE], right, given, are_halves, depth);
            if (are_halves)
                put_halves(results[register_of_cell(d, row, column)], &square);
            else
                FOR_BOTH (n)
                    put_singles(results[register_of_cell(d, row, column + n)], &square, n);
        }
    }
    return is_zero(unfit);
}

bool WIDE(vgpu_multiply_halves)(const vgpu_warp *warp, const vgpu_matrix_product *product,
                                u8 *results) {
    if (product->a.format != FORMAT_F16 || product->matrices > 1 || product->metadata ||
        product->c.format != product->d.format)
        return false;
    if (product->a.columns == SIDE)
        return multiply_squares(warp, product, (void *)results, 1);
    return product->a.columns == MOST_DEPTH * SIDE &&
           multiply_squares(warp, product, (void *)results, MOST_DEPTH);
}
