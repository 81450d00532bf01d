// Adds up, for each kernel, the launches that the read-backs depend on.
#include "device/lineage/graph.h"

#include <sys/param.h>

#include "base/json.h"

// Marks, by number, the read-backs that are not ignored and all that they depend on.
static void mark_ancestors(const vgpu_device *device, bool *counted) {
    const vgpu_lineage *lineage = device->lineage;
    uint32_t *stack = vgpu_needed(calloc(lineage->node_count + 1, sizeof *stack)), depth = 0;
    for (uint32_t i = 0; i < lineage->node_count; i++) {
        const vgpu_node *node = lineage->nodes[i];
        if (node->is_read_back && node->rank >= device->options.ignored[node->group]) {
            counted[node->number] = true;
            stack[depth++] = node->number;
        }
    }
    while (depth > 0) {
        const vgpu_node *node = lineage->nodes[stack[--depth] - 1];
        for (uint32_t i = 0; i < node->source_count; i++) {
            if (!counted[node->sources[i]])
                stack[depth++] = node->sources[i];
            counted[node->sources[i]] = true;
        }
    }
    free(stack);
}

// A counted copy between the host and the device.
typedef struct {
    const vgpu_node *copy;
    uint64_t bytes_so_far; // of its timeline's, with its own
} transfer;

// In order, so those that a launch follows come first, and those that follow it last.
typedef struct {
    transfer *items;
    uint32_t count;
} timeline;

// By the order that the program chose: timing its steps costs it no overlap.
static bool happens_before(const vgpu_node *earlier, const vgpu_node *later) {
    return earlier->finished_at <= later->waited.chosen[earlier->stream % VGPU_TIMELINES];
}

// The bytes of the copies that come before the launch or, with `or_beside`, do not come after it.
static uint64_t bytes_before(const timeline *line, const vgpu_node *launch, bool or_beside) {
    uint32_t low = 0, high = line->count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const vgpu_node *copy = line->items[middle].copy;
        if (or_beside ? !happens_before(launch, copy) : happens_before(copy, launch))
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? line->items[low - 1].bytes_so_far : 0;
}

// The smaller side decides, so that a token launch beside a large copy gains nothing.
static uint64_t overlap_bytes(const timeline lines[VGPU_TIMELINES], const vgpu_node *launch) {
    uint64_t beside = 0;
    for (int i = 0; i < VGPU_TIMELINES; i++) {
        const uint64_t before = bytes_before(&lines[i], launch, false);
        beside += MAX(bytes_before(&lines[i], launch, true), before) - before;
    }
    return MIN(beside,
               launch->counts[COUNT_global_load_bytes] + launch->counts[COUNT_global_store_bytes]);
}

typedef struct {
    const vgpu_node *first;
    uint64_t launches, threads, counts[COUNT_KINDS], overlap_bytes;
    vgpu_method_counts method;
    uint32_t *streams, stream_count;
} kernel_total;

static void add_launch(kernel_total *total, const vgpu_node *launch, vgpu_arena *arena) {
    total->launches++;
    total->threads += launch->threads;
    for (int i = 0; i < COUNT_KINDS; i++)
        total->counts[i] += launch->counts[i];

    // The widest launch counts, so that many launches of one thread do not pass for parallel work.
    const uint64_t widest = MAX(total->method.working_threads, launch->method.working_threads);
    vgpu_add_method_counts(&total->method, &launch->method);
    total->method.working_threads = widest;

    uint32_t known = total->stream_count;
    while (known > 0 && total->streams[known - 1] != launch->stream)
        known--;
    if (known == 0)
        *ARENA_PUSH(arena, total->streams, total->stream_count) = launch->stream;
}

static void add_number(cJSON *object, const char *key, uint64_t number) {
    cJSON_AddNumberToObject(object, key, (double)number);
}

