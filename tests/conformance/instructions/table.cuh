// A kernel lists operations with the macros below. Each becomes a row of the table: its name and
// its result for every case. A thread works on one case.
#pragma once

#include <cuda_fp16.h>
#include <type_traits>

#include "operands.cuh"

constexpr int MAX_ROWS = 512;

struct Row {
    char name[72];
    Kind result, operands[SLOTS];
    uint64_t results[CASES];
};

struct Table {
    uint64_t operands[KINDS][SLOTS][CASES];
    Row rows[MAX_ROWS];
};

__device__ inline int case_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <Kind R, Kind A, Kind B, Kind C, Kind D>
__device__ __noinline__ Row *fill_row(Row *row, const char *name, uint64_t result) {
    row->results[case_index()] = result;
    if (case_index() == 0) {
        for (int i = 0; name[i] && i + 1 < sizeof row->name; i++)
            row->name[i] = name[i];
        row->result = R;
        row->operands[0] = A, row->operands[1] = B, row->operands[2] = C, row->operands[3] = D;
    }
    return row + 1;
}

template <Kind K>
using Bits = std::conditional_t<K == I16 || K == F16 || K == BF16, uint16_t,
                                std::conditional_t<K == I64 || K == F64, uint64_t, uint32_t>>;

template <Kind K> struct Native { using type = Bits<K>; };
template <> struct Native<F16> { using type = __half; };
template <> struct Native<F16X2> { using type = __half2; };
template <> struct Native<F32> { using type = float; };
template <> struct Native<F64> { using type = double; };

// A thread's operands and the next row to fill. The macros expect one called `sheet`.
struct Sheet {
    uint64_t operands[KINDS][SLOTS];
    Row *row;

    __device__ explicit Sheet(Table *table) : row(table->rows) {
#pragma unroll
        for (int i = 0; i < KINDS * SLOTS; i++)
            operands[i / SLOTS][i % SLOTS] = table->operands[i / SLOTS][i % SLOTS][case_index()];
    }
    template <Kind K> __device__ typename Native<K>::type value(int slot) const {
        return same_bits<typename Native<K>::type>(operands[K][slot]);
    }
};

#define REGISTER_NONE "r"
#define REGISTER_COUNT "r"
#define REGISTER_I16 "h"
#define REGISTER_I32 "r"
#define REGISTER_I64 "l"
#define REGISTER_F16 "h"
#define REGISTER_F16X2 "r"
#define REGISTER_BF16 "h"
#define REGISTER_BF16X2 "r"
#define REGISTER_F32 "r"
#define REGISTER_F64 "l"
#define INPUT(K, slot) REGISTER_##K(Bits<K>(sheet.operands[K][slot]))

// PTX text that makes %0, of kind R, from %1 to %4, of kinds A to D.
#define PTX(name, text, R, A, B, C, D)                                                             \
    {                                                                                              \
        Bits<R> result;                                                                            \
        asm volatile("{" text "}"                                                                  \
                     : "=" REGISTER_##R(result)                                                    \
                     : INPUT(A, 0), INPUT(B, 1), INPUT(C, 2), INPUT(D, 3));                        \
        sheet.row = fill_row<R, A, B, C, D>(sheet.row, name, result);                              \
    }

#define OP1(op, R, A) PTX(op, op " %0, %1;", R, A, NONE, NONE, NONE)
#define OP2(op, R, A, B) PTX(op, op " %0, %1, %2;", R, A, B, NONE, NONE)
#define OP3(op, R, A, B, C) PTX(op, op " %0, %1, %2, %3;", R, A, B, C, NONE)
#define UNARY(op, K) OP1(op, K, K)
#define BINARY(op, K) OP2(op, K, K, K)
#define TERNARY(op, K) OP3(op, K, K, K, K)

// Text that sets the predicates p and q, which become bits 0 and 1 of the result.
#define PREDICATES(name, text, A, B, C)                                                            \
    PTX(name,                                                                                      \
        ".reg .pred p, q; setp.ne.b32 q, 0, 0;" text "selp.b32 %0, 1, 0, p; @q or.b32 %0, %0, 2;", \
        I32, A, B, C, NONE)
