// Splits a mnemonic, and hands the instruction to the decoder of its family.
#include <stdio.h>
#include <stdlib.h>

#include "exec/decode/decoder.h"
#include "exec/names.h"

static const ptx_operand SINK = {.kind = PTX_SINK};

vgpu_instruction *vgpu_emit(vgpu_decoder *d, vgpu_handler *run) {
    vgpu_kernel *kernel = d->kernel;
    if (kernel->length == d->code_room) {
        d->code_room = 2 * d->code_room + 64;
        kernel->code = vgpu_needed(reallocarray(kernel->code, d->code_room, sizeof *kernel->code));
        kernel->places =
            vgpu_needed(reallocarray(kernel->places, d->code_room, sizeof *kernel->places));
        kernel->sources =
            vgpu_needed(reallocarray(kernel->sources, d->code_room, sizeof *kernel->sources));
    }
    kernel->places[kernel->length] = vgpu_own_place(d->ptx, d->instruction->location);
    kernel->sources[kernel->length] = d->source;
    kernel->code[kernel->length] =
        (vgpu_instruction){.run = run, .guard = d->guard, .guard_flip = d->guard_flip};
    return &kernel->code[kernel->length++];
}

vgpu_instruction *vgpu_emit_computation(vgpu_decoder *d, vgpu_handler *run) {
    vgpu_instruction *emitted = vgpu_emit(d, run);
    emitted->only_computes = true;
    return emitted;
}

void vgpu_emit_unsupported(vgpu_decoder *d, const char *what, const char *name) {
    size_t size = strlen(what) + strlen(name) + 1;
    char *text = vgpu_arena_take(d->arena, size, 1);
    snprintf(text, size, "%s%s", what, name);
    vgpu_emit(d, vgpu_run_unsupported)->detail = text;
}

static int position_among(const char *word, const char *words) {
    return vgpu_ptx_position(word, strlen(word), words);
}

bool vgpu_opcode_is(const vgpu_decoder *d, const char *opcodes) {
    return position_among(d->opcode, opcodes) >= 0;
}

int vgpu_take_one_of(vgpu_decoder *d, const char *words) {
    for (uint32_t i = 0; i < d->modifier_count; i++) {
        int position = d->modifiers[i] ? position_among(d->modifiers[i], words) : -1;
        if (position >= 0) {
            d->modifiers[i] = NULL;
            return position;
        }
    }
    return -1;
}

int vgpu_need_one_of(vgpu_decoder *d, const char *words) {
    int position = vgpu_take_one_of(d, words);
    d->refused |= position < 0;
    return position < 0 ? 0 : position;
}

bool vgpu_take(vgpu_decoder *d, const char *modifier) {
    return vgpu_take_one_of(d, modifier) >= 0;
}

ptx_type vgpu_take_type(vgpu_decoder *d) {
    for (uint32_t i = 0; i < d->modifier_count; i++) {
        const char *word = d->modifiers[i] ? d->modifiers[i] : "";
        ptx_type type = vgpu_ptx_type(word, strlen(word));
        if (type.kind) {
            d->modifiers[i] = NULL;
            return type;
        }
    }
    d->refused = true;
    return BITS_TYPE(32);
}

const ptx_operand *vgpu_operand(vgpu_decoder *d, uint32_t number) {
    d->refused |= number >= d->instruction->operand_count;
    return vgpu_ptx_operand(d->instruction, number);
}

// A lone operand is a list of one. An item that is left out is a sink.
const ptx_operand *vgpu_item(const ptx_operand *list, uint32_t number) {
    if (list->kind != PTX_LIST)
        return number ? &SINK : list;
    return number < list->index ? &list->items[number] : &SINK;
}

static void decode_hint(vgpu_decoder *d) {
    d->modifier_count = 0;
}

// A cache policy is only a hint to the accesses that carry it, so any value will do.
static void decode_policy(vgpu_decoder *d) {
    decode_hint(d);
    vgpu_emit_move(d, vgpu_operand(d, 0), BITS_TYPE(64), vgpu_constant(d, 0, 64));
}

static void decode_sleep(vgpu_decoder *d) {
    vgpu_take_type(d);
    vgpu_emit(d, vgpu_sleep);
}

static void decode_trap(vgpu_decoder *d) {
    vgpu_emit(d, vgpu_trap);
}

