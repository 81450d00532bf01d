#include "check/history.h"

#include <stdlib.h>
#include <sys/param.h>

#include "check/state.h"

enum { MOST_OPERATIONS = 1 << 16, MOST_TURNS = 1 << 19 };

typedef struct vgpu_open_operation {
    vgpu_operation_record record;
    vgpu_clock *clock;
    struct vgpu_open_operation *next, **link;
} open_operation;

// The capacity is a power of two.
static vgpu_ring new_ring(size_t size, size_t capacity) {
    return (vgpu_ring){vgpu_needed(vgpu_zeroed_table(capacity * size)), size, capacity, 0};
}

static void free_ring(vgpu_ring *ring) {
    vgpu_free_bytes(ring->records, ring->capacity * ring->size);
}

static void *record_number(const vgpu_ring *ring, size_t number) {
    return ring->records + (number & (ring->capacity - 1)) * ring->size;
}

static void *append(vgpu_ring *ring) {
    return record_number(ring, ring->count++);
}

static const void *record_at(const vgpu_ring *ring, uint32_t time) {
    size_t oldest = ring->count > ring->capacity ? ring->count - ring->capacity : 0;
    size_t low = oldest, high = ring->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)record_number(ring, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > oldest ? record_number(ring, low - 1) : NULL;
}

void vgpu_create_history(vgpu_history *history) {
    history->operations = new_ring(sizeof(vgpu_operation_record), MOST_OPERATIONS);
    history->block_turns = new_ring(sizeof(vgpu_block_turn), MOST_TURNS);
}

// Its clock starts afresh, since a worker compares times only within a block.
void vgpu_create_workers_history(vgpu_history *history, const vgpu_history *launchs_history) {
    history->operations = new_ring(sizeof(vgpu_operation_record), 1);
    history->block_turns = new_ring(sizeof(vgpu_block_turn), 1);
    history->now = history->settled = history->launched = 1;
    history->unrecorded_before = launchs_history->unrecorded_before;
    history->borrowed = &launchs_history->current->record;
}

void vgpu_destroy_history(vgpu_history *history) {
    while (history->open) {
        open_operation *next = history->open->next;
        free(history->open);
        history->open = next;
    }
    free_ring(&history->operations);
    free_ring(&history->block_turns);
}

void vgpu_clock_join(vgpu_clock *into, const vgpu_clock *from) {
    for (int i = 0; i < VGPU_TIMELINES; i++) {
        into->seen[i] = MAX(into->seen[i], from->seen[i]);
        into->chosen[i] = MAX(into->chosen[i], from->chosen[i]);
    }
    into->microseconds = MAX(into->microseconds, from->microseconds);
}

vgpu_operation_handle vgpu_begin_operation(vgpu_checks *checks, const char *name, vgpu_place place,
                                           uint32_t stream, vgpu_clock *clock) {
    vgpu_history *history = &checks->history;
    open_operation *operation = vgpu_needed(malloc(sizeof *operation));
    *operation = (open_operation){
        {0, vgpu_tick(history), stream, name, place, {1, 1, 1}, {1, 1, 1}, .waited = *clock},
        clock,
        history->open,
        &history->open};
    if (history->open)
        history->open->link = &operation->next;
    history->open = operation;
    vgpu_resume_operation(checks, operation);
    return operation;
}

void vgpu_resume_operation(vgpu_checks *checks, vgpu_operation_handle operation) {
    vgpu_history *history = &checks->history;
    const vgpu_clock *waited = &operation->record.waited;
    history->current = operation;
    history->settled = history->launched = operation->record.start = vgpu_tick(history);
    *(vgpu_operation_record *)append(&history->operations) = operation->record;
    for (int i = 0; i < VGPU_TIMELINES && history->settled != UINT32_MAX; i++)
        if (history->latest.seen[i] > waited->seen[i] && waited->seen[i] < history->settled)
            history->settled = waited->seen[i] + 1;
}

void vgpu_seal_operation(vgpu_checks *checks) {
    vgpu_history *history = &checks->history;
    history->is_sealed = history->settled == history->launched && !history->open->next;
    if (history->is_sealed)
        history->horizon = history->launched;
}

