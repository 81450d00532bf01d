// A load from a fixed address cannot fault, so nvcc may hoist it out of its `if` or its loop: it
// turns `if (first) x += carry;` into a load by every thread and a selection. This finds where, and
// on what conditions, such a value is really wanted. The decoder repeats the load there as an echo,
// so that observers can tell which threads the source meant.
#include "exec/decode/decoder.h"
#include "ptx/liveness.h"

// The conditions that a gate's first and second operand meet from there on; NULL until known.
typedef struct {
    vgpu_condition *of_first, *of_second;
} gate_conditions;

typedef struct {
    vgpu_decoder *d;
    const ptx_flow *flow;

    // By instruction. In an unrolled filter thousands of loads feed one sum, and the last four
    // spare each of them the walk along it.
    const bool *outlives_barrier; // its result does
    uint32_t *chain_end;          // see find_chains
    bool *only_updates;           // it computes a register's next value from its last
    bool *is_wanted;              // by every thread that runs it, as an earlier search has found
    gate_conditions *from_gate;

    // For the load that is being followed.
    uint32_t load;
    ptx_list derived;       // the registers that depend on it
    bool *is_derived;       // by register
    uint32_t last_own_gate; // the last that reads one of those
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

static bool is_register(const ptx_operand *operand, uint32_t r) {
    return operand->kind == PTX_REGISTER && operand->index == r;
}

// A selection passes `r` on only when its predicate says so, and `a && b` only when the other
// holds.
static bool is_gate(const ptx_instruction *instruction) {
    return vgpu_ptx_is(instruction, "selp") ||
           (vgpu_ptx_is(instruction, "and or") && vgpu_ptx_has(instruction, "pred"));
}

static bool may_hold_back(const ptx_instruction *user, uint32_t r) {
    return is_gate(user) &&
           is_register(vgpu_ptx_operand(user, 1), r) != is_register(vgpu_ptx_operand(user, 2), r);
}

static bool find_gate(const search *s, const ptx_instruction *user, uint32_t r,
                      ptx_operand *condition) {
    if (!may_hold_back(user, r))
        return false;
    const bool is_first = is_register(vgpu_ptx_operand(user, 1), r);
    if (vgpu_ptx_is(user, "selp")) {
        *condition = *vgpu_ptx_operand(user, 3);
        condition->negated ^= !is_first;
    } else {
        *condition = *vgpu_ptx_operand(user, is_first ? 2 : 1);
        condition->negated ^= vgpu_ptx_is(user, "or");
    }
    return condition->kind == PTX_REGISTER && !s->is_derived[condition->index];
}

static bool has_one_result_of_its_own(const ptx_flow *flow, uint32_t i) {
    return flow->results[i].count == 1 && flow->sets[flow->results[i].items[0]].count == 1;
}

// The only instruction that uses the one result of `i`, if that is set nowhere else.
static bool find_only_user(const search *s, uint32_t i, uint32_t *r, uint32_t *user) {
    if (!has_one_result_of_its_own(s->flow, i))
        return false;
    *r = s->flow->results[i].items[0];
    const ptx_list uses = s->flow->uses[*r];
    if (!uses.count || uses.items[0] != uses.items[uses.count - 1])
        return false;
    *user = uses.items[0];
    return *user > i && !s->outlives_barrier[i];
}

// A chain is plain arithmetic within one block, each step of which only feeds the next. Whatever
// enters it comes out at its end, so a search can go straight there.
static void find_chains(search *s) {
    const ptx_flow *flow = s->flow;
    for (uint32_t i = flow->function->instruction_count; i--;) {
        uint32_t r, next;
        const bool goes_on = find_only_user(s, i, &r, &next) &&
                             flow->graph.block_of[next] == flow->graph.block_of[i] &&
                             has_one_result_of_its_own(flow, next) && !s->outlives_barrier[next] &&
                             only_computes(instruction_at(s, next)) &&
                             !is_gate(instruction_at(s, next));
        s->chain_end[i] = goes_on ? s->chain_end[next] : i;
    }
}

static void find_updates(search *s) {
    const ptx_flow *flow = s->flow;
    for (uint32_t i = 0; i < flow->function->instruction_count; i++) {
        const ptx_instruction *instruction = instruction_at(s, i);
        if (flow->results[i].count != 1 || !only_computes(instruction) || is_gate(instruction) ||
            s->outlives_barrier[i])
            continue;
        FOR_EACH_ITEM (r, flow->sources[i])
            s->only_updates[i] |= r == flow->results[i].items[0];
    }
}

// Where the conditions that `r` meets from this gate on are kept. NULL if they depend on the load.
static vgpu_condition **shared_conditions(const search *s, uint32_t gate, uint32_t r) {
    if (gate <= s->last_own_gate)
        return NULL;
    const bool is_first = is_register(vgpu_ptx_operand(instruction_at(s, gate), 1), r);
    return is_first ? &s->from_gate[gate].of_first : &s->from_gate[gate].of_second;
}

// Only some threads use `r` at instruction `i`. Follows it on through any more gates, as nested
// `if`s give, and adds the echo after the last.
static void echo_from(search *s, uint32_t i, uint32_t r) {
    vgpu_echo echo = {ECHO_REPEAT, s->load, .before = i};
    vgpu_condition **end = &echo.conditions;
    do {
        ptx_operand predicate;
        if (!find_gate(s, instruction_at(s, i), r, &predicate))
            continue;
        vgpu_condition **known = shared_conditions(s, i, r);
        if (known && *known) {
            *end = *known;
            echo.before = (*known)->last_gate;
            break;
        }
        *end = vgpu_arena_copy(&s->d->scratch, &(vgpu_condition){.predicate = predicate}, 1,
                               sizeof **end);
        if (known)
            *known = *end;
        end = &(*end)->rest;
        echo.before = i;
        s->d->registers[predicate.index].temporary = false;
    } while (only_computes(instruction_at(s, i)) && find_only_user(s, s->chain_end[i], &r, &i));
    for (vgpu_condition *added = echo.conditions; added != *end; added = added->rest)
        added->last_gate = echo.before;
    *ARENA_PUSH(&s->d->scratch, s->echoes, s->echo_count) = echo;
}

static void add_results(search *s, uint32_t i) {
    FOR_EACH_ITEM (r, s->flow->results[i]) {
        if (s->is_derived[r])
            continue;
        s->is_derived[r] = true;
        *ARENA_PUSH(&s->d->scratch, s->derived.items, s->derived.count) = r;
        FOR_EACH_ITEM (user, s->flow->uses[r])
            if (user > s->last_own_gate && is_gate(instruction_at(s, user)))
                s->last_own_gate = user;
    }
}

// Whether every thread that runs instruction `from` goes on to the block of instruction `to`.
static bool always_reaches(const search *s, uint32_t from, uint32_t to) {
    const ptx_graph *graph = &s->flow->graph;
    return vgpu_ptx_always_reaches(graph, graph->block_of[from], graph->block_of[to]);
}

// Marks the instruction, and those whose results are sure to get to it.
static void mark_wanted(search *s, uint32_t last) {
    if (s->is_wanted[last])
        return;
    ptx_list marked = {0};
    s->is_wanted[last] = true;
    *ARENA_PUSH(&s->d->scratch, marked.items, marked.count) = last;
    FOR_EACH_ITEM (user, marked) {
        FOR_EACH_ITEM (r, s->flow->sources[user]) {
            if (may_hold_back(instruction_at(s, user), r))
                continue;
            FOR_EACH_ITEM (i, s->flow->sets[r]) {
                if (s->is_wanted[i] || !always_reaches(s, i, user))
                    continue;
                s->is_wanted[i] = true;
                *ARENA_PUSH(&s->d->scratch, marked.items, marked.count) = i;
            }
        }
    }
}

// Returns false if every thread that loads the value wants it.
static bool find_echoes(search *s) {
    if (s->outlives_barrier[s->load])
        return false;
    add_results(s, s->load);
    FOR_EACH_ITEM (r, s->derived) {
        FOR_EACH_ITEM (i, s->flow->uses[r]) {
            // Adding to a sum is no use of what is in it. Its other uses decide who wants that.
            if (s->only_updates[i] && s->flow->results[i].items[0] == r)
                continue;
            const ptx_instruction *user = instruction_at(s, i);
            ptx_operand condition;
            if (find_gate(s, user, r, &condition) || !always_reaches(s, s->load, i)) {
                echo_from(s, i, r);
            } else if (!s->is_wanted[i] && only_computes(user) && !s->outlives_barrier[i]) {
                add_results(s, s->chain_end[i]);
            } else {
                mark_wanted(s, i);
                return false;
            }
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
    FOR_EACH_ITEM (r, s->derived)
        FOR_EACH_ITEM (i, s->flow->sets[r])
            if (s->flow->sets[r].count > 1 && !has_derived_source(s, i))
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
    }
}

static search start_search(vgpu_decoder *d, const ptx_flow *flow) {
    const ptx_function *function = flow->function;
    const uint32_t length = function->instruction_count;
    bool *synchronises = vgpu_arena_take(&d->scratch, length, sizeof(bool));
    for (uint32_t i = 0; i < length; i++)
        synchronises[i] = may_synchronise(&function->instructions[i]);
    search s = {.d = d,
                .flow = flow,
                .outlives_barrier = vgpu_ptx_live_across_barriers(&d->scratch, flow, synchronises),
                .chain_end = vgpu_arena_take(&d->scratch, length, sizeof(uint32_t)),
                .only_updates = vgpu_arena_take(&d->scratch, length, sizeof(bool)),
                .is_wanted = vgpu_arena_take(&d->scratch, length, sizeof(bool)),
                .from_gate = vgpu_arena_take(&d->scratch, length, sizeof *s.from_gate),
                .is_derived = vgpu_arena_take(&d->scratch, function->register_count, sizeof(bool))};
    find_chains(&s);
    find_updates(&s);
    return s;
}

static void follow_load(search *s, uint32_t load) {
    s->load = load;
    if (find_echoes(s))
        attach_echoes(s);
    FOR_EACH_ITEM (r, s->derived)
        s->is_derived[r] = false;
    s->derived = (ptx_list){0};
    s->echoes = NULL;
    s->echo_count = s->last_own_gate = 0;
}

void vgpu_find_hoisted_loads(vgpu_decoder *d, const ptx_flow *flow) {
    const ptx_function *function = flow->function;
    d->hints = vgpu_arena_take(&d->scratch, function->instruction_count + 1, sizeof *d->hints);
    search s = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        if (!may_be_hoisted(flow, &function->instructions[i]))
            continue;
        if (!s.flow) // most functions have no such load
            s = start_search(d, flow);
        follow_load(&s, i);
    }
}
