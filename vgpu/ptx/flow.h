// How values flow through one function. PTX from a compiler sets most registers once, so facts are
// kept by register and not by point in the code. Calls are not followed.
#ifndef VGPU_PTX_FLOW_H
#define VGPU_PTX_FLOW_H

#include "ptx/graph.h"

// A value number plus a constant. Two operands with equal values were computed in the same way.
typedef struct {
    uint64_t base; // 0 for a literal
    uint64_t offset;
    const ptx_variable *variable; // if `base` is a variable's address
} ptx_value;

typedef struct {
    const ptx_function *function;
    ptx_graph graph;
    ptx_list *sets, *uses; // by register: instruction numbers
    ptx_list *results;     // by instruction: register numbers
    ptx_list *sources;     // likewise, apart from the guard
    ptx_value *values;     // by register
} ptx_flow;

ptx_flow vgpu_ptx_flow(vgpu_arena *arena, const ptx_function *function);

ptx_value vgpu_ptx_value(const ptx_flow *flow, const ptx_operand *operand);
bool vgpu_ptx_same_value(ptx_value a, ptx_value b);

// Whether both instructions access memory, at addresses computed in the same way.
bool vgpu_ptx_same_address(const ptx_flow *flow, uint32_t a, uint32_t b);

// The instruction that sets an operand, if it is a register that only one sets; else NULL.
const ptx_instruction *vgpu_ptx_definition(const ptx_flow *flow, const ptx_operand *operand);

// Whether others could tell that it ran: a store, an atomic, a call or a trap.
bool vgpu_ptx_has_effect(const ptx_instruction *instruction);

// A forward slice: marks that spread from some instructions' results to all that depends on them.
// What a mark's bits mean is up to the two rules, which must give no fewer bits for more.
typedef struct ptx_slice {
    const ptx_flow *flow;
    uint8_t (*through_data)(const struct ptx_slice *slice, uint32_t instruction, uint8_t sources);
    uint8_t (*through_control)(uint8_t condition);
    uint8_t *registers;
    uint8_t *inputs;   // by instruction: the marks of what it reads
    uint8_t *controls; // by instruction: those of the conditions on which it runs
    vgpu_arena arena;
} ptx_slice;

// Takes a slice whose flow and rules are set. Free its arena afterwards.
void vgpu_ptx_start_slice(ptx_slice *slice);

// Gives an instruction's results these marks, and spreads them. For a branch, they are its
// condition's. Marks also pass through __shared__ variables at fixed addresses.
void vgpu_ptx_spread(ptx_slice *slice, uint32_t instruction, uint8_t marks);

uint8_t vgpu_ptx_marks(const ptx_slice *slice, const ptx_operand *operand);

#endif