void vgpu_note_common_wait(vgpu_checks *checks, const vgpu_clock *waited) {
    vgpu_history *history = &checks->history;
    for (int i = 0; i < VGPU_TIMELINES; i++)
        if (history->latest.seen[i] > waited->seen[i])
            return;
    if (!history->open)
        history->horizon = history->now + 1;
}

bool vgpu_rewind_history(vgpu_history *history, uint32_t launched, uint32_t settled) {
    history->borrowed = record_at(&history->operations, launched);
    history->launched = launched;
    history->settled = settled;
    return history->borrowed;
}

static void end_block_turn(vgpu_history *history) {
    if (!history->block_turns.count)
        return;
    vgpu_block_turn *latest = record_number(&history->block_turns, history->block_turns.count - 1);
    if (latest->end == UINT32_MAX)
        latest->end = history->now + 1;
}

void vgpu_pause_operation(vgpu_checks *checks) {
    vgpu_history *history = &checks->history;
    history->latest.seen[history->current->record.stream % VGPU_TIMELINES] = history->now;
    history->current = NULL;
    history->is_sealed = false;
    history->unrecorded_before = 0;
    end_block_turn(history);
}

void vgpu_end_operation(vgpu_checks *checks) {
    open_operation *operation = checks->history.current;
    vgpu_pause_operation(checks);
    const uint32_t timeline = operation->record.stream % VGPU_TIMELINES;
    operation->clock->seen[timeline] = checks->history.ended.seen[timeline] = checks->history.now;
    operation->clock->chosen[timeline] = checks->history.now;
    *operation->link = operation->next;
    if (operation->next)
        operation->next->link = operation->link;
    free(operation);
}

const vgpu_operation_record *vgpu_current_operation(const vgpu_checks *checks) {
    return checks->history.borrowed ?: &checks->history.current->record;
}

void vgpu_set_ancestry(vgpu_checks *checks, vgpu_ancestry ancestry) {
    checks->history.current->record.ancestry = ancestry;
}

// The ring holds a copy of it.
static void update_current_record(vgpu_history *history) {
    *(vgpu_operation_record *)record_number(&history->operations, history->operations.count - 1) =
        history->current->record;
}

void vgpu_mark_graph_node(vgpu_checks *checks, uint32_t graph_launch) {
    checks->history.current->record.graph_launch = graph_launch;
    update_current_record(&checks->history);
}

void vgpu_record_launch(vgpu_history *history, const vgpu_launch *launch) {
    vgpu_operation_record *current = &history->current->record;
    memcpy(current->grid, launch->request.grid, sizeof current->grid);
    memcpy(current->block, launch->request.block, sizeof current->block);
    update_current_record(history);
}

uint32_t vgpu_record_block_turn(vgpu_history *history, uint64_t block, uint32_t born) {
    end_block_turn(history);
    const uint32_t now = history->block_turn = vgpu_tick(history);
    *(vgpu_block_turn *)append(&history->block_turns) =
        (vgpu_block_turn){now, UINT32_MAX, born ? born : now, block};
    return born ? born : now;
}

const vgpu_operation_record *vgpu_operation_at(const vgpu_checks *checks, uint32_t time) {
    return record_at(&checks->history.operations, time);
}

bool vgpu_block_turn_at(const vgpu_checks *checks, uint32_t time, vgpu_block_turn *turn) {
    const vgpu_block_turn *found = record_at(&checks->history.block_turns, time);
    if (!found || time >= found->end)
        return false;
    *turn = *found;
    return true;
}

bool vgpu_waited_for(const vgpu_checks *checks, uint32_t time) {
    const vgpu_operation_record *earlier =
        time < checks->history.settled ? NULL : vgpu_operation_at(checks, time);
    return !earlier ||
           time <= vgpu_current_operation(checks)->waited.seen[earlier->stream % VGPU_TIMELINES];
}

void vgpu_acquire_from_kernel(vgpu_checks *checks, uint32_t time, vgpu_clock *host) {
    const vgpu_operation_record *launch = vgpu_operation_at(checks, time);
    if (!launch)
        return;
    const uint32_t timeline = launch->stream % VGPU_TIMELINES;
    vgpu_clock_join(host, &launch->waited);
    host->seen[timeline] = MAX(host->seen[timeline], time);
    host->chosen[timeline] = MAX(host->chosen[timeline], time);
}
