// The operands that every operation is tried on: each pair of edge values, then random ones.
#pragma once

#include <cmath>

#include "../digest.cuh"

// COUNT is a shift, a bit position or a length.
enum Kind : uint8_t { NONE, COUNT, I16, I32, I64, F16, F16X2, F32, F64, BF16, BF16X2, KINDS };

constexpr int EDGES = 32, CASES = 2 * EDGES * EDGES, SLOTS = 4;

template <class To, class From> __host__ __device__ To same_bits(From from) {
    To to{};
    memcpy(static_cast<void *>(&to), &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

inline uint64_t low_bits(int count) {
    return count >= 64 ? ~0ull : (1ull << count) - 1;
}

struct Dice {
    uint64_t seed;

    uint64_t bits() {
        return random_bits(seed++);
    }
    int between(int low, int high) {
        return low + int(bits() % (high - low + 1));
    }
    // Often ends in a run of zeros or of ones, where rounding ties and carries.
    uint64_t pattern(int width) {
        uint64_t value = bits() & low_bits(width), tail = low_bits(between(0, width));
        int style = between(0, 3);
        return style == 0 ? value & ~tail : style == 1 ? value | tail : value;
    }
};

struct FloatFormat {
    int exponent_bits, fraction_bits;

    int bias() const {
        return (1 << (exponent_bits - 1)) - 1;
    }
    uint64_t sign() const {
        return 1ull << (exponent_bits + fraction_bits);
    }
    // Out of range, the exponent gives a subnormal or the largest binade.
    uint64_t number(int exponent, uint64_t fraction) const {
        int biased = exponent < -bias() ? 0 : exponent > bias() ? 2 * bias() : exponent + bias();
        return uint64_t(biased) << fraction_bits | fraction;
    }
    uint64_t edge(int index) const {
        uint64_t ones = low_bits(fraction_bits), half = ones / 2 + 1;
        uint64_t infinity = low_bits(exponent_bits) << fraction_bits;
        const uint64_t magnitudes[EDGES / 2] = {0,
                                                1,
                                                ones,
                                                ones + 1,
                                                number(-1, 0),
                                                number(-1, ones),
                                                number(0, 0),
                                                number(0, 1),
                                                number(0, half),
                                                number(1, half / 2),
                                                number(31, 0),
                                                number(63, 0),
                                                infinity - 1,
                                                infinity,
                                                infinity | half | 0x55,
                                                infinity | half / 2 | 1};
        return magnitudes[index / 2] | (index % 2 ? sign() : 0);
    }
    uint64_t random(Dice &dice) const {
        int b = bias(), integer_width = 8 << dice.between(0, 3);
        const int ranges[][2] = {{-4, 4},
                                 {-4, 4},
                                 {-2, 12},
                                 {-b, b},
                                 {-26, 17},
                                 {-b - 2, -b + 3},
                                 {b - 2, b},
                                 {-b / 2 - 8, -b / 2 + 1},
                                 {integer_width - 2, integer_width},
                                 {-151, -125},
                                 {126, 128}};
        const int *range = ranges[dice.between(0, sizeof ranges / sizeof *ranges - 1)];
        int exponent = dice.between(range[0], range[1]);
        uint64_t magnitude = number(exponent, dice.pattern(fraction_bits));
        return magnitude | (dice.bits() & sign());
    }
};

constexpr FloatFormat HALF{5, 10}, BFLOAT{8, 7}, SINGLE{8, 23}, DOUBLE{11, 52};

inline int width_of(Kind kind) {
    return kind == I16 || kind == F16 || kind == BF16 ? 16 : kind == I64 || kind == F64 ? 64 : 32;
}

inline const FloatFormat *format_of(Kind kind) {
    if (kind == BF16)
        return &BFLOAT;
    return kind == F16 ? &HALF : kind == F32 ? &SINGLE : kind == F64 ? &DOUBLE : nullptr;
}

inline const FloatFormat *format_of_pair(Kind kind) {
    return kind == F16X2 ? &HALF : kind == BF16X2 ? &BFLOAT : nullptr;
}

inline uint64_t edge_operand(Kind kind, int index) {
    const uint32_t counts[EDGES] = {0,  1,  2,  3,  4,  5,   7,   8,   9,          12,        15,
                                    16, 17, 20, 23, 24, 25,  30,  31,  32,         33,        40,
                                    48, 62, 63, 64, 65, 128, 255, 256, 0x80000001, 0xffffffff};
    const uint64_t integers[EDGES / 2] = {0,
                                          1,
                                          2,
                                          3,
                                          127,
                                          128,
                                          255,
                                          256,
                                          0x7fff,
                                          0x8000,
                                          0x800000,
                                          0x1000001,
                                          0x7fffffff,
                                          0xffffffff,
                                          0x5555555555555555,
                                          low_bits(width_of(kind) - 1)};
    if (format_of(kind))
        return format_of(kind)->edge(index);
    if (const FloatFormat *each = format_of_pair(kind))
        return each->edge(index) | each->edge((5 * index + 3) % EDGES) << 16;
    if (kind == COUNT)
        return counts[index];
    return (index % 2 ? ~integers[index / 2] : integers[index / 2]) & low_bits(width_of(kind));
}

inline uint64_t random_operand(Kind kind, Dice &dice) {
    if (format_of(kind))
        return format_of(kind)->random(dice);
    if (const FloatFormat *each = format_of_pair(kind)) {
        uint64_t low = each->random(dice);
        return low | each->random(dice) << 16;
    }
    if (kind == COUNT)
        return dice.between(0, 69);
    int width = width_of(kind);
    uint64_t value = dice.pattern(dice.between(0, 1) ? width : dice.between(1, width));
    return (dice.between(0, 1) ? value : -value) & low_bits(width);
}

template <class Real> uint64_t negated_product(uint64_t a, uint64_t b) {
    Real product = same_bits<Real>(a) * same_bits<Real>(b);
    return std::isfinite(product) ? same_bits<uint64_t>(-product) : 0;
}

inline uint64_t operand(Kind kind, int slot, int index) {
    int row = index / EDGES, column = index % EDGES;
    const int edges[SLOTS] = {column, row, (7 * row + 13 * column) % EDGES,
                              (row + 3 * column) % EDGES};
    if (index < EDGES * EDGES)
        return edge_operand(kind, edges[slot]);
    Dice dice{uint64_t((kind * SLOTS + slot) * CASES + index) << 8};
    // Some cases nearly cancel, in a sum or in a fused multiply-add.
    if (slot == 1 && index % 8 == 0)
        return operand(kind, 0, index) ^ dice.between(0, 3);
    if (slot == 2 && index % 8 == 1 && (kind == F32 || kind == F64)) {
        auto product = kind == F32 ? negated_product<float> : negated_product<double>;
        return product(operand(kind, 0, index), operand(kind, 1, index));
    }
    return random_operand(kind, dice);
}
