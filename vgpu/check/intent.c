#include "check/intent.h"

#include <stdlib.h>

// How something depends on the value that a slice starts from.
enum {
    BY_DATA = 1,
    BY_CONTROL = 2,
    AS_NUMBER = 4, // it is still that number, perhaps converted or scaled
    AS_SUM = 8,    // something has been added to it
};

static const ptx_instruction *instruction_at(const ptx_flow *flow, uint32_t i) {
    return &flow->function->instructions[i];
}

static uint8_t through_data(const ptx_slice *slice, uint32_t i, uint8_t sources) {
    const ptx_instruction *instruction = instruction_at(slice->flow, i);
    if (vgpu_ptx_is(instruction, "add sub fma mad min max"))
        return sources & AS_NUMBER ? sources | AS_SUM : sources;
    if (vgpu_ptx_is(instruction, "mov cvt selp mul div neg"))
        return sources;
    return sources & (BY_DATA | BY_CONTROL);
}

static uint8_t through_control(uint8_t condition) {
    return condition ? BY_CONTROL : 0;
}

static ptx_slice empty_slice(const ptx_flow *flow) {
    ptx_slice slice = {flow, through_data, .through_control = through_control};
    vgpu_ptx_start_slice(&slice);
    return slice;
}

static ptx_slice slice_from(const ptx_flow *flow, uint32_t i) {
    ptx_slice slice = empty_slice(flow);
    vgpu_ptx_spread(&slice, i, BY_DATA | AS_NUMBER);
    return slice;
}

static bool holds(const ptx_slice *slice, uint32_t i) {
    return slice->inputs[i] || slice->controls[i];
}

static bool writes_same_address(const ptx_flow *flow, uint32_t read, uint32_t i) {
    return vgpu_ptx_is(instruction_at(flow, i), "st atom red") &&
           vgpu_ptx_same_address(flow, read, i);
}

static bool can_reach(const ptx_flow *flow, uint32_t from, uint32_t to, const bool *blocked) {
    bool *reached = vgpu_needed(calloc(flow->function->instruction_count, sizeof *reached));
    vgpu_ptx_mark_reachable(&flow->graph, from, blocked, reached);
    const bool found = reached[to];
    free(reached);
    return found;
}

// Whether a thread can come back to a read without having moved on to another address, as a loop
// over an array does. An address that follows the value read is not moving on by itself.
static bool may_return_to_address(ptx_slice *slice, uint32_t read) {
    const ptx_flow *flow = slice->flow;
    bool *moves_on =
        vgpu_arena_take(&slice->arena, flow->function->instruction_count, sizeof(bool));
    bool *seen = vgpu_arena_take(&slice->arena, flow->function->register_count, sizeof(bool));
    const ptx_operand *address = vgpu_ptx_address(instruction_at(flow, read));
    ptx_list inputs = {0};
    if (address && address->kind == PTX_REGISTER)
        *ARENA_PUSH(&slice->arena, inputs.items, inputs.count) = address->index;
    FOR_EACH_ITEM (r, inputs) {
        FOR_EACH_ITEM (i, flow->sets[r]) {
            const ptx_instruction *set = instruction_at(flow, i);
            const ptx_operand *from = vgpu_ptx_operand(set, 1);
            const bool only_copies = vgpu_ptx_is(set, "mov") && from->kind == PTX_REGISTER &&
                                     !vgpu_ptx_definition(flow, from);
            moves_on[i] = (flow->sets[r].count > 1 || vgpu_ptx_is(set, "atom")) && !only_copies &&
                          !(slice->inputs[i] & BY_DATA);
            FOR_EACH_ITEM (source, flow->sources[i]) {
                if (!seen[source])
                    *ARENA_PUSH(&slice->arena, inputs.items, inputs.count) = source;
                seen[source] = true;
            }
        }
    }
    return can_reach(flow, read + 1, read, moves_on);
}

// A loop that stores a sum back each time round is counting, whatever else its value decides.
static bool repeats_until_changed(ptx_slice *slice, uint32_t read) {
    if (!slice->controls[read])
        return false;
    for (uint32_t i = 0; i < slice->flow->function->instruction_count; i++)
        if (slice->controls[i] && slice->inputs[i] & AS_SUM &&
            vgpu_ptx_is(instruction_at(slice->flow, i), "st") &&
            vgpu_ptx_same_address(slice->flow, read, i))
            return false;
    return may_return_to_address(slice, read);
}

