// The race checker must agree, word by word, with an oracle that knows nothing of clocks: it
// applies the rules of docs/findings.md to every pair of events of a random program, until nothing
// changes.
#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "rig.h"

enum { PROGRAMS = 1000 };

// before[b][a]: event a precedes event b.
typedef bool relation[MOST_EVENTS][MOST_EVENTS];

typedef struct {
    const program *p;
    const uint32_t *times; // at which each UNLOCK's thread held the lock
    relation by_barriers;  // and program order
    relation causality;
} oracle;

static const event *at(const oracle *o, int i) {
    return &o->p->events[i];
}

static int block_of(const oracle *o, int i) {
    return o->p->threads[at(o, i)->thread].block;
}

static bool include(bool *into, const bool *from) {
    bool changed = false;
    for (int i = 0; i < MOST_EVENTS; i++) {
        changed |= from[i] && !into[i];
        into[i] |= from[i];
    }
    return changed;
}

// A barrier's own event stands for leaving it, so what precedes it is what came before the others'.
static void order_by_barriers(oracle *o) {
    const int count = o->p->count;
    for (int b = 0; b < count; b++) {
        for (int meeting = 0; meeting < count; meeting++) {
            const bool meets = at(o, b)->kind == BARRIER && at(o, b)->style != ARRIVAL &&
                               at(o, meeting)->kind == BARRIER &&
                               at(o, meeting)->object == at(o, b)->object;
            for (int a = 0; a < meeting && (meets || meeting == b); a++) {
                if (at(o, a)->thread == at(o, meeting)->thread) {
                    o->by_barriers[b][a] = true;
                    include(o->by_barriers[b], o->by_barriers[a]);
                }
            }
        }
    }
}

// The other end of the critical section that a LOCK or UNLOCK belongs to.
static int nearest(const oracle *o, int i, event_kind kind) {
    while (at(o, i)->kind != kind)
        i += kind == UNLOCK ? 1 : -1;
    return i;
}

static bool observes(const oracle *o, int read, int write) {
    const event *r = at(o, read), *w = at(o, write);
    if (r->kind == WAIT)
        return w->kind == SET && w->object == r->object;
    return r->kind == LOCK && (w->kind == LOCK || w->kind == UNLOCK) && w->object == r->object &&
           o->times[nearest(o, write, UNLOCK)] < o->times[nearest(o, read, UNLOCK)];
}

// Whether `x` lies in the critical section that `write` ends, with no acquiring fence before it.
static bool is_exposed(const oracle *o, int x, int write, bool across_blocks) {
    if (at(o, write)->kind != UNLOCK || x > write || x < nearest(o, write, LOCK))
        return false;
    return at(o, x - 1)->kind != FENCE || (across_blocks && at(o, x - 1)->narrow);
}

// Adds the edges of one observed write. Returns whether any is new.
static bool synchronise(oracle *o, int write, int read) {
    const int count = o->p->count;
    const bool across = block_of(o, write) != block_of(o, read);
    bool released[MOST_EVENTS] = {0}, changed = false;
    for (int f = 0; f < count; f++) {
        const bool is_fence = at(o, f)->kind == FENCE && o->by_barriers[write][f];
        const bool is_own = f == write && at(o, f)->kind == SET && at(o, f)->style == ORDERING;
        if ((is_fence || is_own) && !(across && at(o, f)->narrow))
            for (int x = 0; x < count; x++)
                released[x] |=
                    o->causality[f][x] && at(o, x)->kind <= ADD && !is_exposed(o, x, write, across);
    }
    for (int f = 0; f < count; f++) {
        const bool is_fence = at(o, f)->kind == FENCE && o->by_barriers[f][read];
        const bool is_own = f == read && at(o, f)->kind == WAIT && at(o, f)->style != RELAXED;
        if ((is_fence || is_own) && !(across && at(o, f)->narrow))
            changed |= include(o->causality[f], released);
    }
    return changed;
}

static void order_by_causality(oracle *o) {
    const int count = o->p->count;
    memcpy(o->causality, o->by_barriers, sizeof o->causality);
    for (bool changed = true; changed;) {
        changed = false;
        for (int read = 0; read < count; read++)
            for (int write = 0; write < count; write++)
                if (observes(o, read, write))
                    changed |= synchronise(o, write, read);
        for (int b = 0; b < count; b++)
            for (int a = 0; a < count; a++)
                if (o->by_barriers[b][a])
                    changed |= include(o->causality[b], o->causality[a]);
    }
}

