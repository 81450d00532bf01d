#include "device/lineage/stamps.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/room.h"
#include "exec/memory.h"

// A line's entry is 0 for the common stamp, a stamp, or IS_MIXED with a mixed line's number.
enum { LINE_BYTES = 64 };
#define IS_MIXED (1U << 31)

// A free one holds the next free one's number in its first stamp.
typedef struct vgpu_mixed_line {
    vgpu_stamp stamps[LINE_BYTES];
} mixed_line;

static uint64_t size_of_lines(const vgpu_stamps *stamps) {
    return (stamps->size / LINE_BYTES + 1) * sizeof *stamps->lines;
}

void vgpu_clear_stamps(vgpu_stamps *stamps) {
    vgpu_free_bytes(stamps->lines, size_of_lines(stamps));
    free(stamps->mixed);
    *stamps = (vgpu_stamps){.address = stamps->address, .size = stamps->size};
}

static void set_line(vgpu_stamps *stamps, uint32_t *line, vgpu_stamp stamp) {
    if (*line & IS_MIXED) {
        stamps->mixed[*line & ~IS_MIXED].stamps[0] = stamps->first_free;
        stamps->first_free = (*line & ~IS_MIXED) + 1;
    }
    *line = stamp;
}

static uint32_t take_mixed_line(vgpu_stamps *stamps) {
    if (stamps->first_free) {
        const uint32_t number = stamps->first_free - 1;
        stamps->first_free = stamps->mixed[number].stamps[0];
        return number;
    }
    stamps->mixed = vgpu_with_room(stamps->mixed, stamps->mixed_count + 1, &stamps->mixed_room,
                                   sizeof(mixed_line));
    return stamps->mixed_count++;
}

static void stamp_part_of_line(vgpu_stamps *stamps, uint32_t *line, uint64_t first, uint64_t count,
                               vgpu_stamp stamp) {
    if (!(*line & IS_MIXED)) {
        const vgpu_stamp before = *line ? *line : stamps->common;
        if (before == stamp)
            return;
        const uint32_t number = take_mixed_line(stamps);
        for (int i = 0; i < LINE_BYTES; i++)
            stamps->mixed[number].stamps[i] = before;
        *line = IS_MIXED | number;
    }
    vgpu_stamp *bytes = stamps->mixed[*line & ~IS_MIXED].stamps, differences = 0;
    for (uint64_t i = first; i < first + count; i++)
        bytes[i] = stamp;
    if (bytes[0] != stamp || bytes[LINE_BYTES - 1] != stamp)
        return;
    for (int i = 0; i < LINE_BYTES; i++)
        differences |= bytes[i] ^ stamp;
    if (!differences)
        set_line(stamps, line, stamp);
}

void vgpu_stamp_bytes(vgpu_stamps *stamps, uint64_t start, uint64_t end, vgpu_stamp stamp) {
    if (end - start == stamps->size) {
        vgpu_clear_stamps(stamps);
        stamps->common = stamp;
        return;
    }
    if (!stamps->lines)
        stamps->lines = vgpu_needed(vgpu_zeroed_bytes(size_of_lines(stamps)));
    for (uint64_t count; start < end; start += count) {
        uint32_t *line = &stamps->lines[start / LINE_BYTES];
        count = MIN(end - start, LINE_BYTES - start % LINE_BYTES);
        if (count == LINE_BYTES)
            set_line(stamps, line, stamp);
        else
            stamp_part_of_line(stamps, line, start % LINE_BYTES, count, stamp);
    }
}

static vgpu_stamp stamp_at(const vgpu_stamps *stamps, uint64_t offset) {
    const uint32_t line = stamps->lines[offset / LINE_BYTES];
    if (line & IS_MIXED)
        return stamps->mixed[line & ~IS_MIXED].stamps[offset % LINE_BYTES];
    return line ? line : stamps->common;
}

uint64_t vgpu_run_of_stamp(const vgpu_stamps *stamps, uint64_t start, uint64_t end,
                           vgpu_stamp *stamp) {
    if (!stamps->lines) {
        *stamp = stamps->common;
        return end;
    }
    *stamp = stamp_at(stamps, start);
    while (start < end && stamp_at(stamps, start) == *stamp)
        start += stamps->lines[start / LINE_BYTES] & IS_MIXED ? 1 : LINE_BYTES - start % LINE_BYTES;
    return MIN(start, end);
}