static cJSON *total_json(const kernel_total *total) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", total->first->name);
    cJSON_AddBoolToObject(object, "library", total->first->is_library_call);
    if (total->first->ordinal)
        add_number(object, "device", total->first->ordinal);
    add_number(object, "launches", total->launches);
    add_number(object, "streams", total->stream_count);
    add_number(object, "threads", total->threads);
    for (int i = 0; i < COUNT_KINDS; i++)
        add_number(object, VGPU_COUNT_NAMES[i], total->counts[i]);
    add_number(object, "library_launches", total->first->in_library ? total->launches : 0);
    add_number(object, "shared_load_bytes", total->method.shared_load_bytes);
    add_number(object, "shared_store_bytes", total->method.shared_store_bytes);
    add_number(object, "broadcast_load_bytes", total->method.broadcast_load_bytes);
    add_number(object, "reloads", total->method.reloads);
    add_number(object, "collectives", total->method.collectives);
    add_number(object, "working_threads", total->method.working_threads);
    add_number(object, "busiest_thread_load_bytes", total->method.busiest_thread_load_bytes);
    add_number(object, "longest_chain", total->method.longest_chain);
    add_number(object, "block_chains", total->method.block_chains);
    add_number(object, "overlap_bytes", total->overlap_bytes);
    return object;
}

// A kernel's launches share the very same name, and two kernels never do.
static bool is_same_kernel(const vgpu_node *a, const vgpu_node *b) {
    return a->name == b->name && a->ordinal == b->ordinal;
}

// `counted` is NULL for every operation.
static cJSON *kernels_json(const vgpu_lineage *lineage, const bool *counted) {
    vgpu_arena arena = {0};
    timeline lines[VGPU_TIMELINES] = {0};
    for (uint32_t i = 0; i < lineage->node_count; i++) {
        const vgpu_node *copy = lineage->nodes[i];
        if (!copy->transferred_bytes || (counted && !counted[copy->number]))
            continue;
        timeline *line = &lines[copy->stream % VGPU_TIMELINES];
        uint64_t before = line->count > 0 ? line->items[line->count - 1].bytes_so_far : 0;
        *ARENA_PUSH(&arena, line->items, line->count) =
            (transfer){copy, before + copy->transferred_bytes};
    }

    kernel_total *totals = NULL;
    uint32_t total_count = 0;
    for (uint32_t i = 0; i < lineage->node_count; i++) {
        const vgpu_node *launch = lineage->nodes[i];
        if (!launch->computes || (counted && !counted[launch->number]))
            continue;
        uint32_t known = 0;
        while (known < total_count && !is_same_kernel(totals[known].first, launch))
            known++;
        if (known == total_count)
            ARENA_PUSH(&arena, totals, total_count)->first = launch;
        add_launch(&totals[known], launch, &arena);
        totals[known].overlap_bytes += overlap_bytes(lines, launch);
    }

    cJSON *array = cJSON_CreateArray();
    for (uint32_t i = 0; i < total_count; i++)
        cJSON_AddItemToArray(array, total_json(&totals[i]));
    vgpu_arena_free(&arena);
    return array;
}

void vgpu_lineage_report(const vgpu_device *device, cJSON *report) {
    const vgpu_lineage *lineage = device->lineage;
    if (!lineage)
        return;
    cJSON *groups = cJSON_AddArrayToObject(report, "read_backs");
    for (uint32_t i = 0; i < lineage->group_count; i++) {
        cJSON *group = vgpu_append_object(groups);
        add_number(group, "group", i);
        add_number(group, "count", lineage->groups[i].count);
    }
    bool *counted = vgpu_needed(calloc(lineage->node_count + 1, sizeof *counted));
    mark_ancestors(device, counted);
    cJSON_AddItemToObject(report, "all_kernels", kernels_json(lineage, NULL));
    cJSON_AddItemToObject(report, "answer_kernels", kernels_json(lineage, counted));
    free(counted);
}
