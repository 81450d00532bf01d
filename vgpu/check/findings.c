#include "check/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

static vgpu_finding *first, *latest_seen;
static void (*on_new)(const vgpu_finding *finding);

static bool same_place(vgpu_place a, vgpu_place b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && !strcmp(a.file, b.file)));
}

static bool same_lines(const vgpu_finding_key *a, const vgpu_finding_key *b) {
    return a->kind == b->kind &&
           ((same_place(a->places[0], b->places[0]) && same_place(a->places[1], b->places[1])) ||
            (same_place(a->places[0], b->places[1]) && same_place(a->places[1], b->places[0])));
}

// Lines that race harmfully are not also called harmless where their values happen to agree.
static bool outranks(const vgpu_finding_key *error, const vgpu_finding_key *warning) {
    return error->kind == FINDING_RACE && error->severity < warning->severity &&
           same_lines(error, warning);
}

static bool covers(const vgpu_finding_key *known, const vgpu_finding_key *key) {
    return outranks(known, key) || (known->cause == key->cause &&
                                    known->severity == key->severity && same_lines(known, key));
}

// Gives the end of the list.
static vgpu_finding **drop_outranked(const vgpu_finding_key *key) {
    vgpu_finding **link = &first;
    while (*link) {
        vgpu_finding *finding = *link;
        if (outranks(key, &finding->key)) {
            *link = finding->next;
            free(finding->message);
            free(finding);
        } else {
            link = &finding->next;
        }
    }
    return link;
}

bool vgpu_count_repeat(const vgpu_finding_key *key, uint64_t count) {
    vgpu_finding *found = latest_seen;
    if (!found || !covers(&found->key, key))
        for (found = first; found && !covers(&found->key, key);)
            found = found->next;
    if (!found)
        return false;
    found->count += count;
    latest_seen = found;
    return true;
}

void vgpu_add_finding(const vgpu_finding_key *key, uint64_t count, const char *format, ...) {
    if (vgpu_count_repeat(key, count))
        return;
    vgpu_finding *finding = vgpu_needed(calloc(1, sizeof *finding));
    va_list arguments;
    va_start(arguments, format);
    vgpu_needed(vasprintf(&finding->message, format, arguments) < 0 ? NULL : finding);
    va_end(arguments);
    finding->key = *key;
    finding->count = count;
    *drop_outranked(key) = latest_seen = finding;
    if (on_new)
        on_new(finding);
}

const vgpu_finding *vgpu_first_finding(void) {
    return first;
}

void vgpu_on_finding(void (*listener)(const vgpu_finding *finding)) {
    on_new = listener;
}

const char *vgpu_finding_kind_name(vgpu_finding_kind kind) {
    static const char *const NAMES[] = {"out-of-bounds", "misaligned", "race", "barrier",
                                        "uninitialized", "api",        "leak"};
    return NAMES[kind];
}
