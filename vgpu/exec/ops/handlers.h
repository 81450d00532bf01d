// Turns each row of a .def file into a handler:
//
//   OPn(name, result type, n source types, expression in a, b, c and d)
//   TESTn(name, source type, condition)      gives a predicate
//   LOGIC(name, sources, expression)         works on whole predicates
//   SELECT(name, type)
//
// Inactive lanes are computed too, so that the loops vectorise: no expression may trap.
#ifndef VGPU_EXEC_OPS_HANDLERS_H
#define VGPU_EXEC_OPS_HANDLERS_H

#include <math.h>

#include "exec/ops/operation.h"

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16, b16;
typedef int16_t s16;
typedef uint32_t u32, b32, lane_u8, lane_s8, lane_u16, lane_s16, lane_b16, lane_u32, lane_b32;
typedef int32_t s32, lane_s32;
typedef uint64_t u64, b64, lane_u64, lane_b64;
typedef int64_t s64, lane_s64;
typedef float f32, lane_f32;
typedef double f64, lane_f64;

#define REINTERPRET(name, To, From)                                                                \
    HOT To name(From value) {                                                                      \
        To result;                                                                                 \
        memcpy(&result, &value, sizeof result);                                                    \
        return result;                                                                             \
    }
REINTERPRET(bits_of_f32, u32, f32)
REINTERPRET(bits_of_f64, u64, f64)
REINTERPRET(f32_of_bits, f32, u32)
REINTERPRET(f64_of_bits, f64, u64)

// A GPU has one single-precision NaN.
HOT f32 single(f32 x) {
    return f32_of_bits(isnan(x) ? 0x7FFFFFFF : bits_of_f32(x));
}

// In double precision it passes on an operand's NaN, preferring the later ones.
HOT f64 propagate(f64 result, f64 a, f64 b, f64 c) {
    u64 nan = isnan(b)   ? bits_of_f64(b)
              : isnan(c) ? bits_of_f64(c)
              : isnan(a) ? bits_of_f64(a)
                         : 0xFFF8ULL << 48;
    return f64_of_bits(isnan(result) ? nan | 1ULL << 51 : bits_of_f64(result));
}

HOT f32 flush_denormal(f32 x) {
    return f32_of_bits(bits_of_f32(x) & (bits_of_f32(x) & 0x7F800000 ? ~0U : 1U << 31));
}

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define HANDLER(name)                                                                              \
    HOT void run_##name(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask)
#define SOURCE(T, number) ((T)((const lane_##T *)operand_of(warp, instruction, number))[lane])

#define LANEWISE(name, D, sources, expression)                                                     \
    HANDLER(name) {                                                                                \
        lane_##D results[LANES];                                                                   \
        FOR_ALL_LANES (lane) {                                                                     \
            sources;                                                                               \
            results[lane] = (D)(expression);                                                       \
        }                                                                                          \
        if (sizeof *results == 8)                                                                  \
            put_double_words(operand_of(warp, instruction, 0), results, mask);                     \
        else                                                                                       \
            put_words(operand_of(warp, instruction, 0), results, mask);                            \
    }

#define TESTING(name, sources, condition)                                                          \
    HANDLER(name) {                                                                                \
        u32 results[LANES];                                                                        \
        FOR_ALL_LANES (lane) {                                                                     \
            sources;                                                                               \
            results[lane] = (condition) ? ~0U : 0;                                                 \
        }                                                                                          \
        put_predicate(words_of(warp, instruction, 0), lanes_all_ones(results), mask);              \
    }

#define SOURCES1(A) const A a = SOURCE(A, 1)
#define SOURCES2(A, B)                                                                             \
    SOURCES1(A);                                                                                   \
    const B b = SOURCE(B, 2)
#define SOURCES3(A, B, C)                                                                          \
    SOURCES2(A, B);                                                                                \
    const C c = SOURCE(C, 3)
#define SOURCES4(A, B, C, E)                                                                       \
    SOURCES3(A, B, C);                                                                             \
    const E d = SOURCE(E, 4)

#define OP1(name, D, A, x) LANEWISE(name, D, SOURCES1(A), x)
#define OP2(name, D, A, B, x) LANEWISE(name, D, SOURCES2(A, B), x)
#define OP3(name, D, A, B, C, x) LANEWISE(name, D, SOURCES3(A, B, C), x)
#define OP4(name, D, A, B, C, E, x) LANEWISE(name, D, SOURCES4(A, B, C, E), x)
#define TEST1(name, T, x) TESTING(name, SOURCES1(T), x)
#define TEST2(name, T, x) TESTING(name, SOURCES2(T, T), x)
#define SELECT(name, T)                                                                            \
    LANEWISE(name, T, SOURCES2(T, T), predicate_of(warp, instruction, 3) & LANE_BIT[lane] ? a : b)
#define LOGIC(name, sources, x)                                                                    \
    HANDLER(name) {                                                                                \
        u32 a = predicate_of(warp, instruction, 1), b = predicate_of(warp, instruction, sources);  \
        (void)b;                                                                                   \
        put_predicate(words_of(warp, instruction, 0), x, mask);                                    \
    }

#endif