static bool same_location(const ptx_location *a, const ptx_location *b) {
    while (a && b && a->file == b->file && a->line == b->line) {
        if (!a->inlined_at && !b->inlined_at)
            return true;
        a = a->inlined_at;
        b = b->inlined_at;
    }
    return false;
}

// The compiler may move a loop's first read out ahead of it.
static bool spins(ptx_slice *slice, uint32_t read) {
    const ptx_flow *flow = slice->flow;
    const ptx_instruction *first = instruction_at(flow, read);
    bool found = repeats_until_changed(slice, read);
    for (uint32_t i = 0; !found && i < flow->function->instruction_count; i++) {
        const ptx_instruction *again = instruction_at(flow, i);
        if (i == read || !slice->controls[i] || !vgpu_ptx_is(again, "ld atom") ||
            !(vgpu_ptx_same_address(flow, read, i) ||
              same_location(first->location, again->location)))
            continue;
        ptx_slice later = slice_from(flow, i);
        found = repeats_until_changed(&later, i);
        vgpu_arena_free(&later.arena);
    }
    return found;
}

// Marks the volatile reads that spin on an access's address, in loops that the access is outside
// of. Returns whether there are any.
static bool find_spins_on_word(const ptx_flow *flow, uint32_t access, bool *spinning) {
    bool found = false;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        if (i == access || !vgpu_ptx_same_address(flow, access, i) || !flow->results[i].count ||
            !vgpu_ptx_has(instruction_at(flow, i), "volatile"))
            continue;
        ptx_slice slice = slice_from(flow, i);
        spinning[i] = !slice.controls[access] && spins(&slice, i);
        found |= spinning[i];
        vgpu_arena_free(&slice.arena);
    }
    return found;
}

// Whether a read comes only after a wait for the same word, as in passing a turn on with `+= 1`.
static bool follows_spin(ptx_slice *slice, uint32_t read) {
    const ptx_flow *flow = slice->flow;
    bool *spinning =
        vgpu_arena_take(&slice->arena, flow->function->instruction_count, sizeof(bool));
    return find_spins_on_word(flow, read, spinning) && !can_reach(flow, 0, read, spinning);
}

static vgpu_atomic_operation operation_of(const ptx_instruction *atomic) {
    static const char *const NAMES[] = {
        [ATOMIC_MIN] = "min", [ATOMIC_MAX] = "max",       [ATOMIC_AND] = "and",
        [ATOMIC_OR] = "or",   [ATOMIC_EXCHANGE] = "exch", [ATOMIC_COMPARE_AND_SWAP] = "cas"};
    for (vgpu_atomic_operation operation = ATOMIC_MIN; operation < COUNT_OF(NAMES); operation++)
        if (vgpu_ptx_has(atomic, NAMES[operation]))
            return operation;
    return ATOMIC_ACCUMULATE;
}

static bool is_result_used(const ptx_flow *flow, uint32_t i) {
    return flow->results[i].count && flow->uses[flow->results[i].items[0]].count;
}

static bool is_result_tested(const ptx_flow *flow, uint32_t atomic) {
    ptx_slice slice = slice_from(flow, atomic);
    bool found = false;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++)
        found |= slice.inputs[i] && vgpu_ptx_is(instruction_at(flow, i), "setp set");
    vgpu_arena_free(&slice.arena);
    return found;
}

// A look is harmless when an atomic on its address has the last word: all else that the look
// decides, the atomic's result decides too.
static void classify_look(const ptx_slice *look, uint32_t read, vgpu_intent *intent) {
    const ptx_flow *flow = look->flow;
    ptx_slice confirmed = empty_slice(flow);
    ptx_list atomics = {0};
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        if (holds(look, i) && vgpu_ptx_is(instruction_at(flow, i), "atom red") &&
            vgpu_ptx_same_address(flow, read, i)) {
            *ARENA_PUSH(&confirmed.arena, atomics.items, atomics.count) = i;
            vgpu_ptx_spread(&confirmed, i, BY_DATA);
        }
    }
    bool guards = atomics.count, seeds = false, retries = false, counts = false;
    FOR_EACH_ITEM (i, atomics) {
        const ptx_instruction *atomic = instruction_at(flow, i);
        const vgpu_atomic_operation operation = operation_of(atomic);
        const bool is_idempotent = operation >= ATOMIC_MIN && operation <= ATOMIC_OR;
        counts |= operation == ATOMIC_ACCUMULATE;
        guards &= !(look->inputs[i] & BY_DATA) && (is_idempotent || is_result_tested(flow, i));
        if (operation == ATOMIC_COMPARE_AND_SWAP) {
            seeds |= vgpu_ptx_marks(look, vgpu_ptx_operand(atomic, 2)) & BY_DATA;
            retries |= confirmed.controls[i];
        }
        intent->guarded = operation;
    }
    // A count must be tested again, not just used: the look may have let too many through.
    const uint8_t enough = counts ? BY_CONTROL : BY_CONTROL | BY_DATA;
    bool decides_more = false;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        const ptx_instruction *instruction = instruction_at(flow, i);
        if (holds(look, i) && vgpu_ptx_has_effect(instruction) &&
            !(vgpu_ptx_is(instruction, "atom red") && vgpu_ptx_same_address(flow, read, i)))
            decides_more |= !((confirmed.inputs[i] | confirmed.controls[i]) & enough);
    }
    if (!decides_more && seeds && retries)
        intent->look = LOOK_SEEDS;
    else if (!decides_more && guards)
        intent->look = LOOK_GUARDS;
    vgpu_arena_free(&confirmed.arena);
}

