#include "ptx/graph.h"

#define NO_BLOCK UINT32_MAX

// The labels that a branch can go to.
static const ptx_operand *labels_of(const ptx_instruction *instruction, uint32_t *count) {
    *count = 0;
    if (!vgpu_ptx_is(instruction, "bra brx") || !instruction->operand_count)
        return NULL;
    uint32_t items;
    const ptx_operand *labels =
        vgpu_ptx_items(&instruction->operands[instruction->operand_count - 1], &items);
    while (*count < items && labels[*count].kind == PTX_LABEL)
        ++*count;
    return labels;
}

static bool may_leave(const ptx_instruction *instruction) {
    return vgpu_ptx_is(instruction, "bra brx ret exit");
}

static void find_blocks(vgpu_arena *arena, const ptx_function *function, ptx_graph *graph) {
    const uint32_t length = function->instruction_count;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t count;
        const ptx_operand *labels = labels_of(&function->instructions[i], &count);
        while (count--)
            graph->is_target[labels[count].index] = true;
    }
    for (uint32_t i = 0; i <= length; i++) {
        if (!i || i == length || graph->is_target[i] || may_leave(&function->instructions[i - 1]))
            ARENA_PUSH(arena, graph->blocks, graph->count)->start = i;
        graph->block_of[i] = graph->count - 1;
        graph->blocks[graph->count - 1].end = i < length ? i + 1 : length;
    }
}

static void connect(vgpu_arena *arena, ptx_graph *graph, uint32_t from, uint32_t to) {
    ptx_list *successors = &graph->blocks[from].successors;
    ptx_list *predecessors = &graph->blocks[to].predecessors;
    *ARENA_PUSH(arena, successors->items, successors->count) = to;
    *ARENA_PUSH(arena, predecessors->items, predecessors->count) = from;
}

static void find_edges(vgpu_arena *arena, const ptx_function *function, ptx_graph *graph) {
    const uint32_t exit = graph->count - 1;
    for (uint32_t b = 0; b < exit; b++) {
        const ptx_instruction *last = &function->instructions[graph->blocks[b].end - 1];
        uint32_t count;
        const ptx_operand *labels = labels_of(last, &count);
        graph->blocks[b].falls_through = last->guard || !may_leave(last);
        if (graph->blocks[b].falls_through)
            connect(arena, graph, b, b + 1);
        for (uint32_t i = 0; i < count; i++)
            connect(arena, graph, b, graph->block_of[labels[i].index]);
        if (vgpu_ptx_is(last, "ret exit"))
            connect(arena, graph, b, exit);
    }
}

// Lists the blocks in postorder: forwards from the entry, noting their times, or backwards from the
// exit.
static ptx_list search(vgpu_arena *arena, ptx_graph *graph, bool backwards) {
    ptx_list order = {vgpu_arena_take(arena, graph->count, sizeof(uint32_t)), 0};
    uint32_t *stack = vgpu_arena_take(arena, graph->count, sizeof *stack);
    uint32_t *visits = vgpu_arena_take(arena, graph->count, sizeof *visits);
    uint32_t time = 0, depth = 0;
    stack[depth++] = backwards ? graph->count - 1 : 0;
    while (depth) {
        const uint32_t b = stack[depth - 1], edge = visits[b]++;
        ptx_block *block = &graph->blocks[b];
        const ptx_list *edges = backwards ? &block->predecessors : &block->successors;
        if (!backwards && !edge)
            block->entered = ++time;
        if (edge < edges->count) {
            if (!visits[edges->items[edge]])
                stack[depth++] = edges->items[edge];
            continue;
        }
        if (!backwards)
            block->left = ++time;
        order.items[order.count++] = stack[--depth];
    }
    return order;
}

