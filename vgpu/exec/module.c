// Loads a module: its variables become regions, and its kernels are decoded when first asked for.
#include <stdlib.h>
#include <string.h>

#include "exec/addresses.h"
#include "exec/kernel.h"
#include "exec/names.h"
#include "exec/ops/formats.h"

uint64_t vgpu_constant_value(const vgpu_module *module, const ptx_operand *operand, ptx_type type) {
    if (operand->kind == PTX_FUNCTION)
        return FUNCTION_WINDOW + operand->function->index;
    if (operand->kind == PTX_VARIABLE) {
        const vgpu_region *region = module->variables[operand->variable->index];
        return region ? region->address + operand->value : 0;
    }
    ptx_type written = {'f', operand->kind == PTX_SINGLE ? 32 : 64, false};
    if (operand->kind == PTX_INTEGER || type.kind != 'f' || type.bits == written.bits)
        return operand->value;
    return vgpu_encode_float(vgpu_decode_float(operand->value, written), type, ROUND_NEAREST);
}

// A __managed__ variable is that of the module which was loaded first.
static bool owns(const vgpu_module *module, const vgpu_region *variable) {
    return variable && variable->ordinal == module->ordinal;
}

// The variables hold zeros.
static void initialise_variables(vgpu_module *module) {
    for (uint32_t i = 0; i < module->ptx->variable_count; i++) {
        const ptx_variable *variable = module->ptx->variables[i];
        const vgpu_region *region = module->variables[i];
        size_t size = variable->type.bits / 8;
        if (!owns(module, region))
            continue;
        for (uint32_t element = 0; element < variable->initializer_count; element++) {
            const ptx_initializer *initial = &variable->initializers[element];
            uint64_t value =
                vgpu_constant_value(module, &initial->value, variable->type) >> initial->shift;
            memcpy(region->bytes + element * size, &value, size);
        }
    }
}

void vgpu_reset_module(vgpu_module *module) {
    if (module->ordinal != module->gpu->ordinal)
        return;
    for (uint32_t i = 0; i < module->ptx->variable_count; i++)
        if (owns(module, module->variables[i]))
            memset(module->variables[i]->bytes, 0, module->variables[i]->size);
    initialise_variables(module);
}

static vgpu_region *allocate_variable(vgpu_gpu *gpu, const ptx_variable *variable) {
    if (variable->managed)
        return gpu->hooks.allocate_managed(gpu->hooks.context, variable->size);
    vgpu_region_kind kind = variable->space == PTX_CONSTANT ? REGION_CONSTANT : REGION_VARIABLE;
    return vgpu_allocate(gpu, kind, variable->size, (vgpu_place){0});
}

// NULL unless it is a __managed__ one, and the sibling has it too.
static vgpu_region *shared_variable(const vgpu_module *sibling, const ptx_variable *variable) {
    if (!sibling || !variable->managed || variable->index >= sibling->ptx->variable_count)
        return NULL;
    vgpu_region *region = sibling->variables[variable->index];
    return region && region->kind == REGION_MANAGED && region->size == variable->size ? region
                                                                                      : NULL;
}

vgpu_module *vgpu_load_module(vgpu_gpu *gpu, const char *text, size_t length,
                              const vgpu_module *sibling) {
    ptx_module *ptx = vgpu_ptx_parse(text, length);
    if (ptx->error) {
        vgpu_set_unsupported_feature(gpu, "PTX that cannot be read at its ", ptx->error);
        vgpu_ptx_free(ptx);
        return NULL;
    }
    vgpu_arena *arena = &ptx->arena;
    vgpu_module *module = vgpu_arena_take(arena, 1, sizeof *module);
    *module = (vgpu_module){
        .gpu = gpu,
        .ordinal = gpu->ordinal,
        .next = gpu->modules,
        .ptx = ptx,
        .variables = vgpu_arena_take(arena, ptx->variable_count, sizeof(vgpu_region *)),
        .kernels = vgpu_arena_take(arena, ptx->function_count, sizeof(vgpu_kernel *)),
        .spare_launches = vgpu_arena_take(arena, ptx->function_count, sizeof(vgpu_launch *))};
    gpu->modules = module;
    for (uint32_t i = 0; i < ptx->variable_count; i++) {
        const ptx_variable *variable = ptx->variables[i];
        if (variable->space == PTX_SHARED)
            continue;
        const char *name = vgpu_demangle(ptx, variable->name);
        module->variables[i] =
            shared_variable(sibling, variable) ?: allocate_variable(gpu, variable);
        if (!module->variables[i]) {
            vgpu_set_unsupported_feature(gpu, "a variable too large for this machine: ", name);
            return NULL;
        }
        module->variables[i]->name = name;
    }
    initialise_variables(module);
    return module;
}

void vgpu_free_modules(vgpu_gpu *gpu) {
    while (gpu->modules) {
        vgpu_module *module = gpu->modules;
        gpu->modules = module->next;
        for (uint32_t i = 0; i < module->ptx->function_count; i++) {
            if (module->kernels[i]) {
                free(module->kernels[i]->code);
                free(module->kernels[i]->places);
                free(module->kernels[i]->sources);
            }
        }
        vgpu_ptx_free(module->ptx);
    }
}

vgpu_kernel *vgpu_kernel_numbered(vgpu_module *module, uint64_t index) {
    if (index >= module->ptx->function_count)
        return NULL;
    const ptx_function *function = module->ptx->functions[index];
    if (function->is_kernel && function->defined && !module->kernels[index])
        module->kernels[index] = vgpu_decode_kernel(module, function);
    return module->kernels[index];
}

vgpu_kernel *vgpu_find_kernel(vgpu_module *module, const char *name) {
    for (uint32_t i = 0; i < module->ptx->function_count; i++) {
        const ptx_function *function = module->ptx->functions[i];
        if (function->is_kernel && function->defined && strcmp(function->name, name) == 0)
            return vgpu_kernel_numbered(module, i);
    }
    return NULL;
}

vgpu_region *vgpu_find_variable(vgpu_module *module, const char *name) {
    for (uint32_t i = 0; i < module->ptx->variable_count; i++)
        if (!strcmp(module->ptx->variables[i]->name, name))
            return module->variables[i];
    return NULL;
}

const vgpu_kernel_facts *vgpu_describe_kernel(const vgpu_kernel *kernel) {
    return &kernel->facts;
}
