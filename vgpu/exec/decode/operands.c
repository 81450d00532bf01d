// Turns any operand into a register of the width that an operation wants.
#include "exec/addresses.h"
#include "exec/decode/decoder.h"

static uint32_t resize(vgpu_decoder *d, uint32_t slot, uint32_t from_bits, uint32_t bits) {
    d->refused |= (from_bits == 1) != (bits == 1);
    if ((from_bits == 64) == (bits == 64))
        return slot;
    return vgpu_apply(d, bits == 64 ? "cvt_u64_u32" : "cvt_u32_u64", vgpu_temporary(d, bits), slot,
                      0, 0);
}

static uint32_t shared_address_slot(vgpu_decoder *d, uint32_t address, uint32_t bits) {
    if (!d->is_distributed)
        return vgpu_constant(d, address, bits);
    d->refused |= shared_array_at(address) >= MOST_DISTRIBUTED_ARRAYS;
    return vgpu_preset_slot(
        d, (vgpu_preset){PRESET_SHARED_ADDRESS, .value = address, .slot.bits = bits});
}

// From compute capability 8.0, each block has shared memory of the system's besides its own.
// Cooperative groups keep the barriers and values of tiles of several warps there.
static uint32_t reserved_shared_address(vgpu_decoder *d) {
    static const vgpu_shared_array RESERVED = {
        .name = "the scratch memory of cooperative groups", .size = 288, .is_reserved = true};
    vgpu_kernel *kernel = d->kernel;
    uint32_t index = 0;
    while (index < kernel->shared_array_count && !kernel->shared_arrays[index].is_reserved)
        index++;
    if (index == kernel->shared_array_count)
        *ARENA_PUSH(d->arena, kernel->shared_arrays, kernel->shared_array_count) = RESERVED;
    d->refused |= index >= MOST_SHARED_ARRAYS;
    return shared_array_address(index);
}

static bool is_among(const char *name, const char *names) {
    return vgpu_ptx_position(name, strlen(name), names) >= 0;
}

static uint32_t special_source(vgpu_decoder *d, const char *name, uint32_t bits) {
    const bool is_upper_half = is_among(name, "%clock_hi %globaltimer_hi");
    if (is_upper_half || is_among(name, "%clock %clock64 %globaltimer %globaltimer_lo")) {
        uint32_t ticks = vgpu_temporary(d, 64);
        vgpu_emit(d, vgpu_read_clock)->operands[0] = ticks;
        if (is_upper_half)
            vgpu_apply(d, "shr_b64", ticks, ticks, vgpu_constant(d, 32, 32), 0);
        return resize(d, ticks, 64, bits);
    }
    if (!strcmp(name, "%reserved_smem_offset_1"))
        return shared_address_slot(d, reserved_shared_address(d), bits);
    int number = vgpu_special_register(name);
    if (number < 0) {
        vgpu_emit_unsupported(d, "the PTX register ", name);
        return vgpu_temporary(d, bits);
    }
    vgpu_preset preset = {PRESET_SPECIAL, .value = number, .slot.bits = 32};
    if (bits == 1)
        return vgpu_apply(d, "setp_ne_b32", vgpu_temporary(d, 1), vgpu_preset_slot(d, preset),
                          vgpu_constant(d, 0, 32), 0);
    return resize(d, vgpu_preset_slot(d, preset), 32, bits);
}

uint32_t vgpu_address_base(vgpu_decoder *d, const ptx_operand *operand, uint32_t bits,
                           uint64_t *offset) {
    *offset = operand->value;
    if (operand->kind == PTX_REGISTER)
        return resize(d, vgpu_register_slot(d, operand), operand->bits, bits);
    if (operand->kind != PTX_VARIABLE) {
        d->refused |= operand->kind != PTX_INTEGER;
        return vgpu_constant(d, 0, bits);
    }
    const ptx_variable *variable = operand->variable;
    if (variable->space == PTX_SHARED)
        return shared_address_slot(d, vgpu_shared_address(d, variable), bits);
    d->refused |= bits != 64;
    if (!variable->in_function)
        return vgpu_constant(d, d->kernel->module->variables[variable->index]->address, bits);
    const ptx_function *function = d->routine->function;
    *offset += d->routine->variables[variable->index].offset;
    if (function->is_kernel && variable->index < function->parameter_count)
        return vgpu_preset_slot(d, (vgpu_preset){PRESET_PARAMETERS_ADDRESS, .slot.bits = 64});
    return offsetof(vgpu_warp, frame);
}

static uint32_t address_source(vgpu_decoder *d, const ptx_operand *operand, uint32_t bits) {
    uint64_t offset;
    uint32_t base = vgpu_address_base(d, operand, bits, &offset);
    if (!offset)
        return base;
    return vgpu_apply_sized(d, "add", bits, vgpu_temporary(d, bits), base,
                            vgpu_constant(d, offset, bits), 0);
}

uint32_t vgpu_source(vgpu_decoder *d, const ptx_operand *operand, ptx_type type) {
    switch (operand->kind) {
    case PTX_REGISTER:
    case PTX_VARIABLE: {
        uint32_t slot = address_source(d, operand, type.bits);
        return operand->negated ? vgpu_apply(d, "not_pred", vgpu_temporary(d, 1), slot, 0, 0)
                                : slot;
    }
    case PTX_SPECIAL:
        return special_source(d, operand->name, type.bits);
    case PTX_LABEL:
    case PTX_LIST:
    case PTX_SINK:
        d->refused = true;
        return ALWAYS;
    default:
        return vgpu_constant(d, vgpu_constant_value(d->kernel->module, operand, type), type.bits);
    }
}

// A result may go to a wider register; it is extended after the instruction's other steps.
uint32_t vgpu_target(vgpu_decoder *d, const ptx_operand *operand, ptx_type type) {
    if (operand->kind != PTX_REGISTER) {
        d->refused |= operand->kind != PTX_SINK;
        return vgpu_temporary(d, type.bits);
    }
    uint32_t slot = vgpu_register_slot(d, operand);
    d->refused |= (operand->bits == 1) != (type.bits == 1) || operand->bits < type.bits ||
                  d->widening_count == MOST_DEFERRED;
    if (d->refused || operand->bits != 64 || type.bits == 64)
        return slot;
    d->widenings[d->widening_count].to = slot;
    d->widenings[d->widening_count].is_signed = type.kind == 's';
    return d->widenings[d->widening_count++].from = vgpu_temporary(d, 32);
}

void vgpu_finish_targets(vgpu_decoder *d) {
    for (uint32_t i = 0; i < d->widening_count; i++)
        vgpu_apply(d, d->widenings[i].is_signed ? "cvt_s64_s32" : "cvt_u64_u32", d->widenings[i].to,
                   d->widenings[i].from, 0, 0);
    d->widening_count = 0;
}
