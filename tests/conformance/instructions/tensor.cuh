// Operands for tensor-core instructions, and the PTX text that puts them in registers.
#pragma once

#include "operands.cuh"

// A warp is a trial. Each of its lanes has this much for each operand.
constexpr int TRIALS = 24, THREADS = TRIALS * 32, LANE_BYTES = 32, WIDE_LANE_BYTES = 64;

enum Format {
    f16,
    bf16,
    tf32,
    f32,
    f64,
    e4m3,
    e5m2,
    bits,
    s32,
    PAIRS_OF_FOUR,
    ONE_OF_TWO,
    FORMATS
};

struct alignas(16) Registers {
    uint8_t bytes[WIDE_LANE_BYTES];
};

struct Pools {
    Registers lanes[FORMATS][3][THREADS]; // for a, b and c
};

// What the numbers of a trial are like.
enum Style { NEAR_ONE, SPREAD, TINY, HUGE_ONES, WITH_SPECIALS, MOSTLY_ZERO, STYLES };

inline uint64_t random_float(FloatFormat format, Style style, bool is_factor, Dice &dice) {
    const int bias = format.bias();
    // The products of wide formats reach the ends of the range from half way.
    const int end = is_factor && bias > 15 ? bias / 2 + 4 : bias;
    const int ranges[STYLES][2] = {{-1, 1}, {-9, 5},       {-end - 5, -end + 3}, {end - 9, end - 3},
                                   {-2, 2}, {-bias - 1, 4}};
    const uint64_t sign = dice.bits() & format.sign();
    if (style == WITH_SPECIALS && dice.between(0, 15) == 0)
        return format.edge(dice.between(0, EDGES - 1)) & (2 * format.sign() - 1);
    if (style == MOSTLY_ZERO && dice.between(0, 3))
        return sign;
    const int exponent = dice.between(ranges[style][0], ranges[style][1]);
    return sign | format.number(exponent, dice.bits() & low_bits(format.fraction_bits));
}

inline uint32_t random_word(Format format, Style style, Dice &dice) {
    uint32_t word = 0;
    if (format == bits || (format == s32 && style != HUGE_ONES))
        return dice.bits();
    if (format == s32) // within reach of overflow
        return 0x80000000u + dice.between(-30000, 30000);
    // A sparse matrix's metadata: a nibble for each chunk, naming the elements that are there.
    const uint32_t pairs[] = {0x4, 0xE, 0x8, 0xC, 0x9, 0xD};
    for (int i = 0; i < 8; i++)
        word = word << 4 | pairs[dice.between(0, format == ONE_OF_TWO ? 1 : 5)];
    return word;
}

inline void fill(Registers &registers, Format format, Style style, Dice dice) {
    const FloatFormat floats[] = {HALF, BFLOAT, SINGLE, SINGLE, DOUBLE, {4, 3}, {5, 2}};
    const bool is_float = format < bits;
    const int size =
        is_float ? (1 + floats[format].exponent_bits + floats[format].fraction_bits) / 8 : 4;
    for (int at = 0; at < (format == f64 ? WIDE_LANE_BYTES : LANE_BYTES); at += size) {
        const uint64_t value = is_float ? random_float(floats[format], style, format != f32, dice)
                                        : random_word(format, style, dice);
        memcpy(registers.bytes + at, &value, size);
    }
}

inline void fill(Pools &pools) {
    for (int i = 0; i < FORMATS * 3 * THREADS; i++)
        fill(pools.lanes[i / (3 * THREADS)][i / THREADS % 3][i % THREADS],
             Format(i / (3 * THREADS)), Style(i % THREADS / 32 % STYLES), Dice{uint64_t(i) << 12});
}

// Lists of the first registers named x0, x1 and so on.
#define LIST1(x) "{" x "0}"
#define LIST2(x) "{" x "0," x "1}"
#define LIST4(x) "{" x "0," x "1," x "2," x "3}"
#define LIST8(x) "{" x "0," x "1," x "2," x "3," x "4," x "5," x "6," x "7}"

#define LOAD_b32(x, p)                                                                             \
    "ld.v4.b32 " LIST4(x) ", [" p "]; ld.v4.b32 {" x "4," x "5," x "6," x "7}, [" p "+16];"
#define LOAD_b64(x, p)                                                                             \
    "ld.v2.b64 " LIST2(x) ", [" p "]; ld.v2.b64 {" x "2," x "3}, [" p "+16]; ld.v2.b64 {" x "4," x \
                          "5}, [" p "+32]; ld.v2.b64 {" x "6," x "7}, [" p "+48];"
#define STORE_b32(x, p)                                                                            \
    "st.v4.b32 [" p "], " LIST4(x) "; st.v4.b32 [" p "+16], {" x "4," x "5," x "6," x "7};"
#define STORE_b64(x, p) "st.v2.b64 [" p "], " LIST2(x) "; st.v2.b64 [" p "+16], {" x "2," x "3};"
