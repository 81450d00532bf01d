#include "check/undefined.h"

#include <stdlib.h>
#include <sys/param.h>

#include "check/phrases.h"
#include "check/state.h"
#include "exec/access.h"
#include "exec/ops/matrix.h"
#include "exec/ops/special.h"

enum { LEVEL_SHIFT = 14, MOST_ORIGINS = (1 << LEVEL_SHIFT) - 1 };

static const char SHUFFLE_CAUSE[] =
    "A shuffle gives junk from a lane that is outside its mask, has returned, or lies past the end "
    "of the block. Let every lane take part, with a neutral value where it has no data, or use the "
    "result only when the other lane has some.";

// How an instruction's result depends on its sources.
typedef enum { RULE_UNKNOWN, RULE_ANY, RULE_SELECT, RULE_AND, RULE_OR } rule;

// What a branch controls.
typedef struct {
    bool has_effects;
    const uint8_t *controls; // by PTX instruction
    ptx_list slots;          // of the registers whose values it decides
} branch_facts;

// Kept with the launch, for each instruction.
typedef struct vgpu_step_facts {
    uint16_t origin;
    uint8_t rule;
    branch_facts *branch;
} step_facts;

typedef struct {
    uint32_t lanes;
    vgpu_undefined why[LANES];
} undefined_slot;

typedef struct vgpu_undefined_values {
    vgpu_arena arena;
    undefined_slot **slots; // by offset / 4
    uint32_t slot_count;    // that have any lane undefined
    vgpu_undefined *frames; // by lane and word of the kernel's own frame; NULL until one is
    // The lanes that are between a branch on an undefined value and where its ways meet.
    uint32_t branching;
    const vgpu_instruction *branches[LANES];
    vgpu_undefined conditions[LANES];
} undefined_values;

static step_facts *facts_of(const vgpu_warp *warp, const vgpu_instruction *instruction) {
    const vgpu_launch *launch = warp->block->launch;
    if (!launch->checks->steps)
        launch->checks->steps = vgpu_arena_take(&checks_of(warp)->origins.arena,
                                                launch->kernel->length, sizeof(step_facts));
    return &launch->checks->steps[instruction - launch->kernel->code];
}

static vgpu_flow_point source_of(const vgpu_warp *warp, const vgpu_instruction *instruction) {
    return vgpu_source_of(checks_of(warp), warp->block->launch->kernel, instruction);
}

vgpu_undefined vgpu_origin_at(const vgpu_warp *warp, const vgpu_instruction *instruction,
                              vgpu_undefined_level level, vgpu_origin **fresh) {
    vgpu_origins *all = &checks_of(warp)->origins;
    const uint32_t launch = vgpu_current_operation(checks_of(warp))->began;
    step_facts *facts = facts_of(warp, instruction);
    *fresh = NULL;
    if (!facts->origin && all->count == MOST_ORIGINS)
        return 0;
    if (!facts->origin) {
        ARENA_PUSH(&all->arena, all->origins, all->count)->launch = 0;
        facts->origin = all->count;
    }
    vgpu_origin *origin = &all->origins[facts->origin - 1];
    if (origin->launch != launch)
        *fresh = origin;
    origin->launch = launch;
    return level << LEVEL_SHIFT | facts->origin;
}

vgpu_undefined_level vgpu_level_of(vgpu_undefined value) {
    return value >> LEVEL_SHIFT;
}

static const vgpu_origin *origin_of(const vgpu_checks *checks, vgpu_undefined value) {
    return &checks->origins.origins[(value & MOST_ORIGINS) - 1];
}

