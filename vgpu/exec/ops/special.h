// The handlers that no row of a .def file describes.
#ifndef VGPU_EXEC_OPS_SPECIAL_H
#define VGPU_EXEC_OPS_SPECIAL_H

#include "exec/ops/formats.h"
#include "exec/warp.h"

// convert.c: any cvt; `detail` is this.
typedef struct {
    ptx_type to, from;
    vgpu_rounding rounding;
    bool to_whole_number, flush_source, flush_result, saturate;
    bool keeps_nan;    // its sign and payload
    bool rectify;      // .relu: 0 for a negative result
    bool keeps_finite; // .satfinite
} vgpu_conversion;
vgpu_handler vgpu_convert;

// state.c: instructions that read or change something besides registers.
enum { CARRY_IN = 1, CARRY_OUT = 2, CARRY_SUBTRACT = 4, CARRY_64_BITS = 8 };
vgpu_handler vgpu_add_with_carry; // `immediate` holds those flags
vgpu_handler vgpu_run_rounded;    // runs `inner` with the vgpu_rounding in `immediate`
vgpu_handler vgpu_read_clock;
vgpu_handler vgpu_read_active_mask;
vgpu_handler vgpu_test_space; // for the ptx_space in `immediate`
vgpu_handler vgpu_fence;
vgpu_handler vgpu_sleep;
vgpu_handler vgpu_trap;

// collectives.c: result, result predicate, then a shuffle's lane and clamp. They read `offered`.
typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } vgpu_shuffle_mode;
typedef enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT } vgpu_vote_mode;
vgpu_handler vgpu_shuffle;
// The lane whose value a shuffle gives to this one.
uint32_t vgpu_shuffled_lane(const vgpu_warp *warp, const vgpu_instruction *shuffle, uint32_t lane);
vgpu_handler vgpu_vote;
vgpu_handler vgpu_match_any;
vgpu_handler vgpu_match_all;
vgpu_handler vgpu_reduce; // with the vgpu_atomic in `detail`
vgpu_handler vgpu_elect;
vgpu_handler vgpu_sync_warp;

// calls.c
vgpu_handler vgpu_allocate_on_stack; // operand 1 bytes, aligned to `immediate`
vgpu_handler vgpu_restore_stack;     // to the address in operand 1

// atomics.c
typedef struct {
    const char *name;
    const char *types;
    vgpu_atomic_operation operation;
    vgpu_update *update;
    vgpu_update *update_shared; // where that differs
} vgpu_atomic;
extern const vgpu_atomic vgpu_atomics[]; // ends with no name

// builtins.c and printf.c: the functions that the driver supplies. NULL for any other name.
vgpu_handler *vgpu_builtin(const char *name);
vgpu_handler vgpu_device_printf;
vgpu_handler vgpu_call_device_runtime;
// malloc and free. The first gives 0 if there is no room; the second reports a wrong address.
uint64_t vgpu_take_from_heap(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                             uint64_t size);
bool vgpu_return_to_heap(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                         uint64_t address);
// The first is for a structure. What the call lacks of an argument becomes zeros.
void vgpu_read_call_argument(const vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                             uint32_t number, void *into, size_t size);
uint64_t vgpu_call_argument(const vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                            uint32_t number);
void vgpu_set_call_result(vgpu_warp *warp, const vgpu_instruction *call, uint32_t lane,
                          uint64_t value);

// A copy, for the caller to free: the host could change a string in pinned memory while it is used.
char *vgpu_device_string(const vgpu_warp *warp, uint32_t lane, uint64_t address);

#endif
