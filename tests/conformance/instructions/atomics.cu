// What each atomic operation returns and leaves in memory. Every thread has a cell of its own.
#include "table.cuh"

__device__ uint64_t global_cells[CASES];

// The row holds the cell's new value, spoiled if the operation did not return the old one.
#define ON_CELL(name, text, K, space, cell)                                                        \
    {                                                                                              \
        Bits<K> before = sheet.operands[K][0], old = before;                                       \
        *reinterpret_cast<Bits<K> *>(cell) = before;                                               \
        asm volatile(text                                                                          \
                     : "+" REGISTER_##K(old)                                                       \
                     : "l"(space(cell)), INPUT(K, 1), INPUT(K, 2)                                  \
                     : "memory");                                                                  \
        Bits<K> after = *reinterpret_cast<Bits<K> *>(cell);                                        \
        sheet.row = fill_row<K, K, K, K, NONE>(sheet.row, name, after ^ old ^ before);             \
    }

#define IN_EACH_SPACE(op, type, operands, K)                                                       \
    ON_CELL(op ".global" type, op ".global" type operands, K, __cvta_generic_to_global, global);   \
    ON_CELL(op ".shared" type, op ".shared" type operands, K, __cvta_generic_to_shared, shared);   \
    ON_CELL(op type " generic", op type operands, K, uint64_t, either)

#define ATOM(type, K) IN_EACH_SPACE("atom", type, " %0, [%1], %2;", K)
#define SWAP(type, K) IN_EACH_SPACE("atom", type, " %0, [%1], %2, %3;", K)
#define RED(type, K) IN_EACH_SPACE("red", type, " [%1], %2;", K)

#define OF_WIDTH(bits, K)                                                                          \
    ATOM(".add.u" bits, K);                                                                        \
    ATOM(".min.u" bits, K);                                                                        \
    ATOM(".min.s" bits, K);                                                                        \
    ATOM(".max.u" bits, K);                                                                        \
    ATOM(".max.s" bits, K);                                                                        \
    ATOM(".and.b" bits, K);                                                                        \
    ATOM(".or.b" bits, K);                                                                         \
    ATOM(".xor.b" bits, K);                                                                        \
    ATOM(".exch.b" bits, K);                                                                       \
    SWAP(".cas.b" bits, K);                                                                        \
    RED(".add.u" bits, K);                                                                         \
    RED(".max.s" bits, K)

__global__ void atomics(Table *table) {
    __shared__ uint64_t shared_cells[128];
    uint64_t *global = &global_cells[case_index()], *shared = &shared_cells[threadIdx.x];
    uint64_t *either = case_index() / 3 % 2 ? global : shared;
    Sheet sheet(table);
    OF_WIDTH("32", I32);
    OF_WIDTH("64", I64);
    ATOM(".inc.u32", I32);
    ATOM(".dec.u32", I32);
    SWAP(".cas.b16", I16);
    ATOM(".add.f32", F32);
    RED(".add.f32", F32);
    ATOM(".add.f64", F64);
    ATOM(".add.noftz.f16", F16);
    ATOM(".add.noftz.f16x2", F16X2);
    IN_EACH_SPACE("atom.acq_rel.gpu", ".add.s32", " %0, [%1], %2;", I32);
    IN_EACH_SPACE("atom.cta", ".or.b32", " %0, [%1], %2;", I32);
    IN_EACH_SPACE("red.release.sys", ".add.u32", " [%1], %2;", I32);
}

int main(int argc, char **argv) {
    return run_table(atomics, argc, argv);
}