void vgpu_report_undefined(vgpu_checks *checks, vgpu_undefined value, vgpu_severity severity,
                           vgpu_place use) {
    const vgpu_origin *origin = origin_of(checks, value);
    const vgpu_finding_key key = {FINDING_UNINITIALIZED, severity, origin->cause, {origin->place}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    const bool elsewhere = use.line != origin->place.line || use.file != origin->place.file;
    vgpu_add_finding(checks, &key, 1, "%s%s", origin->deed.text,
                     elsewhere ? vgpu_phrase_of(" The value is used at line %d.", use.line).text
                               : "");
}

static undefined_values *values_of(vgpu_warp *warp) {
    if (!warp->checks->undefined) {
        undefined_values *values = warp->checks->undefined = vgpu_needed(calloc(1, sizeof *values));
        values->slots = vgpu_needed(
            calloc(warp->block->launch->kernel->warp_bytes / 4, sizeof(undefined_slot *)));
    }
    return warp->checks->undefined;
}

void vgpu_forget_undefined(vgpu_warp *warp) {
    undefined_values *values = warp->checks->undefined;
    warp->is_traced = false;
    if (!values)
        return;
    vgpu_arena_free(&values->arena);
    free(values->slots);
    free(values);
    warp->checks->undefined = NULL;
}

static uint32_t undefined_lanes(const vgpu_warp *warp, uint32_t slot) {
    const undefined_values *values = warp->checks->undefined;
    return values && values->slots[slot / 4] ? values->slots[slot / 4]->lanes : 0;
}

vgpu_undefined vgpu_undefined_in(const vgpu_warp *warp, uint32_t slot, uint32_t lane) {
    if (!(undefined_lanes(warp, slot) >> lane & 1))
        return 0;
    return warp->checks->undefined->slots[slot / 4]->why[lane];
}

// An operand that an instruction does not have is 0.
void vgpu_undefine(vgpu_warp *warp, uint32_t slot, uint32_t lane, vgpu_undefined why) {
    if (!why || !slot)
        return;
    undefined_values *values = values_of(warp);
    undefined_slot **found = &values->slots[slot / 4];
    if (!*found)
        *found = vgpu_arena_take(&values->arena, 1, sizeof **found);
    values->slot_count += !(*found)->lanes;
    (*found)->lanes |= 1U << lane;
    (*found)->why[lane] = why;
    if (!warp->is_traced)
        trace_warp(warp);
}

static void define(const vgpu_warp *warp, uint32_t slot, uint32_t lanes) {
    if (!(undefined_lanes(warp, slot) & lanes))
        return;
    undefined_slot *found = warp->checks->undefined->slots[slot / 4];
    found->lanes &= ~lanes;
    warp->checks->undefined->slot_count -= !found->lanes;
}

// Of `lanes`, those in `undefined` get these reasons, and the others become defined.
static void assign(vgpu_warp *warp, uint32_t slot, uint32_t lanes, uint32_t undefined,
                   const vgpu_undefined why[LANES]) {
    define(warp, slot, lanes & ~undefined);
    FOR_EACH_LANE (lane, lanes & undefined)
        vgpu_undefine(warp, slot, lane, why[lane]);
}

static void use_value(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                      vgpu_undefined value) {
    if (value)
        vgpu_report_undefined(checks_of(warp), value,
                              vgpu_level_of(value) == UNDEFINED_ERROR ? SEVERITY_ERROR
                                                                      : SEVERITY_WARNING,
                              vgpu_blamed_place(warp, lane, at));
}

static void use(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t slot, uint32_t lanes) {
    FOR_EACH_LANE (lane, lanes & undefined_lanes(warp, slot))
        use_value(warp, at, lane, vgpu_undefined_in(warp, slot, lane));
}

// The value goes where it is not followed, and may yet be discarded there.
static void lose(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                 vgpu_undefined value) {
    if (value && origin_of(checks_of(warp), value)->cause != SHUFFLE_CAUSE)
        use_value(warp, at, lane, value);
}

static rule rule_of(const vgpu_warp *warp, const vgpu_instruction *at) {
    step_facts *facts = facts_of(warp, at);
    if (facts->rule)
        return facts->rule;
    const ptx_instruction *source = source_of(warp, at).instruction;
    facts->rule = RULE_ANY;
    if (vgpu_ptx_is(source, "selp") && at->operands[3])
        facts->rule = RULE_SELECT;
    else if (vgpu_ptx_is(source, "and or") && vgpu_ptx_has(source, "pred") && at->operands[2])
        facts->rule = vgpu_ptx_is(source, "and") ? RULE_AND : RULE_OR;
    return facts->rule;
}

// The lanes in which a source can make a difference to the result.
static uint32_t lanes_that_matter(const vgpu_warp *warp, const vgpu_instruction *at, int source) {
    const rule how = rule_of(warp, at);
    if (how == RULE_ANY || source > 2)
        return ALL_LANES;
    if (how == RULE_SELECT)
        return source == 1 ? predicate_of(warp, at, 3) : ~predicate_of(warp, at, 3);
    const int other = source == 1 ? 2 : 1;
    const uint32_t holds = predicate_of(warp, at, other);
    return (how == RULE_AND ? holds : ~holds) | undefined_lanes(warp, at->operands[other]);
}

static void compute(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    vgpu_undefined why[LANES] = {0};
    uint32_t undefined = 0;
    for (int source = 1; source <= ADDRESS; source++) {
        uint32_t lanes = undefined_lanes(warp, at->operands[source]) & mask;
        lanes = lanes ? lanes & lanes_that_matter(warp, at, source) : 0;
        FOR_EACH_LANE (lane, lanes)
            why[lane] = MAX(why[lane], vgpu_undefined_in(warp, at->operands[source], lane));
        undefined |= lanes;
    }
    assign(warp, at->operands[0], mask, undefined, why);
}

// NULL outside the kernel's own frame.
static vgpu_undefined *frame_word(vgpu_warp *warp, uint32_t lane, uint64_t address) {
    undefined_values *values = values_of(warp);
    const uint32_t words = warp->block->launch->kernel->main->frame_bytes / 4;
    const uint32_t word = (uint32_t)(address - LOCAL_BASE) / 4;
    if (word >= words)
        return NULL;
    if (!values->frames)
        values->frames =
            vgpu_arena_take(&values->arena, (size_t)LANES * words, sizeof(vgpu_undefined));
    return &values->frames[(size_t)lane * words + word];
}

static void move_local(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                       uint64_t address) {
    const vgpu_site *site = at->site;
    const uint32_t size = site->size / site->elements;
    for (int element = 0; element < site->elements; element++, address += size) {
        const vgpu_undefined value = vgpu_undefined_in(warp, at->operands[element], lane);
        if (!value && !values_of(warp)->frames)
            continue;
        vgpu_undefined *word = frame_word(warp, lane, address);
        if (site->kind == ACCESS_LOAD)
            vgpu_undefine(warp, at->operands[element], lane, word ? *word : 0);
        else if (word && !(value && vgpu_ptx_has(source_of(warp, at).instruction, "param")))
            *word = value;
        else
            lose(warp, at, lane, value);
    }
}

// Stores to shared and global memory are seen by unwritten.c.
static void access_memory(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    const vgpu_site *site = at->site;
    uint64_t addresses[LANES];
    FOR_EACH_LANE (lane, mask)
        addresses[lane] = address_of(warp, at, lane, site->short_address);
    use(warp, at, at->operands[ADDRESS], mask);
    for (int element = 0; element < site->elements && site->kind != ACCESS_STORE; element++)
        if (site->kind == ACCESS_LOAD || at->operands[0] != at->operands[1])
            define(warp, at->operands[element], mask);
    FOR_EACH_LANE (lane, mask)
        if (is_local(addresses[lane]))
            move_local(warp, at, lane, addresses[lane]);
}

static void print(vgpu_warp *warp, const vgpu_instruction *call, uint32_t mask) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    FOR_EACH_LANE (lane, values_of(warp)->frames ? mask : 0) {
        const uint64_t list = vgpu_call_argument(warp, call, lane, 1);
        const uint32_t array = local_array_at(list) - 1;
        if (!is_local(list) || array >= kernel->local_array_count)
            continue;
        for (uint32_t offset = 0; offset < kernel->local_arrays[array].size; offset += 4) {
            const vgpu_undefined *word = frame_word(warp, lane, list + offset);
            use_value(warp, call, lane, word ? *word : 0);
        }
    }
}

