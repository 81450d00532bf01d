// Texture fetches, surface accesses and the queries. exec/textures/instructions.h has the plan.
#include "exec/decode/decoder.h"
#include "exec/textures/instructions.h"

#define WORD BITS_TYPE(32)

static const uint32_t AXES[] = {[GEOMETRY_1D] = 1,
                                [GEOMETRY_2D] = 2,
                                [GEOMETRY_3D] = 3,
                                [GEOMETRY_LAYERED_1D] = 1,
                                [GEOMETRY_LAYERED_2D] = 2,
                                [GEOMETRY_CUBEMAP] = 3,
                                [GEOMETRY_LAYERED_CUBEMAP] = 3};

// Items `first` and on of a list, one for each axis.
static void take_vector(vgpu_decoder *d, const ptx_operand *list, uint32_t first, uint32_t axes,
                        ptx_type type, uint32_t slots[3]) {
    for (uint32_t axis = 0; axis < axes; axis++)
        slots[axis] = vgpu_source(d, vgpu_item(list, first + axis), type);
}

// [handle, {layer?, x, y?, z?}], which the parser has made one list. Vectors of three are padded to
// four. Anything longer names a sampler as well, which CUDA never does.
static uint32_t take_place(vgpu_decoder *d, const ptx_operand *place, vgpu_geometry geometry,
                           ptx_type type, uint32_t *layer, uint32_t coordinates[3]) {
    const uint32_t has_layer = vgpu_is_layered(geometry), length = has_layer + AXES[geometry];
    d->refused |= place->kind != PTX_LIST || place->index != 1 + (length == 3 ? 4 : length);
    if (has_layer)
        *layer = vgpu_source(d, vgpu_item(place, 1), WORD);
    take_vector(d, place, 1 + has_layer, AXES[geometry], type, coordinates);
    d->refused |= vgpu_item(place, 0)->kind != PTX_REGISTER;
    return vgpu_source(d, vgpu_item(place, 0), BITS_TYPE(64));
}

// results, place (, level | , gradient, gradient)? (, offsets)?
static void take_fetch_operands(vgpu_decoder *d, vgpu_fetch *fetch, ptx_type type) {
    const uint32_t axes = AXES[fetch->geometry];
    fetch->handle =
        take_place(d, vgpu_operand(d, 1), fetch->geometry, type, &fetch->layer, fetch->coordinates);
    uint32_t next = 2;
    if (fetch->mode == FETCH_AT_LEVEL)
        fetch->level = vgpu_source(d, vgpu_operand(d, next++), type);
    for (int side = 0; side < 2 && fetch->mode == FETCH_BY_GRADIENTS; side++)
        take_vector(d, vgpu_operand(d, next++), 0, axes, FLOAT_TYPE(32), fetch->gradients[side]);
    if (next < d->instruction->operand_count && vgpu_operand(d, next)->kind == PTX_LIST)
        take_vector(d, vgpu_operand(d, next++), 0, axes, WORD, fetch->offsets);
    // What is left would be a depth to compare with.
    d->refused |= next != d->instruction->operand_count;
}

static void emit_helpers(vgpu_decoder *d, const vgpu_fetch *fetch, uint32_t address, char kind) {
    const uint32_t guard = d->guard;
    const int8_t guard_flip = d->guard_flip;
    d->guard = fetch->helpers_guard;
    d->guard_flip = 0;
    for (uint32_t bytes = 1; bytes <= 4; bytes *= 2) {
        for (uint32_t channels = 1; channels <= VGPU_CHANNELS; channels *= 2) {
            const vgpu_site site = {.kind = ACCESS_LOAD,
                                    .size = bytes * channels,
                                    .elements = channels,
                                    .type = (char)(bytes < 4 && kind == 'f' ? 'u' : kind),
                                    .moves_texels = true};
            memcpy(vgpu_emit_access(d, site, PTX_GLOBAL, address, 0)->operands, fetch->texel,
                   channels * sizeof *fetch->texel);
        }
    }
    for (uint32_t i = 0; i < VGPU_CHANNELS; i++)
        vgpu_apply(d, "or_b32", fetch->results[i], fetch->results[i],
                   fetch->texel[fetch->mode == FETCH_GATHER ? fetch->gathered_channel : i], 0);
    d->guard = guard;
    d->guard_flip = guard_flip;
}

