// Finds gather loops, and writes their laps (exec/gather_loop.h).
#include "base/clone.h"
#include "exec/decode/decoder.h"
#include "exec/gather_loop.h"
#include "exec/quads.h"

// What a loop does with a slot.
typedef struct {
    uint32_t sets;
    bool is_carried; // it is read before it is set, and so has the last lap's value
    bool is_source;  // of some computation, other than one that sets the slot itself
    const vgpu_instruction *first_setter;

    // While the lap is written:
    uint32_t twin;    // its stand-in, or 0 until it needs one
    uint32_t held_in; // where its value is at this point of the lap, or 0 if in the slot itself
    bool is_cursor, has_moved;
    int32_t step;
} slot_use;

typedef struct {
    vgpu_decoder *d;
    const vgpu_instruction *first, *branch, *first_load;
    vgpu_map uses; // by slot
    vgpu_gather_loop loop;
} rewriter;

static slot_use *use_of(rewriter *w, uint32_t slot) {
    if (!vgpu_map_get(&w->uses, slot))
        vgpu_map_put(&w->uses, slot, NEW(slot_use, 0));
    return vgpu_map_get(&w->uses, slot);
}

// An echo's marks and the carry are results that no PTX register holds.
static bool fits_in_lap(const vgpu_decoder *d, const vgpu_instruction *at) {
    const uint32_t number = at - d->kernel->code;
    const vgpu_step step = vgpu_step_of(d, number);
    if (at->accesses_memory)
        return step == STEP_LOAD_INDEXED || step == STEP_LOAD_GENERIC;
    return at->only_computes && at->guard == ALWAYS && !at->guard_flip &&
           !d->kernel->sources[number].is_echo && at->run != vgpu_add_with_carry;
}

static bool is_row_load(const vgpu_instruction *at) {
    return at->accesses_memory && !at->site->indexing.base;
}

static void study_uses(rewriter *w) {
    for (const vgpu_instruction *at = w->first; at < w->branch; at++) {
        for (int i = at->accesses_memory ? ADDRESS : 1; i <= MOST_SOURCES; i++) {
            slot_use *source = use_of(w, at->operands[i]);
            source->is_carried |= !source->sets;
            source->is_source |= at->only_computes && at->operands[i] != at->operands[0];
        }
        slot_use *result = use_of(w, at->operands[0]);
        if (!result->sets++)
            result->first_setter = at;
    }
}

// False unless the address moves by a constant number of words in each lap, which may be 0.
static bool note_cursor(rewriter *w, uint32_t slot) {
    slot_use *use = use_of(w, slot);
    const vgpu_instruction *sum = use->first_setter;
    use->is_cursor = true;
    if (!use->sets)
        return true;
    if (use->sets > 1 || vgpu_step_of(w->d, sum - w->d->kernel->code) != STEP_add_b64 ||
        sum->operands[1] != slot)
        return false;
    const vgpu_preset *addend = vgpu_preset_in(w->d, sum->operands[2]);
    if (!addend || addend->kind != PRESET_CONSTANT)
        return false;
    use->step = (int32_t)addend->value;
    return use->step == (int64_t)addend->value && use->step % 4 == 0;
}

// False if some load has neither an index nor a cursor.
static bool find_cursors(rewriter *w) {
    for (const vgpu_instruction *at = w->first; at < w->branch; at++)
        if (is_row_load(at) && !note_cursor(w, at->operands[ADDRESS]))
            return false;
    return true;
}

// Laps begin once the first load has been reached, and run what comes before it again.
static bool can_start_again(rewriter *w) {
    for (const vgpu_instruction *at = w->first; at < w->first_load; at++)
        if (use_of(w, at->operands[0])->is_carried)
            return false;
    return true;
}

static uint32_t current_slot(rewriter *w, uint32_t slot) {
    return use_of(w, slot)->held_in ?: slot;
}

// Four slots for words in a row, which is also room for any one value. All laps share them.
static uint32_t take_slots(rewriter *w) {
    vgpu_slot_pool *pool = &w->d->lap_slots;
    if (pool->count == pool->room) {
        *ARENA_PUSH(&w->d->scratch, pool->offsets, pool->room) = vgpu_new_slot(w->d, 32);
        for (int word = 1; word < QUAD_WORDS; word++)
            vgpu_new_slot(w->d, 32);
    }
    return pool->offsets[pool->count++];
}

static uint32_t result_slot(rewriter *w, uint32_t slot) {
    slot_use *use = use_of(w, slot);
    if (!use->twin)
        use->twin = take_slots(w);
    return use->held_in = use->twin;
}

// Returns its number in the loop.
static uint32_t add_load(rewriter *w, const vgpu_instruction *at) {
    w->loop.sites[w->loop.load_count] = at->operands[SITE_NUMBER];
    return w->loop.load_count++;
}

