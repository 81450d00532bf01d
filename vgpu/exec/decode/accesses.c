// Loads, stores, atomics, fences and address spaces.
#include "exec/access.h"
#include "exec/decode/decoder.h"
#include "exec/names.h"
#include "exec/variants.h"

int vgpu_take_space(vgpu_decoder *d) {
    if (vgpu_take(d, "shared::cta"))
        return PTX_SHARED;
    if (vgpu_take(d, "param::entry param::func"))
        return PTX_PARAMETER;
    return vgpu_take_one_of(d, "global const shared local param");
}

static void take_ordering(vgpu_decoder *d, vgpu_site *site) {
    int semantics = vgpu_take_one_of(d, "weak volatile relaxed acquire release acq_rel");
    if (site->kind != ACCESS_ATOMIC && semantics > 0)
        site->strength = semantics == 1 ? STRENGTH_VOLATILE : STRENGTH_RELAXED;
    site->releases = semantics >= 4;
    vgpu_take(d, "cta gpu sys");
    vgpu_take(d, "nc");
    vgpu_take(d, "ca cs lu wb");
    // These go past the first cache, which is how older code reads and sets flags.
    if (vgpu_take(d, "cg cv wt"))
        site->strength = STRENGTH_RELAXED;
}

vgpu_instruction *vgpu_emit_access(vgpu_decoder *d, vgpu_site site, int space, uint32_t base,
                                   uint64_t offset) {
    site.short_address = space == PTX_SHARED;
    site.in_library = vgpu_in_library(d->ptx, d->instruction->location);
    bool local = space == PTX_LOCAL || base == offsetof(vgpu_warp, frame);
    d->refused |= site.size > 16 || !site.size;
    vgpu_instruction *emitted =
        vgpu_emit(d, local ? vgpu_access_local : d->variant->access_handler(&site));
    emitted->site = vgpu_arena_copy(d->arena, &site, 1, sizeof site);
    emitted->operands[ADDRESS] = base;
    emitted->operands[SITE_NUMBER] = d->kernel->site_count++;
    emitted->immediate = offset;
    emitted->accesses_memory = true;
    return emitted;
}

static void emit_at_operand(vgpu_decoder *d, vgpu_site site, int space, const ptx_operand *address,
                            const uint32_t data[4]) {
    uint64_t offset;
    uint32_t base = vgpu_address_base(d, address, space == PTX_SHARED ? 32 : 64, &offset);
    if (space < 0 && address->kind == PTX_VARIABLE && address->variable->space == PTX_SHARED)
        offset += SHARED_WINDOW;
    memcpy(vgpu_emit_access(d, site, space, base, offset)->operands, data, 4 * sizeof *data);
}

// A kernel's parameters are the same for every thread, so they are registers.
static bool load_kernel_parameter(vgpu_decoder *d, const ptx_operand *address, ptx_type type,
                                  uint32_t elements) {
    const ptx_function *function = d->routine->function;
    if (address->kind != PTX_VARIABLE || !address->variable->in_function || !function->is_kernel ||
        address->variable->index >= function->parameter_count)
        return false;
    vgpu_extent extent = d->routine->variables[address->variable->index];
    vgpu_preset preset = {PRESET_PARAMETER, type.bits / 8, type.kind == 's',
                          extent.offset + address->value, .slot.bits = type.bits};
    d->refused |= preset.value + (uint64_t)elements * preset.size > d->kernel->parameter_bytes;
    for (uint32_t i = 0; i < elements && !d->refused; i++, preset.value += preset.size)
        vgpu_emit_move(d, vgpu_item(vgpu_operand(d, 0), i), type, vgpu_preset_slot(d, preset));
    return true;
}

