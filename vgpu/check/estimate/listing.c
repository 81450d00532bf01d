#include "check/estimate/listing.h"

#include <sys/param.h>

#include "check/intent.h"

// A load is merged only with those that come soon after it, which keeps the search linear.
enum { MERGE_WINDOW = 512, WIDEST_LOAD = 16 };

typedef struct {
    vgpu_listing *listing;
    const vgpu_kernel *kernel;
    vgpu_function_flow *function;
    uint32_t register_base;
} lister;

static vgpu_op_role role_of(const ptx_instruction *instruction) {
    if (vgpu_ptx_is(instruction, "bar barrier"))
        return vgpu_ptx_has(instruction, "warp arrive") ? ROLE_FENCE : ROLE_BARRIER;
    if (vgpu_ptx_is(instruction, "membar fence call"))
        return ROLE_FENCE;
    if (vgpu_ptx_has(instruction, "wait_group wait_all try_wait test_wait"))
        return ROLE_ASYNC_WAIT;
    if (vgpu_ptx_is(instruction, "cp"))
        return vgpu_ptx_has(instruction, "commit_group") ? ROLE_ASYNC_COMMIT : ROLE_ASYNC_COPY;
    if (!vgpu_ptx_address(instruction) || vgpu_ptx_has(instruction, "param"))
        return ROLE_OTHER;
    if (vgpu_ptx_is(instruction, "atom red"))
        return ROLE_UPDATE;
    return vgpu_ptx_has_result(instruction) ? ROLE_READ : ROLE_WRITE;
}

static ptx_value address_of(const lister *l, const vgpu_op *op) {
    return vgpu_ptx_value(&l->function->flow, vgpu_ptx_address(op->instruction));
}

static void study_sites(const lister *l, vgpu_op *op) {
    const ptx_operand *address = vgpu_ptx_address(op->instruction);
    if (address && (op->role == ROLE_UPDATE || vgpu_ptx_has(op->instruction, "const")))
        op->has_uniform_address = !(vgpu_variation_of(l->function, address) & VARIES_BY_LANE);
    FOR_EACH_SITE(at, l->kernel, op) {
        const vgpu_site *site = at->site;
        l->listing->site_plans[at->operands[SITE_NUMBER]] = (vgpu_site_plan){
            site, .is_combined = site->kind == ACCESS_ATOMIC && op->has_uniform_address &&
                                 site->type != 'f' && site->operation < ATOMIC_EXCHANGE};
        op->has_sites = true;
    }
}

static void add_op(const lister *l, uint32_t number, uint32_t position, uint32_t end_position) {
    const ptx_flow *flow = &l->function->flow;
    const ptx_instruction *instruction = &flow->function->instructions[number];
    vgpu_op *op = &l->listing->ops[l->listing->count++];
    *op = (vgpu_op){.instruction = instruction,
                    .cost = vgpu_cost_of(flow, number),
                    .role = role_of(instruction),
                    .position = position,
                    .counted_at = position,
                    .end_position = end_position,
                    .sources = flow->sources[number],
                    .results = flow->results[number],
                    .register_base = l->register_base};
    FOR_EACH_ITEM (result, op->results)
        op->is_carried |= flow->sets[result].count > 1;
    const vgpu_instruction *decoded = &l->kernel->code[position];
    if (end_position > position && decoded->control == CONTROL_BRANCH &&
        decoded->target <= position)
        op->role = ROLE_LOOP_END;
    study_sites(l, op);
}

// The assembler moves a load ahead of stores only where it can tell that they are to other places.
static void order_after_stores(const lister *l, vgpu_op *first, vgpu_op *end) {
    struct {
        const vgpu_op *latest;
        bool have_one_base;
    } stores[2] = {0};
    for (vgpu_op *op = first; op < end; op++) {
        if (op->role != ROLE_READ && op->role != ROLE_WRITE && op->role != ROLE_UPDATE)
            continue;
        __auto_type space = &stores[vgpu_ptx_has(op->instruction, "shared")];
        const bool is_apart = space->latest && space->have_one_base &&
                              address_of(l, op).base == address_of(l, space->latest).base;
        if (op->role != ROLE_READ) {
            space->have_one_base = !space->latest || is_apart;
            space->latest = op;
        } else if (!is_apart && !vgpu_ptx_has(op->instruction, "nc const")) {
            op->follows = space->latest;
        }
    }
}

// The site of a plain load of one value from shared memory; else NULL.
static const vgpu_site *mergeable_site(const lister *l, const vgpu_op *op) {
    const vgpu_instruction *decoded = &l->kernel->code[op->position];
    if (op->role != ROLE_READ || op->end_position != op->position + 1 ||
        !decoded->accesses_memory || op->merges_into)
        return NULL;
    const vgpu_site *site = decoded->site;
    const bool is_plain = site->strength == STRENGTH_WEAK && site->elements == 1;
    return is_plain && site->short_address && site->size >= 4 ? site : NULL;
}

// Finds the loads of the elements that follow the leader's in its 16 bytes.
static void find_neighbours(const lister *l, vgpu_op *leader, const vgpu_op *end, uint32_t size,
                            vgpu_op *neighbours[4]) {
    const ptx_value start = address_of(l, leader);
    for (vgpu_op *op = leader + 1; op < end && op - leader < MERGE_WINDOW; op++) {
        if (op->role != ROLE_OTHER && op->role != ROLE_READ)
            return;
        const vgpu_site *site = mergeable_site(l, op);
        if (!site || site->size != size || address_of(l, op).base != start.base)
            continue;
        const uint64_t distance = address_of(l, op).offset - start.offset;
        if (distance < WIDEST_LOAD && distance % size == 0)
            neighbours[distance / size] = op;
    }
}

