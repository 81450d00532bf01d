#include "check/source.h"

#include "check/state.h"

vgpu_flow_point vgpu_source_of(vgpu_checks *checks, const vgpu_kernel *kernel,
                               const vgpu_instruction *instruction) {
    const vgpu_ptx_source source = kernel->sources[instruction - kernel->code];
    const ptx_function *function = source.routine->function;
    vgpu_flows *flows = &checks->flows;
    vgpu_function_flow *found = flows->first;
    while (found && found->flow.function != function)
        found = found->next;
    if (!found) {
        found = vgpu_arena_take(&flows->arena, 1, sizeof *found);
        found->flow = vgpu_ptx_flow(&flows->arena, function);
        found->next = flows->first;
        flows->first = found;
    }
    return (vgpu_flow_point){found, &found->flow, source.number,
                             &function->instructions[source.number]};
}

void vgpu_destroy_flows(vgpu_flows *flows) {
    for (vgpu_function_flow *function = flows->first; function; function = function->next)
        vgpu_arena_free(&function->variation.arena);
    vgpu_arena_free(&flows->arena);
}
