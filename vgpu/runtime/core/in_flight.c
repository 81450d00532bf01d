#include "runtime/core/in_flight.h"

#include <sys/param.h>

#include "runtime/core/call.h"
#include "runtime/core/pointers.h"

typedef struct {
    uintptr_t start, end;
} span;

typedef struct flight {
    struct flight *next;
    span pinned;
    vgpu_clock done;
    vgpu_place issued_at;
    uint64_t digest; // of a source
    uint8_t bytes[]; // of an arrival
} flight;

typedef struct {
    flight *first;
    span hull; // covers them all, so that most device work is cleared without a search
} flights;

// Arrivals never overlap, so their order does not matter and they hold no more than is pinned.
static flights arrivals, sources;

static void widen_hull(flights *list, span by) {
    bool empty = list->hull.start == list->hull.end;
    list->hull = empty ? by : (span){MIN(list->hull.start, by.start), MAX(list->hull.end, by.end)};
}

static flight *add(flights *list, const uint8_t *pinned, size_t size, const vgpu_clock *done,
                   size_t room) {
    flight *added = vgpu_needed(malloc(sizeof *added + room));
    span bytes = {(uintptr_t)pinned, (uintptr_t)pinned + size};
    *added = (flight){list->first, bytes, *done, vgpu_call_place(), 0};
    widen_hull(list, bytes);
    return list->first = added;
}

// Lands and removes each flight that is due.
static void land_if(flights *list, bool (*due)(const flight *, const void *), const void *test,
                    void (*land)(const flight *)) {
    list->hull = (span){0, 0};
    for (flight **link = &list->first, *each; (each = *link);) {
        if (!due(each, test)) {
            widen_hull(list, each->pinned);
            link = &each->next;
            continue;
        }
        land(each);
        *link = each->next;
        free(each);
    }
}

static uint64_t digest_of(span bytes) {
    uint64_t digest = 0;
    for (uintptr_t at = bytes.start; at < bytes.end; at += sizeof digest) {
        uint64_t word = 0;
        if (bytes.end - at >= sizeof word)
            memcpy(&word, (const void *)at, sizeof word);
        else
            memcpy(&word, (const void *)at, bytes.end - at);
        digest = (digest ^ digest >> 32 ^ word) * 0x9e3779b97f4a7c15;
    }
    return digest;
}

void vgpu_hold_back(uint8_t *to, const uint8_t *bytes, size_t size, const vgpu_clock *done) {
    memcpy(add(&arrivals, to, size, done, size)->bytes, bytes, size);
}

void vgpu_watch_source(const uint8_t *from, size_t size, const vgpu_clock *done) {
    flight *source = add(&sources, from, size, done, 0);
    source->digest = digest_of(source->pinned);
}

static void deliver(const flight *arrival) {
    memcpy((void *)arrival->pinned.start, arrival->bytes,
           arrival->pinned.end - arrival->pinned.start);
}

static void check_unchanged(const flight *source) {
    vgpu_finding_key key = {
        FINDING_RACE,
        SEVERITY_ERROR,
        "The call returns before the copy is made, so a card may copy the new values. Wait for the "
        "stream or an event before reusing the buffer, or give each piece a place of its own.",
        {source->issued_at}};
    const vgpu_region *region = vgpu_live_region_of((const void *)source->pinned.start);
    if (region && digest_of(source->pinned) != source->digest)
        vgpu_add_finding(&key, 1,
                         "The host changed %s without having waited for this copy to read it.",
                         vgpu_region_phrase(region).text);
}

static bool is_awaited(const flight *copy, const void *host) {
    for (int i = 0; i < VGPU_TIMELINES; i++)
        if (copy->done.seen[i] > ((const vgpu_clock *)host)->seen[i])
            return false;
    return true;
}

void vgpu_land_awaited(const vgpu_clock *host) {
    land_if(&sources, is_awaited, host, check_unchanged);
    land_if(&arrivals, is_awaited, host, deliver);
}

static bool meet(span a, span b) {
    return a.start < b.end && b.start < a.end;
}

static bool overlaps(const flight *copy, const void *bytes) {
    return meet(copy->pinned, *(const span *)bytes);
}

// A source that the device is about to change is checked now, while the host alone can have.
void vgpu_prepare_pinned(const uint8_t *bytes, size_t size, bool writes) {
    span used = {(uintptr_t)bytes, (uintptr_t)bytes + size};
    if (writes && meet(sources.hull, used))
        land_if(&sources, overlaps, &used, check_unchanged);
    if (meet(arrivals.hull, used))
        land_if(&arrivals, overlaps, &used, deliver);
}

void vgpu_report_unawaited_copies(void) {
    vgpu_finding_key key = {
        .kind = FINDING_RACE,
        .severity = SEVERITY_WARNING,
        .cause = "Until the host waits, the pinned memory may still hold its old values. Call "
                 "cudaStreamSynchronize or cudaDeviceSynchronize before reading it."};
    for (const flight *arrival = arrivals.first; arrival; arrival = arrival->next) {
        key.places[0] = arrival->issued_at;
        vgpu_add_finding(&key, 1,
                         "The program began to clean up without having waited for this "
                         "asynchronous copy to the host.");
    }
}
