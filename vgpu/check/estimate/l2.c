#include "check/estimate/l2.h"

#include <math.h>

#include "protocol/rates.h"

// L2 does not replace exactly the oldest line, so lines start to go before it is full, and the last
// are gone only well after. These are shares of what it holds.
static const double FIRST_GO = 0.75, LAST_GO = 1.25;

// `count` if it is absent.
static uint32_t find_array(const vgpu_l2 *l2, uint64_t address) {
    uint32_t i = 0;
    while (i < l2->count && l2->arrays[i].use.address != address)
        i++;
    return i;
}

// A line is taken to be used half-way through its work.
double vgpu_share_not_in_l2(const vgpu_l2 *l2, vgpu_array_use use, double bytes,
                            double work_bytes) {
    const uint32_t i = find_array(l2, use.address);
    if (i == l2->count)
        return 1;
    const __auto_type earlier = &l2->arrays[i];
    // Work on one part of an array does nothing for work on another.
    const bool is_other_part = earlier->bytes + bytes <= (double)use.size &&
                               (use.start >= earlier->use.end || use.end <= earlier->use.start);
    if (is_other_part)
        return 1;
    const double since = (l2->now + work_bytes / 2 - earlier->used_at) / VGPU_RATES.l2_bytes;
    const double still_there = fmin(fmax((LAST_GO - since) / (LAST_GO - FIRST_GO), 0), 1);
    return 1 - still_there * fmin(earlier->bytes / bytes, 1);
}

void vgpu_leave_in_l2(vgpu_l2 *l2, vgpu_array_use use, double bytes, double work_bytes) {
    uint32_t i = find_array(l2, use.address);
    if (i == L2_ARRAYS) {
        i = 0;
        for (uint32_t other = 1; other < L2_ARRAYS; other++)
            i = l2->arrays[other].used_at < l2->arrays[i].used_at ? other : i;
    }
    l2->count += i == l2->count;
    l2->arrays[i].use = use;
    l2->arrays[i].bytes = bytes;
    l2->arrays[i].used_at = l2->now + work_bytes / 2;
}

void vgpu_drop_from_l2(vgpu_l2 *l2, uint64_t address, double bytes) {
    const uint32_t i = find_array(l2, address);
    if (i < l2->count)
        l2->arrays[i].bytes = fmax(l2->arrays[i].bytes - bytes, 0);
}
