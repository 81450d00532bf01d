#include "check/counters.h"

#include <stdlib.h>

#include "check/history.h"
#include "check/shadow.h"

enum { MOST_SHAPES = 16 };

// clang-format off
// Loads and stores have the same five counts, in the same order.
#define COUNTS(X) \
    X(global_loads) X(global_load_bytes) X(global_load_requests) \
    X(global_load_sectors) X(global_load_sectors_ideal) \
    X(global_stores) X(global_store_bytes) X(global_store_requests) \
    X(global_store_sectors) X(global_store_sectors_ideal) \
    X(shared_loads) X(shared_stores) X(shared_requests) X(bank_conflicts) X(constant_reads) \
    X(global_atomics) X(shared_atomics) X(barriers) X(branches) X(divergent_branches) X(flops)
// clang-format on
#define AS_INDEX(name) COUNT_##name,
#define AS_TEXT(name) #name,
enum { COUNTS(AS_INDEX) COUNT_KINDS };
static const char *const COUNT_NAMES[] = {COUNTS(AS_TEXT)};

typedef struct {
    vgpu_place place;
    uint64_t counts[COUNT_KINDS];
} line_counts;

typedef struct {
    uint32_t grid[3], block[3], shared_bytes;
    uint64_t launches;
} shape;

typedef struct tally {
    const char *name;
    const vgpu_kernel *kernel; // NULL for a library call
    uint64_t launches, threads;
    shape shapes[MOST_SHAPES];
    uint32_t *streams;
    uint32_t shape_count, stream_count;
    uint64_t *barriers; // by instruction
    line_counts library;
    struct tally *next;
} tally;

static vgpu_arena arena;
static tally *first, **end = &first;

static tally *new_tally(const char *name) {
    *end = vgpu_arena_take(&arena, 1, sizeof **end);
    tally *added = *end;
    added->name = name;
    end = &added->next;
    return added;
}

static void count_operation(tally *t) {
    uint32_t stream = vgpu_current_operation()->stream, i = t->stream_count;
    t->launches++;
    while (i && t->streams[i - 1] != stream)
        i--;
    if (!i)
        *ARENA_PUSH(&arena, t->streams, t->stream_count) = stream;
}

static void count_shape(tally *t, const vgpu_launch_request *request) {
    shape wanted = {.shared_bytes = request->dynamic_shared_bytes + t->kernel->facts.shared_bytes};
    memcpy(wanted.grid, request->grid, sizeof wanted.grid);
    memcpy(wanted.block, request->block, sizeof wanted.block);
    uint32_t i = 0;
    while (i < t->shape_count &&
           (memcmp(t->shapes[i].grid, wanted.grid, sizeof wanted.grid) != 0 ||
            memcmp(t->shapes[i].block, wanted.block, sizeof wanted.block) != 0 ||
            t->shapes[i].shared_bytes != wanted.shared_bytes))
        i++;
    if (i == MOST_SHAPES)
        return;
    if (i == t->shape_count)
        t->shapes[t->shape_count++] = wanted;
    t->shapes[i].launches++;
}

void vgpu_count_launch(const vgpu_run *run) {
    tally *t = run->kernel->notes;
    if (!t) {
        t = run->kernel->notes = new_tally(run->kernel->facts.name);
        t->barriers = vgpu_arena_take(&arena, run->kernel->length, sizeof *t->barriers);
        t->kernel = run->kernel;
    }
    count_operation(t);
    count_shape(t, run->request);
    t->threads += run->grid_blocks * run->block_threads;
}

void vgpu_count_barrier(const vgpu_block *block, const vgpu_instruction *barrier) {
    const tally *t = block->run->kernel->notes;
    t->barriers[barrier - t->kernel->code]++;
}

void vgpu_count_library_call(uint64_t loaded_bytes, uint64_t stored_bytes, uint64_t flops) {
    const char *name = vgpu_current_operation()->name;
    tally *t = first;
    while (t && (t->kernel || strcmp(t->name, name) != 0))
        t = t->next;
    t = t ? t : new_tally(name);
    count_operation(t);
    t->library.counts[COUNT_global_load_bytes] += loaded_bytes;
    t->library.counts[COUNT_global_store_bytes] += stored_bytes;
    t->library.counts[COUNT_flops] += flops;
}

