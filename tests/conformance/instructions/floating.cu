// The exactly rounded operations on floats and doubles.
#include "table.cuh"

#define SUMS_AND_PRODUCTS(rounding, type, K)                                                       \
    BINARY("add" rounding type, K);                                                                \
    BINARY("sub" rounding type, K);                                                                \
    BINARY("mul" rounding type, K);                                                                \
    TERNARY("fma" rounding type, K)

#define QUOTIENTS(rounding, type, K)                                                               \
    BINARY("div" rounding type, K);                                                                \
    UNARY("rcp" rounding type, K);                                                                 \
    UNARY("sqrt" rounding type, K)

#define OF_TYPE(type, K)                                                                           \
    EACH_ROUNDING(SUMS_AND_PRODUCTS, type, K);                                                     \
    EACH_ROUNDING(QUOTIENTS, type, K);                                                             \
    BINARY("add" type, K);                                                                         \
    BINARY("sub" type, K);                                                                         \
    BINARY("mul" type, K);                                                                         \
    TERNARY("mad.rn" type, K);                                                                     \
    UNARY("abs" type, K);                                                                          \
    UNARY("neg" type, K);                                                                          \
    BINARY("min" type, K);                                                                         \
    BINARY("max" type, K);                                                                         \
    FLOAT_COMPARISONS(type, K)

#define TEST(op, K) PREDICATES(op, op " p, %1;", K, NONE, NONE)
#define CLASSES(type, K)                                                                           \
    TEST("testp.finite" type, K);                                                                  \
    TEST("testp.infinite" type, K);                                                                \
    TEST("testp.number" type, K);                                                                  \
    TEST("testp.notanumber" type, K);                                                              \
    TEST("testp.normal" type, K);                                                                  \
    TEST("testp.subnormal" type, K);                                                               \
    BINARY("copysign" type, K);                                                                    \
    OP2("set.lt.u32" type, I32, K, K);                                                             \
    SET_TO_ONE("set.geu.f32" type, ".f32", F32, K)

__global__ void floats(Table *table) {
    Sheet sheet(table);
    OF_TYPE(".f32", F32);
    OF_TYPE(".ftz.f32", F32);
    OF_TYPE(".f64", F64);
    EACH_ROUNDING(SUMS_AND_PRODUCTS, ".sat.f32", F32);
    EACH_ROUNDING(SUMS_AND_PRODUCTS, ".ftz.sat.f32", F32);
    CLASSES(".f32", F32);
    CLASSES(".f64", F64);
    OP2("set.eq.ftz.s32.f32", I32, F32, F32);
    OP3("slct.b32.f32", I32, I32, I32, F32);
    OP3("slct.ftz.b64.f32", I64, I64, I64, F32);
}

int main(int argc, char **argv) {
    return run_table(floats, argc, argv);
}