static const struct {
    const char *opcodes;
    void (*decode)(vgpu_decoder *d);
} FAMILIES[] = {
    {"ld st ldu", vgpu_decode_load_or_store},
    {"mov", vgpu_decode_mov},
    {"setp", vgpu_decode_setp},
    {"bra", vgpu_decode_branch},
    {"cvt", vgpu_decode_cvt},
    {"set", vgpu_decode_set},
    {"addc subc madc", vgpu_decode_carrying},
    {"atom red", vgpu_decode_atomic},
    {"cvta", vgpu_decode_cvta},
    {"isspacep", vgpu_decode_isspacep},
    {"fence membar", vgpu_decode_fence},
    {"brx", vgpu_decode_switch},
    {"call", vgpu_decode_call},
    {"ret exit", vgpu_decode_leave},
    {"bar barrier", vgpu_decode_barrier},
    {"shfl", vgpu_decode_shuffle},
    {"vote", vgpu_decode_vote},
    {"match", vgpu_decode_match},
    {"activemask", vgpu_decode_active_mask},
    {"wmma", vgpu_decode_wmma},
    {"cp", vgpu_decode_copy},
    {"mbarrier", vgpu_decode_mbarrier},
    {"mapa getctarank", vgpu_decode_rank},
    {"mma", vgpu_decode_matrix_product},
    {"ldmatrix stmatrix", vgpu_decode_square_access},
    {"movmatrix", vgpu_decode_transposition},
    {"redux", vgpu_decode_reduction},
    {"elect", vgpu_decode_election},
    {"alloca stacksave stackrestore", vgpu_decode_stack},
    {"vadd vsub vabsdiff vmin vmax vshl vshr vmad vset", vgpu_decode_video},
    {"vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2", vgpu_decode_video},
    {"vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4", vgpu_decode_video},
    {"prefetch prefetchu applypriority discard pmevent setmaxnreg", decode_hint},
    // A stream's kernels never overlap here, so the one before has always ended.
    {"griddepcontrol", decode_hint},
    {"createpolicy", decode_policy},
    {"tex tld4", vgpu_decode_texture_fetch},
    {"suld sust sured", vgpu_decode_surface_access},
    {"txq suq", vgpu_decode_texture_query},
    {"nanosleep", decode_sleep},
    {"trap brkpt", decode_trap},
};

static void decode_by_family(vgpu_decoder *d) {
    if (vgpu_opcode_is(d, "st red") && vgpu_ptx_has(d->instruction, "async")) {
        vgpu_decode_async_store(d);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        if (vgpu_opcode_is(d, FAMILIES[i].opcodes)) {
            FAMILIES[i].decode(d);
            return;
        }
    }
    if (vgpu_ptx_has(d->instruction, "cc"))
        vgpu_decode_carrying(d);
    else if (vgpu_ptx_has(d->instruction, "f16 f16x2 bf16 bf16x2"))
        vgpu_decode_half(d);
    else
        vgpu_decode_arithmetic(d);
}

// Cache hints, such as .L2::128B, change nothing that a program can see.
static void split_mnemonic(vgpu_decoder *d) {
    const char *mnemonic = d->instruction->mnemonic;
    char *rest = vgpu_arena_text(&d->scratch, mnemonic, strlen(mnemonic));
    d->opcode = strsep(&rest, ".");
    for (d->modifier_count = 0; rest && d->modifier_count < MOST_MODIFIERS;) {
        const char *modifier = strsep(&rest, ".");
        if (strncmp(modifier, "L1::", 4) != 0 && strncmp(modifier, "L2::", 4) != 0)
            d->modifiers[d->modifier_count++] = modifier;
    }
    d->refused = rest;
}

void vgpu_decode_instruction(vgpu_decoder *d, const ptx_instruction *instruction) {
    uint32_t start = d->kernel->length;
    d->instruction = instruction;
    d->guard = instruction->guard ? vgpu_register_slot(d, instruction->guard) : ALWAYS;
    d->guard_flip = instruction->guard && instruction->guard->negated ? -1 : 0;
    split_mnemonic(d);
    decode_by_family(d);
    vgpu_finish_targets(d);
    for (uint32_t i = 0; i < d->modifier_count; i++)
        d->refused |= d->modifiers[i] != NULL;
    if (d->refused) {
        d->kernel->length = start;
        vgpu_emit_unsupported(d, "the PTX instruction ", instruction->mnemonic);
    }
    vgpu_release_registers(d);
}

// Returns the slot of a predicate that holds where all of them do.
static uint32_t decode_conditions(vgpu_decoder *d, vgpu_condition *conditions) {
    vgpu_condition **pending = NULL, *known = conditions;
    uint32_t count = 0;
    for (; known && !known->all_hold; known = known->rest)
        *ARENA_PUSH(&d->scratch, pending, count) = known;
    uint32_t all_hold = known ? known->all_hold : ALWAYS;
    while (count--) {
        const uint32_t holds = vgpu_source(d, &pending[count]->predicate, PREDICATE_TYPE);
        all_hold = vgpu_apply(d, "and_pred", vgpu_new_slot(d, 1), all_hold, holds, 0);
        pending[count]->all_hold = all_hold;
    }
    return all_hold;
}

void vgpu_decode_echo(vgpu_decoder *d, const vgpu_echo *echo) {
    d->instruction = &d->routine->function->instructions[echo->load];
    d->source = (vgpu_ptx_source){d->routine, echo->load, .is_echo = true};
    d->echo = echo;
    d->guard = ALWAYS;
    d->guard_flip = 0;
    split_mnemonic(d);
    const uint32_t all_hold = decode_conditions(d, echo->conditions);
    const uint32_t start = d->kernel->length;
    if (echo->kind == ECHO_REPEAT) {
        d->guard = echo->marked == ALWAYS
                       ? all_hold
                       : vgpu_apply(d, "and_pred", vgpu_temporary(d, 1), echo->marked, all_hold, 0);
        vgpu_emit_echo(d);
    } else {
        vgpu_apply(d, "mov_pred", echo->marked, vgpu_constant(d, echo->kind == ECHO_MARK, 1), 0, 0);
    }
    // The load itself is then refused too.
    if (d->refused)
        d->kernel->length = start;
    d->echo = NULL;
    vgpu_release_temporaries(d);
}
