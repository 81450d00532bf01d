// Sorts read-backs into groups, and disturbs those that the options name.
#include "device/lineage/graph.h"

#include "device/pointers.h"

// As a float, a word below this is 0 or denormal. So it is taken for a count or an index.
enum { SMALL_INTEGERS = 1 << 23 };

static bool same_text(const char *a, const char *b) {
    return strcmp(a ?: "", b ?: "") == 0;
}

// The turns of a loop share a group, so that wb needs few runs to try them all.
static uint32_t group_of(vgpu_lineage *lineage, const vgpu_node *node) {
    for (uint32_t i = 0; i < lineage->group_count; i++) {
        const vgpu_read_back_group *group = &lineage->groups[i];
        if (group->place.line == node->place.line &&
            same_text(group->place.file, node->place.file) &&
            same_text(group->kernel, node->kernel))
            return i;
    }
    if (lineage->group_count < VGPU_READ_BACK_GROUPS)
        lineage->groups[lineage->group_count++] =
            (vgpu_read_back_group){node->place, node->kernel, 0};
    return lineage->group_count - 1;
}

// Returns whether it is to be disturbed.
static bool add_read_back(vgpu_device *device, vgpu_node *node) {
    if (!node->is_read_back) {
        node->is_read_back = true;
        node->group = group_of(device->lineage, node);
        node->rank = device->lineage->groups[node->group].count++;
    }
    return node->rank < device->options.disturbed[node->group];
}

// A number changes by far more than any tolerance. But a count shrinks, since the host may be about
// to allocate or loop by it. Not all shrink alike, or a histogram would keep its shape.
static uint32_t disturbed_word(uint32_t word, bool in_first_half) {
    if (word == 0)
        return 1;
    if (word >= SMALL_INTEGERS)
        return word ^ 0x55555555;
    return in_first_half ? word / 2 : word - 1;
}

// The bytes that are to change: those whose stamps, masked, are `wanted`.
typedef struct {
    const vgpu_stamps *stamps; // NULL for all
    uint64_t address;          // of the first byte
    vgpu_stamp mask, wanted;
} selection;

// Whether this byte is one of them. `*until` becomes where that may first change.
static bool is_selected(const selection *chosen, uint64_t byte, uint64_t size, uint64_t *until) {
    *until = size;
    if (!chosen->stamps)
        return true;
    const uint64_t first = chosen->address - chosen->stamps->address;
    vgpu_stamp stamp;
    *until = vgpu_run_of_stamp(chosen->stamps, first + byte, first + size, &stamp) - first;
    return (stamp & chosen->mask) == chosen->wanted;
}

static void disturb(uint8_t *bytes, uint64_t size, selection chosen) {
    uint64_t until = 0;
    bool changes = false;
    for (uint64_t at = 0; at < size; at += sizeof(uint32_t)) {
        const uint64_t length = size - at < sizeof(uint32_t) ? size - at : sizeof(uint32_t);
        uint32_t word = 0;
        memcpy(&word, bytes + at, length);
        word = disturbed_word(word, 2 * at < size);
        for (uint64_t i = 0; i < length; i++) {
            if (at + i == until)
                changes = is_selected(&chosen, at + i, size, &until);
            if (changes)
                bytes[at + i] = word >> 8 * i;
        }
    }
}

void vgpu_lineage_end(vgpu_device *device, const vgpu_work *work) {
    if (!work->lineage_number)
        return;
    vgpu_node *node = vgpu_node_of(device, work);
    node->finished_at = work->clock.seen[node->stream % VGPU_TIMELINES];
    if (node->to_pageable)
        device->lineage->disturbs_delivery = node->kernel && add_read_back(device, node);
    if (node->host_range_count == 0 || !add_read_back(device, node))
        return;
    for (uint32_t i = 0; i < node->host_range_count; i++) {
        const vgpu_range span = node->host_ranges[i];
        const vgpu_region *region = vgpu_region_holding(device, span.address, span.size);
        if (region)
            disturb(vgpu_bytes_in(region, span.address), span.size,
                    (selection){vgpu_stamps_of(device->lineage, region), span.address, UINT32_MAX,
                                vgpu_stamp_of(node, true)});
    }
}

void vgpu_lineage_deliver(vgpu_device *device, const vgpu_region *from, vgpu_range source,
                          uint8_t *buffer) {
    vgpu_lineage *lineage = device->lineage;
    if (lineage && lineage->disturbs_delivery)
        disturb(buffer, source.size,
                (selection){vgpu_stamps_of(lineage, from), source.address, 1, 1});
}

void vgpu_lineage_return(vgpu_device *device, void *result, size_t size) {
    if (device->lineage && add_read_back(device, vgpu_node_of(device, device->queue.running)))
        disturb(result, size, (selection){0});
}

bool vgpu_lineage_disturbs(const vgpu_device *device) {
    for (int group = 0; device->lineage && group < VGPU_READ_BACK_GROUPS; group++)
        if (device->options.disturbed[group])
            return true;
    return false;
}