// One that can serve a load at this distance from the cursor, or NULL.
static vgpu_row_read *find_read(const vgpu_gather_loop *loop, uint32_t cursor, int64_t distance) {
    for (vgpu_row_read *read = loop->reads; read < loop->reads + loop->read_count; read++)
        if (read->cursor.slot == cursor && read->load_count < MOST_LOADS_OF_A_READ &&
            !((distance - read->distance) & ~(int64_t)(QUAD_BYTES - 4)))
            return read;
    return NULL;
}

static void add_row_load(rewriter *w, const vgpu_instruction *at) {
    vgpu_gather_loop *loop = &w->loop;
    const slot_use *address = use_of(w, at->operands[ADDRESS]);
    const vgpu_cursor cursor = {at->operands[ADDRESS], address->step};
    const int64_t distance = (int64_t)at->immediate + (address->has_moved ? cursor.step : 0);
    vgpu_row_read *read = find_read(loop, cursor.slot, distance);
    if (!read) {
        read = ARENA_PUSH(w->d->arena, loop->reads, loop->read_count);
        *read = (vgpu_row_read){cursor, distance, at->site, .words = take_slots(w)};
    }
    const uint32_t further = distance - read->distance;
    read->is_quad |= further != 0;
    read->further[read->load_count] = further;
    read->loads[read->load_count++] = add_load(w, at);
    use_of(w, at->operands[0])->held_in = read->words + further * LANES;
}

static void add_to_lap(rewriter *w, const vgpu_instruction *at) {
    vgpu_gather_loop *loop = &w->loop;
    const uint32_t number = at - w->d->kernel->code;
    vgpu_instruction *copy = ARENA_PUSH(w->d->arena, loop->lap, loop->lap_length);
    *copy = *at;
    copy->step = vgpu_step_of(w->d, number);
    for (int i = 1; i <= MOST_SOURCES; i++)
        copy->operands[i] = current_slot(w, at->operands[i]);
    copy->operands[0] = result_slot(w, at->operands[0]);
    if (at->accesses_memory)
        copy->operands[LOAD_NUMBER] = add_load(w, at);
    if (is_tallied_at_once(copy->step))
        *ARENA_PUSH(w->d->arena, loop->tallied_at_once, loop->tallied_count) = number;
}

static void write_lap(rewriter *w) {
    vgpu_gather_loop *loop = &w->loop;
    w->d->lap_slots.count = 0;
    for (const vgpu_instruction *at = w->first; at < w->branch; at++) {
        slot_use *result = use_of(w, at->operands[0]);
        if (is_row_load(at)) {
            add_row_load(w, at);
        } else if (result->is_cursor && !result->is_source) {
            *ARENA_PUSH(w->d->arena, loop->idle_cursors, loop->idle_cursor_count) =
                (vgpu_cursor){at->operands[0], result->step};
        } else {
            add_to_lap(w, at);
        }
        result->has_moved = true;
    }
}

static void keep_result(rewriter *w, vgpu_slot slot) {
    slot_use *use = use_of(w, slot.offset);
    if (use->held_in)
        *ARENA_PUSH(w->d->arena, w->loop.results, w->loop.result_count) =
            (vgpu_lap_result){use->held_in, slot};
    use->held_in = 0;
}

// The branch's condition, and the registers that may be read after the lap.
static void list_results(rewriter *w, const ptx_block *block) {
    keep_result(w, (vgpu_slot){w->branch->guard, 1});
    for (uint32_t i = block->start; i < block->end; i++) {
        FOR_EACH_ITEM (r, w->d->flow->results[i]) {
            const vgpu_register *set = &w->d->registers[r];
            if (set->offset && (!set->temporary || set->uses_left))
                keep_result(w, (vgpu_slot){set->offset, set->bits});
        }
    }
}

void vgpu_find_gather_loop(vgpu_decoder *d, const ptx_block *block, uint32_t first) {
    const vgpu_kernel *kernel = d->kernel;
    if (kernel->length == first)
        return;
    rewriter w = {d, kernel->code + first, kernel->code + kernel->length - 1,
                  .loop = {.first = first, .branch = kernel->length - 1}};
    if (w.branch->control != CONTROL_BRANCH || w.branch->target != block->start)
        return;
    uint32_t loads = 0;
    for (const vgpu_instruction *at = w.first; at < w.branch; at++) {
        if (!fits_in_lap(d, at))
            return;
        if (at->accesses_memory && !loads++)
            w.first_load = at;
    }
    if (!loads || loads > MOST_LOADS_IN_A_LAP)
        return;
    study_uses(&w);
    if (can_start_again(&w) && find_cursors(&w)) {
        write_lap(&w);
        list_results(&w, block);
        w.first_load->site->loop = vgpu_arena_copy(d->arena, &w.loop, 1, sizeof w.loop);
    }
    vgpu_map_clear(&w.uses);
}
