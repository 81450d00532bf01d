// What the decoder's files share. One PTX instruction becomes a few simple ones: modifiers such as
// .ftz and .sat, packed halves and mismatched register widths are composed from plain operations.
// Whatever is not understood, down to a leftover modifier, is refused and becomes `unsupported`.
#ifndef VGPU_EXEC_DECODE_DECODER_H
#define VGPU_EXEC_DECODE_DECODER_H

#include <stddef.h>

#include "base/map.h"
#include "exec/ops/operation.h"
#include "exec/ops/special.h"
#include "exec/steps.h"
#include "ptx/flow.h"

enum { MOST_MODIFIERS = 16, MOST_DEFERRED = 8, WIDTHS = 3 };
enum { NAME_ROOM = 300 }; // for the name of an operation

typedef struct {
    uint32_t offset;    // 0 until it has a slot
    uint32_t uses_left; // mentions not yet decoded
    uint32_t sets;
    uint32_t stretch; // of code without labels, counted from 1, where it is first mentioned
    uint8_t bits;     // once it has a slot
    bool temporary;   // set in that stretch and used only there, so its slot can be reused
} vgpu_register;

typedef struct {
    uint32_t *offsets;
    uint32_t count, room;
} vgpu_slot_pool;

typedef enum {
    ECHO_REPEAT, // the load, in the threads that are marked and where all conditions hold
    ECHO_MARK,   // these threads have the loaded value
    ECHO_UNMARK, // they get another in its place
} vgpu_echo_kind;

// A list of them ends at the same instruction for all the echoes that share its tail.
typedef struct vgpu_condition {
    ptx_operand predicate;
    uint32_t last_gate; // the instruction that tests the list's last
    uint32_t all_hold;  // the slot that says so of this one and the rest; 0 until it is decoded
    struct vgpu_condition *rest;
} vgpu_condition;

// Something to do about a hoisted load, ahead of an instruction.
typedef struct vgpu_echo {
    vgpu_echo_kind kind;
    uint32_t load, before; // instruction numbers
    uint32_t marked;       // a predicate's slot
    ptx_value address;
    vgpu_condition *conditions;
    const struct vgpu_echo *next;
} vgpu_echo;

typedef struct {
    bool is_hoisted;
    const vgpu_echo *echoes;
} vgpu_hint;

typedef struct {
    vgpu_kernel *kernel;
    ptx_module *ptx;
    const struct vgpu_variant *variant;
    vgpu_arena *arena;  // lasts as long as the kernel
    vgpu_arena scratch; // lasts while it is decoded
    uint32_t code_room;
    uint32_t next_predicate;
    vgpu_map presets_by_slot;           // a copy of each
    vgpu_map presets_by_value;          // a ptx_list of the slots of those that have it
    vgpu_slot_pool temporaries[WIDTHS]; // `count` are in use by the current instruction
    vgpu_slot_pool lap_slots;           // likewise, by the current gather loop
    const ptx_function **reached;
    uint32_t reached_count;
    uint32_t *shared_indices; // by variable index, counted from 1
    bool is_distributed;      // shared arrays have another address in each block of a cluster
    uint32_t step_guard;      // a predicate that never holds; 0 until one is needed

    vgpu_routine *routine;
    const ptx_flow *flow;
    ptx_instruction *instructions; // a copy of its function's, for indexing.c and locals.c
    vgpu_indexing *indexings;      // by instruction number
    vgpu_register *registers;
    vgpu_slot_pool free_slots[WIDTHS];
    vgpu_hint *hints; // by instruction number

    const ptx_instruction *instruction;
    vgpu_ptx_source source;
    const vgpu_echo *echo; // if the instruction is being repeated as one
    const char *opcode;
    const char *modifiers[MOST_MODIFIERS]; // NULL once taken
    uint32_t modifier_count;
    uint32_t guard;
    int8_t guard_flip;
    bool refused;
    struct {
        uint32_t to, from;
        bool is_signed;
    } widenings[MOST_DEFERRED];
    uint32_t widening_count;
} vgpu_decoder;

#define PREDICATE_TYPE ((ptx_type){'p', 1, false})
#define BITS_TYPE(bits) ((ptx_type){'b', bits, false})
#define FLOAT_TYPE(bits) ((ptx_type){'f', bits, false})
#define ALWAYS ((uint32_t)offsetof(vgpu_warp, always))

