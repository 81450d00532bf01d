// Matrices that are spread over a warp's registers, and the instructions that work on them whole.
//
// An instruction's registers, laid end to end, are its *bytes*: byte n belongs to register
// n / (LANES * word) and to lane n / word % LANES. Tables of such numbers say where each element
// is, so the handlers and the checkers know nothing of shapes and layouts.
#ifndef VGPU_EXEC_OPS_MATRIX_H
#define VGPU_EXEC_OPS_MATRIX_H

#include "exec/ops/formats.h"
#include "exec/quads.h"
#include "exec/warp.h"

enum {
    MOST_MATRIX_REGISTERS = 8,
    MOST_MATRIX_BYTES = MOST_MATRIX_REGISTERS * LANES * sizeof(uint64_t),
    MOST_CELLS = 512,
    MATRIX_ALIGNMENT = 16,
    SQUARE_BYTES = 128, // 8 by 8 half words: a register, with a row in each quad
};

typedef enum {
    FORMAT_F16,
    FORMAT_BF16,
    FORMAT_TF32,
    FORMAT_F32,
    FORMAT_E4M3,
    FORMAT_E5M2,
    FORMAT_F64,
    FORMAT_S32, // the first of the integers
    FORMAT_S8,
    FORMAT_U8,
    FORMAT_S4,
    FORMAT_U4,
    FORMAT_B1,
} vgpu_matrix_format;

typedef struct {
    uint32_t slots[MOST_MATRIX_REGISTERS];
    uint32_t count;
    uint32_t word; // the bytes of one register in one lane: 4 or 8
} vgpu_register_list;

// A cell is one element or, for types narrower than a byte, a byte of neighbours along k.
typedef struct {
    vgpu_register_list registers;
    vgpu_matrix_format format;
    uint32_t rows, columns, cell_bytes;
    const uint16_t *cells; // the first byte of each, row by row, and matrix by matrix
} vgpu_fragment;

// d = a * b + c
typedef struct {
    vgpu_fragment d, a, b, c;
    uint32_t matrices;       // 4 in the oldest shape, where each quarter of the warp has its own
    uint32_t block;          // how many products the hardware sums before it rounds
    vgpu_rounding rounding;  // of doubles
    bool saturate;           // integers
    bool counts_differences; // single bits: .xor, and not .and
    // A sparse `a` holds half of each row, and this register says which half. 0 if it is dense.
    uint32_t metadata, selector;
} vgpu_matrix_product;

// Copies bytes between lanes.
typedef struct {
    vgpu_register_list to, from;
    uint32_t unit;           // bytes that stay together
    bool transposes;         // each unit is a square of 8 by 8 half words, and is transposed
    const uint16_t *sources; // for each unit of `to`, its first byte in `from`
} vgpu_rearrangement;

static inline uint32_t transposed_byte(uint32_t byte) {
    return byte % QUAD_BYTES / 2 * QUAD_BYTES + byte / QUAD_BYTES * 2 + byte % 2;
}

// One register of one lane.
typedef struct {
    uint32_t slot, lane;
} vgpu_lane_register;

static inline vgpu_lane_register register_of_byte(const vgpu_register_list *list, uint32_t byte) {
    return (vgpu_lane_register){list->slots[byte / list->word / LANES], byte / list->word % LANES};
}

HOT void read_registers(const vgpu_warp *warp, const vgpu_register_list *list, uint8_t *bytes) {
    const size_t size = (size_t)LANES * list->word;
    for (uint32_t i = 0; i < list->count; i++)
        for (size_t at = 0; at < size; at += LANES * sizeof(uint32_t))
            memcpy(bytes + i * size + at, register_at(warp, list->slots[i] + at),
                   LANES * sizeof(uint32_t));
}

HOT void write_registers(const vgpu_warp *warp, const vgpu_register_list *list,
                         const uint8_t *bytes, uint32_t mask) {
    for (size_t i = 0; i < list->count; i++, bytes += (size_t)LANES * list->word) {
        if (list->word == sizeof(uint64_t))
            put_double_words(register_at(warp, list->slots[i]), bytes, mask);
        else
            put_words(register_at(warp, list->slots[i]), bytes, mask);
    }
}

// matrix.c. The first two are collectives for the whole warp, described by `detail`.
vgpu_handler vgpu_multiply_matrices, vgpu_rearrange;
// Checks the address in operand 1, and the stride in operand 2, for the vgpu_fragment in `detail`.
vgpu_handler vgpu_check_matrix_place;

static inline bool is_matrix_collective(const vgpu_instruction *instruction) {
    return instruction->run == vgpu_multiply_matrices || instruction->run == vgpu_rearrange;
}

uint32_t vgpu_format_bits(vgpu_matrix_format format);

// Multiplications and additions, two for each pair of elements that are really there.
uint64_t vgpu_product_operations(const vgpu_matrix_product *product);

// For each cell of one matrix `a`, the row of `b` that it multiplies.
void vgpu_pick_rows(const vgpu_warp *warp, const vgpu_matrix_product *product,
                    uint8_t picks[MOST_CELLS]);

// For observers that follow values: gives each register of the result the labels of all that it
// comes from, joined. Label 0 is no label. Every `get` comes before the first `set`.
typedef struct {
    const void *context;
    uint32_t (*get)(const void *context, vgpu_lane_register from);
    uint32_t (*join)(const void *context, uint32_t a, uint32_t b);
    void (*set)(const void *context, vgpu_lane_register to, uint32_t label);
} vgpu_labelling;
void vgpu_pass_labels(const vgpu_warp *warp, const vgpu_instruction *collective,
                      const vgpu_labelling *labelling);

// products.c, for each vector instruction set.
typedef void vgpu_multiplier(vgpu_warp *warp, const vgpu_matrix_product *product, uint32_t mask);
vgpu_multiplier WIDE(vgpu_multiply);

#endif
