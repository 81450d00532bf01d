// Integer arithmetic, comparisons and carries.
#include "table.cuh"

#define ARITHMETIC(type, K)                                                                        \
    BINARY("add" type, K);                                                                         \
    BINARY("sub" type, K);                                                                         \
    BINARY("mul.lo" type, K);                                                                      \
    BINARY("mul.hi" type, K);                                                                      \
    TERNARY("mad.lo" type, K);                                                                     \
    TERNARY("mad.hi" type, K);                                                                     \
    BINARY("div" type, K);                                                                         \
    BINARY("rem" type, K);                                                                         \
    BINARY("min" type, K);                                                                         \
    BINARY("max" type, K);                                                                         \
    TERNARY("sad" type, K);                                                                        \
    COMPARE("setp.eq" type, K);                                                                    \
    COMPARE("setp.ne" type, K);                                                                    \
    COMPARE("setp.lt" type, K);                                                                    \
    COMPARE("setp.le" type, K);                                                                    \
    COMPARE("setp.gt" type, K);                                                                    \
    COMPARE("setp.ge" type, K)

#define OF_WIDTH(bits, K)                                                                          \
    ARITHMETIC(".s" bits, K);                                                                      \
    ARITHMETIC(".u" bits, K);                                                                      \
    UNARY("abs.s" bits, K);                                                                        \
    UNARY("neg.s" bits, K);                                                                        \
    COMPARE("setp.lo.u" bits, K);                                                                  \
    COMPARE("setp.ls.u" bits, K);                                                                  \
    COMPARE("setp.hi.u" bits, K);                                                                  \
    COMPARE("setp.hs.u" bits, K);                                                                  \
    COMPARE("setp.eq.b" bits, K);                                                                  \
    OP2("set.lt.u32.s" bits, I32, K, K);                                                           \
    OP2("set.ge.f32.u" bits, F32, K, K);                                                           \
    OP3("slct.b" bits ".s32", K, K, K, I32)

#define WIDENING(sign)                                                                             \
    OP2("mul.wide" sign "16", I32, I16, I16);                                                      \
    OP3("mad.wide" sign "16", I32, I16, I16, I32);                                                 \
    OP2("mul.wide" sign "32", I64, I32, I32);                                                      \
    OP3("mad.wide" sign "32", I64, I32, I32, I64);                                                 \
    BINARY("mul24.lo" sign "32", I32);                                                             \
    BINARY("mul24.hi" sign "32", I32);                                                             \
    TERNARY("mad24.lo" sign "32", I32);                                                            \
    TERNARY("mad24.hi" sign "32", I32)

#define DOT_PRODUCTS(types)                                                                        \
    TERNARY("dp4a" types, I32);                                                                    \
    TERNARY("dp2a.lo" types, I32);                                                                 \
    TERNARY("dp2a.hi" types, I32)

// The second instruction takes the first one's carry.
#define CHAIN(first, second, type, K)                                                              \
    PTX(first type " " second,                                                                     \
        ".reg " type " t;" first type " t, %1, %2;" second type " %0, %3, %4;", K, K, K, K, K)
#define CARRIES(type, K)                                                                           \
    BINARY("add.cc" type, K);                                                                      \
    BINARY("sub.cc" type, K);                                                                      \
    TERNARY("mad.lo.cc" type, K);                                                                  \
    CHAIN("add.cc", "addc", type, K);                                                              \
    CHAIN("sub.cc", "subc", type, K);                                                              \
    CHAIN("sub.cc", "addc", type, K);                                                              \
    CHAIN("add.cc", "subc", type, K);                                                              \
    PTX("addc.cc" type " addc",                                                                    \
        ".reg " type " t; add.cc" type " t, %3, %4; addc.cc" type " t, %1, %2; addc" type          \
        " %0, t, t;",                                                                              \
        K, K, K, K, K);                                                                            \
    PTX("subc.cc" type " subc",                                                                    \
        ".reg " type " t; sub.cc" type " t, %3, %4; subc.cc" type " t, %1, %2; subc" type          \
        " %0, t, %1;",                                                                             \
        K, K, K, K, K);                                                                            \
    PTX("mad.lo.cc" type " madc.hi",                                                               \
        ".reg " type " t; mad.lo.cc" type " t, %1, %2, %3; madc.hi" type " %0, %1, %2, %4;", K, K, \
        K, K, K);                                                                                  \
    PTX("mad.hi.cc" type " madc.lo",                                                               \
        ".reg " type " t; mad.hi.cc" type " t, %1, %2, %3; madc.lo" type " %0, %1, %2, %4;", K, K, \
        K, K, K);                                                                                  \
    PTX("madc.hi.cc" type " addc",                                                                 \
        ".reg " type " t; add.cc" type " t, %3, %4; madc.hi.cc" type " t, %1, %2, %3; addc" type   \
        " %0, t, t;",                                                                              \
        K, K, K, K, K)

#define COMBINED(logic)                                                                            \
    PREDICATES("setp.lt" logic ".s32 p|q",                                                         \
               ".reg .pred c; setp.lt.s32 c, %3, 0; setp.lt" logic ".s32 p|q, %1, %2, c;", I32,    \
               I32, I32);                                                                          \
    PREDICATES("setp.ge" logic ".u32 !c",                                                          \
               ".reg .pred c; setp.lt.s32 c, %3, 0; setp.ge" logic ".u32 p, %1, %2, !c;", I32,     \
               I32, I32);                                                                          \
    PTX("set.gt" logic ".s32.s32",                                                                 \
        ".reg .pred c; setp.lt.s32 c, %3, 0; set.gt" logic ".s32.s32 %0, %1, %2, c;", I32, I32,    \
        I32, I32, NONE)

__global__ void integers(Table *table) {
    Sheet sheet(table);
    OF_WIDTH("16", I16);
    OF_WIDTH("32", I32);
    OF_WIDTH("64", I64);
    WIDENING(".s");
    WIDENING(".u");
    BINARY("add.sat.s32", I32);
    BINARY("sub.sat.s32", I32);
    TERNARY("mad.hi.sat.s32", I32);
    TERNARY("mad24.hi.sat.s32", I32);
    DOT_PRODUCTS(".u32.u32");
    DOT_PRODUCTS(".u32.s32");
    DOT_PRODUCTS(".s32.u32");
    DOT_PRODUCTS(".s32.s32");
    TERNARY("vabsdiff4.u32.u32.u32", I32);
    TERNARY("vabsdiff4.u32.u32.u32.add", I32);
    TERNARY("vabsdiff2.u32.u32.u32.add", I32);
    TERNARY("vadd.u32.u32.u32.add", I32);
    OP3("vshl.u32.u32.u32.clamp.add", I32, I32, COUNT, I32);
    OP3("vshr.u32.u32.u32.clamp.add", I32, I32, COUNT, I32);
    CARRIES(".u32", I32);
    CARRIES(".s32", I32);
    CARRIES(".u64", I64);
    CARRIES(".s64", I64);
    COMBINED(".and");
    COMBINED(".or");
    COMBINED(".xor");
    PREDICATES("setp.le.s32 p|q", "setp.le.s32 p|q, %1, %2;", I32, I32, NONE);
}

int main(int argc, char **argv) {
    return run_table(integers, argc, argv);
}
