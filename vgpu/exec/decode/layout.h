// Orders a function's basic blocks so that running the earliest path first makes lanes reconverge:
// every block comes after all that lead to it, and a loop's exits after its whole body.
#ifndef VGPU_EXEC_DECODE_LAYOUT_H
#define VGPU_EXEC_DECODE_LAYOUT_H

#include "ptx/module.h"

typedef struct {
    uint32_t start, end; // PTX instruction numbers; the last block is empty, and stands for "ret"
    bool falls_through;
} vgpu_basic_block;

typedef struct {
    vgpu_basic_block *blocks; // the reachable ones
    uint32_t count;
    bool *is_target; // by instruction number
} vgpu_layout;

vgpu_layout vgpu_lay_out(vgpu_arena *arena, const ptx_function *function);

#endif
