#include <search.h>

#include "device/state.h"

typedef struct vgpu_arrival {
    vgpu_range range; // first, so that an arrival can be compared as a range
    uint8_t *to;
    TAILQ_ENTRY(vgpu_arrival) link;
    uint32_t timeline, finished_at;
    uint8_t bytes[];
} arrival;

// Ranges that overlap are equal.
static int compare(const void *a, const void *b) {
    const vgpu_range *left = a, *right = b;
    return (left->address >= right->address + right->size) -
           (right->address >= left->address + left->size);
}

static void land(vgpu_arrivals *arrivals, arrival *held) {
    memcpy(held->to, held->bytes, held->range.size);
    tdelete(held, &arrivals->by_address, compare);
    TAILQ_REMOVE(&arrivals->by_timeline[held->timeline], held, link);
    free(held);
}

void vgpu_land_overlapping(vgpu_device *device, vgpu_range bytes) {
    vgpu_arrivals *arrivals = &device->arrivals;
    for (arrival **found;
         arrivals->by_address && (found = tfind(&bytes, &arrivals->by_address, compare));)
        land(arrivals, *found);
}

void vgpu_hold_back(vgpu_device *device, const vgpu_work *work, const vgpu_region *region,
                    vgpu_range to, const uint8_t *bytes) {
    vgpu_arrivals *arrivals = &device->arrivals;
    vgpu_land_overlapping(device, to);
    uint32_t timeline = work->stream->number % VGPU_TIMELINES;
    arrival *held = vgpu_needed(malloc(sizeof *held + to.size));
    *held = (arrival){.range = to,
                      .to = region->bytes + (to.address - region->address),
                      .timeline = timeline,
                      .finished_at = work->clock.seen[timeline]};
    memcpy(held->bytes, bytes, to.size);
    vgpu_needed(tsearch(held, &arrivals->by_address, compare));
    if (TAILQ_EMPTY(&arrivals->by_timeline[timeline]))
        TAILQ_INIT(&arrivals->by_timeline[timeline]);
    TAILQ_INSERT_TAIL(&arrivals->by_timeline[timeline], held, link);
}

void vgpu_land_awaited(vgpu_device *device) {
    vgpu_arrivals *arrivals = &device->arrivals;
    for (int i = 0; arrivals->by_address && i < VGPU_TIMELINES; i++) {
        for (arrival *held = TAILQ_FIRST(&arrivals->by_timeline[i]), *next;
             held && held->finished_at <= device->queue.host.seen[i]; held = next) {
            next = TAILQ_NEXT(held, link);
            land(arrivals, held);
        }
    }
}

bool vgpu_has_no_arrivals(void *context) {
    return !((const vgpu_device *)context)->arrivals.by_address;
}

void vgpu_drop_arrivals(vgpu_device *device) {
    tdestroy(device->arrivals.by_address, free);
    device->arrivals = (vgpu_arrivals){0};
}
