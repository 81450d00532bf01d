#include "check/history.h"

#include <stdlib.h>

enum { MOST_OPERATIONS = 1 << 16, MOST_TURNS = 1 << 19 };

typedef struct {
    uint32_t start;
    uint64_t block;
} turn;

// The latest `capacity` records, each of which begins with its start time.
typedef struct {
    char *records;
    size_t size, capacity, count;
} ring;

vgpu_times vgpu_time;

static ring operations = {.size = sizeof(vgpu_operation_record), .capacity = MOST_OPERATIONS};
static ring turns = {.size = sizeof(turn), .capacity = MOST_TURNS};
static vgpu_clock *current_clock;
static vgpu_clock latest;

static void *record_number(const ring *r, size_t number) {
    return r->records + number % r->capacity * r->size;
}

static void *append(ring *r) {
    if (!r->records)
        r->records = vgpu_needed(calloc(r->capacity, r->size));
    return record_number(r, r->count++);
}

static const void *record_at(const ring *r, uint32_t time) {
    size_t oldest = r->count > r->capacity ? r->count - r->capacity : 0;
    size_t low = oldest, high = r->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)record_number(r, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > oldest ? record_number(r, low - 1) : NULL;
}

void vgpu_clock_join(vgpu_clock *into, const vgpu_clock *from) {
    for (int i = 0; i < VGPU_TIMELINES; i++)
        into->seen[i] = into->seen[i] > from->seen[i] ? into->seen[i] : from->seen[i];
}

void vgpu_begin_operation(const char *name, vgpu_place place, uint32_t stream, vgpu_clock *clock) {
    vgpu_time.settled = vgpu_tick();
    *(vgpu_operation_record *)append(&operations) =
        (vgpu_operation_record){vgpu_time.now, stream, name, place, {1, 1, 1}, {1, 1, 1}};
    current_clock = clock;
    for (int i = 0; i < VGPU_TIMELINES && vgpu_time.settled != UINT32_MAX; i++)
        if (latest.seen[i] > clock->seen[i] && clock->seen[i] < vgpu_time.settled)
            vgpu_time.settled = clock->seen[i] + 1;
}

void vgpu_end_operation(void) {
    uint32_t timeline = vgpu_current_operation()->stream % VGPU_TIMELINES;
    current_clock->seen[timeline] = latest.seen[timeline] = vgpu_time.now;
}

const vgpu_operation_record *vgpu_current_operation(void) {
    return record_number(&operations, operations.count - 1);
}

void vgpu_record_launch(const vgpu_run *run) {
    vgpu_operation_record *current = record_number(&operations, operations.count - 1);
    vgpu_time.launched = current->start;
    memcpy(current->grid, run->request->grid, sizeof current->grid);
    memcpy(current->block, run->request->block, sizeof current->block);
}

void vgpu_record_block_turn(const vgpu_block *block) {
    vgpu_time.block_turn = vgpu_tick();
    *(turn *)append(&turns) = (turn){vgpu_time.now, block->index};
}

const vgpu_operation_record *vgpu_operation_at(uint32_t time) {
    return record_at(&operations, time);
}

bool vgpu_block_at(uint32_t time, uint64_t *block) {
    const turn *found = record_at(&turns, time);
    *block = found ? found->block : 0;
    return found;
}

bool vgpu_waited_for(uint32_t time) {
    const vgpu_operation_record *earlier =
        time < vgpu_time.settled ? NULL : vgpu_operation_at(time);
    return !earlier || time <= current_clock->seen[earlier->stream % VGPU_TIMELINES];
}
