// Orders a function's basic blocks so that running the earliest path first makes lanes reconverge:
// every block comes after all that lead to it, and a loop's exits after its whole body.
#ifndef VGPU_EXEC_DECODE_LAYOUT_H
#define VGPU_EXEC_DECODE_LAYOUT_H

#include "ptx/graph.h"

// The reachable blocks.
ptx_list vgpu_lay_out(vgpu_arena *arena, const ptx_graph *graph);

#endif
