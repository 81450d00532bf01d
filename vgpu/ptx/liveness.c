#include "ptx/liveness.h"

// The marks are a register's number plus 1, so that they need no clearing between registers.
typedef struct {
    uint32_t sets, first_set; // the block has an unguarded definition, and where the first is
    uint32_t is_live_in;
} block_marks;

// Walks back from each use until a definition. `pending` has room for every block.
static bool reaches_entry(const ptx_flow *flow, uint32_t r, block_marks *marks, uint32_t *pending) {
    const ptx_graph *graph = &flow->graph;
    const uint32_t mark = r + 1;
    uint32_t count = 0;
    FOR_EACH_ITEM (set, flow->sets[r]) {
        block_marks *block = &marks[graph->block_of[set]];
        if (!flow->function->instructions[set].guard && block->sets != mark)
            *block = (block_marks){.sets = mark, .first_set = set};
    }
    FOR_EACH_ITEM (use, flow->uses[r]) {
        block_marks *block = &marks[graph->block_of[use]];
        if (block->is_live_in != mark && (block->sets != mark || block->first_set >= use)) {
            block->is_live_in = mark;
            pending[count++] = graph->block_of[use];
        }
    }
    while (count) {
        const ptx_block *live = &graph->blocks[pending[--count]];
        FOR_EACH_ITEM (before, live->predecessors) {
            if (marks[before].is_live_in != mark && marks[before].sets != mark) {
                marks[before].is_live_in = mark;
                pending[count++] = before;
            }
        }
    }
    return marks[0].is_live_in == mark;
}

bool *vgpu_ptx_live_at_entry(vgpu_arena *arena, const ptx_flow *flow) {
    bool *is_live = vgpu_arena_take(arena, flow->function->register_count, sizeof *is_live);
    block_marks *marks = vgpu_arena_take(arena, flow->graph.count, sizeof *marks);
    uint32_t *pending = vgpu_arena_take(arena, flow->graph.count, sizeof *pending);
    for (uint32_t r = 0; r < flow->function->register_count; r++)
        is_live[r] = reaches_entry(flow, r, marks, pending);
    return is_live;
}