// Functions that take a modifier remove it from the instruction, and `words` are separated by
// spaces. Those that give a number for an operand give its slot: an offset into the warp.

// instruction.c
void vgpu_decode_instruction(vgpu_decoder *d, const ptx_instruction *instruction);
void vgpu_decode_echo(vgpu_decoder *d, const vgpu_echo *echo);
bool vgpu_opcode_is(const vgpu_decoder *d, const char *opcodes);
vgpu_instruction *vgpu_emit(vgpu_decoder *d, vgpu_handler *run); // valid until the next one
vgpu_instruction *vgpu_emit_computation(vgpu_decoder *d, vgpu_handler *run); // it `only_computes`
void vgpu_emit_unsupported(vgpu_decoder *d, const char *what, const char *name);
bool vgpu_take(vgpu_decoder *d, const char *modifier);
int vgpu_take_one_of(vgpu_decoder *d, const char *words); // its position among them, or -1
int vgpu_need_one_of(vgpu_decoder *d, const char *words); // refuses, and gives 0, if there is none
ptx_type vgpu_take_type(vgpu_decoder *d);
const ptx_operand *vgpu_operand(vgpu_decoder *d, uint32_t number);
const ptx_operand *vgpu_item(const ptx_operand *list, uint32_t number);

// registers.c
void vgpu_study_registers(vgpu_decoder *d, const bool *is_target);
uint32_t vgpu_register_slot(vgpu_decoder *d, const ptx_operand *operand);
void vgpu_emit_move(vgpu_decoder *d, const ptx_operand *to, ptx_type type, uint32_t from);
void vgpu_release_registers(vgpu_decoder *d);
void vgpu_release_temporaries(vgpu_decoder *d);
uint32_t vgpu_new_slot(vgpu_decoder *d, uint32_t bits);
uint32_t vgpu_temporary(vgpu_decoder *d, uint32_t bits);
uint32_t vgpu_preset_slot(vgpu_decoder *d, vgpu_preset preset);
const vgpu_preset *vgpu_preset_in(const vgpu_decoder *d, uint32_t slot);       // or NULL
void vgpu_list_unset_registers(vgpu_decoder *d, const bool *is_live_at_entry); // once it is decoded
uint32_t vgpu_constant(vgpu_decoder *d, uint64_t value, uint32_t bits);

// operands.c
uint32_t vgpu_source(vgpu_decoder *d, const ptx_operand *operand, ptx_type type);
uint32_t vgpu_target(vgpu_decoder *d, const ptx_operand *operand, ptx_type type);
void vgpu_finish_targets(vgpu_decoder *d);
uint32_t vgpu_address_base(vgpu_decoder *d, const ptx_operand *operand, uint32_t bits,
                           uint64_t *offset);

// arithmetic.c. `apply` emits a row of the tables, and gives `result` back.
uint32_t vgpu_apply(vgpu_decoder *d, const char *name, uint32_t result, uint32_t a, uint32_t b,
                    uint32_t c);
uint32_t vgpu_apply_sized(vgpu_decoder *d, const char *stem, uint32_t bits, uint32_t result,
                          uint32_t a, uint32_t b, uint32_t c);
const vgpu_operation *vgpu_find_spelled_operation(const vgpu_decoder *d);
void vgpu_decode_arithmetic(vgpu_decoder *d);
void vgpu_decode_spelled(vgpu_decoder *d); // by the row that spells out the whole mnemonic
void vgpu_decode_carrying(vgpu_decoder *d);

// conversions.c
uint32_t vgpu_emit_conversion(vgpu_decoder *d, vgpu_conversion how, uint32_t result, uint32_t from);
uint32_t vgpu_widen_half(vgpu_decoder *d, uint32_t halves, ptx_type type, uint32_t which,
                         uint32_t bits, bool flush);
void vgpu_decode_cvt(vgpu_decoder *d);
void vgpu_decode_mov(vgpu_decoder *d);
void vgpu_decode_half(vgpu_decoder *d);

// comparisons.c
void vgpu_decode_setp(vgpu_decoder *d);
void vgpu_decode_set(vgpu_decoder *d);

