// How the dispatch loop runs each instruction. A call through `run` costs more than most
// instructions do, since processors predict its target badly, so the loop has the commonest built
// in.
#ifndef VGPU_EXEC_STEPS_H
#define VGPU_EXEC_STEPS_H

#include <stdbool.h>

// clang-format off
// Rows of ops/common.def, in three tiers. Each takes more comparisons to reach than the one before.
#define FIRST_OPERATIONS(X) X(fma_f32) X(add_b32)
#define SECOND_OPERATIONS(X) X(add_b64) X(add_f32) X(mov_b32) X(setp_lt_s32) X(setp_ge_s32) X(or_pred)
#define OTHER_OPERATIONS(X) \
    X(mov_pred) X(not_pred) X(and_pred) \
    X(setp_eq_b32) X(setp_ne_b32) X(setp_le_s32) X(setp_gt_s32) \
    X(setp_lt_u32) X(setp_le_u32) X(setp_gt_u32) X(setp_ge_u32) \
    X(setp_lt_f32) X(setp_gt_f32) X(setp_ltu_f32) X(setp_leu_f32) X(setp_gtu_f32) X(setp_geu_f32) \
    X(sub_f32) X(mul_f32) X(neg_f32) X(abs_f32) X(cvt_rn_f32_s32) \
    X(fma_f64) X(add_f64) X(sub_f64) X(mul_f64) \
    X(sub_b32) X(mul_lo_b32) X(mad_lo_b32) X(selp_b32) X(min_s32) X(max_s32) \
    X(and_b32) X(or_b32) X(xor_b32) X(not_b32) X(shl_b32) X(shr_b32) X(shr_s32) \
    X(mov_b64) X(shl_b64) X(mul_wide_s32) X(mul_wide_u32) X(mad_wide_u32) \
    X(cvt_s64_s32) X(cvt_u64_u32) X(cvt_u32_u64)

#define AS_STEP(name) STEP_##name,

// Apart from STEP_GENERAL, STEP_BRANCH and STEP_CONTROL, they are for unguarded instructions only.
// Loads and stores are of plain words, by the form of their address operand (quick_accesses.h).
typedef enum {
    STEP_GENERAL, // through `run`; right for any instruction that is not one of control
    STEP_BRANCH,
    STEP_LOAD_SHARED, STEP_LOAD_INDEXED, STEP_LOAD_GENERIC,
    FIRST_OPERATIONS(AS_STEP)

    STEP_STORE_SHARED, SECOND_TIER = STEP_STORE_SHARED,
    STEP_SYNC_THREADS, // a barrier of the whole block, with a constant number and no result
    SECOND_OPERATIONS(AS_STEP)

    STEP_CONTROL, THIRD_TIER = STEP_CONTROL, // right for any instruction of control but a branch
    STEP_COLLECTIVE,
    STEP_EXIT, // in the kernel's own code
    STEP_STORE_INDEXED, STEP_STORE_GENERIC,
    STEP_MOVE_SHARED, STEP_MOVE_GLOBAL, // weak loads and stores of other sizes
    OTHER_OPERATIONS(AS_STEP)
} vgpu_step;
// clang-format on

// The others are counted by stretch of code, until vgpu_settle_tallies().
static inline bool is_tallied_at_once(vgpu_step step) {
    return step == STEP_GENERAL || step == STEP_CONTROL || step == STEP_COLLECTIVE;
}

#endif
