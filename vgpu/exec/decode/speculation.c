// A load from a fixed address cannot fault, so nvcc may hoist it out of its `if` or its loop: it
// turns `if (first) x += carry;` into a load by every thread and a selection. This finds where, and
// on what conditions, such a value is really wanted. The decoder repeats the load there as an echo,
// so that observers can tell which threads the source meant.
#include <stdlib.h>

#include "exec/decode/decoder.h"

typedef struct {
    vgpu_decoder *d;
    const ptx_flow *flow;
    uint32_t load;
    const bool *synchronises; // by instruction
    bool *is_derived;         // by register
    vgpu_echo *echoes;
    uint32_t echo_count;
} search;

static const ptx_instruction *instruction_at(const search *s, uint32_t i) {
    return &s->flow->function->instructions[i];
}

static bool may_be_hoisted(const ptx_flow *flow, const ptx_instruction *load) {
    if (!vgpu_ptx_is(load, "ld") || load->guard || load->operand_count != 2)
        return false;
    const ptx_variable *variable = vgpu_ptx_value(flow, &load->operands[1]).variable;
    return variable && (variable->space == PTX_SHARED || variable->space == PTX_GLOBAL) &&
           !vgpu_ptx_has(load, "volatile relaxed acquire cg cv");
}

// No load is moved across one of these.
static bool may_synchronise(const ptx_instruction *instruction) {
    return vgpu_ptx_is(instruction, "bar barrier mbarrier cp fence membar atom red call") ||
           vgpu_ptx_has(instruction, "volatile relaxed acquire release");
}

static bool only_computes(const ptx_instruction *instruction) {
    return !instruction->guard && !vgpu_ptx_has(instruction, "cc") &&
           vgpu_ptx_is(instruction, "add sub mul mad fma div rem rcp sqrt neg abs min max and or "
                                    "xor not shl shr bfe prmt mov cvt cvta setp selp");
}

// Whether a value set by instruction `i` can still be in `r`, and be used, after synchronising.
static bool is_live_across_barrier(const search *s, uint32_t i, uint32_t r) {
    const uint32_t length = s->flow->function->instruction_count;
    bool *blocked = vgpu_needed(calloc(3, length)), *before = blocked + length;
    bool *after = before + length, found = false;
    FOR_EACH_ITEM (set, s->flow->sets[r])
        blocked[set] = true;
    vgpu_ptx_mark_reachable(&s->flow->graph, i + 1, blocked, before);
    for (uint32_t sync = 0; sync < length; sync++)
        if (s->synchronises[sync] && before[sync] && !blocked[sync] && !after[sync])
            vgpu_ptx_mark_reachable(&s->flow->graph, sync + 1, blocked, after);
    FOR_EACH_ITEM (user, s->flow->uses[r])
        found |= after[user];
    free(blocked);
    return found;
}

// The usual case, which needs no search.
static bool is_used_straight_away(const search *s, uint32_t i, uint32_t r) {
    const ptx_list uses = s->flow->uses[r];
    const uint32_t *block_of = s->flow->graph.block_of;
    if (!uses.count)
        return true;
    const uint32_t last = uses.items[uses.count - 1];
    if (uses.items[0] <= i || block_of[last] != block_of[i])
        return false;
    while (i < last && !s->synchronises[i])
        i++;
    return i == last;
}

static bool outlives_barrier(const search *s, uint32_t i) {
    FOR_EACH_ITEM (r, s->flow->results[i])
        if (!is_used_straight_away(s, i, r) && is_live_across_barrier(s, i, r))
            return true;
    return false;
}

static bool is_register(const ptx_operand *operand, uint32_t r) {
    return operand->kind == PTX_REGISTER && operand->index == r;
}

// A selection passes `r` on only when its predicate says so, and `a && b` only when the other
// holds.
static bool find_gate(const search *s, const ptx_instruction *user, uint32_t r,
                      ptx_operand *condition) {
    const bool is_first = is_register(vgpu_ptx_operand(user, 1), r);
    if (is_first == is_register(vgpu_ptx_operand(user, 2), r))
        return false;
    if (vgpu_ptx_is(user, "selp")) {
        *condition = *vgpu_ptx_operand(user, 3);
        condition->negated ^= !is_first;
    } else if (vgpu_ptx_is(user, "and or") && vgpu_ptx_has(user, "pred")) {
        *condition = *vgpu_ptx_operand(user, is_first ? 2 : 1);
        condition->negated ^= vgpu_ptx_is(user, "or");
    } else {
        return false;
    }
    return condition->kind == PTX_REGISTER && !s->is_derived[condition->index];
}

// The only instruction that uses the one result of `i`, if that is set nowhere else.
static bool find_only_user(const search *s, uint32_t i, uint32_t *r, uint32_t *user) {
    if (s->flow->results[i].count != 1)
        return false;
    *r = s->flow->results[i].items[0];
    if (s->flow->sets[*r].count != 1 || s->flow->uses[*r].count != 1)
        return false;
    *user = s->flow->uses[*r].items[0];
    return *user > i && !outlives_barrier(s, i);
}

