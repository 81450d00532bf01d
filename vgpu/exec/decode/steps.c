// Finds the instructions that the dispatch loop has built in.
#include "exec/decode/decoder.h"
#include "exec/variants.h"

static vgpu_step step_of(const vgpu_variant *variant, const vgpu_instruction *at) {
    if (at->control)
        return STEP_CONTROL;
    if (at->guard != ALWAYS || at->guard_flip)
        return STEP_GENERAL;
    for (const vgpu_built_in *known = variant->built_in; known->step != STEP_GENERAL; known++)
        if (known->run == at->run)
            return known->step;
    return STEP_GENERAL;
}

void vgpu_choose_steps(vgpu_decoder *d) {
    for (uint32_t i = 0; i < d->kernel->length; i++)
        d->kernel->code[i].step = step_of(d->variant, &d->kernel->code[i]);
}