// Whether a branch on the value decides, with no other condition, that an instruction runs.
static bool decides_directly(const ptx_slice *slice, uint32_t i) {
    const ptx_graph *graph = &slice->flow->graph;
    for (uint32_t b = 0; b + 1 < graph->count; b++)
        if (slice->inputs[graph->blocks[b].end - 1] & BY_DATA &&
            graph->blocks[b].successors.count > 1 && vgpu_ptx_decides(graph, b, graph->block_of[i]))
            return true;
    return false;
}

static void study_load(vgpu_flow_point source, const vgpu_site *site, vgpu_intent *intent) {
    const ptx_flow *flow = source.flow;
    ptx_slice slice = slice_from(flow, source.number);
    bool escapes = false, is_stored = false, is_stored_back = false;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        const ptx_instruction *instruction = instruction_at(flow, i);
        if (!holds(&slice, i) || !vgpu_ptx_has_effect(instruction))
            continue;
        const bool by_data = slice.inputs[i] & BY_DATA;
        is_stored |= by_data;
        escapes |= by_data && vgpu_ptx_has(instruction, "param");
        if (!writes_same_address(flow, source.number, i))
            continue;
        is_stored_back |= by_data;
        intent->tests_then_sets |= !by_data && decides_directly(&slice, i);
        intent->accumulates |= vgpu_ptx_is(instruction, "st") &&
                               vgpu_ptx_marks(&slice, vgpu_ptx_operand(instruction, 1)) & AS_SUM;
    }
    escapes &= !is_stored_back && !intent->tests_then_sets;
    classify_look(&slice, source.number, intent);
    if (!intent->look && escapes)
        intent->look = LOOK_ESCAPES;
    if (site->strength != STRENGTH_WEAK) {
        intent->spins = spins(&slice, source.number);
        intent->polls = site->strength == STRENGTH_ATOMIC || intent->spins || escapes ||
                        follows_spin(&slice, source.number);
        intent->watches = !is_stored && !intent->tests_then_sets;
    }
    vgpu_arena_free(&slice.arena);
}

static void study_atomic(vgpu_flow_point source, const vgpu_site *site, vgpu_intent *intent) {
    if (!is_result_used(source.flow, source.number))
        return;
    ptx_slice slice = slice_from(source.flow, source.number);
    const ptx_value operand = vgpu_ptx_value(source.flow, vgpu_ptx_operand(source.instruction, 2));
    intent->spins = spins(&slice, source.number);
    intent->polls = intent->spins || site->operation != ATOMIC_ACCUMULATE ||
                    vgpu_ptx_same_value(operand, (ptx_value){0}) ||
                    !source.flow->function->is_kernel;
    vgpu_arena_free(&slice.arena);
}

// Whether a comparison tests that the slice's value has reached `bound`, and which outcome says so.
static bool tests_bound(const ptx_slice *count, const ptx_instruction *test, ptx_value bound,
                        bool *outcome) {
    const bool count_is_first = vgpu_ptx_marks(count, vgpu_ptx_operand(test, 1)) & AS_NUMBER;
    const bool count_is_second = vgpu_ptx_marks(count, vgpu_ptx_operand(test, 2)) & AS_NUMBER;
    if (!vgpu_ptx_is(test, "setp") || !vgpu_ptx_has(test, "lt le gt ge") ||
        count_is_first == count_is_second)
        return false;
    *outcome = vgpu_ptx_has(test, "gt ge") == count_is_first;
    ptx_value limit = vgpu_ptx_value(count->flow, vgpu_ptx_operand(test, count_is_first ? 2 : 1));
    if (vgpu_ptx_same_value(limit, bound))
        return true;
    // The compiler writes `count >= 16` as `count > 15`.
    limit.offset++;
    return vgpu_ptx_has(test, count_is_first ? "gt le" : "lt ge") &&
           vgpu_ptx_same_value(limit, bound);
}

