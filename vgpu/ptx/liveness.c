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

// A block at whose end a register is live, and whether a barrier lies between there and a use.
typedef struct {
    uint32_t block;
    bool crossed;
} live_end;

typedef struct {
    const ptx_flow *flow;
    uint32_t *barriers_before; // by instruction: how many lie earlier in the text
    uint32_t (*marks)[2];      // by block and `crossed`: the register's number plus 1
    live_end *pending;
    uint32_t pending_count;
    bool *is_live_across;
} barrier_walk;

// One more than the last item below `bound`, in a sorted list; 0 if there is none.
static uint32_t after_last_below(ptx_list list, uint32_t bound) {
    uint32_t low = 0, high = list.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (list.items[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? list.items[low - 1] + 1 : 0;
}

// Follows `r` back through one block, from just before instruction `end` to where it is set.
static void walk_back(barrier_walk *w, uint32_t r, live_end from, uint32_t end) {
    const ptx_block *block = &w->flow->graph.blocks[from.block];
    const uint32_t after_set = after_last_below(w->flow->sets[r], end);
    const bool is_set_here = after_set > block->start;
    const uint32_t start = is_set_here ? after_set : block->start;
    const bool crossed = from.crossed || w->barriers_before[end] > w->barriers_before[start];
    if (is_set_here) {
        w->is_live_across[after_set - 1] |= crossed;
        return;
    }
    FOR_EACH_ITEM (before, block->predecessors) {
        if (w->marks[before][crossed] != r + 1)
            w->pending[w->pending_count++] = (live_end){before, crossed};
        w->marks[before][crossed] = r + 1;
    }
}

bool *vgpu_ptx_live_across_barriers(vgpu_arena *arena, const ptx_flow *flow,
                                    const bool *is_barrier) {
    const ptx_graph *graph = &flow->graph;
    const uint32_t length = flow->function->instruction_count;
    barrier_walk w = {.flow = flow,
                      .barriers_before = vgpu_arena_take(arena, length + 1, sizeof(uint32_t)),
                      .marks = vgpu_arena_take(arena, graph->count, sizeof *w.marks),
                      .pending = vgpu_arena_take(arena, graph->count, 2 * sizeof(live_end)),
                      .is_live_across = vgpu_arena_take(arena, length, sizeof(bool))};
    for (uint32_t i = 0; i < length; i++)
        w.barriers_before[i + 1] = w.barriers_before[i] + is_barrier[i];
    for (uint32_t r = 0; r < flow->function->register_count; r++) {
        FOR_EACH_ITEM (use, flow->uses[r])
            walk_back(&w, r, (live_end){graph->block_of[use], false}, use);
        while (w.pending_count) {
            const live_end next = w.pending[--w.pending_count];
            walk_back(&w, r, next, graph->blocks[next.block].end);
        }
    }
    return w.is_live_across;
}