// In `order`, each block comes before its post-dominator, and the exit is last.
static void number_post_dominator_tree(vgpu_arena *arena, ptx_graph *graph, ptx_list order) {
    ptx_block *blocks = graph->blocks;
    uint32_t *numbered = vgpu_arena_take(arena, graph->count, sizeof *numbered); // under each
    FOR_EACH_ITEM (b, order) {
        blocks[b].tree_size++;
        if (blocks[b].post_dominator != b)
            blocks[blocks[b].post_dominator].tree_size += blocks[b].tree_size;
    }
    for (uint32_t i = order.count - 1; i--;) {
        ptx_block *block = &blocks[order.items[i]];
        const uint32_t parent = block->post_dominator;
        block->tree_number = blocks[parent].tree_number + 1 + numbered[parent];
        numbered[parent] += block->tree_size;
    }
}

// Cooper, Harvey and Kennedy's iteration. A block that never gets out has the exit as its own.
static void find_post_dominators(vgpu_arena *arena, ptx_graph *graph) {
    ptx_block *blocks = graph->blocks;
    const uint32_t exit = graph->count - 1;
    const ptx_list order = search(arena, graph, true);
    uint32_t *rank = vgpu_arena_take(arena, graph->count, sizeof *rank);
    for (uint32_t i = 0; i < order.count; i++)
        rank[order.items[i]] = i;
    for (uint32_t b = 0; b < graph->count; b++)
        blocks[b].post_dominator = b == exit ? exit : NO_BLOCK;

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = order.count - 1; i--;) {
            ptx_block *block = &blocks[order.items[i]];
            uint32_t common = NO_BLOCK;
            FOR_EACH_ITEM (other, block->successors) {
                if (blocks[other].post_dominator == NO_BLOCK)
                    continue;
                if (common == NO_BLOCK)
                    common = other;
                while (common != other) {
                    uint32_t *lower = rank[common] < rank[other] ? &common : &other;
                    *lower = blocks[*lower].post_dominator;
                }
            }
            changed |= block->post_dominator != common;
            block->post_dominator = common;
        }
    }
    for (uint32_t b = 0; b < exit; b++)
        if (blocks[b].post_dominator == NO_BLOCK)
            blocks[b].post_dominator = exit;
    number_post_dominator_tree(arena, graph, order);
}

ptx_graph vgpu_ptx_graph(vgpu_arena *arena, const ptx_function *function) {
    const uint32_t room = function->instruction_count + 1;
    ptx_graph graph = {.block_of = vgpu_arena_take(arena, room, sizeof(uint32_t)),
                       .is_target = vgpu_arena_take(arena, room, sizeof(bool))};
    find_blocks(arena, function, &graph);
    find_edges(arena, function, &graph);
    graph.postorder = search(arena, &graph, false);
    find_post_dominators(arena, &graph);
    return graph;
}

bool vgpu_ptx_is_ancestor(const ptx_block *ancestor, const ptx_block *block) {
    return block->entered && ancestor->entered <= block->entered && block->left <= ancestor->left;
}

bool vgpu_ptx_always_reaches(const ptx_graph *graph, uint32_t from, uint32_t to) {
    const uint32_t number = graph->blocks[from].tree_number, first = graph->blocks[to].tree_number;
    return from == to || (number >= first && number < first + graph->blocks[to].tree_size);
}

bool vgpu_ptx_decides(const ptx_graph *graph, uint32_t branch, uint32_t block) {
    const uint32_t join = graph->blocks[branch].post_dominator;
    FOR_EACH_ITEM (b, graph->blocks[branch].successors)
        for (; b != join && b != graph->count - 1; b = graph->blocks[b].post_dominator)
            if (b == block)
                return true;
    return false;
}

void vgpu_ptx_mark_reachable(const ptx_graph *graph, uint32_t first, const bool *blocked,
                             bool *reached) {
    vgpu_arena scratch = {0};
    ptx_list pending = {0};
    *ARENA_PUSH(&scratch, pending.items, pending.count) = first;
    FOR_EACH_ITEM (i, pending) {
        const ptx_block *block = &graph->blocks[graph->block_of[i]];
        for (; i < block->end && !reached[i]; i++) {
            reached[i] = true;
            if (blocked[i])
                break;
        }
        if (i < block->end)
            continue;
        FOR_EACH_ITEM (next, block->successors)
            *ARENA_PUSH(&scratch, pending.items, pending.count) = graph->blocks[next].start;
    }
    vgpu_arena_free(&scratch);
}
