// The approximate instructions, within the errors that the PTX ISA states.
#include "bounds.cuh"

#define SINE_BOUND                                                                                 \
    (fabsl(a) <= 2 * M_PI ? ABSOLUTE(-20.5) : fabsl(a) <= 100 * M_PI ? ABSOLUTE(-14.7) : UNSTATED)
#define NORMAL_DIVISOR (fabsl(b) >= 0x1p-126 && fabsl(b) <= 0x1p126)

#define SINGLE_PRECISION(X, type)                                                                  \
    X(BINARY("div.approx" type, F32), a / b, NORMAL_DIVISOR ? ULPS(2) : UNSTATED);                 \
    X(BINARY("div.full" type, F32), a / b, ULPS(2));                                               \
    X(UNARY("rcp.approx" type, F32), 1 / a, ULPS(1));                                              \
    X(UNARY("sqrt.approx" type, F32), sqrtl(a), RELATIVE(-23));                                    \
    X(UNARY("rsqrt.approx" type, F32), 1 / sqrtl(a), RELATIVE(-22.9));                             \
    X(UNARY("sin.approx" type, F32), sinl(a), SINE_BOUND);                                         \
    X(UNARY("cos.approx" type, F32), cosl(a), SINE_BOUND);                                         \
    X(UNARY("ex2.approx" type, F32), exp2l(a), ULPS(2));                                           \
    X(UNARY("lg2.approx" type, F32), log2l(a), a > 0.5 && a < 2 ? ABSOLUTE(-22) : RELATIVE(-22))

// The two gross double-precision instructions work on 20 bits of fraction.
#define INSTRUCTIONS(X)                                                                            \
    SINGLE_PRECISION(X, ".f32");                                                                   \
    SINGLE_PRECISION(X, ".ftz.f32");                                                               \
    X(UNARY("tanh.approx.f32", F32), tanhl(a), RELATIVE(-11));                                     \
    X(UNARY("tanh.approx.f16", F16), tanhl(a), ABSOLUTE(-10.987));                                 \
    X(UNARY("ex2.approx.f16", F16), exp2l(a), RELATIVE(-9.9));                                     \
    X(UNARY("rsqrt.approx.f64", F64), 1 / sqrtl(a), ULPS(1));                                      \
    X(UNARY("rcp.approx.ftz.f64", F64), 1 / a, RELATIVE(-19));                                     \
    X(UNARY("rsqrt.approx.ftz.f64", F64), 1 / sqrtl(a), RELATIVE(-19))

#define AS_ROW(row, exact, bound) row
#define AS_PROMISE(row, exact, bound) promises.push_back(PROMISE(exact, bound))

__global__ void approximations(Table *table) {
    Sheet sheet(table);
    INSTRUCTIONS(AS_ROW);
}

int main(int argc, char **argv) {
    static std::vector<Promise> promises;
    INSTRUCTIONS(AS_PROMISE);
    return run_table(approximations, argc, argv, [](const Table &table, const Row &row) {
        print_bounded(table, row, promises[&row - table.rows]);
    });
}
