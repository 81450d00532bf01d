#include "exec/decode/layout.h"

typedef struct {
    uint32_t loop_depth;
    const ptx_block *latest_loop; // the header of the last loop found to hold it
    uint32_t waiting_for;         // predecessors not yet placed
} node;

// The header itself is not counted into its loop: it competes with the blocks outside. `pending`
// has room for every block.
static void mark_loop(const ptx_graph *graph, node *nodes, uint32_t *pending, uint32_t first) {
    const ptx_block *header = &graph->blocks[first];
    uint32_t count = 0;
    pending[count++] = first;
    nodes[first].latest_loop = header;
    while (count) {
        const ptx_block *block = &graph->blocks[pending[--count]];
        FOR_EACH_ITEM (before, block->predecessors) {
            if (nodes[before].latest_loop != header &&
                vgpu_ptx_is_ancestor(header, &graph->blocks[before])) {
                nodes[before].latest_loop = header;
                nodes[before].loop_depth++;
                pending[count++] = before;
            }
        }
    }
}

// Of those in the most loops, the first in the text.
static uint32_t take_deepest(const node *nodes, ptx_list *ready) {
    uint32_t *best = ready->items;
    for (uint32_t *b = ready->items; b < ready->items + ready->count; b++) {
        const uint32_t depth = nodes[*b].loop_depth, best_depth = nodes[*best].loop_depth;
        if (depth > best_depth || (depth == best_depth && *b < *best))
            best = b;
    }
    const uint32_t taken = *best;
    *best = ready->items[--ready->count];
    return taken;
}

static bool goes_back(const ptx_graph *graph, uint32_t from, uint32_t to) {
    return vgpu_ptx_is_ancestor(&graph->blocks[to], &graph->blocks[from]);
}

ptx_list vgpu_lay_out(vgpu_arena *arena, const ptx_graph *graph) {
    node *nodes = vgpu_arena_take(arena, graph->count, sizeof *nodes);
    ptx_list ready = {vgpu_arena_take(arena, graph->count, sizeof(uint32_t)), 0}, placed = {0};
    FOR_EACH_ITEM (b, graph->postorder) {
        mark_loop(graph, nodes, ready.items, b);
        FOR_EACH_ITEM (next, graph->blocks[b].successors)
            nodes[next].waiting_for += !goes_back(graph, b, next);
    }
    ready.items[ready.count++] = 0;
    while (ready.count) {
        const uint32_t b = take_deepest(nodes, &ready);
        *ARENA_PUSH(arena, placed.items, placed.count) = b;
        FOR_EACH_ITEM (next, graph->blocks[b].successors)
            if (!goes_back(graph, b, next) && !--nodes[next].waiting_for)
                ready.items[ready.count++] = next;
    }
    return placed;
}