static uint8_t no_marks(const ptx_slice *slice, uint32_t instruction, uint8_t sources) {
    (void)slice, (void)instruction, (void)sources;
    return 0;
}

// The branch's own mark is 1. What it decides gets 2, which goes no further.
static uint8_t one_branch_only(uint8_t condition) {
    return (condition & 1) << 1;
}

static const branch_facts *study_branch(const vgpu_warp *warp, const vgpu_instruction *at) {
    step_facts *facts = facts_of(warp, at);
    if (facts->branch)
        return facts->branch;
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    const vgpu_flow_point source = source_of(warp, at);
    const ptx_function *function = source.flow->function;
    const uint32_t *offsets = kernel->routines[function->index].register_offsets;
    vgpu_arena *arena = &checks_of(warp)->origins.arena;
    ptx_slice slice = {source.flow, no_marks, .through_control = one_branch_only};
    vgpu_ptx_start_slice(&slice);
    vgpu_ptx_spread(&slice, source.number, 1);
    branch_facts *branch = facts->branch = vgpu_arena_take(arena, 1, sizeof *branch);
    branch->controls = vgpu_arena_copy(arena, slice.controls, function->instruction_count, 1);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        branch->has_effects |= slice.controls[i] && vgpu_ptx_has_effect(&function->instructions[i]);
    for (uint32_t r = 0; r < function->register_count; r++)
        if (slice.registers[r])
            *ARENA_PUSH(arena, branch->slots.items, branch->slots.count) = offsets[r];
    vgpu_arena_free(&slice.arena);
    return branch;
}

