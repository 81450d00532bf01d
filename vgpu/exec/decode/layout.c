#include "exec/decode/layout.h"

#include <string.h>

typedef struct node {
    vgpu_basic_block block;
    struct node **successors, **predecessors;
    uint32_t successor_count, predecessor_count;
    uint32_t entered, left; // times in the depth-first search; 0 if unreachable
    uint32_t successors_seen;
    uint32_t loop_depth;
    const struct node *latest_loop; // the header of the last loop found to hold it
    uint32_t waiting_for;           // predecessors not yet placed
} node;

typedef struct {
    vgpu_arena *arena;
    node *nodes;
    node **work; // room for every node
    uint32_t count;
} graph;

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static const ptx_operand *labels_of(const ptx_instruction *instruction, uint32_t *count) {
    *count = 0;
    if (!starts_with(instruction->mnemonic, "br") || !instruction->operand_count)
        return NULL;
    const ptx_operand *last = instruction->operands + instruction->operand_count - 1;
    const ptx_operand *labels = last->kind == PTX_LIST ? last->items : last;
    while (*count < (last->kind == PTX_LIST ? last->index : 1) && labels[*count].kind == PTX_LABEL)
        ++*count;
    return labels;
}

static bool may_leave(const ptx_instruction *instruction) {
    const char *mnemonic = instruction->mnemonic;
    return starts_with(mnemonic, "bra") || starts_with(mnemonic, "brx") ||
           starts_with(mnemonic, "ret") || starts_with(mnemonic, "exit");
}

static void connect(graph *g, node *from, node *to) {
    *ARENA_PUSH(g->arena, from->successors, from->successor_count) = to;
    *ARENA_PUSH(g->arena, to->predecessors, to->predecessor_count) = from;
}

static graph build_graph(vgpu_arena *arena, const ptx_function *function, const bool *is_target) {
    const uint32_t length = function->instruction_count;
    graph g = {.arena = arena};
    uint32_t *node_at = vgpu_arena_take(arena, length + 1, sizeof *node_at);
    for (uint32_t i = 0; i <= length; i++) {
        if (!i || i == length || is_target[i] || may_leave(&function->instructions[i - 1]))
            ARENA_PUSH(arena, g.nodes, g.count)->block.start = i;
        node_at[i] = g.count - 1;
        g.nodes[g.count - 1].block.end = i + (i < length);
    }
    for (node *n = g.nodes; n < g.nodes + g.count - 1; n++) {
        const ptx_instruction *last = &function->instructions[n->block.end - 1];
        uint32_t count;
        const ptx_operand *labels = labels_of(last, &count);
        n->block.falls_through = last->guard || !may_leave(last);
        if (n->block.falls_through)
            connect(&g, n, n + 1);
        for (uint32_t i = 0; i < count; i++)
            connect(&g, n, &g.nodes[node_at[labels[i].index]]);
    }
    g.work = vgpu_arena_take(arena, g.count, sizeof(node *));
    return g;
}

static void search_depth_first(graph *g) {
    uint32_t time = 0, depth = 0;
    g->work[depth++] = g->nodes;
    g->nodes->entered = ++time;
    while (depth) {
        node *n = g->work[depth - 1];
        if (n->successors_seen == n->successor_count) {
            g->work[--depth]->left = ++time;
            continue;
        }
        node *next = n->successors[n->successors_seen++];
        if (!next->entered) {
            next->entered = ++time;
            g->work[depth++] = next;
        }
    }
}

// An edge to an ancestor is a loop's way back.
static bool is_ancestor(const node *ancestor, const node *n) {
    return ancestor->entered <= n->entered && n->left <= ancestor->left && n->entered;
}

// The header itself is not counted into its loop: it competes with the blocks outside.
static void mark_loop(graph *g, node *header) {
    uint32_t pending = 0;
    g->work[pending++] = header;
    header->latest_loop = header;
    while (pending) {
        const node *n = g->work[--pending];
        for (uint32_t i = 0; i < n->predecessor_count; i++) {
            node *before = n->predecessors[i];
            if (before->latest_loop != header && is_ancestor(header, before)) {
                before->latest_loop = header;
                before->loop_depth++;
                g->work[pending++] = before;
            }
        }
    }
}

static node *take_deepest(graph *g, uint32_t *ready) {
    node **best = g->work;
    for (node **n = g->work; n < g->work + *ready; n++)
        if ((*n)->loop_depth != (*best)->loop_depth ? (*n)->loop_depth > (*best)->loop_depth
                                                    : *n < *best)
            best = n;
    node *taken = *best;
    *best = g->work[--*ready];
    return taken;
}

static void place_blocks(graph *g, vgpu_layout *layout) {
    for (node *n = g->nodes; n < g->nodes + g->count; n++)
        for (uint32_t i = 0; n->entered && i < n->successor_count; i++)
            n->successors[i]->waiting_for += !is_ancestor(n->successors[i], n);
    uint32_t ready = 0;
    g->work[ready++] = g->nodes;
    while (ready) {
        const node *n = take_deepest(g, &ready);
        *ARENA_PUSH(g->arena, layout->blocks, layout->count) = n->block;
        for (uint32_t i = 0; i < n->successor_count; i++)
            if (!is_ancestor(n->successors[i], n) && !--n->successors[i]->waiting_for)
                g->work[ready++] = n->successors[i];
    }
}

vgpu_layout vgpu_lay_out(vgpu_arena *arena, const ptx_function *function) {
    vgpu_layout layout = {
        .is_target = vgpu_arena_take(arena, function->instruction_count + 1, sizeof(bool))};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t count;
        const ptx_operand *labels = labels_of(&function->instructions[i], &count);
        while (count--)
            layout.is_target[labels[count].index] = true;
    }
    graph g = build_graph(arena, function, layout.is_target);
    search_depth_first(&g);
    for (node *n = g.nodes; n < g.nodes + g.count; n++)
        if (n->entered)
            mark_loop(&g, n);
    place_blocks(&g, &layout);
    return layout;
}
