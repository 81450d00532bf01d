// The hot code exists once for each vector instruction set; the widest that works is used.
#ifndef VGPU_EXEC_VARIANTS_H
#define VGPU_EXEC_VARIANTS_H

#include "exec/events.h"
#include "exec/ops/matrix.h"
#include "exec/ops/operation.h"
#include "exec/steps.h"

// A look at memory that another thread may change counts 1, and more if it saw that address before.
enum { POLLS_BEFORE_YIELDING = 1024, REPEATED_POLL = 128 };

// A table of them ends with one that has no `run`, and STEP_GENERAL.
typedef struct {
    vgpu_handler *run;
    vgpu_step step;
} vgpu_built_in;

typedef struct vgpu_variant {
    vgpu_standing (*run_warps)(vgpu_block *block); // each, until it ends or waits
    // For a block that has just started in a batch (lockstep.h). True if that has finished it.
    bool (*run_in_lockstep)(vgpu_block *block, bool may_record);
    const vgpu_operation *operations;
    const vgpu_built_in *built_in;
    vgpu_handler *(*access_handler)(const vgpu_site *site);
    void (*check_global_races)(const vgpu_access *access);
    vgpu_multiplier *multiply;
    void (*shuffle_whole_warp)(vgpu_warp *warp, const vgpu_instruction *shuffle);
} vgpu_variant;

const vgpu_variant *vgpu_widest_variant(void);

extern const vgpu_operation WIDE(vgpu_common_operations)[];
extern const vgpu_built_in WIDE(vgpu_built_in_handlers)[];
vgpu_handler *WIDE(vgpu_access_handler)(const vgpu_site *site);
void WIDE(vgpu_check_global_races)(const vgpu_access *access); // the observers' own

vgpu_standing WIDE(vgpu_run_warps)(vgpu_block *block);
bool WIDE(vgpu_run_in_lockstep)(vgpu_block *block, bool may_record);
void WIDE(vgpu_shuffle_whole_warp)(vgpu_warp *warp, const vgpu_instruction *instruction);
vgpu_handler WIDE(vgpu_load_shared_word), WIDE(vgpu_store_shared_word);
vgpu_handler WIDE(vgpu_load_generic_word), WIDE(vgpu_store_generic_word);

#endif