static bool race(const oracle *o, int i, int j) {
    const event *a = at(o, i), *b = at(o, j);
    const bool across = block_of(o, i) != block_of(o, j), in_shared_memory = a->object % 2;
    if (a->kind > ADD || b->kind > ADD || a->object != b->object || a->thread == b->thread ||
        (in_shared_memory && across) || (a->kind == LOAD && b->kind == LOAD))
        return false;
    if (a->kind == ADD && b->kind == ADD && !(across && (a->narrow || b->narrow)))
        return false;
    return !o->causality[i][j] && !o->causality[j][i];
}

// Whether a barrier of the read's block and then a flag stored there may have ended it (flags.h).
static bool may_have_finished(const oracle *o, int read) {
    for (int i = 0; i < o->p->count && at(o, read)->kind == LOAD; i++)
        if (at(o, i)->kind == SET && at(o, i)->style != ATOMIC && o->by_barriers[i][read] &&
            block_of(o, i) == block_of(o, read))
            for (int between = read; between < i; between++)
                if (at(o, between)->kind == BARRIER && block_of(o, between) == block_of(o, read) &&
                    (at(o, between)->style == OF_BLOCK || at(o, between)->style == OF_WARPS))
                    return true;
    return false;
}

// A word remembers two loads and two atomics, so with more of either a race may be missed.
static bool is_remembered(const oracle *o, int word) {
    int counts[ADD + 1] = {0};
    for (int i = 0; i < o->p->count; i++)
        if (at(o, i)->kind <= ADD && at(o, i)->object == word)
            counts[at(o, i)->kind]++;
    return counts[LOAD] <= 2 && counts[ADD] <= 2;
}

typedef struct {
    int racing, ordered, excusable, failures;
} totals;

static void compare(const oracle *o, uint64_t found, uint64_t seed, totals *sums) {
    uint64_t may_race = 0, must_race = 0, used = 0;
    for (int i = 0; i < o->p->count; i++) {
        used |= at(o, i)->kind <= ADD ? 2ULL << at(o, i)->object : 0;
        for (int j = 0; j < i; j++) {
            if (!race(o, i, j))
                continue;
            may_race |= 2ULL << at(o, i)->object;
            const bool across = block_of(o, i) != block_of(o, j);
            if (is_remembered(o, at(o, i)->object) &&
                !((across || at(o, i)->object % 2 == 0) &&
                  (may_have_finished(o, i) || may_have_finished(o, j))))
                must_race |= 2ULL << at(o, i)->object;
        }
    }
    sums->racing += __builtin_popcountll(must_race);
    sums->ordered += __builtin_popcountll(used & ~may_race);
    sums->excusable += __builtin_popcountll(may_race & ~must_race);
    if (found & ~may_race || must_race & ~found) {
        printf("seed %lu: false alarms at lines %#lx, misses at lines %#lx\n", seed,
               found & ~may_race, must_race & ~found);
        sums->failures++;
    }
}

// With an argument, prints that seed's PTX.
int main(int argc, char **argv) {
    static program p;
    static oracle o;
    totals sums = {0};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        make_program(&p, seed);
        char *ptx = ptx_of(&p);
        if (argc > 1 && strtoull(argv[1], NULL, 10) == seed)
            puts(ptx);
        rig r = open_rig(ptx, MEMORY_BYTES);
        if (!run_to_the_end(&r, BLOCKS, 32 * WARPS)) {
            printf("seed %lu: the kernel did not finish\n", seed);
            sums.failures++;
        }
        memset(&o, 0, sizeof o);
        o.p = &p;
        o.times = (const uint32_t *)(r.memory->bytes + TIMES_AT);
        order_by_barriers(&o);
        order_by_causality(&o);
        compare(&o, racing_lines(&r), seed, &sums);
        close_rig(&r);
        free(ptx);
    }
    printf("%d words race, %d do not, and %d may go either way\n", sums.racing, sums.ordered,
           sums.excusable);
    return sums.failures || sums.racing < PROGRAMS || sums.ordered < PROGRAMS;
}