// A branch that only chooses between values is a selection: they are undefined where its ways meet.
static void branch_on(vgpu_warp *warp, const vgpu_instruction *at, uint32_t slot, uint32_t lanes) {
    undefined_values *values = values_of(warp);
    if (!(lanes &= undefined_lanes(warp, slot)))
        return;
    if (study_branch(warp, at)->has_effects) {
        use(warp, at, slot, lanes);
        return;
    }
    FOR_EACH_LANE (lane, lanes & ~values->branching) {
        values->branches[lane] = at;
        values->conditions[lane] = vgpu_undefined_in(warp, slot, lane);
    }
    values->branching |= lanes;
}

static void finish_branches(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    undefined_values *values = values_of(warp);
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    const vgpu_ptx_source here = kernel->sources[at - kernel->code];
    if (!here.routine || here.is_echo)
        return;
    FOR_EACH_LANE (lane, lanes & values->branching) {
        const branch_facts *branch = study_branch(warp, values->branches[lane]);
        if (kernel->sources[values->branches[lane] - kernel->code].routine == here.routine &&
            branch->controls[here.number])
            continue;
        FOR_EACH_ITEM (slot, branch->slots)
            vgpu_undefine(warp, slot, lane, values->conditions[lane]);
        values->branching &= ~(1U << lane);
    }
}

typedef struct {
    vgpu_warp *warp;
} labelled_warp;

static uint32_t get_undefined(const void *context, vgpu_lane_register from) {
    return vgpu_undefined_in(((const labelled_warp *)context)->warp, from.slot, from.lane);
}

static uint32_t worse_undefined(const void *context, uint32_t a, uint32_t b) {
    (void)context;
    return MAX(a, b);
}

