#include "runtime/core/in_flight.h"

#include <search.h>
#include <sys/queue.h>

#include "runtime/core/pointers.h"

typedef struct {
    uintptr_t start, end;
} span;

typedef struct flight {
    span pinned; // first, so that a flight can be compared as a span
    TAILQ_ENTRY(flight) links;
    uint32_t timeline, done;
    vgpu_place issued_at;
    uint64_t digest; // of a source
    uint8_t bytes[]; // of an arrival
} flight;

// They never overlap: a new one lands those that it would, which also bounds their memory.
typedef struct {
    void (*land)(const flight *copy);
    void *by_address;
    TAILQ_HEAD(, flight) by_timeline[VGPU_TIMELINES];
} flights;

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
        vgpu_add_finding(vgpu_the_checks, &key, 1,
                         "The host changed %s without having waited for this copy to read it.",
                         vgpu_region_phrase(region).text);
}

static flights arrivals = {.land = deliver}, sources = {.land = check_unchanged};

// Spans that overlap are equal.
static int compare(const void *a, const void *b) {
    const span *left = a, *right = b;
    return (left->start >= right->end) - (right->start >= left->end);
}

static void land(flights *all, flight *copy) {
    all->land(copy);
    tdelete(copy, &all->by_address, compare);
    TAILQ_REMOVE(&all->by_timeline[copy->timeline], copy, links);
    free(copy);
}

static void land_overlapping(flights *all, span bytes) {
    for (flight **found; (found = tfind(&bytes, &all->by_address, compare));)
        land(all, *found);
}

static void land_awaited(flights *all, const vgpu_clock *host) {
    for (int i = 0; all->by_address && i < VGPU_TIMELINES; i++)
        for (flight *copy = TAILQ_FIRST(&all->by_timeline[i]), *next;
             copy && copy->done <= host->seen[i]; copy = next) {
            next = TAILQ_NEXT(copy, links);
            land(all, copy);
        }
}

static span span_of(const uint8_t *bytes, size_t size) {
    return (span){(uintptr_t)bytes, (uintptr_t)bytes + size};
}

static flight *add(flights *all, span pinned, const vgpu_stream *stream, size_t room) {
    land_overlapping(all, pinned);
    uint32_t timeline = stream->number % VGPU_TIMELINES;
    flight *copy = vgpu_needed(malloc(sizeof *copy + room));
    *copy = (flight){.pinned = pinned,
                     .timeline = timeline,
                     .done = stream->clock.seen[timeline],
                     .issued_at = vgpu_call_place()};
    vgpu_needed(tsearch(copy, &all->by_address, compare));
    if (TAILQ_EMPTY(&all->by_timeline[timeline]))
        TAILQ_INIT(&all->by_timeline[timeline]);
    TAILQ_INSERT_TAIL(&all->by_timeline[timeline], copy, links);
    return copy;
}

void vgpu_hold_back(uint8_t *to, const uint8_t *bytes, size_t size, const vgpu_stream *stream) {
    memcpy(add(&arrivals, span_of(to, size), stream, size)->bytes, bytes, size);
}

void vgpu_watch_source(const uint8_t *from, size_t size, const vgpu_stream *stream) {
    flight *source = add(&sources, span_of(from, size), stream, 0);
    source->digest = digest_of(source->pinned);
}

void vgpu_land_awaited(const vgpu_clock *host) {
    land_awaited(&sources, host);
    land_awaited(&arrivals, host);
}

// A source that the device is about to change is checked now, while the host alone can have.
void vgpu_prepare_pinned(const uint8_t *bytes, size_t size, bool writes) {
    if (writes)
        land_overlapping(&sources, span_of(bytes, size));
    land_overlapping(&arrivals, span_of(bytes, size));
}

void vgpu_report_unawaited_copies(void) {
    vgpu_finding_key key = {
        .kind = FINDING_RACE,
        .severity = SEVERITY_WARNING,
        .cause = "Until the host waits, the pinned memory may still hold its old values. Call "
                 "cudaStreamSynchronize or cudaDeviceSynchronize before reading it."};
    const flight *arrival;
    for (int i = 0; i < VGPU_TIMELINES; i++)
        TAILQ_FOREACH(arrival, &arrivals.by_timeline[i], links) {
            key.places[0] = arrival->issued_at;
            vgpu_add_finding(vgpu_the_checks, &key, 1,
                             "The program began to clean up without having waited for this "
                             "asynchronous copy to the host.");
        }
}
