// Integer instructions on parts of words: the video instructions, DPX and packing conversions.
// arch: 90
#include "table.cuh"

// The instruction is its own name.
#define WORDS(text) PTX(text, text ";", I32, I32, I32, I32, NONE)
#define SHIFT(text) PTX(text, text ";", I32, I32, COUNT, I32, NONE)

#define SCALAR(op)                                                                                 \
    WORDS(op ".s32.u32.s32.sat %0, %1, %2");                                                       \
    WORDS(op ".u32.s32.s32.sat.add %0, %1.h1, %2.b2, %3");                                         \
    WORDS(op ".s32.s32.u32.min %0, %1.b3, %2.h0, %3");                                             \
    WORDS(op ".u32.u32.u32.max %0, %1.h0, %2.b0, %3")

#define SHIFTS(op)                                                                                 \
    SHIFT(op ".u32.u32.u32.wrap %0, %1, %2");                                                      \
    SHIFT(op ".s32.s32.u32.sat.clamp %0, %1.h1, %2.b0");                                           \
    SHIFT(op ".u32.s32.u32.clamp %0.h0, %1, %2, %3")

#define IN_PARTS(op)                                                                               \
    WORDS(op "2.s32.s32.u32.sat %0, %1, %2, %3");                                                  \
    WORDS(op "2.u32.u32.u32 %0.h1, %1.h02, %2.h31, %3");                                           \
    WORDS(op "2.s32.s32.s32.add %0, %1, %2, %3");                                                  \
    WORDS(op "4.u32.s32.u32.sat %0, %1, %2, %3");                                                  \
    WORDS(op "4.s32.s32.s32 %0.b310, %1.b7250, %2.b1146, %3");                                     \
    WORDS(op "4.u32.u32.s32.add %0.b21, %1, %2, %3")

#define ON_WORDS(expression) EXPRESSION(I32, I32, I32, I32, expression)

__device__ void video(Sheet &sheet) {
    SCALAR("vadd");
    SCALAR("vsub");
    SCALAR("vabsdiff");
    SCALAR("vmin");
    SCALAR("vmax");
    SHIFTS("vshl");
    SHIFTS("vshr");
    IN_PARTS("vadd");
    IN_PARTS("vsub");
    IN_PARTS("vavrg");
    IN_PARTS("vabsdiff");
    IN_PARTS("vmin");
    IN_PARTS("vmax");
    WORDS("vmad.u32.u32.u32 %0, %1.h0, %2.b1, %3");
    WORDS("vmad.s32.s32.u32.sat %0, %1.h1, %2.h0, -%3");
    WORDS("vmad.s32.s32.s32.shr15 %0, -%1.h0, %2.h1, %3");
    WORDS("vmad.u32.u32.u32.po.shr7 %0, %1.b0, %2.h1, %3");
    WORDS("vset.s32.u32.lt %0, %1, %2");
    WORDS("vset.u32.u32.ge.add %0, %1.b1, %2.h1, %3");
    WORDS("vset.s32.s32.ne %0.b2, %1.h0, %2.h0, %3");
    WORDS("vset2.s32.s32.le %0, %1, %2, %3");
    WORDS("vset4.u32.s32.gt.add %0, %1, %2, %3");
    WORDS("vset4.u32.u32.eq %0.b30, %1.b0123, %2, %3");
}

__global__ void parts_of_words(Table *table) {
    Sheet sheet(table);
    video(sheet);
    ON_WORDS(__vimax3_s32_relu(a, b, c));
    ON_WORDS(__vimin3_s16x2_relu(a, b, c));
    ON_WORDS(__vimax3_u16x2(a, b, c));
    ON_WORDS(__vimin_s32_relu(a, b));
    ON_WORDS(__vimax_s16x2_relu(a, b));
    ON_WORDS(__viaddmax_s16x2(a, b, c));
    ON_WORDS(__viaddmin_u16x2(a, b, c));
    ON_WORDS(__viaddmin_s16x2_relu(a, b, c));
    BINARY("cvt.pack.sat.s16.s32", I32);
    BINARY("cvt.pack.sat.u16.s32", I32);
    TERNARY("cvt.pack.sat.u8.s32.b32", I32);
    TERNARY("cvt.pack.sat.s4.s32.b32", I32);
    TERNARY("cvt.pack.sat.u2.s32.b32", I32);
}

int main(int argc, char **argv) {
    return run_table(parts_of_words, argc, argv);
}
