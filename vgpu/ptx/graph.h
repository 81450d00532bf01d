// A function's control-flow graph.
#ifndef VGPU_PTX_GRAPH_H
#define VGPU_PTX_GRAPH_H

#include "ptx/module.h"

// Numbers of instructions, blocks or registers.
typedef struct {
    uint32_t *items, count;
} ptx_list;

#define FOR_EACH_ITEM(item, list)                                                                  \
    for (uint32_t item, item##_at = 0;                                                             \
         item##_at < (list).count && ((item) = (list).items[item##_at], 1); item##_at++)

typedef struct {
    uint32_t start, end; // instruction numbers
    bool falls_through;
    ptx_list successors, predecessors;
    uint32_t entered, left;  // times in a depth-first search from the entry; 0 if unreachable
    uint32_t post_dominator; // the nearest block that every way out passes
    // In the tree of post-dominators, in preorder: the block's own number, and how many it heads.
    // Both are 0 if it never gets out.
    uint32_t tree_number, tree_size;
} ptx_block;

// The first block is the entry. The last is empty, and every `ret` and `exit` leads to it.
typedef struct {
    ptx_block *blocks;
    uint32_t count;
    ptx_list postorder; // the reachable blocks
    uint32_t *block_of; // by instruction number, as is the next
    bool *is_target;
} ptx_graph;

ptx_graph vgpu_ptx_graph(vgpu_arena *arena, const ptx_function *function);

// In the depth-first search. An edge to an ancestor is a loop's way back.
bool vgpu_ptx_is_ancestor(const ptx_block *ancestor, const ptx_block *block);

// Whether every way out from block `from` passes block `to`, which may be the same.
bool vgpu_ptx_always_reaches(const ptx_graph *graph, uint32_t from, uint32_t to);

// Whether one way out of `branch` always leads to `block`, while another need not.
bool vgpu_ptx_decides(const ptx_graph *graph, uint32_t branch, uint32_t block);

// Marks the instructions that can run from `first` on. It goes no further than one that is
// `blocked`, or that is already marked.
void vgpu_ptx_mark_reachable(const ptx_graph *graph, uint32_t first, const bool *blocked,
                             bool *reached);

#endif