// An instruction that is guarded must still leave this known in the other lanes.
static void clear_in_all_lanes(vgpu_decoder *d, uint32_t slot, uint32_t bits) {
    vgpu_apply_sized(d, "mov", bits, slot, vgpu_constant(d, 0, bits), 0, 0);
    d->kernel->code[d->kernel->length - 1].guard = ALWAYS;
    d->kernel->code[d->kernel->length - 1].guard_flip = 0;
}

static void emit_results(vgpu_decoder *d, const vgpu_fetch *fetch, ptx_type type) {
    const vgpu_conversion to_half = {
        .to = FLOAT_TYPE(16), .from = FLOAT_TYPE(32), .rounding = ROUND_NEAREST};
    const bool wants_halves = type.kind == 'f' && (type.packed || type.bits == 16);
    for (uint32_t i = 0; i < VGPU_CHANNELS && wants_halves; i++)
        vgpu_emit_conversion(d, to_half, fetch->results[i], fetch->results[i]);
    for (uint32_t i = 0; i < VGPU_CHANNELS; i += type.packed ? 2 : 1) {
        if (type.packed) {
            vgpu_apply(d, "shl_b32", fetch->results[i + 1], fetch->results[i + 1],
                       vgpu_constant(d, 16, 32), 0);
            vgpu_apply(d, "or_b32", fetch->results[i], fetch->results[i], fetch->results[i + 1], 0);
        }
        vgpu_emit_move(d, vgpu_item(vgpu_operand(d, 0), type.packed ? i / 2 : i), type,
                       fetch->results[i]);
    }
}

static vgpu_fetch_mode take_fetch_mode(vgpu_decoder *d) {
    if (vgpu_opcode_is(d, "tld4"))
        return FETCH_GATHER;
    if (vgpu_take(d, "level"))
        return FETCH_AT_LEVEL;
    vgpu_take(d, "base");
    return vgpu_take(d, "grad") ? FETCH_BY_GRADIENTS : FETCH_PLAIN;
}

void vgpu_decode_texture_fetch(vgpu_decoder *d) {
    vgpu_fetch *fetch = vgpu_arena_take(d->arena, 1, sizeof *fetch);
    fetch->mode = take_fetch_mode(d);
    if (fetch->mode == FETCH_GATHER)
        fetch->gathered_channel = vgpu_need_one_of(d, "r g b a");
    fetch->geometry = vgpu_need_one_of(d, "1d 2d 3d a1d a2d cube acube");
    const ptx_type result_type = vgpu_take_type(d), coordinate_type = vgpu_take_type(d);
    vgpu_need_one_of(d, result_type.packed ? "v2" : "v4");
    take_fetch_operands(d, fetch, coordinate_type);
    fetch->wants_floats = result_type.kind == 'f';
    fetch->has_integer_coordinates = coordinate_type.kind != 'f';
    d->refused |= result_type.bits > 32 || coordinate_type.bits != 32;
    d->refused |= fetch->mode == FETCH_GATHER && AXES[fetch->geometry] == 1;
    if (fetch->has_integer_coordinates) {
        d->refused |= fetch->mode != FETCH_PLAIN || vgpu_is_cubemap(fetch->geometry);
        fetch->geometry = fetch->geometry == GEOMETRY_1D ? GEOMETRY_LINEAR : fetch->geometry;
    }
    if (d->refused)
        return;

    fetch->helpers_guard = vgpu_temporary(d, 1);
    clear_in_all_lanes(d, fetch->helpers_guard, 1);
    for (uint32_t i = 0; i < VGPU_CHANNELS; i++) {
        fetch->texel[i] = vgpu_temporary(d, 32);
        fetch->results[i] =
            vgpu_apply(d, "mov_b32", vgpu_temporary(d, 32), vgpu_constant(d, 0, 32), 0, 0);
    }
    // The observers take the texels' address for this instruction's result.
    const uint32_t operands[] = {vgpu_temporary(d, 64), fetch->coordinates[0],
                                 fetch->coordinates[1], fetch->coordinates[2] ?: fetch->layer,
                                 fetch->level};
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_fetch_texture);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->detail = fetch;
    emit_helpers(d, fetch, operands[0], result_type.kind);
    emit_results(d, fetch, result_type);
}

