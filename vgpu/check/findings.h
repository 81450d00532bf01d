// The mistakes found so far. Repeats fold into one finding with a count.
#ifndef VGPU_CHECK_FINDINGS_H
#define VGPU_CHECK_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "check/checks.h"
#include "exec/memory.h"

// Two sightings are one finding when all of this is equal. The order of the places is ignored, and
// so is the cause of a race that is an error.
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
    uint64_t subject;   // tells apart findings with one key
    uint32_t operation; // in which it was found
    struct vgpu_finding *next, *previous, *next_in_bucket;
} vgpu_finding;

typedef void vgpu_finding_listener(void *context, const vgpu_finding *finding);

typedef struct {
    vgpu_finding *first, *last_error, *last, **buckets;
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

// As those two, for one of several findings that have the same key.
bool vgpu_count_repeat_about(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t subject);
void vgpu_add_finding_about(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t subject,
                            const char *message);

// Errors come before warnings, and the likeliest root cause first: the earliest operation's, and
// within one operation the kinds that bring on the others.
const vgpu_finding *vgpu_first_finding(const vgpu_checks *checks);

// Has `listener` called after each new finding.
void vgpu_on_finding(vgpu_checks *checks, vgpu_finding_listener *listener, void *context);

const char *vgpu_finding_kind_name(vgpu_finding_kind kind);

typedef struct {
    char text[480];
} vgpu_phrase;

// Such as "`deviceInput` (400 bytes, allocated at line 31)".
vgpu_phrase vgpu_region_phrase(const vgpu_region *region);

#endif
