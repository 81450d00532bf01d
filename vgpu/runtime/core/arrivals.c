#include "runtime/core/arrivals.h"

#include "runtime/core/call.h"

typedef struct arrival {
    struct arrival *next;
    uintptr_t start, end;
    vgpu_clock done;
    vgpu_place issued_at;
    uint8_t bytes[];
} arrival;

typedef struct {
    uintptr_t start, end;
} span;

// In the order of issue.
static arrival *first;
static arrival **last = &first;

// Covers every arrival, so that most device work is cleared without a search.
static span hull = {UINTPTR_MAX, 0};

void vgpu_hold_back(uint8_t *to, const uint8_t *bytes, size_t size, const vgpu_clock *done) {
    arrival *held = vgpu_needed(malloc(sizeof *held + size));
    *held = (arrival){NULL, (uintptr_t)to, (uintptr_t)to + size, *done, vgpu_call_place()};
    memcpy(held->bytes, bytes, size);
    *last = held;
    last = &held->next;
    hull.start = held->start < hull.start ? held->start : hull.start;
    hull.end = held->end > hull.end ? held->end : hull.end;
}

static void deliver_if(bool (*due)(const arrival *held, const void *test), const void *test) {
    for (last = &first; *last;) {
        arrival *held = *last;
        if (due(held, test)) {
            memcpy((void *)held->start, held->bytes, held->end - held->start);
            *last = held->next;
            free(held);
        } else {
            last = &held->next;
        }
    }
    if (!first)
        hull = (span){UINTPTR_MAX, 0};
}

static bool is_awaited(const arrival *held, const void *host) {
    for (int i = 0; i < VGPU_TIMELINES; i++)
        if (held->done.seen[i] > ((const vgpu_clock *)host)->seen[i])
            return false;
    return true;
}

void vgpu_deliver_awaited(const vgpu_clock *host) {
    deliver_if(is_awaited, host);
}

static bool overlaps(const arrival *held, const void *bytes) {
    return held->start < ((const span *)bytes)->end && ((const span *)bytes)->start < held->end;
}

void vgpu_deliver_for_device(const vgpu_region *region, uint64_t offset, uint64_t size) {
    uintptr_t base = (uintptr_t)region->bytes;
    span used = {base + offset, base + offset + size};
    if (used.end <= hull.start || hull.end <= used.start)
        return;
    const arrival *held = first;
    while (held && !overlaps(held, &used))
        held = held->next;
    // All of the region's copies arrive together, since they may overwrite each other.
    if (held)
        deliver_if(overlaps, &(span){base, base + region->size});
}

void vgpu_report_unawaited_copies(void) {
    vgpu_finding_key key = {
        .kind = FINDING_RACE,
        .severity = SEVERITY_WARNING,
        .cause = "Until the host waits, the pinned memory may still hold its old values. Call "
                 "cudaStreamSynchronize or cudaDeviceSynchronize before reading it."};
    for (const arrival *held = first; held; held = held->next) {
        key.places[0] = held->issued_at;
        vgpu_add_finding(&key, 1,
                         "The program began to clean up without having waited for this "
                         "asynchronous copy to the host.");
    }
}
