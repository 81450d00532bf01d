// Records who wrote each byte, and who read whose.
#include "device/lineage/graph.h"

#include <sys/param.h>

void vgpu_open_lineage(vgpu_device *device) {
    if (!device->options.traces_lineage)
        return;
    device->lineage = vgpu_needed(calloc(1, sizeof *device->lineage));
    device->gpu->hooks.before_instruction = vgpu_lineage_instruction;
    device->gpu->hooks.in_batches = &VGPU_LINEAGE_IN_BATCHES;
}

static void free_stamps(void *value, void *context) {
    (void)context;
    vgpu_clear_stamps(value);
}

void vgpu_close_lineage(vgpu_device *device) {
    vgpu_lineage *lineage = device->lineage;
    if (!lineage)
        return;
    vgpu_map_each(&lineage->regions, free_stamps, NULL);
    vgpu_map_clear(&lineage->regions);
    vgpu_arena_free(&lineage->arena);
    free(lineage);
}

static void forget_address(vgpu_lineage *lineage, uint64_t address) {
    vgpu_stamps *known = vgpu_map_get(&lineage->regions, address);
    if (!known)
        return;
    vgpu_map_remove(&lineage->regions, address);
    free_stamps(known, NULL);
    free(known);
    lineage->latest = NULL;
}

void vgpu_lineage_forget(vgpu_device *device, const vgpu_region *region) {
    if (device->lineage)
        forget_address(device->lineage, region->address);
}

static bool are_stamps_of(const vgpu_stamps *known, const vgpu_region *region) {
    return known && known->address == region->address && known->size == region->size;
}

const vgpu_stamps *vgpu_find_stamps(const vgpu_lineage *lineage, const vgpu_region *region) {
    const vgpu_stamps *known = vgpu_map_get(&lineage->regions, region->address);
    return are_stamps_of(known, region) ? known : NULL;
}

vgpu_stamps *vgpu_stamps_of(vgpu_lineage *lineage, const vgpu_region *region) {
    if (!are_stamps_of(lineage->latest, region))
        lineage->latest = vgpu_map_get(&lineage->regions, region->address);
    if (!are_stamps_of(lineage->latest, region)) {
        forget_address(lineage, region->address); // a kernel may have freed what was there
        lineage->latest = NEW(vgpu_stamps, .address = region->address, .size = region->size);
        vgpu_map_put(&lineage->regions, region->address, lineage->latest);
    }
    return lineage->latest;
}

void vgpu_lineage_begin(vgpu_device *device, vgpu_work *work) {
    vgpu_lineage *lineage = device->lineage;
    if (!lineage)
        return;
    vgpu_node *node = vgpu_arena_take(&lineage->arena, 1, sizeof *node);
    *ARENA_PUSH(&lineage->arena, lineage->nodes, lineage->node_count) = node;
    node->number = work->lineage_number = lineage->node_count;
    node->name = work->name;
    node->place = work->place;
    node->stream = work->stream->number;
    node->ordinal = work->stream->ordinal;
    node->waited = work->clock;
    if (work->lineage_condition)
        *ARENA_PUSH(&lineage->arena, node->sources, node->source_count) = work->lineage_condition;
}

void vgpu_note_source(vgpu_lineage *lineage, vgpu_node *reader, vgpu_stamp stamp) {
    if (!stamp)
        return;
    vgpu_node *writer = lineage->nodes[stamp / 2 - 1];
    if (vgpu_is_kernel_made(stamp))
        reader->kernel = reader->kernel ?: writer->kernel;
    if (writer->latest_reader != reader->number) {
        writer->latest_reader = reader->number;
        *ARENA_PUSH(&lineage->arena, reader->sources, reader->source_count) = writer->number;
    }
}

// The bytes lie within the region. Returns whether a kernel made any of them.
static bool note_read(vgpu_lineage *lineage, vgpu_node *reader, const vgpu_region *region,
                      vgpu_range bytes) {
    const vgpu_stamps *stamps = vgpu_stamps_of(lineage, region);
    bool kernel_made = false;
    for (uint64_t at = bytes.address - region->address, end = at + bytes.size; at < end;) {
        vgpu_stamp stamp;
        at = vgpu_run_of_stamp(stamps, at, end, &stamp);
        vgpu_note_source(lineage, reader, stamp);
        kernel_made |= vgpu_is_kernel_made(stamp);
    }
    return kernel_made;
}

