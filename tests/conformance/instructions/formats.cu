// Bfloat, TF32 and FP8 numbers, and what compute capability 8.0 added for halves and singles.
// arch: 90
#include "table.cuh"

#define EXTREMES(op, type, K)                                                                      \
    BINARY(op type, K);                                                                            \
    BINARY(op ".NaN" type, K);                                                                     \
    BINARY(op ".xorsign.abs" type, K);                                                             \
    BINARY(op ".NaN.xorsign.abs" type, K)

#define OF_16_BITS(type, K)                                                                        \
    EXTREMES("min", type, K);                                                                      \
    EXTREMES("max", type, K);                                                                      \
    TERNARY("fma.rn.relu" type, K)

#define OF_BFLOAT(type, K)                                                                         \
    OF_16_BITS(type, K);                                                                           \
    BINARY("add" type, K);                                                                         \
    BINARY("sub.rn" type, K);                                                                      \
    BINARY("mul" type, K);                                                                         \
    TERNARY("fma.rn" type, K);                                                                     \
    UNARY("neg" type, K);                                                                          \
    UNARY("abs" type, K);                                                                          \
    OP2("set.ge.u32" type, I32, K, K)

#define CONVERT(rounding, types, R, A) OP1("cvt" rounding types, R, A)
#define TO_WHOLE(rounding, types, R, A) OP1("cvt" rounding "i" types, R, A)
#define NARROW_SINGLES(modifiers)                                                                  \
    OP1("cvt" modifiers ".f16.f32", F16, F32);                                                     \
    OP1("cvt" modifiers ".bf16.f32", BF16, F32);                                                   \
    OP2("cvt" modifiers ".f16x2.f32", F16X2, F32, F32);                                            \
    OP2("cvt" modifiers ".bf16x2.f32", BF16X2, F32, F32)
#define FP8(relu, type)                                                                            \
    OP2("cvt.rn.satfinite" relu type ".f32", I16, F32, F32);                                       \
    OP1("cvt.rn.satfinite" relu type ".f16x2", I16, F16X2);                                        \
    OP1("cvt.rn" relu ".f16x2" type, F16X2, I16)

__device__ void conversions(Sheet &sheet) {
    NARROW_SINGLES(".rn");
    NARROW_SINGLES(".rz");
    NARROW_SINGLES(".rn.relu");
    NARROW_SINGLES(".rn.satfinite");
    NARROW_SINGLES(".rz.relu.satfinite");
    OP1("cvt.rm.bf16.f32", BF16, F32);
    OP1("cvt.rp.bf16.f32", BF16, F32);
    EACH_ROUNDING(CONVERT, ".bf16.f64", BF16, F64);
    EACH_ROUNDING(CONVERT, ".bf16.s32", BF16, I32);
    OP1("cvt.rn.bf16.u64", BF16, I64);
    OP1("cvt.rz.bf16.s16", BF16, I16);
    OP1("cvt.rn.bf16.f16", BF16, F16);
    OP1("cvt.rn.f16.bf16", F16, BF16);
    OP1("cvt.f32.bf16", F32, BF16);
    OP1("cvt.ftz.f32.bf16", F32, BF16);
    OP1("cvt.f64.bf16", F64, BF16);
    EACH_ROUNDING(TO_WHOLE, ".bf16.bf16", BF16, BF16);
    EACH_ROUNDING(TO_WHOLE, ".s32.bf16", I32, BF16);
    OP1("cvt.rni.u16.bf16", I16, BF16);
    OP1("cvt.rzi.s16.bf16", I16, BF16);
    OP1("cvt.rpi.u32.bf16", I32, BF16);
    OP1("cvt.rmi.s64.bf16", I64, BF16);
    OP1("cvt.rni.u64.bf16", I64, BF16);
    OP1("cvt.rna.tf32.f32", F32, F32);
    OP1("cvt.rna.satfinite.tf32.f32", F32, F32);
    OP1("cvt.rn.tf32.f32", F32, F32);
    OP1("cvt.rz.tf32.f32", F32, F32);
    OP1("cvt.rn.relu.tf32.f32", F32, F32);
    OP1("cvt.rz.relu.tf32.f32", F32, F32);
    FP8("", ".e4m3x2");
    FP8("", ".e5m2x2");
    FP8(".relu", ".e4m3x2");
    FP8(".relu", ".e5m2x2");
}

__global__ void formats(Table *table) {
    Sheet sheet(table);
    OF_BFLOAT(".bf16", BF16);
    OF_BFLOAT(".bf16x2", BF16X2);
    OF_16_BITS(".f16", F16);
    OF_16_BITS(".ftz.f16x2", F16X2);
    EXTREMES("min", ".f32", F32);
    EXTREMES("max", ".ftz.f32", F32);
    FLOAT_COMPARISONS(".bf16", BF16);
    PREDICATES("setp.ltu.bf16x2", "setp.ltu.bf16x2 p|q, %1, %2;", BF16X2, BF16X2, NONE);
    PTX("set.lt.bf16.f32", ".reg .b16 t; set.lt.bf16.f32 t, %1, %2; add.bf16 %0, t, %3;", BF16, F32,
        F32, BF16, NONE);
    OP2("set.neu.bf16x2.bf16x2", BF16X2, BF16X2, BF16X2);
    conversions(sheet);
}

int main(int argc, char **argv) {
    return run_table(formats, argc, argv);
}
