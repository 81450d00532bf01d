// Every conversion. Bytes live in wider registers, which tests the rules for extending and
// chopping.
#include "table.cuh"

#define EACH_INTEGER(X, ...)                                                                       \
    X(".s8", I32, __VA_ARGS__);                                                                    \
    X(".u8", I32, __VA_ARGS__);                                                                    \
    X(".s16", I16, __VA_ARGS__);                                                                   \
    X(".u16", I16, __VA_ARGS__);                                                                   \
    X(".s32", I32, __VA_ARGS__);                                                                   \
    X(".u32", I32, __VA_ARGS__);                                                                   \
    X(".s64", I64, __VA_ARGS__);                                                                   \
    X(".u64", I64, __VA_ARGS__)

#define FROM_INTEGER(from, A, op, R) OP1(op from, R, A)
#define TO_INTEGER(to, R, op, from, A) OP1(op to from, R, A)
#define INTEGERS_TO_FLOAT(rounding, to, R) EACH_INTEGER(FROM_INTEGER, "cvt" rounding to, R)
#define FLOAT_TO_INTEGERS(rounding, flags, from, A)                                                \
    EACH_INTEGER(TO_INTEGER, "cvt" rounding "i" flags, from, A)
#define NARROW(rounding, types, R, A) OP1("cvt" rounding types, R, A)
#define ROUND(rounding, types, K) UNARY("cvt" rounding "i" types, K)

__device__ void between_integers(Sheet &sheet) {
    EACH_INTEGER(FROM_INTEGER, "cvt.s8", I32);
    EACH_INTEGER(FROM_INTEGER, "cvt.u8", I32);
    EACH_INTEGER(FROM_INTEGER, "cvt.s16", I16);
    EACH_INTEGER(FROM_INTEGER, "cvt.u16", I16);
    EACH_INTEGER(FROM_INTEGER, "cvt.s32", I32);
    EACH_INTEGER(FROM_INTEGER, "cvt.u32", I32);
    EACH_INTEGER(FROM_INTEGER, "cvt.s64", I64);
    EACH_INTEGER(FROM_INTEGER, "cvt.u64", I64);
    OP1("cvt.s64.s8", I64, I64);
    OP1("cvt.s16.s32", I32, I64);
    OP1("cvt.sat.s8.u8", I32, I32);
    OP1("cvt.sat.s8.s32", I32, I32);
    OP1("cvt.sat.u8.s16", I32, I16);
    OP1("cvt.sat.u8.s32", I32, I32);
    OP1("cvt.sat.u8.u64", I32, I64);
    OP1("cvt.sat.s16.u32", I16, I32);
    OP1("cvt.sat.s16.s64", I16, I64);
    OP1("cvt.sat.u16.s8", I16, I32);
    OP1("cvt.sat.u16.s32", I16, I32);
    OP1("cvt.sat.s32.u32", I32, I32);
    OP1("cvt.sat.s32.s64", I32, I64);
    OP1("cvt.sat.u32.s32", I32, I32);
    OP1("cvt.sat.u32.s64", I32, I64);
    OP1("cvt.sat.u32.u64", I32, I64);
    OP1("cvt.sat.s64.u64", I64, I64);
    OP1("cvt.sat.u64.s32", I64, I32);
    OP1("cvt.sat.u64.s64", I64, I64);
}

__device__ void between_floats(Sheet &sheet) {
    EACH_ROUNDING(NARROW, ".f32.f64", F32, F64);
    EACH_ROUNDING(NARROW, ".ftz.f32.f64", F32, F64);
    EACH_ROUNDING(NARROW, ".sat.f32.f64", F32, F64);
    EACH_ROUNDING(NARROW, ".f16.f32", F16, F32);
    EACH_ROUNDING(NARROW, ".ftz.f16.f32", F16, F32);
    EACH_ROUNDING(NARROW, ".sat.f16.f32", F16, F32);
    EACH_ROUNDING(NARROW, ".f16.f64", F16, F64);
    EACH_ROUNDING(ROUND, ".f16.f16", F16);
    EACH_ROUNDING(ROUND, ".f32.f32", F32);
    EACH_ROUNDING(ROUND, ".ftz.f32.f32", F32);
    EACH_ROUNDING(ROUND, ".sat.f32.f32", F32);
    EACH_ROUNDING(ROUND, ".f64.f64", F64);
    OP1("cvt.f32.f16", F32, F16);
    OP1("cvt.sat.f32.f16", F32, F16);
    OP1("cvt.f64.f16", F64, F16);
    OP1("cvt.f64.f32", F64, F32);
    OP1("cvt.ftz.f64.f32", F64, F32);
    OP1("cvt.sat.f64.f32", F64, F32);
    UNARY("cvt.ftz.f32.f32", F32);
    UNARY("cvt.sat.f32.f32", F32);
    UNARY("cvt.ftz.sat.f32.f32", F32);
    UNARY("cvt.sat.f64.f64", F64);
}

__global__ void conversions(Table *table) {
    Sheet sheet(table);
    between_integers(sheet);
    between_floats(sheet);
    EACH_ROUNDING(INTEGERS_TO_FLOAT, ".f16", F16);
    EACH_ROUNDING(INTEGERS_TO_FLOAT, ".f32", F32);
    EACH_ROUNDING(INTEGERS_TO_FLOAT, ".f64", F64);
    INTEGERS_TO_FLOAT(".rn.sat", ".f32", F32);
    EACH_ROUNDING(FLOAT_TO_INTEGERS, "", ".f16", F16);
    EACH_ROUNDING(FLOAT_TO_INTEGERS, "", ".f32", F32);
    EACH_ROUNDING(FLOAT_TO_INTEGERS, "", ".f64", F64);
    EACH_ROUNDING(FLOAT_TO_INTEGERS, ".ftz", ".f32", F32);
    FLOAT_TO_INTEGERS(".rz", ".sat", ".f32", F32);
}

int main(int argc, char **argv) {
    return run_table(conversions, argc, argv);
}