// accesses.c
int vgpu_take_space(vgpu_decoder *d); // -1 for a generic address
vgpu_instruction *vgpu_emit_access(vgpu_decoder *d, vgpu_site site, int space, uint32_t base,
                                   uint64_t offset);
vgpu_instruction *vgpu_emit_access_at(vgpu_decoder *d, vgpu_site site, int space,
                                      const ptx_operand *address, const uint32_t data[4]);
vgpu_ordering vgpu_take_ordering(vgpu_decoder *d);
void vgpu_decode_load_or_store(vgpu_decoder *d);
void vgpu_decode_cvta(vgpu_decoder *d);
void vgpu_decode_isspacep(vgpu_decoder *d);
void vgpu_decode_fence(vgpu_decoder *d);
void vgpu_emit_echo(vgpu_decoder *d);

// atomics.c
const vgpu_atomic *vgpu_take_atomic_operation(vgpu_decoder *d, ptx_type type);
void vgpu_decode_atomic(vgpu_decoder *d);

// copies.c
void vgpu_decode_copy(vgpu_decoder *d);
void vgpu_decode_async_store(vgpu_decoder *d);
void vgpu_decode_proxy_fence(vgpu_decoder *d);

// mbarriers.c
uint32_t vgpu_generic_address(vgpu_decoder *d, const ptx_operand *operand, int space);
void vgpu_decode_mbarrier(vgpu_decoder *d);
void vgpu_decode_arrival_after_copies(vgpu_decoder *d);

// clusters.c
void vgpu_decode_cluster_barrier(vgpu_decoder *d);
void vgpu_decode_rank(vgpu_decoder *d);
void vgpu_decode_cluster_space_test(vgpu_decoder *d);

// locals.c. Rewrites the kernel's own `instructions`.
void vgpu_tell_local_arrays_apart(vgpu_decoder *d);

// indexing.c. Fills `instructions` and `indexings`. An instruction that it drops has no mnemonic.
void vgpu_find_indexed_addresses(vgpu_decoder *d, const ptx_flow *flow,
                                 const bool *is_live_at_entry);

// leaders.c
void vgpu_find_leading_accesses(vgpu_decoder *d);

// gather_loops.c. For the basic block that has just been decoded, from this instruction on.
void vgpu_find_gather_loop(vgpu_decoder *d, const ptx_block *block, uint32_t first);

// steps.c. A later instruction's features can still make an access's step STEP_GENERAL.
vgpu_step vgpu_step_of(const vgpu_decoder *d, uint32_t number);
void vgpu_choose_steps(vgpu_decoder *d); // last of all

// control.c
void vgpu_decode_branch(vgpu_decoder *d);
void vgpu_decode_switch(vgpu_decoder *d);
void vgpu_decode_call(vgpu_decoder *d);
void vgpu_decode_leave(vgpu_decoder *d);
void vgpu_decode_barrier(vgpu_decoder *d);
void vgpu_decode_shuffle(vgpu_decoder *d);
void vgpu_decode_vote(vgpu_decoder *d);
void vgpu_decode_match(vgpu_decoder *d);
void vgpu_decode_reduction(vgpu_decoder *d);
void vgpu_decode_election(vgpu_decoder *d);
void vgpu_decode_active_mask(vgpu_decoder *d);
void vgpu_decode_stack(vgpu_decoder *d);

// video.c
void vgpu_decode_video(vgpu_decoder *d);

// speculation.c. Fills `hints`, after the registers have been studied.
void vgpu_find_hoisted_loads(vgpu_decoder *d, const ptx_flow *flow);

// matrices.c
void vgpu_decode_matrix_product(vgpu_decoder *d);

// matrix_moves.c
void vgpu_decode_wmma(vgpu_decoder *d);
void vgpu_decode_square_access(vgpu_decoder *d);
void vgpu_decode_transposition(vgpu_decoder *d);

// textures.c
void vgpu_decode_texture_fetch(vgpu_decoder *d);
void vgpu_decode_surface_access(vgpu_decoder *d);
void vgpu_decode_texture_query(vgpu_decoder *d);

// kernel.c
vgpu_routine *vgpu_reach(vgpu_decoder *d, const ptx_function *function);
uint32_t vgpu_shared_address(vgpu_decoder *d, const ptx_variable *variable);

#endif