// The assembler joins loads of neighbouring words of shared memory into one of 8 or 16 bytes.
static void merge_loads(const lister *l, vgpu_op *first, vgpu_op *end) {
    for (vgpu_op *leader = first; leader < end; leader++) {
        const vgpu_site *site = mergeable_site(l, leader);
        if (!site || address_of(l, leader).offset % (2 * site->size) != 0)
            continue;
        vgpu_op *neighbours[4] = {0};
        find_neighbours(l, leader, end, site->size, neighbours);
        const bool has_four =
            neighbours[2] && neighbours[3] && address_of(l, leader).offset % WIDEST_LOAD == 0;
        const uint32_t count = !neighbours[1] ? 0 : has_four ? 4 : 2;
        for (uint32_t i = 1; i < count; i++)
            neighbours[i]->merges_into = leader;
        const uint32_t site_number = l->kernel->code[leader->position].operands[SITE_NUMBER];
        l->listing->site_plans[site_number].merged_size = count * site->size;
    }
}

// Whether the op before the block is a branch that only skips it.
static bool is_skipped_by_branch(const lister *l, const ptx_block *block, const vgpu_op *first) {
    const ptx_function *function = l->function->flow.function;
    if (first == l->listing->ops || block->start == 0 || block->predecessors.count != 1 ||
        block->successors.count != 1)
        return false;
    const ptx_instruction *branch = first[-1].instruction;
    const ptx_operand *target = vgpu_ptx_operand(branch, 0);
    const ptx_block *next = &l->function->flow.graph.blocks[block->successors.items[0]];
    return branch == &function->instructions[block->start - 1] && branch->guard &&
           vgpu_ptx_is(branch, "bra") && first[-1].role != ROLE_LOOP_END &&
           target->kind == PTX_LABEL && target->index == next->start;
}

// The assembler has every warp issue a short `if`, under a predicate. It goes further where that
// lets a load from global memory start early. The limits are those of ptxas 13.0 for sm_90.
static void predicate_if_short(vgpu_op *first, vgpu_op *end) {
    enum { MOST_INSTRUCTIONS = 8, MOST_WITH_A_LOAD = 18 };
    double instructions = 0;
    bool loads = false;
    for (const vgpu_op *op = first; op < end; op++) {
        if (op->role != ROLE_OTHER && op->role != ROLE_READ && op->role != ROLE_WRITE)
            return;
        instructions += op->cost.instructions;
        loads |= op->role == ROLE_READ && vgpu_ptx_has(op->instruction, "global");
    }
    if (instructions > (loads ? MOST_WITH_A_LOAD : MOST_INSTRUCTIONS))
        return;
    vgpu_op *branch = first - 1;
    branch->cost = (vgpu_cost){0};
    first->starts_block = false;
    for (vgpu_op *op = first; op < end; op++)
        op->counted_at = branch->counted_at;
}

static bool comes_from(const vgpu_kernel *kernel, uint32_t position, const vgpu_routine *routine,
                       uint32_t number) {
    const vgpu_ptx_source *source = &kernel->sources[position];
    return position < kernel->length && source->routine == routine && !source->is_echo &&
           source->number == number;
}

// Lists the basic block whose first decoded instruction is at `position`. Returns where it ends.
// An instruction that became none is counted by the tally of a neighbour.
static uint32_t list_block(const lister *l, uint32_t position) {
    const vgpu_kernel *kernel = l->kernel;
    const vgpu_routine *routine = kernel->sources[position].routine;
    const ptx_graph *graph = &l->function->flow.graph;
    const ptx_block *block = &graph->blocks[graph->block_of[kernel->sources[position].number]];
    vgpu_op *first = &l->listing->ops[l->listing->count];
    uint32_t counted = position;
    for (uint32_t number = block->start; number < block->end; number++) {
        while (position < kernel->length && kernel->sources[position].is_echo &&
               kernel->sources[position].routine)
            position++;
        const uint32_t start = position;
        while (comes_from(kernel, position, routine, number))
            position++;
        counted = position > start ? start : counted;
        add_op(l, number, counted, position > start ? position : counted);
    }
    vgpu_op *end = &l->listing->ops[l->listing->count];
    // What follows a predicated `if` is still the same straight run of machine code.
    const bool rejoins =
        first > l->listing->ops && first[-1].counted_at != first[-1].position &&
        block->predecessors.count == 2 && block->start > 0 &&
        first[-1].instruction == &l->function->flow.function->instructions[block->start - 1];
    first->starts_block = !rejoins;
    if (is_skipped_by_branch(l, block, first))
        predicate_if_short(first, end);
    order_after_stores(l, first, end);
    merge_loads(l, first, end);
    return position;
}

void vgpu_list_kernel(vgpu_listing *listing, vgpu_checks *checks, const vgpu_kernel *kernel) {
    size_t room = 0;
    for (uint32_t i = 0; i < kernel->module->ptx->function_count; i++)
        room += kernel->routines[i].function ? kernel->routines[i].function->instruction_count : 0;
    listing->ops = vgpu_arena_take(&listing->arena, room, sizeof *listing->ops);
    listing->site_plans =
        vgpu_arena_take(&listing->arena, kernel->site_count, sizeof *listing->site_plans);

    lister l = {listing, kernel, NULL, 0};
    for (uint32_t position = 0; position < kernel->length;) {
        const vgpu_ptx_source *source = &kernel->sources[position];
        if (!source->routine || source->is_echo) {
            position++;
            continue;
        }
        if (!l.function || l.function->flow.function != source->routine->function) {
            l.function = vgpu_source_of(checks, kernel, &kernel->code[position]).function;
            l.register_base = listing->register_count;
            listing->register_count += source->routine->function->register_count;
        }
        position = list_block(&l, position);
    }
}
