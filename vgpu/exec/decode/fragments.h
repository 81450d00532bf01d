// Which lane and register holds each element of a matrix. PTX defines that for mma. For WMMA it
// leaves it to the card, but programs come to rely on it, so this is what an H200 does.
#ifndef VGPU_EXEC_DECODE_FRAGMENTS_H
#define VGPU_EXEC_DECODE_FRAGMENTS_H

#include "exec/decode/decoder.h"
#include "exec/ops/matrix.h"

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C } vgpu_matrix_role; // d is laid out as c is

// A is m by k, B is k by n, and C is m by n.
typedef struct {
    uint32_t m, n, k;
    bool by_quarters; // mma.m8n8k4 of halves: four products, each in eight lanes
} vgpu_matrix_shape;

typedef struct {
    vgpu_matrix_shape shape;
    vgpu_matrix_role role;
    vgpu_matrix_format format;
    bool is_column_major; // matters only by quarters
} vgpu_fragment_kind;

// Takes the shape, and .sync and .aligned.
vgpu_matrix_shape vgpu_take_shape(vgpu_decoder *d);
vgpu_matrix_format vgpu_take_format(vgpu_decoder *d);

vgpu_register_list vgpu_register_list_of(vgpu_decoder *d, const ptx_operand *list, uint32_t word,
                                         bool is_result);

// Refuses unless the list's registers hold the whole matrix.
vgpu_fragment vgpu_fragment_in(vgpu_decoder *d, vgpu_fragment_kind kind, const ptx_operand *list,
                               bool is_result);

// The number of the cell that starts at this byte of the registers. A fragment with more registers
// than it needs holds its cells several times.
uint32_t vgpu_cell_at(vgpu_fragment_kind kind, const vgpu_fragment *fragment, uint32_t byte);

// One that waits for the whole warp. `detail` is copied.
vgpu_instruction *vgpu_emit_matrix_collective(vgpu_decoder *d, vgpu_handler *run,
                                              const void *detail, size_t size);

#endif