#define COMPARE(op, K) PREDICATES(op, op " p, %1, %2;", K, K, NONE)

// A `set` whose result is 1.0. It is used in a sum, because ptxas 13.0 makes it the integer 1 when
// its bits are only widened.
#define SET_TO_ONE(op, type, R, K)                                                                 \
    PTX(op, ".reg " type " t;" op " t, %1, %2; add" type " %0, t, %3;", R, K, K, R, NONE)

// A C++ expression of a, b and c.
#define EXPRESSION(R, A, B, C, expression)                                                         \
    {                                                                                              \
        [[maybe_unused]] auto a = sheet.value<A>(0);                                               \
        [[maybe_unused]] auto b = sheet.value<B>(1);                                               \
        [[maybe_unused]] auto c = sheet.value<C>(2);                                               \
        Native<R>::type result = expression;                                                       \
        sheet.row =                                                                                \
            fill_row<R, A, B, C, NONE>(sheet.row, #expression, same_bits<Bits<R>>(result));        \
    }

#define EACH_ROUNDING(X, ...)                                                                      \
    X(".rn", __VA_ARGS__);                                                                         \
    X(".rz", __VA_ARGS__);                                                                         \
    X(".rm", __VA_ARGS__);                                                                         \
    X(".rp", __VA_ARGS__)

#define FLOAT_COMPARISONS(type, K)                                                                 \
    COMPARE("setp.eq" type, K);                                                                    \
    COMPARE("setp.ne" type, K);                                                                    \
    COMPARE("setp.lt" type, K);                                                                    \
    COMPARE("setp.le" type, K);                                                                    \
    COMPARE("setp.gt" type, K);                                                                    \
    COMPARE("setp.ge" type, K);                                                                    \
    COMPARE("setp.equ" type, K);                                                                   \
    COMPARE("setp.neu" type, K);                                                                   \
    COMPARE("setp.ltu" type, K);                                                                   \
    COMPARE("setp.leu" type, K);                                                                   \
    COMPARE("setp.gtu" type, K);                                                                   \
    COMPARE("setp.geu" type, K);                                                                   \
    COMPARE("setp.num" type, K);                                                                   \
    COMPARE("setp.nan" type, K)

inline void print_case(const Table &table, const Row &row, int index) {
    printf("%s", row.name);
    for (int slot = 0; slot < SLOTS && row.operands[slot] != NONE; slot++)
        printf(" %llx", (unsigned long long)table.operands[row.operands[slot]][slot][index]);
    printf(" = %llx\n", (unsigned long long)row.results[index]);
}

// Which of two NaNs a double operation passes on depends on how the assembler orders them.
inline bool nan_is_ambiguous(const Table &table, const Row &row, int index) {
    int nans = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        nans += row.operands[slot] == F64 &&
                std::isnan(same_bits<double>(table.operands[F64][slot][index]));
    return nans > 1 && row.result == F64 && std::isnan(same_bits<double>(row.results[index]));
}

inline void print_exact(const Table &table, const Row &row) {
    uint64_t results[CASES];
    for (int i = 0; i < CASES; i++)
        results[i] = nan_is_ambiguous(table, row, i) ? ~0ull : row.results[i];
    print_digest(row.name, results, CASES);
}

inline int run_table(void (*kernel)(Table *), int argc, char **argv,
                     void (*print_row)(const Table &, const Row &) = print_exact) {
    read_arguments(argc, argv);
    Buffer<Table> buffer(1);
    Table &table = *buffer;
    for (int kind = COUNT; kind < KINDS; kind++)
        for (int i = 0; i < SLOTS * CASES; i++)
            table.operands[kind][i / CASES][i % CASES] = operand(Kind(kind), i / CASES, i % CASES);
    kernel<<<CASES / 128, 128>>>(&table);
    wait_for_device();
    for (const Row *row = table.rows; row->name[0]; row++) {
        for (int i = 0; verbose && i < CASES; i++)
            print_case(table, *row, i);
        if (!verbose)
            print_row(table, *row);
    }
    return 0;
}
