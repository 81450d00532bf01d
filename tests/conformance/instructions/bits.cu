// Logic, shifts, bit fields, permutations, packing and immediates.
#include "table.cuh"

#define LOGIC(bits, K)                                                                             \
    BINARY("and.b" bits, K);                                                                       \
    BINARY("or.b" bits, K);                                                                        \
    BINARY("xor.b" bits, K);                                                                       \
    UNARY("not.b" bits, K);                                                                        \
    UNARY("cnot.b" bits, K);                                                                       \
    OP2("shl.b" bits, K, K, COUNT);                                                                \
    OP2("shr.b" bits, K, K, COUNT);                                                                \
    OP2("shr.u" bits, K, K, COUNT);                                                                \
    OP2("shr.s" bits, K, K, COUNT)

// PTX defines positions and lengths up to 255.
#define BYTES(first, second)                                                                       \
    ".reg .b32 at, length; and.b32 at, " first ", 255; and.b32 length, " second ", 255;"
#define EXTRACT(op, K)                                                                             \
    PTX(op, BYTES("%2", "%3") op " %0, %1, at, length;", K, K, COUNT, COUNT, NONE)
#define FIELDS(bits, K)                                                                            \
    OP1("popc.b" bits, I32, K);                                                                    \
    OP1("clz.b" bits, I32, K);                                                                     \
    UNARY("brev.b" bits, K);                                                                       \
    OP1("bfind.u" bits, I32, K);                                                                   \
    OP1("bfind.s" bits, I32, K);                                                                   \
    OP1("bfind.shiftamt.u" bits, I32, K);                                                          \
    OP1("bfind.shiftamt.s" bits, I32, K);                                                          \
    EXTRACT("bfe.u" bits, K);                                                                      \
    EXTRACT("bfe.s" bits, K);                                                                      \
    PTX("bfi.b" bits, BYTES("%3", "%4") "bfi.b" bits " %0, %1, %2, at, length;", K, K, K, COUNT,   \
        COUNT)

#define MODAL(mode)                                                                                \
    OP3("shf.l" mode ".b32", I32, I32, I32, COUNT);                                                \
    OP3("shf.r" mode ".b32", I32, I32, I32, COUNT);                                                \
    OP2("bmsk" mode ".b32", I32, COUNT, COUNT);                                                    \
    OP2("szext" mode ".u32", I32, I32, COUNT);                                                     \
    OP2("szext" mode ".s32", I32, I32, COUNT)

#define TRUTH_TABLE(table)                                                                         \
    PTX("lop3.b32 " table, "lop3.b32 %0, %1, %2, %3, " table ";", I32, I32, I32, I32, NONE)
#define ON_PREDICATES(text)                                                                        \
    PREDICATES(text, ".reg .pred a, b; setp.lt.s32 a, %1, 0; setp.lt.s32 b, %2, 0;" text ";", I32, \
               I32, NONE)
#define LITERAL(text, R, A) PTX(text, text ";", R, A, NONE, NONE, NONE)

__global__ void bits(Table *table) {
    Sheet sheet(table);
    LOGIC("16", I16);
    LOGIC("32", I32);
    LOGIC("64", I64);
    FIELDS("32", I32);
    FIELDS("64", I64);
    MODAL(".wrap");
    MODAL(".clamp");
    PTX("fns.b32",
        ".reg .b32 base, offset; and.b32 base, %2, 31; rem.u32 offset, %3, 17; sub.s32 offset, "
        "offset, 8; fns.b32 %0, %1, base, offset;",
        I32, I32, COUNT, COUNT, NONE);
    TERNARY("prmt.b32", I32);
    TERNARY("prmt.b32.f4e", I32);
    TERNARY("prmt.b32.b4e", I32);
    TERNARY("prmt.b32.rc8", I32);
    TERNARY("prmt.b32.ecl", I32);
    TERNARY("prmt.b32.ecr", I32);
    TERNARY("prmt.b32.rc16", I32);
    TRUTH_TABLE("0x96");
    TRUTH_TABLE("0xe8");
    TRUTH_TABLE("0x1b");
    TRUTH_TABLE("202");
    ON_PREDICATES("and.pred p, a, b");
    ON_PREDICATES("or.pred p, a, b");
    ON_PREDICATES("xor.pred p, a, b");
    ON_PREDICATES("not.pred p, a");
    ON_PREDICATES("mov.pred p, b");
    ON_PREDICATES("mov.pred p, -1; @!a mov.pred p, 0");
    PTX("mov.b32 {16,16}", "mov.b32 %0, {%1, %2};", I32, I16, I16, NONE, NONE);
    PTX("mov.b64 {32,32}", "mov.b64 %0, {%1, %2};", I64, I32, I32, NONE, NONE);
    PTX("mov.b64 {16,16,16,16}", "mov.b64 %0, {%1, %2, %3, %4};", I64, I16, I16, I16, I16);
    LITERAL("mov.b64 {_, %0}, %1", I32, I64);
    LITERAL("mov.b32 {%0, _}, %1", I16, I32);
    LITERAL(".reg .b16 a, b, c; mov.b64 {a, b, %0, c}, %1", I16, I64);
    LITERAL(".reg .b8 a<4>; mov.b32 {a0,a1,a2,a3}, %1; mov.b32 %0, {a3,a2,a1,a0}", I32, I32);
    LITERAL("add.s16 %0, %1, -3", I16, I16);
    LITERAL("max.u32 %0, %1, -256", I32, I32);
    LITERAL("add.s64 %0, %1, -9223372036854775808", I64, I64);
    LITERAL("and.b64 %0, %1, 0xFFFF0000FFFF0000U", I64, I64);
    LITERAL("xor.b32 %0, %1, 0b1011", I32, I32);
    LITERAL("xor.b32 %0, %1, 017", I32, I32);
    LITERAL("mul.wide.s32 %0, %1, -4", I64, I32);
    LITERAL("mul.rn.f32 %0, %1, 0fBFC00000", F32, F32);
    LITERAL("mul.rn.f32 %0, %1, 1.5", F32, F32);
    LITERAL("mul.rn.f64 %0, %1, 0d4004000000000000", F64, F64);
}

int main(int argc, char **argv) {
    return run_table(bits, argc, argv);
}
