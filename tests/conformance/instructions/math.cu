// The math library, which is built on the approximate instructions, within the errors that the
// CUDA programming guide states (the larger, where versions 12 and 13 differ).
#include "bounds.cuh"

// glibc's powl is wrong for minus infinity to the power -2^63.
Exact power(Exact a, Exact b) {
    return std::isinf(a) ? pow(double(a), double(b)) : powl(a, b);
}

#define FUNCTIONS(X)                                                                               \
    X(F32, NONE, sinf(a), sinl(a), 2);                                                             \
    X(F32, NONE, cosf(a), cosl(a), 2);                                                             \
    X(F32, NONE, tanf(a), tanl(a), 4);                                                             \
    X(F32, NONE, asinf(a), asinl(a), 4);                                                           \
    X(F32, NONE, acosf(a), acosl(a), 3);                                                           \
    X(F32, F32, atan2f(a, b), atan2l(a, b), 3);                                                    \
    X(F32, NONE, expf(a), expl(a), 2);                                                             \
    X(F32, NONE, expm1f(a), expm1l(a), 1);                                                         \
    X(F32, NONE, logf(a), logl(a), 1);                                                             \
    X(F32, NONE, log10f(a), log10l(a), 2);                                                         \
    X(F32, F32, powf(a, b), power(a, b), 9);                                                       \
    X(F32, NONE, sinhf(a), sinhl(a), 3);                                                           \
    X(F32, NONE, tanhf(a), tanhl(a), 2);                                                           \
    X(F32, NONE, rsqrtf(a), 1 / sqrtl(a), 2);                                                      \
    X(F32, NONE, cbrtf(a), cbrtl(a), 1);                                                           \
    X(F32, F32, hypotf(a, b), hypotl(a, b), 3);                                                    \
    X(F32, NONE, erff(a), erfl(a), 2);                                                             \
    X(F32, F32, fmodf(a, b), fmodl(a, b), 0);                                                      \
    X(F32, F32, remainderf(a, b), remainderl(a, b), 0);                                            \
    X(F64, NONE, sin(a), sinl(a), 2);                                                              \
    X(F64, NONE, cos(a), cosl(a), 2);                                                              \
    X(F64, NONE, tan(a), tanl(a), 2);                                                              \
    X(F64, NONE, acos(a), acosl(a), 2);                                                            \
    X(F64, F64, atan2(a, b), atan2l(a, b), 2);                                                     \
    X(F64, NONE, exp(a), expl(a), 1);                                                              \
    X(F64, NONE, log(a), logl(a), 1);                                                              \
    X(F64, F64, pow(a, b), power(a, b), 2);                                                        \
    X(F64, NONE, tanh(a), tanhl(a), 1);                                                            \
    X(F64, NONE, rsqrt(a), 1 / sqrtl(a), 1);                                                       \
    X(F64, NONE, cbrt(a), cbrtl(a), 1);                                                            \
    X(F64, F64, hypot(a, b), hypotl(a, b), 2);                                                     \
    X(F64, NONE, erf(a), erfl(a), 2);                                                              \
    X(F16, F16, __hdiv(a, b), a / b, 0);                                                           \
    X(F16, NONE, hsqrt(a), sqrtl(a), 0);                                                           \
    X(F16, NONE, hexp(a), expl(a), 1);                                                             \
    X(F16, NONE, hlog(a), logl(a), 1)

#define AS_ROW(A, B, call, exact, ulps) EXPRESSION(A, A, B, NONE, call)
#define AS_PROMISE(A, B, call, exact, ulps) promises.push_back(PROMISE(exact, ULPS(ulps)))

__global__ void functions(Table *table) {
    Sheet sheet(table);
    FUNCTIONS(AS_ROW);
}

int main(int argc, char **argv) {
    static std::vector<Promise> promises;
    FUNCTIONS(AS_PROMISE);
    return run_table(functions, argc, argv, [](const Table &table, const Row &row) {
        print_bounded(table, row, promises[&row - table.rows]);
    });
}
