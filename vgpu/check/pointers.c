#include "check/pointers.h"

#include <stdlib.h>
#include <string.h>

#include "exec/names.h"

// The load that gave the pointer from which an instruction's address was computed, or NULL. An
// index may have been loaded as well, so one that is converted to an address is preferred.
static const ptx_instruction *find_pointer_load(const ptx_flow *flow, const ptx_instruction *user) {
    const ptx_operand *address = vgpu_ptx_address(user);
    const ptx_instruction *found = NULL;
    vgpu_arena scratch = {0};
    bool *seen = vgpu_arena_take(&scratch, flow->function->register_count, sizeof *seen);
    ptx_list inputs = {0};
    if (address && address->kind == PTX_REGISTER)
        *ARENA_PUSH(&scratch, inputs.items, inputs.count) = address->index;
    FOR_EACH_ITEM (r, inputs) {
        FOR_EACH_ITEM (i, flow->sets[r]) {
            const ptx_instruction *set = &flow->function->instructions[i];
            const ptx_instruction *from = vgpu_ptx_definition(flow, vgpu_ptx_operand(set, 1));
            if (vgpu_ptx_is(set, "cvta") && from && vgpu_ptx_is(from, "ld"))
                found = from;
            else if (!found && vgpu_ptx_is(set, "ld"))
                found = set;
            if (!vgpu_ptx_is(set, "add mov cvta selp"))
                continue;
            FOR_EACH_ITEM (source, flow->sources[i]) {
                if (!seen[source])
                    *ARENA_PUSH(&scratch, inputs.items, inputs.count) = source;
                seen[source] = true;
            }
        }
    }
    vgpu_arena_free(&scratch);
    return found;
}

static bool is_called(vgpu_flow_point load) {
    FOR_EACH_ITEM (r, load.flow->results[load.number])
        FOR_EACH_ITEM (user, load.flow->uses[r])
            if (vgpu_ptx_is(&load.flow->function->instructions[user], "call"))
                return true;
    return false;
}

// The kernel parameter that an instruction loads, or NULL.
static const ptx_variable *parameter_loaded(const ptx_flow *flow, const ptx_instruction *load) {
    const ptx_variable *variable = vgpu_ptx_value(flow, vgpu_ptx_operand(load, 1)).variable;
    return variable && variable->in_function && flow->function->is_kernel &&
                   variable->index < flow->function->parameter_count
               ? variable
               : NULL;
}

static bool has_type_ending(const ptx_flow *flow, const ptx_variable *parameter,
                            const char *ending) {
    char *type = parameter ? vgpu_parameter_type(flow->function->name, parameter->index) : NULL;
    const bool found = type && strlen(type) >= strlen(ending) &&
                       !strcmp(type + strlen(type) - strlen(ending), ending);
    free(type);
    return found;
}

vgpu_pointer_origin vgpu_trace_pointer(vgpu_flow_point access) {
    const ptx_flow *flow = access.flow;
    const ptx_instruction *load = find_pointer_load(flow, access.instruction);
    if (!load)
        return POINTER_ARGUMENT;
    const ptx_variable *parameter = parameter_loaded(flow, load);
    if (has_type_ending(flow, parameter, "&"))
        return POINTER_REFERENCE;
    // A structure is passed as an array of bytes.
    if (parameter)
        return parameter->type.bits == 8 ? POINTER_MEMBER : POINTER_ARGUMENT;
    if (vgpu_ptx_has(load, "param local") ||
        vgpu_ptx_value(flow, vgpu_ptx_operand(load, 1)).variable)
        return POINTER_ARGUMENT;
    if (is_called(access))
        return POINTER_VIRTUAL_TABLE;
    const ptx_instruction *outer = find_pointer_load(flow, load);
    parameter = outer ? parameter_loaded(flow, outer) : NULL;
    return has_type_ending(flow, parameter, "**") || has_type_ending(flow, parameter, "* const*")
               ? POINTER_ROW
               : POINTER_MEMBER;
}
