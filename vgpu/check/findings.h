// The mistakes found so far. Repeats fold into one finding with a count.
#ifndef VGPU_CHECK_FINDINGS_H
#define VGPU_CHECK_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "check/checks.h"
#include "exec/memory.h"

// Two sightings are one finding when all of this is equal; the order of the places is ignored.
typedef struct {
    vgpu_finding_kind kind;
    vgpu_severity severity;
    const char *cause;    // the usual cause and its cure: a string that is never freed
    vgpu_place places[2]; // the line at fault, then the other line of a pair, if any
} vgpu_finding_key;

typedef struct vgpu_finding {
    vgpu_finding_key key;
    char *message; // about the first sighting
    uint64_t count;
    struct vgpu_finding *next, *previous, *next_in_bucket;
} vgpu_finding;

typedef void vgpu_finding_listener(void *context, const vgpu_finding *finding);

typedef struct {
    vgpu_finding *first, *last, **buckets;
    size_t count, bucket_count;
    vgpu_finding_listener *listener;
    void *listener_context;
} vgpu_findings;

void vgpu_create_findings(vgpu_findings *all);
void vgpu_destroy_findings(vgpu_findings *all);

// Counts a repeat and returns true, or returns false for a finding that is new.
bool vgpu_count_repeat(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t count);

// Adds a finding, or counts it if it is a repeat.
void vgpu_add_finding(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t count,
                      const char *format, ...) __attribute__((format(printf, 4, 5)));

// In the order found.
const vgpu_finding *vgpu_first_finding(const vgpu_checks *checks);

// Has `listener` called after each new finding.
void vgpu_on_finding(vgpu_checks *checks, vgpu_finding_listener *listener, void *context);

const char *vgpu_finding_kind_name(vgpu_finding_kind kind);

typedef struct {
    char text[320];
} vgpu_phrase;

// Such as "`deviceInput` (400 bytes, allocated at line 31)".
vgpu_phrase vgpu_region_phrase(const vgpu_region *region);

#endif
