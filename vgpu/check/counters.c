#include "check/counters.h"

#include <stdlib.h>

#include <cJSON.h>

#include "check/state.h"
#include "check/traffic.h"
#include "exec/ops/matrix.h"
#include "exec/textures/instructions.h"

enum { MOST_SHAPES = 16 };

#define AS_TEXT(name) #name,
const char *const VGPU_COUNT_NAMES[COUNT_KINDS] = {COUNTS(AS_TEXT)};

typedef struct {
    vgpu_place place;
    uint64_t counts[COUNT_KINDS];
} line_counts;

typedef struct {
    uint32_t grid[3], block[3], shared_bytes;
    uint64_t launches;
} shape;

typedef struct vgpu_kernel_counts {
    const char *name;
    const vgpu_kernel *kernel; // NULL for a library call
    uint64_t launches, threads;
    shape shapes[MOST_SHAPES];
    uint32_t *streams;
    uint32_t shape_count, stream_count;
    vgpu_tally *tallies;                    // by instruction
    vgpu_traffic (*traffic)[TRAFFIC_KINDS]; // by site
    line_counts own; // what belongs to no instruction, such as all of a library call's
    vgpu_kernel_estimate estimate;
    struct vgpu_kernel_counts *next;
} kernel_counts;

static kernel_counts *new_counts(vgpu_counters *all, const char *name) {
    kernel_counts *added = vgpu_arena_take(&all->arena, 1, sizeof *added);
    added->name = name;
    *(all->last ? &all->last->next : &all->first) = added;
    return all->last = added;
}

static void count_operation(vgpu_checks *checks, kernel_counts *t) {
    uint32_t stream = vgpu_current_operation(checks)->stream, i = t->stream_count;
    t->launches++;
    while (i && t->streams[i - 1] != stream)
        i--;
    if (!i)
        *ARENA_PUSH(&checks->counters.arena, t->streams, t->stream_count) = stream;
}

