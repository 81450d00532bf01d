// Half precision, alone and in pairs.
#include "table.cuh"

#define ARITHMETIC(type, K)                                                                        \
    BINARY("add" type, K);                                                                         \
    BINARY("sub" type, K);                                                                         \
    BINARY("mul" type, K);                                                                         \
    BINARY("mul.rn" type, K);                                                                      \
    TERNARY("fma.rn" type, K)

#define OF_TYPE(type, K)                                                                           \
    ARITHMETIC(type, K);                                                                           \
    ARITHMETIC(".ftz" type, K);                                                                    \
    ARITHMETIC(".sat" type, K);                                                                    \
    ARITHMETIC(".ftz.sat" type, K);                                                                \
    UNARY("neg" type, K);                                                                          \
    UNARY("abs" type, K);                                                                          \
    UNARY("neg.ftz" type, K);                                                                      \
    UNARY("abs.ftz" type, K);                                                                      \
    SET_TO_ONE("set.lt" type type, type, K, K);                                                    \
    SET_TO_ONE("set.neu" type type, type, K, K);                                                   \
    SET_TO_ONE("set.eq.ftz" type type, type, K, K);                                                \
    OP2("set.ge.u32" type, I32, K, K)

#define COMPARE_PAIRS(op) PREDICATES(op, op " p|q, %1, %2;", F16X2, F16X2, NONE)
#define ON_HALVES(R, expression) EXPRESSION(R, F16, F16, F16, expression)
#define ON_PAIRS(R, expression) EXPRESSION(R, F16X2, F16X2, F16X2, expression)

__global__ void halves(Table *table) {
    Sheet sheet(table);
    OF_TYPE(".f16", F16);
    OF_TYPE(".f16x2", F16X2);
    FLOAT_COMPARISONS(".f16", F16);
    COMPARE("setp.lt.ftz.f16", F16);
    COMPARE_PAIRS("setp.le.f16x2");
    COMPARE_PAIRS("setp.gtu.f16x2");
    SET_TO_ONE("set.gt.f16.f32", ".f16", F16, F32);
    OP2("set.le.u16.f16", I16, F16, F16);
    ON_HALVES(F16, __hfma(a, b, c));
    ON_HALVES(F16, __hmax(a, b));
    ON_HALVES(F16, hfloor(a));
    ON_HALVES(I32, __half2int_rn(a));
    ON_HALVES(I32, __hisnan(a) + 2 * (a < b));
    ON_HALVES(F16X2, __halves2half2(a, b));
    ON_PAIRS(F16X2, __hfma2(a, b, c));
    ON_PAIRS(F16X2, __lowhigh2highlow(a));
    ON_PAIRS(F16X2, __hgt2(a, b));
    ON_PAIRS(F32, __high2float(a));
    ON_PAIRS(I32, __hbeq2(a, b));
    EXPRESSION(F16X2, F32, F32, NONE, __floats2half2_rn(a, b));
}

int main(int argc, char **argv) {
    return run_table(halves, argc, argv);
}