static void note_host_write(vgpu_device *device, vgpu_node *writer, const vgpu_region *region,
                            vgpu_range bytes) {
    for (uint32_t i = 0; i < writer->host_range_count; i++) {
        vgpu_range *span = &writer->host_ranges[i];
        if (vgpu_region_holds(region, span->address, span->size)) {
            uint64_t end = MAX(span->address + span->size, bytes.address + bytes.size);
            span->address = MIN(span->address, bytes.address);
            span->size = end - span->address;
            return;
        }
    }
    *ARENA_PUSH(&device->lineage->arena, writer->host_ranges, writer->host_range_count) = bytes;
}

void vgpu_note_computed(vgpu_device *device, vgpu_node *writer, const vgpu_region *region,
                        vgpu_range bytes) {
    const uint64_t start = bytes.address - region->address;
    if (bytes.size == 0)
        return;
    vgpu_stamp_bytes(vgpu_stamps_of(device->lineage, region), start, start + bytes.size,
                     vgpu_stamp_of(writer, true));
    if (vgpu_is_host_visible(region->kind))
        note_host_write(device, writer, region, bytes);
}

void vgpu_lineage_add_parent(vgpu_device *device, const vgpu_work *work, uint32_t parent) {
    if (!device->lineage)
        return;
    vgpu_node *child = vgpu_node_of(device, work);
    *ARENA_PUSH(&device->lineage->arena, child->sources, child->source_count) = parent;
}

static vgpu_node *running_node(const vgpu_device *device) {
    return vgpu_node_of(device, device->queue.running);
}

void vgpu_lineage_copy(vgpu_device *device, const vgpu_region *to, uint64_t target,
                       const vgpu_region *from, vgpu_range source) {
    vgpu_lineage *lineage = device->lineage;
    if (!lineage)
        return;
    vgpu_node *copy = running_node(device);
    const bool kernel_made = from && note_read(lineage, copy, from, source);
    if (!to) {
        copy->to_pageable = true;
        return;
    }
    const vgpu_stamps *read = kernel_made ? vgpu_stamps_of(lineage, from) : NULL;
    vgpu_stamps *written = vgpu_stamps_of(lineage, to);
    const uint64_t from_start = read ? source.address - from->address : 0;
    for (uint64_t done = 0, next; done < source.size; done = next) {
        vgpu_stamp stamp = 0;
        next = source.size;
        if (read)
            next =
                vgpu_run_of_stamp(read, from_start + done, from_start + next, &stamp) - from_start;
        vgpu_stamp_bytes(written, target - to->address + done, target - to->address + next,
                         vgpu_stamp_of(copy, vgpu_is_kernel_made(stamp)));
    }
    if (kernel_made && vgpu_is_host_visible(to->kind))
        note_host_write(device, copy, to, (vgpu_range){target, source.size});
}

void vgpu_lineage_transfer(vgpu_device *device, uint64_t bytes) {
    if (device->lineage)
        running_node(device)->transferred_bytes = bytes;
}

void vgpu_lineage_read(vgpu_device *device, const vgpu_region *region, vgpu_range bytes) {
    vgpu_lineage *lineage = device->lineage;
    if (lineage)
        note_read(lineage, running_node(device), region, bytes);
}

void vgpu_lineage_write(vgpu_device *device, const vgpu_region *region, vgpu_range bytes) {
    if (device->lineage)
        vgpu_note_computed(device, running_node(device), region, bytes);
}

void vgpu_lineage_count_call(vgpu_device *device, uint64_t loaded_bytes, uint64_t stored_bytes,
                             uint64_t flops) {
    if (!device->lineage)
        return;
    vgpu_node *call = running_node(device);
    call->kernel = call->name;
    call->computes = call->in_library = call->is_library_call = true;
    call->counts[COUNT_global_load_bytes] = loaded_bytes;
    call->counts[COUNT_global_store_bytes] = stored_bytes;
    call->counts[COUNT_flops] = flops;
}