static void add_site(uint64_t counts[COUNT_KINDS], const vgpu_site *site) {
    const vgpu_traffic *global = &notes_of(site)->traffic[TRAFFIC_GLOBAL];
    const vgpu_traffic *shared = &notes_of(site)->traffic[TRAFFIC_SHARED];
    if (site->kind == ACCESS_ATOMIC) {
        counts[COUNT_global_atomics] += global->threads;
        counts[COUNT_shared_atomics] += shared->threads;
        return;
    }
    const uint64_t five[] = {global->threads, global->threads * site->size, global->requests,
                             global->cost, global->ideal};
    for (size_t i = 0; i < COUNT_OF(five); i++)
        counts[(site->kind == ACCESS_LOAD ? COUNT_global_loads : COUNT_global_stores) + i] +=
            five[i];
    counts[site->kind == ACCESS_LOAD ? COUNT_shared_loads : COUNT_shared_stores] += shared->threads;
    counts[COUNT_shared_requests] += shared->requests;
    counts[COUNT_bank_conflicts] += shared->cost;
    counts[COUNT_constant_reads] += notes_of(site)->traffic[TRAFFIC_CONSTANT].threads;
}

static void add_instruction(uint64_t counts[COUNT_KINDS], const tally *t, uint32_t number) {
    const vgpu_instruction *instruction = &t->kernel->code[number];
    counts[COUNT_flops] +=
        instruction->tally * instruction->flops * (instruction->control ? LANES : 1);
    counts[COUNT_barriers] += t->barriers[number];
    if (instruction->accesses_memory)
        add_site(counts, instruction->site);
    if (instruction->control == CONTROL_BRANCH &&
        instruction->guard != offsetof(vgpu_warp, always)) {
        counts[COUNT_branches] += instruction->tally;
        counts[COUNT_divergent_branches] += instruction->splits;
    }
}

static int by_place(const void *left, const void *right) {
    const vgpu_place *a = left, *b = right;
    return a->file != b->file ? strcmp(a->file, b->file) : a->line - b->line;
}

static line_counts *counts_for(line_counts *lines, size_t *count, vgpu_place place) {
    for (size_t i = *count; i--;)
        if (lines[i].place.line == place.line && lines[i].place.file == place.file)
            return &lines[i];
    lines[*count].place = place;
    return &lines[(*count)++];
}

// Returns whether it added any.
static bool add_counts(cJSON *object, const line_counts *line, bool with_zeros) {
    bool added = false;
    for (int i = 0; i < COUNT_KINDS; i++)
        if (with_zeros || line->counts[i])
            added = cJSON_AddNumberToObject(object, COUNT_NAMES[i], (double)line->counts[i]);
    return added;
}

static cJSON *lines_json(const tally *t) {
    cJSON *array = cJSON_CreateArray();
    size_t length = t->kernel ? t->kernel->length : 0, count = 0;
    line_counts *lines = vgpu_needed(calloc(length + 1, sizeof *lines));
    for (uint32_t i = 0; i < length; i++)
        if (t->kernel->places[i].file && t->kernel->code[i].tally)
            add_instruction(counts_for(lines, &count, t->kernel->places[i])->counts, t, i);
    qsort(lines, count, sizeof *lines, by_place);
    for (const line_counts *line = lines; line < lines + count; line++) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "file", line->place.file);
        cJSON_AddNumberToObject(object, "line", line->place.line);
        if (add_counts(object, line, false))
            cJSON_AddItemToArray(array, object);
        else
            cJSON_Delete(object);
    }
    free(lines);
    return array;
}

static cJSON *shapes_json(const tally *t) {
    cJSON *array = cJSON_CreateArray();
    for (const shape *s = t->shapes; s < t->shapes + t->shape_count; s++) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToObject(object, "grid", cJSON_CreateIntArray((const int *)s->grid, 3));
        cJSON_AddItemToObject(object, "block", cJSON_CreateIntArray((const int *)s->block, 3));
        cJSON_AddNumberToObject(object, "shared_bytes", s->shared_bytes);
        cJSON_AddNumberToObject(object, "launches", (double)s->launches);
        cJSON_AddItemToArray(array, object);
    }
    return array;
}

cJSON *vgpu_kernels_json(void) {
    cJSON *array = cJSON_CreateArray();
    for (const tally *t = first; t; t = t->next) {
        line_counts total = t->library;
        for (uint32_t i = 0; t->kernel && i < t->kernel->length; i++)
            add_instruction(total.counts, t, i);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "name", t->name);
        cJSON_AddBoolToObject(object, "library", !t->kernel);
        cJSON_AddNumberToObject(object, "launches", (double)t->launches);
        cJSON_AddItemToObject(object, "shapes", shapes_json(t));
        cJSON_AddNumberToObject(object, "streams", t->stream_count);
        cJSON_AddNumberToObject(object, "threads", (double)t->threads);
        add_counts(object, &total, true);
        cJSON_AddItemToObject(object, "lines", lines_json(t));
        cJSON_AddItemToArray(array, object);
    }
    return array;
}
