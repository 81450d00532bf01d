// Loads, stores, fences and address spaces.
#include "exec/access.h"
#include "exec/decode/decoder.h"
#include "exec/variants.h"

int vgpu_take_space(vgpu_decoder *d) {
    if (vgpu_take(d, "shared::cta shared::cluster"))
        return PTX_SHARED;
    if (vgpu_take(d, "param::entry param::func"))
        return PTX_PARAMETER;
    return vgpu_take_one_of(d, "global const shared local param");
}

vgpu_ordering vgpu_take_ordering(vgpu_decoder *d) {
    const bool both = vgpu_take(d, "acq_rel sc");
    vgpu_ordering ordering = {.scope = SCOPE_DEVICE,
                              .acquires = vgpu_take(d, "acquire") || both,
                              .releases = vgpu_take(d, "release") || both};
    ordering.is_stated = vgpu_take(d, "relaxed") || ordering.acquires || ordering.releases;
    if (vgpu_take(d, "cta"))
        ordering.scope = SCOPE_BLOCK;
    else if (vgpu_take(d, "sys"))
        ordering.scope = SCOPE_SYSTEM;
    else if (vgpu_take(d, "cluster"))
        ordering.scope = SCOPE_CLUSTER;
    else
        vgpu_take(d, "gpu gl");
    d->kernel->features |= ordering.scope == SCOPE_CLUSTER ? FEATURE_CLUSTERS : 0;
    return ordering;
}

// 128 bits move as a vector of two halves.
static ptx_type take_element_type(vgpu_decoder *d) {
    return vgpu_ptx_has(d->instruction, "b128") ? BITS_TYPE(64) : vgpu_take_type(d);
}

// What a load or store says of itself, apart from its operands.
static vgpu_site take_site(vgpu_decoder *d, vgpu_access_kind kind, ptx_type type) {
    vgpu_site site = {.kind = kind,
                      .ordering = vgpu_take_ordering(d),
                      .elements = 1,
                      .is_signed = type.kind == 's',
                      .type = type.kind};
    if (vgpu_take(d, "v2 b128"))
        site.elements = 2;
    else if (vgpu_take(d, "v4"))
        site.elements = 4;
    site.size = site.elements * type.bits / 8;
    vgpu_take(d, "weak mmio");
    vgpu_take(d, "nc");
    vgpu_take(d, "ca cs lu wb");
    if (site.ordering.is_stated) {
        site.strength = STRENGTH_ATOMIC;
    } else if (vgpu_take(d, "volatile cg cv wt")) {
        site.strength = STRENGTH_VOLATILE;
        site.ordering.scope = SCOPE_SYSTEM;
    }
    return site;
}

vgpu_instruction *vgpu_emit_access(vgpu_decoder *d, vgpu_site site, int space, uint32_t base,
                                   uint64_t offset) {
    site.short_address = space == PTX_SHARED;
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

vgpu_instruction *vgpu_emit_access_at(vgpu_decoder *d, vgpu_site site, int space,
                                      const ptx_operand *address, const uint32_t data[4]) {
    uint64_t offset;
    if (address->kind == PTX_REGISTER)
        site.indexing = d->indexings[d->source.number];
    const uint32_t bits = space == PTX_SHARED || site.indexing.base ? 32 : 64;
    uint32_t base = vgpu_address_base(d, address, bits, &offset);
    if (space < 0 && address->kind == PTX_VARIABLE && address->variable->space == PTX_SHARED)
        offset += SHARED_WINDOW;
    vgpu_instruction *emitted = vgpu_emit_access(d, site, space, base, offset);
    memcpy(emitted->operands, data, 4 * sizeof *data);
    return emitted;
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

// ld results, [address]        st [address], values
void vgpu_decode_load_or_store(vgpu_decoder *d) {
    const bool stores = vgpu_opcode_is(d, "st");
    const ptx_operand *address = vgpu_operand(d, stores ? 0 : 1);
    const ptx_operand *values = vgpu_operand(d, stores ? 1 : 0);
    const ptx_type type = take_element_type(d);
    const int space = vgpu_take_space(d);
    vgpu_site site = take_site(d, stores ? ACCESS_STORE : ACCESS_LOAD, type);
    site.is_hoisted = d->hints[d->source.number].is_hoisted;
    if (!stores && load_kernel_parameter(d, address, type, site.elements))
        return;
    uint32_t data[4] = {0};
    for (uint32_t i = 0; i < site.elements; i++) {
        const ptx_operand *item = vgpu_item(values, i);
        data[i] = stores ? vgpu_source(d, item, type) : vgpu_target(d, item, type);
    }
    vgpu_emit_access_at(d, site, space, address, data);
}

void vgpu_emit_echo(vgpu_decoder *d) {
    const ptx_operand address = {.kind = PTX_VARIABLE,
                                 .value = d->echo->address.offset,
                                 .variable = (ptx_variable *)d->echo->address.variable};
    const ptx_type type = take_element_type(d);
    vgpu_site site = take_site(d, ACCESS_LOAD, type);
    site.is_echo = true;
    const uint32_t sink = vgpu_temporary(d, 64);
    vgpu_emit_access_at(d, site, address.variable->space, &address,
                        (uint32_t[]){sink, sink, sink, sink});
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
    if (vgpu_take(d, "shared::cluster")) {
        vgpu_decode_cluster_space_test(d);
        return;
    }
    uint32_t operands[] = {vgpu_target(d, vgpu_operand(d, 0), PREDICATE_TYPE),
                           vgpu_source(d, vgpu_operand(d, 1), BITS_TYPE(64))};
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_test_space);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->immediate = vgpu_take_space(d);
}

// Unless it says which, a fence both acquires and releases.
void vgpu_decode_fence(vgpu_decoder *d) {
    if (vgpu_take(d, "proxy")) {
        vgpu_decode_proxy_fence(d);
        return;
    }
    // A fence that is restricted to some operations orders all of them here.
    vgpu_take(d, "mbarrier_init sync_restrict::shared::cta sync_restrict::shared::cluster");
    vgpu_ordering ordering = vgpu_take_ordering(d);
    if (!ordering.is_stated)
        ordering.acquires = ordering.releases = true;
    vgpu_emit(d, vgpu_fence)->fence = ordering;
}