static void count_shape(kernel_counts *t, const vgpu_launch_request *request) {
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

static kernel_counts *counts_of_kernel(vgpu_counters *all, const vgpu_kernel *kernel) {
    for (kernel_counts *t = all->first; t; t = t->next)
        if (t->kernel == kernel)
            return t;
    kernel_counts *t = new_counts(all, kernel->facts.name);
    t->kernel = kernel;
    t->tallies = vgpu_arena_take(&all->arena, kernel->length, sizeof *t->tallies);
    t->traffic = vgpu_arena_take(&all->arena, kernel->site_count, sizeof *t->traffic);
    return t;
}

static bool is_from_kernel(const vgpu_launch *launch) {
    const vgpu_ancestry *ancestry = &vgpu_current_operation(launch->gpu->checks)->ancestry;
    return ancestry->parent && !ancestry->is_transfer;
}

void vgpu_count_launch(const vgpu_launch *launch) {
    vgpu_checks *checks = launch->gpu->checks;
    if (!launch->checks->counts)
        launch->checks->counts = counts_of_kernel(&checks->counters, launch->kernel);
    kernel_counts *t = launch->checks->counts;
    count_operation(checks, t);
    count_shape(t, &launch->request);
    t->threads += launch->grid_blocks * launch->block_threads;
    t->own.counts[COUNT_device_launches] += is_from_kernel(launch);
}

void vgpu_move_traffic(vgpu_traffic to[TRAFFIC_KINDS], vgpu_traffic from[TRAFFIC_KINDS]) {
    for (int kind = 0; kind < TRAFFIC_KINDS; kind++) {
        to[kind].requests += from[kind].requests;
        to[kind].threads += from[kind].threads;
        to[kind].cost += from[kind].cost;
        to[kind].ideal += from[kind].ideal;
        from[kind] = (vgpu_traffic){0};
    }
}

void vgpu_collect_tallies(const vgpu_launch *launch) {
    kernel_counts *t = launch->checks->counts;
    for (uint32_t i = 0; i < t->kernel->length; i++) {
        t->tallies[i].runs += launch->tallies[i].runs;
        t->tallies[i].splits += launch->tallies[i].splits;
    }
    for (uint32_t i = 0; i < t->kernel->site_count; i++)
        vgpu_move_traffic(t->traffic[i], launch->checks->sites[i].traffic);
}

vgpu_kernel_estimate *vgpu_estimate_of_kernel(const vgpu_launch *launch) {
    return &launch->checks->counts->estimate;
}

void vgpu_count_library_call(vgpu_checks *checks, uint64_t loaded_bytes, uint64_t stored_bytes,
                             uint64_t flops, double flops_per_microsecond) {
    const char *name = vgpu_current_operation(checks)->name;
    kernel_counts *t = checks->counters.first;
    while (t && (t->kernel || strcmp(t->name, name) != 0))
        t = t->next;
    t = t ? t : new_counts(&checks->counters, name);
    count_operation(checks, t);
    t->own.counts[COUNT_global_load_bytes] += loaded_bytes;
    t->own.counts[COUNT_global_store_bytes] += stored_bytes;
    t->own.counts[COUNT_flops] += flops;
    vgpu_estimate_library_call(checks, (double)(loaded_bytes + stored_bytes), (double)flops,
                               flops_per_microsecond, &t->estimate);
}

// A bulk copy runs here in small pieces, but a card moves whole sectors, and no warp requests them.
static vgpu_traffic traffic_of(const vgpu_site *site, vgpu_traffic counted, bool has_sectors) {
    // A card lays texels out and caches them in its own way, so their places here mean nothing.
    if (site->moves_texels)
        counted.cost = counted.ideal;
    const uint64_t sectors =
        has_sectors ? (counted.threads * site->size + SECTOR_BYTES - 1) / SECTOR_BYTES : 0;
    return site->is_bulk
               ? (vgpu_traffic){.threads = counted.threads, .cost = sectors, .ideal = sectors}
               : counted;
}

static void add_site(uint64_t counts[COUNT_KINDS], const vgpu_site *site,
                     const vgpu_traffic traffic[TRAFFIC_KINDS]) {
    const vgpu_traffic global = traffic_of(site, traffic[TRAFFIC_GLOBAL], true);
    const vgpu_traffic shared = traffic_of(site, traffic[TRAFFIC_SHARED], false);
    if (site->is_async && site->kind != ACCESS_LOAD)
        counts[COUNT_async_copy_bytes] += (global.threads + shared.threads) * site->size;
    if (site->kind == ACCESS_ATOMIC) {
        counts[COUNT_global_atomics] += global.threads;
        counts[COUNT_shared_atomics] += shared.threads;
        return;
    }
    const uint64_t five[] = {global.threads, global.threads * site->size, global.requests,
                             global.cost, global.ideal};
    for (size_t i = 0; i < COUNT_OF(five); i++)
        counts[(site->kind == ACCESS_LOAD ? COUNT_global_loads : COUNT_global_stores) + i] +=
            five[i];
    counts[site->kind == ACCESS_LOAD ? COUNT_shared_loads : COUNT_shared_stores] += shared.threads;
    counts[COUNT_shared_requests] += shared.requests;
    counts[COUNT_bank_conflicts] += shared.cost;
    counts[COUNT_constant_reads] += traffic[TRAFFIC_CONSTANT].threads;
}

// All but its memory traffic.
static void add_tally(uint64_t counts[COUNT_KINDS], const vgpu_instruction *instruction,
                      const vgpu_tally *tally) {
    counts[COUNT_flops] += tally->runs * instruction->flops * (instruction->control ? LANES : 1);
    if (instruction->run == vgpu_multiply_matrices)
        counts[COUNT_tensor_operations] +=
            tally->runs * vgpu_product_operations(instruction->detail);
    if (instruction->run == vgpu_fetch_texture)
        counts[COUNT_texture_fetches] += tally->runs;
    // An mbarrier's phase, or a cluster's, is completed by an instruction that is no control.
    if (instruction->control == CONTROL_BARRIER || instruction->control == CONTROL_NONE)
        counts[COUNT_barriers] += tally->releases;
    if (instruction->control == CONTROL_BRANCH &&
        instruction->guard != offsetof(vgpu_warp, always)) {
        counts[COUNT_branches] += tally->runs;
        counts[COUNT_divergent_branches] += tally->splits;
    }
}

static void add_instruction(uint64_t counts[COUNT_KINDS], const kernel_counts *t, uint32_t number) {
    const vgpu_instruction *instruction = &t->kernel->code[number];
    add_tally(counts, instruction, &t->tallies[number]);
    if (instruction->accesses_memory)
        add_site(counts, instruction->site, t->traffic[instruction->operands[SITE_NUMBER]]);
}

void vgpu_counts_of_launch(const vgpu_launch *launch, uint64_t counts[COUNT_KINDS]) {
    counts[COUNT_device_launches] += is_from_kernel(launch);
    for (uint32_t i = 0; i < launch->kernel->length; i++) {
        const vgpu_instruction *instruction = &launch->kernel->code[i];
        add_tally(counts, instruction, &launch->tallies[i]);
        if (instruction->accesses_memory)
            add_site(counts, instruction->site,
                     launch->checks->sites[instruction->operands[SITE_NUMBER]].traffic);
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
            added = cJSON_AddNumberToObject(object, VGPU_COUNT_NAMES[i], (double)line->counts[i]);
    return added;
}

// A fetch runs its loads itself, so they have no tally.
static bool may_have_counts(const vgpu_instruction *instruction, const vgpu_tally *tally) {
    return tally->runs || (instruction->accesses_memory && instruction->site->moves_texels);
}

static cJSON *lines_json(const kernel_counts *t) {
    cJSON *array = cJSON_CreateArray();
    size_t length = t->kernel ? t->kernel->length : 0, count = 0;
    line_counts *lines = vgpu_needed(calloc(length + 1, sizeof *lines));
    for (uint32_t i = 0; i < length; i++)
        if (t->kernel->places[i].file && may_have_counts(&t->kernel->code[i], &t->tallies[i]))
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

static cJSON *shapes_json(const kernel_counts *t) {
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

cJSON *vgpu_kernels_json(const vgpu_checks *checks) {
    cJSON *array = cJSON_CreateArray();
    for (const kernel_counts *t = checks->counters.first; t; t = t->next) {
        line_counts total = t->own;
        for (uint32_t i = 0; t->kernel && i < t->kernel->length; i++)
            add_instruction(total.counts, t, i);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddStringToObject(object, "name", t->name);
        cJSON_AddBoolToObject(object, "library", !t->kernel);
        if (t->kernel && t->kernel->module->ordinal)
            cJSON_AddNumberToObject(object, "device", t->kernel->module->ordinal);
        cJSON_AddNumberToObject(object, "launches", (double)t->launches);
        cJSON_AddItemToObject(object, "shapes", shapes_json(t));
        cJSON_AddNumberToObject(object, "streams", t->stream_count);
        cJSON_AddNumberToObject(object, "threads", (double)t->threads);
        add_counts(object, &total, true);
        cJSON_AddItemToObject(object, "estimate", vgpu_estimate_json(&t->estimate));
        cJSON_AddItemToObject(object, "lines", lines_json(t));
        cJSON_AddItemToArray(array, object);
    }
    return array;
}