// Whether the store runs only when the result of this atomicAdd has reached the value stored.
static bool caps_count_of(vgpu_flow_point store, uint32_t atomic) {
    const ptx_flow *flow = store.flow;
    const ptx_value bound = vgpu_ptx_value(flow, vgpu_ptx_operand(store.instruction, 1));
    ptx_slice count = slice_from(flow, atomic);
    bool *blocked = vgpu_arena_take(&count.arena, flow->function->instruction_count, sizeof(bool));
    bool caps = false, when_full;
    blocked[atomic] = true;
    for (uint32_t b = 0; b + 1 < flow->graph.count && count.controls[store.number]; b++) {
        const ptx_block *block = &flow->graph.blocks[b];
        const ptx_operand *guard = instruction_at(flow, block->end - 1)->guard;
        const ptx_instruction *test = guard ? vgpu_ptx_definition(flow, guard) : NULL;
        if (!test || block->successors.count != 2 || !tests_bound(&count, test, bound, &when_full))
            continue;
        // The way that falls through comes first.
        const bool jumps_when_full = when_full != guard->negated;
        const uint32_t with_room = block->successors.items[jumps_when_full ? 0 : 1];
        caps |= !can_reach(flow, flow->graph.blocks[with_room].start, store.number, blocked);
    }
    vgpu_arena_free(&count.arena);
    return caps;
}

// Whether every value that can be in the operand was loaded, and has only been moved since.
static bool is_copied(const ptx_flow *flow, const ptx_operand *operand) {
    vgpu_arena scratch = {0};
    bool *seen = vgpu_arena_take(&scratch, flow->function->register_count, sizeof *seen);
    bool is_copy = operand->kind == PTX_REGISTER;
    ptx_list inputs = {0};
    if (is_copy)
        *ARENA_PUSH(&scratch, inputs.items, inputs.count) = operand->index;
    FOR_EACH_ITEM (r, inputs) {
        FOR_EACH_ITEM (i, flow->sets[r]) {
            const ptx_instruction *set = instruction_at(flow, i);
            const ptx_operand *from = vgpu_ptx_operand(set, 1);
            is_copy &= vgpu_ptx_is(set, "ld mov");
            if (!vgpu_ptx_is(set, "mov") || from->kind != PTX_REGISTER || seen[from->index])
                continue;
            seen[from->index] = true;
            *ARENA_PUSH(&scratch, inputs.items, inputs.count) = from->index;
        }
    }
    vgpu_arena_free(&scratch);
    return is_copy;
}

static void study_store(vgpu_flow_point source, const vgpu_site *site, vgpu_intent *intent) {
    const ptx_flow *flow = source.flow;
    const ptx_operand *stored = vgpu_ptx_operand(source.instruction, 1);
    uint32_t count;
    const ptx_operand *items = vgpu_ptx_items(stored, &count);
    intent->variation = vgpu_variation_of(source.function, stored);
    intent->is_literal = true;
    intent->copies = is_copied(flow, stored);
    for (uint32_t i = 0; i < count; i++)
        intent->is_literal &= !vgpu_ptx_value(flow, &items[i]).base;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        const ptx_instruction *other = instruction_at(flow, i);
        if (!flow->results[i].count || !vgpu_ptx_same_address(flow, source.number, i))
            continue;
        if (vgpu_ptx_is(other, "atom") && vgpu_ptx_has(other, "add inc"))
            intent->caps |= caps_count_of(source, i);
        if (vgpu_ptx_is(other, "ld")) {
            ptx_slice slice = slice_from(flow, i);
            intent->updates |= vgpu_ptx_marks(&slice, stored) & BY_DATA;
            vgpu_arena_free(&slice.arena);
        }
    }
    if (site->strength != STRENGTH_WEAK && !intent->updates) {
        bool *spinning = vgpu_needed(calloc(flow->function->instruction_count, sizeof *spinning));
        intent->sets_flag = find_spins_on_word(flow, source.number, spinning);
        free(spinning);
    }
}

vgpu_intent vgpu_find_intent(vgpu_flow_point source, const vgpu_site *site) {
    vgpu_intent intent = {0};
    if (site->kind == ACCESS_LOAD)
        study_load(source, site, &intent);
    else if (site->kind == ACCESS_STORE)
        study_store(source, site, &intent);
    else
        study_atomic(source, site, &intent);
    return intent;
}
