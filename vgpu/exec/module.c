// Loads a module: its variables become regions, and its kernels are decoded when first asked for.
#include <stdio.h>
#include <string.h>

#include "exec/addresses.h"
#include "exec/kernel.h"
#include "exec/names.h"
#include "exec/ops/formats.h"

static char unsupported_feature[400];

const char *vgpu_unsupported_feature(void) {
    return unsupported_feature;
}

void vgpu_set_unsupported_feature(const char *what, const char *name) {
    snprintf(unsupported_feature, sizeof unsupported_feature, "%s%s", what, name);
}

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

void vgpu_reset_module(vgpu_module *module) {
    for (uint32_t i = 0; i < module->ptx->variable_count; i++) {
        const ptx_variable *variable = module->ptx->variables[i];
        const vgpu_region *region = module->variables[i];
        size_t size = variable->type.bits / 8;
        if (!region)
            continue;
        memset(region->bytes, 0, region->size);
        for (uint32_t element = 0; element < variable->initializer_count; element++) {
            const ptx_initializer *initial = &variable->initializers[element];
            uint64_t value =
                vgpu_constant_value(module, &initial->value, variable->type) >> initial->shift;
            memcpy(region->bytes + element * size, &value, size);
        }
    }
}

static vgpu_region *allocate_variable(ptx_module *ptx, const ptx_variable *variable) {
    vgpu_region_kind kind = variable->managed                 ? REGION_MANAGED
                            : variable->space == PTX_CONSTANT ? REGION_CONSTANT
                                                              : REGION_VARIABLE;
    vgpu_region *region = vgpu_needed(vgpu_allocate(kind, variable->size, (vgpu_place){0}));
    region->name = vgpu_demangle(ptx, variable->name);
    return region;
}

vgpu_module *vgpu_load_module(const char *text, size_t length) {
    ptx_module *ptx = vgpu_ptx_parse(text, length);
    if (ptx->error) {
        vgpu_set_unsupported_feature("PTX that cannot be read at its ", ptx->error);
        vgpu_ptx_free(ptx);
        return NULL;
    }
    vgpu_module *module = vgpu_arena_take(&ptx->arena, 1, sizeof *module);
    module->ptx = ptx;
    module->variables = vgpu_arena_take(&ptx->arena, ptx->variable_count, sizeof(vgpu_region *));
    module->kernels = vgpu_arena_take(&ptx->arena, ptx->function_count, sizeof(vgpu_kernel *));
    for (uint32_t i = 0; i < ptx->variable_count; i++)
        if (ptx->variables[i]->space != PTX_SHARED)
            module->variables[i] = allocate_variable(ptx, ptx->variables[i]);
    vgpu_reset_module(module);
    return module;
}

vgpu_kernel *vgpu_find_kernel(vgpu_module *module, const char *name) {
    for (uint32_t i = 0; i < module->ptx->function_count; i++) {
        const ptx_function *function = module->ptx->functions[i];
        if (!function->is_kernel || !function->defined || strcmp(function->name, name) != 0)
            continue;
        if (!module->kernels[i])
            module->kernels[i] = vgpu_decode_kernel(module, function);
        return module->kernels[i];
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