// Only some threads use `r` at instruction `i`. Follows it on through any more gates, as nested
// `if`s give, and adds the echo after the last.
static void echo_from(search *s, uint32_t i, uint32_t r) {
    vgpu_echo echo = {ECHO_REPEAT, s->load, .before = i};
    do {
        ptx_operand condition;
        if (find_gate(s, instruction_at(s, i), r, &condition)) {
            *ARENA_PUSH(&s->d->scratch, echo.conditions, echo.condition_count) = condition;
            echo.before = i;
        }
    } while (only_computes(instruction_at(s, i)) && find_only_user(s, i, &r, &i));
    *ARENA_PUSH(&s->d->scratch, s->echoes, s->echo_count) = echo;
}

static void add_results(search *s, ptx_list *derived, uint32_t i) {
    FOR_EACH_ITEM (r, s->flow->results[i]) {
        if (!s->is_derived[r])
            *ARENA_PUSH(&s->d->scratch, derived->items, derived->count) = r;
        s->is_derived[r] = true;
    }
}

// Whether every thread that runs block `from` goes on to run block `to`.
static bool always_reaches(const ptx_graph *graph, uint32_t from, uint32_t to) {
    while (from != to && from != graph->count - 1)
        from = graph->blocks[from].post_dominator;
    return from == to;
}

// Returns false if every thread that loads the value wants it.
static bool find_echoes(search *s) {
    const ptx_graph *graph = &s->flow->graph;
    ptx_list derived = {0};
    if (outlives_barrier(s, s->load))
        return false;
    add_results(s, &derived, s->load);
    FOR_EACH_ITEM (r, derived) {
        FOR_EACH_ITEM (i, s->flow->uses[r]) {
            const ptx_instruction *user = instruction_at(s, i);
            ptx_operand condition;
            if (find_gate(s, user, r, &condition) ||
                !always_reaches(graph, graph->block_of[s->load], graph->block_of[i]))
                echo_from(s, i, r);
            else if (only_computes(user) && !outlives_barrier(s, i))
                add_results(s, &derived, i);
            else
                return false;
        }
    }
    return s->echo_count > 0;
}

static bool has_derived_source(const search *s, uint32_t i) {
    FOR_EACH_ITEM (r, s->flow->sources[i])
        if (s->is_derived[r])
            return true;
    return i == s->load;
}

// The compiler may load on one way to a use, and have the value at hand on another. A predicate
// then tells which threads came by the load. Returns it.
static uint32_t mark_loading_threads(search *s) {
    const uint32_t repeats = s->echo_count;
    for (uint32_t r = 0; r < s->flow->function->register_count; r++)
        FOR_EACH_ITEM (i, s->flow->sets[r])
            if (s->is_derived[r] && !has_derived_source(s, i))
                *ARENA_PUSH(&s->d->scratch, s->echoes, s->echo_count) =
                    (vgpu_echo){ECHO_UNMARK, s->load, .before = i};
    if (s->echo_count == repeats)
        return ALWAYS;
    *ARENA_PUSH(&s->d->scratch, s->echoes, s->echo_count) =
        (vgpu_echo){ECHO_MARK, s->load, .before = s->load};
    return vgpu_new_slot(s->d, 1);
}

static void attach_echoes(search *s) {
    vgpu_decoder *d = s->d;
    const uint32_t marked = mark_loading_threads(s);
    d->hints[s->load].is_hoisted = true;
    for (vgpu_echo *echo = s->echoes; echo < s->echoes + s->echo_count; echo++) {
        echo->marked = marked;
        echo->address = vgpu_ptx_value(s->flow, &instruction_at(s, s->load)->operands[1]);
        echo->next = d->hints[echo->before].echoes;
        d->hints[echo->before].echoes = echo;
        for (uint32_t i = 0; i < echo->condition_count; i++)
            d->registers[echo->conditions[i].index].temporary = false;
    }
}

void vgpu_find_hoisted_loads(vgpu_decoder *d, const ptx_flow *flow) {
    const ptx_function *function = flow->function;
    bool *synchronises = vgpu_arena_take(&d->scratch, function->instruction_count, sizeof(bool));
    d->hints = vgpu_arena_take(&d->scratch, function->instruction_count + 1, sizeof *d->hints);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        synchronises[i] = may_synchronise(&function->instructions[i]);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        if (!may_be_hoisted(flow, &function->instructions[i]))
            continue;
        search s = {d, flow, i, synchronises,
                    .is_derived = vgpu_needed(calloc(function->register_count + 1, sizeof(bool)))};
        if (find_echoes(&s))
            attach_echoes(&s);
        free(s.is_derived);
    }
}