void vgpu_decode_load_or_store(vgpu_decoder *d) {
    const bool stores = d->opcode[0] == 's';
    const ptx_type type = vgpu_take_type(d);
    const int space = vgpu_take_space(d);
    vgpu_site site = {.kind = stores ? ACCESS_STORE : ACCESS_LOAD,
                      .elements = 1 << (vgpu_take_one_of(d, "v2 v4") + 1),
                      .is_signed = type.kind == 's',
                      .type = type.kind};
    site.size = site.elements * type.bits / 8;
    take_ordering(d, &site);
    const ptx_operand *address = vgpu_operand(d, !stores);
    if (!stores && load_kernel_parameter(d, address, type, site.elements))
        return;
    uint32_t data[4] = {0};
    for (uint32_t i = 0; i < site.elements; i++) {
        const ptx_operand *item = vgpu_item(vgpu_operand(d, stores), i);
        data[i] = stores ? vgpu_source(d, item, type) : vgpu_target(d, item, type);
    }

    emit_at_operand(d, site, space, address, data);
}

static const vgpu_atomic *take_atomic(vgpu_decoder *d) {
    for (const vgpu_atomic *atomic = vgpu_atomics; atomic->name; atomic++) {
        vgpu_decoder trial = *d;
        if (vgpu_take(&trial, atomic->types) && vgpu_take(&trial, atomic->name)) {
            vgpu_take(d, atomic->name);
            return atomic;
        }
    }
    d->refused = true;
    return vgpu_atomics;
}

void vgpu_decode_atomic(vgpu_decoder *d) {
    const vgpu_atomic *atomic = take_atomic(d);
    const ptx_type type = vgpu_take_type(d);
    const int space = vgpu_take_space(d);
    const uint32_t address = d->opcode[0] == 'a';
    const ptx_operand *result = address ? vgpu_operand(d, 0) : &(ptx_operand){.kind = PTX_SINK};
    vgpu_site site = {.kind = ACCESS_ATOMIC,
                      .strength = atomic->strength,
                      .size = type.bits / 8,
                      .elements = 1,
                      .type = type.kind,
                      .update_global = atomic->update,
                      .update_shared =
                          atomic->update_shared ? atomic->update_shared : atomic->update};
    site.result_unused =
        result->kind != PTX_REGISTER ||
        (d->registers[result->index].temporary && d->registers[result->index].uses_left == 1);
    take_ordering(d, &site);
    vgpu_take(d, "noftz");
    uint32_t data[4] = {vgpu_target(d, result, type),
                        vgpu_source(d, vgpu_operand(d, address + 1), type)};
    data[2] = atomic->strength == STRENGTH_COMPARE_AND_SWAP
                  ? vgpu_source(d, vgpu_operand(d, address + 2), type)
                  : data[1];
    emit_at_operand(d, site, space, vgpu_operand(d, address), data);
}

void vgpu_decode_cvta(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    bool from_generic = vgpu_take(d, "to"), shared = vgpu_take_space(d) == PTX_SHARED;
    uint32_t from = vgpu_source(d, vgpu_operand(d, 1), type);
    d->refused |= type.bits != 64;
    if (!shared) {
        vgpu_emit_move(d, vgpu_operand(d, 0), type, from);
        return;
    }
    uint32_t to = vgpu_target(d, vgpu_operand(d, 0), type);
    vgpu_apply(d, "and_b64", to, from, vgpu_constant(d, UINT32_MAX, 64), 0);
    if (!from_generic)
        vgpu_apply(d, "or_b64", to, to, vgpu_constant(d, SHARED_WINDOW, 64), 0);
}

void vgpu_decode_isspacep(vgpu_decoder *d) {
    uint32_t operands[] = {vgpu_target(d, vgpu_operand(d, 0), PREDICATE_TYPE),
                           vgpu_source(d, vgpu_operand(d, 1), BITS_TYPE(64))};
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_test_space);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->immediate = vgpu_take_space(d);
}

void vgpu_decode_fence(vgpu_decoder *d) {
    vgpu_take(d, "sc acq_rel acquire release");
    vgpu_need_one_of(d, "cta gl gpu sys");
    vgpu_emit(d, vgpu_fence);
}