static vgpu_site take_surface_site(vgpu_decoder *d, ptx_type type) {
    const int vector = vgpu_take_one_of(d, "v2 v4");
    vgpu_site site = {.kind = vgpu_opcode_is(d, "suld") ? ACCESS_LOAD : ACCESS_STORE,
                      .elements = vector < 0 ? 1 : 2 << vector,
                      .type = type.kind,
                      .moves_texels = true};
    site.size = site.elements * type.bits / 8;
    vgpu_take(d, "ca cg cs cv wb wt");
    if (!vgpu_opcode_is(d, "sured"))
        return site;
    const vgpu_atomic *atomic = vgpu_take_atomic_operation(d, type);
    d->refused |= vector >= 0 || atomic->operation >= ATOMIC_EXCHANGE;
    site.kind = ACCESS_ATOMIC;
    site.strength = STRENGTH_ATOMIC;
    site.ordering.scope = SCOPE_DEVICE;
    site.result_unused = true;
    site.operation = atomic->operation;
    site.update_global = site.update_shared = atomic->update;
    return site;
}

// A load gives 0 where it has no address.
static void take_surface_data(vgpu_decoder *d, const vgpu_site *site, ptx_type type,
                              uint32_t data[4]) {
    const ptx_operand *values = vgpu_operand(d, site->kind == ACCESS_LOAD ? 0 : 1);
    const uint32_t bits = type.bits == 64 ? 64 : 32;
    for (uint32_t i = 0; i < site->elements; i++) {
        if (site->kind == ACCESS_LOAD)
            data[i] = vgpu_apply_sized(d, "mov", bits, vgpu_target(d, vgpu_item(values, i), type),
                                       vgpu_constant(d, 0, bits), 0, 0);
        else
            data[i] = vgpu_source(d, vgpu_item(values, i), type);
    }
    if (site->kind == ACCESS_ATOMIC) {
        data[1] = data[2] = data[0];
        data[0] = vgpu_temporary(d, bits);
    }
}

// suld.b results, place        sust.b place, values        sured.b place, value
void vgpu_decode_surface_access(vgpu_decoder *d) {
    vgpu_need_one_of(d, "b");
    vgpu_surface_access *access = vgpu_arena_take(d->arena, 1, sizeof *access);
    access->geometry = vgpu_need_one_of(d, "1d 2d 3d a1d a2d");
    access->boundary = vgpu_need_one_of(d, "trap clamp zero");
    const ptx_type type = vgpu_take_type(d);
    const vgpu_site site = take_surface_site(d, type);
    access->size = site.size;
    access->loads = site.kind == ACCESS_LOAD;
    const uint32_t zero = vgpu_constant(d, 0, 32), address = vgpu_temporary(d, 64);
    uint32_t operands[] = {address, 0, zero, zero, zero}, data[4] = {0};
    operands[1] = take_place(d, vgpu_operand(d, access->loads ? 1 : 0), access->geometry, WORD,
                             &operands[4], &operands[2]);

    clear_in_all_lanes(d, address, 64);
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_locate_in_surface);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->detail = access;
    take_surface_data(d, &site, type, data);
    const uint32_t guard = d->guard;
    const int8_t guard_flip = d->guard_flip;
    d->guard = ALWAYS;
    d->guard_flip = 0;
    d->guard =
        vgpu_apply(d, "setp_ne_b64", vgpu_temporary(d, 1), address, vgpu_constant(d, 0, 64), 0);
    memcpy(vgpu_emit_access(d, site, PTX_GLOBAL, address, 0)->operands, data, sizeof data);
    d->guard = guard;
    d->guard_flip = guard_flip;
}

// txq.level result, [handle], level        txq result, [handle]        suq result, [handle]
void vgpu_decode_texture_query(vgpu_decoder *d) {
    const int query = vgpu_need_one_of(d, "width height depth");
    const ptx_type type = vgpu_take_type(d);
    d->refused |= type.bits != 32 || vgpu_operand(d, 1)->kind != PTX_REGISTER;
    const uint32_t operands[] = {
        vgpu_target(d, vgpu_operand(d, 0), type), vgpu_source(d, vgpu_operand(d, 1), BITS_TYPE(64)),
        vgpu_take(d, "level") ? vgpu_source(d, vgpu_operand(d, 2), WORD) : vgpu_constant(d, 0, 32)};
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_query_texture);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->immediate = query + (vgpu_opcode_is(d, "suq") ? QUERY_SURFACE : 0);
}
