// Gives registers their places in the warp. PTX names thousands, each set once; reusing the places
// of short-lived ones keeps a block's registers in the processor's first cache.
#include "base/clone.h"
#include "exec/decode/decoder.h"

enum { CACHE_LINE = 64 };

// The words that a slot has for each lane. A predicate is one mask for all of them.
static uint32_t width_of(uint32_t bits) {
    if (bits == 1)
        return 0;
    return bits <= 32 ? 1 : 2;
}

uint32_t vgpu_new_slot(vgpu_decoder *d, uint32_t bits) {
    uint32_t offset = d->kernel->warp_bytes;
    if (bits > 1) {
        d->kernel->warp_bytes += LANES * 4 * width_of(bits);
        return offset;
    }
    if (d->next_predicate % CACHE_LINE == 0) {
        d->next_predicate = offset;
        d->kernel->warp_bytes += CACHE_LINE;
    }
    d->next_predicate += 4;
    return d->next_predicate - 4;
}

static void note_mention(vgpu_decoder *d, const ptx_operand *operand, uint32_t stretch, bool sets) {
    if (operand->kind == PTX_LIST)
        for (uint32_t i = 0; i < operand->index; i++)
            note_mention(d, &operand->items[i], stretch, sets);
    if (operand->kind != PTX_REGISTER)
        return;
    vgpu_register *mentioned = &d->registers[operand->index];
    sets &= !operand->bracketed;
    if (!mentioned->uses_left++)
        *mentioned = (vgpu_register){
            .uses_left = 1, .stretch = stretch, .temporary = sets && !d->instruction->guard};
    mentioned->sets += sets;
    mentioned->temporary &= mentioned->stretch == stretch;
}

void vgpu_study_registers(vgpu_decoder *d, const bool *is_target) {
    const ptx_function *function = d->routine->function;
    d->registers = vgpu_arena_take(&d->scratch, function->register_count, sizeof *d->registers);
    d->routine->register_offsets =
        vgpu_arena_take(d->arena, function->register_count, sizeof(uint32_t));
    memset(d->free_slots, 0, sizeof d->free_slots);
    for (uint32_t i = 0, stretch = 1; i < function->instruction_count; i++) {
        const ptx_instruction *instruction = d->instruction = &d->instructions[i];
        stretch += is_target[i];
        if (instruction->guard)
            note_mention(d, instruction->guard, stretch, false);
        for (uint32_t n = instruction->operand_count; n--;)
            note_mention(d, &instruction->operands[n], stretch, n == 0);
    }
}

uint32_t vgpu_register_slot(vgpu_decoder *d, const ptx_operand *operand) {
    vgpu_register *named = &d->registers[operand->index];
    vgpu_slot_pool *pool = &d->free_slots[width_of(operand->bits)];
    if (named->offset)
        return named->offset;
    named->bits = operand->bits;
    if (named->temporary && pool->count)
        return named->offset = pool->offsets[--pool->count];
    named->offset = vgpu_new_slot(d, operand->bits);
    if (!named->temporary)
        d->routine->register_offsets[operand->index] = named->offset;
    *ARENA_PUSH(d->arena, d->routine->slots, d->routine->slot_count) =
        (vgpu_slot){named->offset, operand->bits};
    return named->offset;
}

const vgpu_preset *vgpu_preset_in(const vgpu_decoder *d, uint32_t slot) {
    return vgpu_map_get(&d->presets_by_slot, slot);
}

void vgpu_list_unset_registers(vgpu_decoder *d, const bool *is_live_at_entry) {
    const vgpu_routine *routine = d->routine;
    for (uint32_t r = 0; r < routine->function->register_count; r++)
        if (is_live_at_entry[r] && routine->register_offsets[r])
            *ARENA_PUSH(d->arena, d->kernel->unset_slots, d->kernel->unset_slot_count) =
                (vgpu_slot){routine->register_offsets[r], d->registers[r].bits};
}

// A register that is only ever a copy of a constant, a parameter or a special register is that one.
void vgpu_emit_move(vgpu_decoder *d, const ptx_operand *to, ptx_type type, uint32_t from) {
    vgpu_register *named = to->kind == PTX_REGISTER ? &d->registers[to->index] : NULL;
    if (named && named->sets == 1 && !named->offset && width_of(to->bits) == width_of(type.bits) &&
        vgpu_preset_in(d, from)) {
        named->offset = from;
        named->temporary = false;
        return;
    }
    uint32_t bits = width_of(type.bits) == 1 ? 32 : type.bits;
    vgpu_apply_sized(d, "mov", bits, vgpu_target(d, to, type), from, 0, 0);
}

static void release(vgpu_decoder *d, const ptx_operand *operand) {
    if (operand->kind == PTX_LIST)
        for (uint32_t i = 0; i < operand->index; i++)
            release(d, &operand->items[i]);
    if (operand->kind != PTX_REGISTER)
        return;
    vgpu_register *named = &d->registers[operand->index];
    if (--named->uses_left || !named->temporary || !named->offset)
        return;
    vgpu_slot_pool *pool = &d->free_slots[width_of(operand->bits)];
    if (pool->count == pool->room)
        ARENA_PUSH(&d->scratch, pool->offsets, pool->room)[0] = 0;
    pool->offsets[pool->count++] = named->offset;
}

void vgpu_release_registers(vgpu_decoder *d) {
    if (d->instruction->guard)
        release(d, d->instruction->guard);
    for (uint32_t i = 0; i < d->instruction->operand_count; i++)
        release(d, &d->instruction->operands[i]);
    vgpu_release_temporaries(d);
}

void vgpu_release_temporaries(vgpu_decoder *d) {
    for (int width = 0; width < WIDTHS; width++)
        d->temporaries[width].count = 0;
}

uint32_t vgpu_temporary(vgpu_decoder *d, uint32_t bits) {
    vgpu_slot_pool *pool = &d->temporaries[width_of(bits)];
    if (pool->count == pool->room)
        *ARENA_PUSH(&d->scratch, pool->offsets, pool->room) = vgpu_new_slot(d, bits);
    return pool->offsets[pool->count++];
}

uint32_t vgpu_preset_slot(vgpu_decoder *d, vgpu_preset preset) {
    ptx_list *slots = vgpu_map_get(&d->presets_by_value, preset.value);
    if (!slots) {
        slots = NEW(ptx_list, 0);
        vgpu_map_put(&d->presets_by_value, preset.value, slots);
    }
    FOR_EACH_ITEM (slot, *slots) {
        const vgpu_preset *known = vgpu_preset_in(d, slot);
        if (known->kind == preset.kind && known->size == preset.size &&
            known->is_signed == preset.is_signed &&
            width_of(known->slot.bits) == width_of(preset.slot.bits))
            return slot;
    }
    preset.slot.offset = vgpu_new_slot(d, preset.slot.bits);
    vgpu_presets *list = vgpu_differs_between_blocks(&preset) ? &d->kernel->block_presets
                                                              : &d->kernel->launch_presets;
    *ARENA_PUSH(d->arena, list->items, list->count) = preset;
    *ARENA_PUSH(&d->scratch, slots->items, slots->count) = preset.slot.offset;
    vgpu_map_put(&d->presets_by_slot, preset.slot.offset, vgpu_clone(&preset, sizeof preset));
    return preset.slot.offset;
}

uint32_t vgpu_constant(vgpu_decoder *d, uint64_t value, uint32_t bits) {
    return vgpu_preset_slot(d, (vgpu_preset){PRESET_CONSTANT, .value = value, .slot.bits = bits});
}