static void set_undefined(const void *context, vgpu_lane_register to, uint32_t why) {
    vgpu_warp *warp = ((const labelled_warp *)context)->warp;
    define(warp, to.slot, 1U << to.lane);
    vgpu_undefine(warp, to.slot, to.lane, why);
}

// Junk in a tile's padding spoils only the results that it feeds, which may never be stored.
static void follow_matrices(vgpu_warp *warp, const vgpu_instruction *at) {
    vgpu_pass_labels(
        warp, at,
        &(vgpu_labelling){&(labelled_warp){warp}, get_undefined, worse_undefined, set_undefined});
}

// A vote's result may be masked before it is used, so other lanes get no error from it.
static void vote(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask, uint32_t offered) {
    vgpu_undefined why[LANES], common = 0;
    FOR_EACH_LANE (lane, mask) {
        why[lane] = vgpu_undefined_in(warp, offered, lane);
        if (vgpu_level_of(why[lane]) != UNDEFINED_ERROR)
            common = MAX(common, why[lane]);
    }
    FOR_EACH_LANE (lane, mask)
        why[lane] = MAX(why[lane], common);
    assign(warp, at->operands[0], mask, common ? mask : undefined_lanes(warp, offered), why);
    if (at->control == CONTROL_COLLECTIVE)
        define(warp, at->operands[1], mask);
}

void vgpu_on_step(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    const undefined_values *values = values_of(warp);
    const uint32_t mask = lanes & (*(uint32_t *)register_at(warp, at->guard) ^ at->guard_flip);
    if (values->branching & lanes)
        finish_branches(warp, at, lanes);
    switch (at->control) {
    case CONTROL_NONE:
        if (at->accesses_memory)
            access_memory(warp, at, mask);
        else if (at->run == vgpu_device_printf)
            print(warp, at, mask);
        else
            compute(warp, at, mask);
        break;
    case CONTROL_COLLECTIVE:
        if (is_matrix_collective(at))
            follow_matrices(warp, at);
        else if (at->run != vgpu_shuffle)
            vote(warp, at, mask, offsetof(vgpu_warp, offered));
        break;
    case CONTROL_BARRIER:
        vote(warp, at, mask, at->operands[BARRIER_PREDICATE]);
        break;
    case CONTROL_CALL:
        use(warp, at, at->operands[0], mask);
        break;
    case CONTROL_SWITCH:
        branch_on(warp, at, at->operands[0], mask);
        break;
    default:
        branch_on(warp, at, at->guard, lanes);
    }
    warp->is_traced = values->slot_count || values->frames || values->branching;
}

static vgpu_undefined from_absent_lane(const vgpu_warp *warp, const vgpu_instruction *shuffle,
                                       uint32_t lane, uint32_t source) {
    vgpu_origin *fresh;
    const vgpu_undefined why = vgpu_origin_at(warp, shuffle, UNDEFINED_ERROR, &fresh);
    if (fresh) {
        fresh->place = vgpu_blamed_place(warp, lane, shuffle);
        fresh->cause = SHUFFLE_CAUSE;
        fresh->deed = vgpu_phrase_of(
            "In %s, %s shuffles a value from lane %u, which takes no part in the shuffle.",
            vgpu_current_operation(checks_of(warp))->name, vgpu_lane_phrase(warp, lane).text,
            source);
    }
    return why;
}

void vgpu_on_shuffle(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lanes,
                     const uint8_t sources[LANES], uint32_t absent) {
    vgpu_undefined why[LANES];
    uint32_t undefined = 0;
    FOR_EACH_LANE (lane, lanes) {
        why[lane] = absent >> lane & 1
                        ? from_absent_lane(warp, instruction, lane, sources[lane])
                        : vgpu_undefined_in(warp, offsetof(vgpu_warp, offered), sources[lane]);
        undefined |= why[lane] ? 1U << lane : 0;
    }
    assign(warp, instruction->operands[0], lanes, undefined, why);
    define(warp, instruction->operands[1], lanes);
}
