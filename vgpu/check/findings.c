#include "check/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/phrases.h"
#include "check/state.h"

enum { FIRST_BUCKETS = 64 };

static bool same_place(vgpu_place a, vgpu_place b) {
    return a.line == b.line && (a.file == b.file || (a.file && b.file && !strcmp(a.file, b.file)));
}

static bool same_lines(const vgpu_finding_key *a, const vgpu_finding_key *b) {
    return a->kind == b->kind &&
           ((same_place(a->places[0], b->places[0]) && same_place(a->places[1], b->places[1])) ||
            (same_place(a->places[0], b->places[1]) && same_place(a->places[1], b->places[0])));
}

// Lines that do harm are not also called harmless.
static bool outranks(const vgpu_finding_key *error, const vgpu_finding_key *warning) {
    return (error->kind == FINDING_RACE || error->kind == FINDING_UNINITIALIZED) &&
           error->severity < warning->severity && same_lines(error, warning);
}

static bool covers(const vgpu_finding_key *known, const vgpu_finding_key *key) {
    const bool same_cause = known->cause == key->cause ||
                            (key->kind == FINDING_RACE && key->severity == SEVERITY_ERROR);
    return outranks(known, key) ||
           (same_cause && known->severity == key->severity && same_lines(known, key));
}

// Keys with the same lines, in either order, share a bucket.
static vgpu_finding **bucket_of(const vgpu_findings *all, const vgpu_finding_key *key) {
    uint64_t hash = key->kind;
    for (size_t i = 0; i < COUNT_OF(key->places); i++) {
        uint64_t mixed = (uint64_t)key->places[i].line * 0x9E3779B97F4A7C15;
        hash += mixed ^ mixed >> 29;
    }
    return &all->buckets[(hash ^ hash >> 32) % all->bucket_count];
}

static void put_in_bucket(vgpu_findings *all, vgpu_finding *finding) {
    vgpu_finding **bucket = bucket_of(all, &finding->key);
    finding->next_in_bucket = *bucket;
    *bucket = finding;
}

static void rehash(vgpu_findings *all, size_t bucket_count) {
    free(all->buckets);
    all->buckets = vgpu_needed(calloc(bucket_count, sizeof(vgpu_finding *)));
    all->bucket_count = bucket_count;
    for (vgpu_finding *finding = all->first; finding; finding = finding->next)
        put_in_bucket(all, finding);
}

void vgpu_create_findings(vgpu_findings *all) {
    rehash(all, FIRST_BUCKETS);
}

static void drop(vgpu_findings *all, vgpu_finding *finding) {
    *(finding->previous ? &finding->previous->next : &all->first) = finding->next;
    *(finding->next ? &finding->next->previous : &all->last) = finding->previous;
    all->count--;
    free(finding->message);
    free(finding);
}

void vgpu_destroy_findings(vgpu_findings *all) {
    for (vgpu_finding *finding = all->first, *next; finding; finding = next) {
        next = finding->next;
        free(finding->message);
        free(finding);
    }
    free(all->buckets);
}

static void drop_outranked(vgpu_findings *all, const vgpu_finding_key *key) {
    for (vgpu_finding **link = bucket_of(all, key); *link;) {
        vgpu_finding *finding = *link;
        if (outranks(key, &finding->key)) {
            *link = finding->next_in_bucket;
            drop(all, finding);
        } else {
            link = &finding->next_in_bucket;
        }
    }
}

static bool count_repeat(vgpu_findings *all, const vgpu_finding_key *key, uint64_t subject,
                         uint64_t count) {
    vgpu_finding *found = *bucket_of(all, key);
    while (found && !(found->subject == subject && covers(&found->key, key)))
        found = found->next_in_bucket;
    if (found)
        found->count += count;
    return found;
}

bool vgpu_count_repeat(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t count) {
    return count_repeat(&checks->findings, key, 0, count);
}

bool vgpu_count_repeat_about(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t subject) {
    return count_repeat(&checks->findings, key, subject, 1);
}

// A barrier that goes wrong makes races, a stray index lands on other threads' elements, and a
// race reads what is not written yet.
static bool is_likelier_root(const vgpu_finding *a, const vgpu_finding *b) {
    static const int RANKS[FINDING_KINDS] = {
        [FINDING_BARRIER] = 0, [FINDING_MISALIGNED] = 1,    [FINDING_OUT_OF_BOUNDS] = 1,
        [FINDING_RACE] = 2,    [FINDING_UNINITIALIZED] = 3, [FINDING_API] = 4,
        [FINDING_LEAK] = 5};
    return a->operation && a->operation == b->operation && a->key.severity == b->key.severity &&
           RANKS[a->key.kind] < RANKS[b->key.kind];
}

static void insert(vgpu_findings *all, vgpu_finding *finding) {
    const bool is_error = finding->key.severity == SEVERITY_ERROR;
    vgpu_finding *previous = is_error ? all->last_error : all->last;
    while (previous && is_likelier_root(finding, previous))
        previous = previous->previous;
    if (is_error && previous == all->last_error)
        all->last_error = finding;
    finding->previous = previous;
    finding->next = previous ? previous->next : all->first;
    *(previous ? &previous->next : &all->first) = finding;
    *(finding->next ? &finding->next->previous : &all->last) = finding;
    put_in_bucket(all, finding);
}

// "allocated at line 9 of a.cu" needs the file's name only in a finding about another file.
static void drop_own_file_name(char *message, vgpu_place place) {
    if (!place.file)
        return;
    const vgpu_phrase name = vgpu_phrase_of(" of %.60s", basename(place.file));
    const size_t length = strlen(name.text);
    for (char *found = message; (found = strstr(found, name.text)); found++)
        if (found[length] == ',' || found[length] == ')')
            memmove(found, found + length, strlen(found + length) + 1);
}

// Takes over the message.
static void add(vgpu_checks *checks, vgpu_finding contents) {
    vgpu_findings *all = &checks->findings;
    drop_own_file_name(contents.message, contents.key.places[0]);
    drop_outranked(all, &contents.key);
    if (all->count++ == all->bucket_count)
        rehash(all, 2 * all->bucket_count);
    vgpu_finding *finding = vgpu_needed(malloc(sizeof *finding));
    *finding = contents;
    finding->operation = checks->history.current ? vgpu_current_operation(checks)->began : 0;
    insert(all, finding);
    if (all->listener)
        all->listener(all->listener_context, finding);
}

void vgpu_add_finding(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t count,
                      const char *format, ...) {
    if (vgpu_count_repeat(checks, key, count))
        return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    vgpu_needed(vasprintf(&message, format, arguments) < 0 ? NULL : message);
    va_end(arguments);
    add(checks, (vgpu_finding){.key = *key, .message = message, .count = count});
}

void vgpu_add_finding_about(vgpu_checks *checks, const vgpu_finding_key *key, uint64_t subject,
                            const char *message) {
    if (!vgpu_count_repeat_about(checks, key, subject))
        add(checks, (vgpu_finding){*key, vgpu_needed(strdup(message)), 1, .subject = subject});
}

const vgpu_finding *vgpu_first_finding(const vgpu_checks *checks) {
    return checks->findings.first;
}

void vgpu_on_finding(vgpu_checks *checks, vgpu_finding_listener *listener, void *context) {
    checks->findings.listener = listener;
    checks->findings.listener_context = context;
}

const char *vgpu_finding_kind_name(vgpu_finding_kind kind) {
    static const char *const NAMES[] = {"out-of-bounds", "misaligned", "race", "barrier",
                                        "uninitialized", "api",        "leak"};
    return NAMES[kind];
}
