#include "program.h"

#include "rig.h"

enum { LOCKS = 2, NAMED_BARRIERS = 16, ROOM_FOR_A_STEP = 32 };

typedef struct {
    program *p;
    uint64_t random;
    int words_used;
    uint32_t named_barriers;
} maker;

static int pick(maker *m, int bound) {
    return (int)random_below(&m->random, bound);
}

static void add(maker *m, event e) {
    m->p->events[m->p->count++] = e;
}

static bool same_block(const program *p, int a, int b) {
    return p->threads[a].block == p->threads[b].block;
}

static bool same_warp(const program *p, int a, int b) {
    return same_block(p, a, b) && p->threads[a].warp == p->threads[b].warp;
}

static void maybe_fence(maker *m, int t) {
    if (pick(m, 4))
        add(m, (event){FENCE, t, .narrow = !pick(m, 4)});
}

static void add_access(maker *m, int t, int word) {
    const event_kind kind = pick(m, 5) ? (pick(m, 2) ? LOAD : STORE) : ADD;
    add(m, (event){kind, t, word, .narrow = kind == ADD && pick(m, 2)});
}

// Most words get few accesses, so that a single missing edge decides whether they race.
static int some_word(maker *m) {
    if (m->words_used == WORDS || (m->words_used && !pick(m, 3)))
        return m->words_used - 1 - pick(m, m->words_used < 8 ? m->words_used : 8);
    return m->words_used++;
}

static void add_flag(maker *m, int from, int to) {
    const int flag = m->p->objects++, second = pick(m, 3) ? from : pick(m, THREADS);
    const bool in_block = same_block(m->p, from, to) && same_block(m->p, second, to);
    const bool counts = second != from;
    maybe_fence(m, from);
    int style = counts ? ATOMIC : pick(m, 4);
    add(m, (event){SET, from, flag, style, .narrow = in_block && style != VOLATILE && pick(m, 2)});
    if (counts) {
        maybe_fence(m, second);
        add(m, (event){SET, second, flag, ATOMIC, .narrow = false});
    }
    style = pick(m, 4);
    add(m, (event){WAIT, to, flag, style, in_block && style != VOLATILE && pick(m, 2), 1 + counts});
    maybe_fence(m, to);
}

static void add_locked_access(maker *m, int t, int lock, int word) {
    add(m, (event){LOCK, t, lock, .narrow = false});
    maybe_fence(m, t);
    add_access(m, t, word);
    maybe_fence(m, t);
    add(m, (event){UNLOCK, t, lock, .narrow = false});
}

static int threads_in_warp_of(const program *p, int t) {
    int count = 0;
    for (int other = 0; other < THREADS; other++)
        count += same_warp(p, t, other);
    return count;
}

// One that both threads take part in. They are in one block.
static void add_barrier(maker *m, int a, int b) {
    const program *p = m->p;
    const int barrier = m->p->objects++;
    barrier_style style = OF_BLOCK;
    uint32_t value = 0;
    if (same_warp(p, a, b) && pick(m, 4)) {
        style = pick(m, 3) ? OF_LANES : OF_WARP;
        value = style == OF_WARP ? ~0U : 1U << p->threads[a].lane | 1U << p->threads[b].lane;
    } else if (!same_warp(p, a, b) && m->named_barriers + 1 < NAMED_BARRIERS && pick(m, 2)) {
        style = OF_WARPS;
        value = ++m->named_barriers;
    }
    const bool only_arrives = style == OF_WARPS && threads_in_warp_of(p, a) == 1 && pick(m, 2);
    for (int t = 0; t < THREADS; t++) {
        const bool takes_part = style == OF_BLOCK   ? same_block(p, t, a)
                                : style == OF_LANES ? t == a || t == b
                                                    : same_warp(p, t, a) || same_warp(p, t, b);
        if (takes_part)
            add(m, (event){BARRIER, t, barrier, only_arrives && t == a ? ARRIVAL : style,
                           .value = value});
    }
}

// Something that may order `from` before `to`, perhaps by way of a third thread.
static void add_link(maker *m, int from, int to) {
    if (same_block(m->p, from, to) && pick(m, 2))
        add_barrier(m, from, to);
    else if (pick(m, 8))
        add_flag(m, from, to);
}

void make_program(program *p, uint64_t seed) {
    maker m = {p, seed * 0x9E3779B97F4A7C15, 0, 0};
    *p = (program){.objects = LOCKS};
    for (int t = 0; t < THREADS; t++)
        p->threads[t] = (thread){pick(&m, 2) ? 1 : pick(&m, BLOCKS),
                                 pick(&m, 2) ? 1 : pick(&m, WARPS), (5 * t + 3) % 32};
    const int length = 30 + pick(&m, MOST_EVENTS - ROOM_FOR_A_STEP - 30);
    while (p->count < length) {
        const int a = pick(&m, THREADS), b = pick(&m, THREADS), c = pick(&m, THREADS);
        const int word = some_word(&m), lock = pick(&m, LOCKS);
        if (!pick(&m, 5)) {
            add_locked_access(&m, a, lock, word);
            add_locked_access(&m, b, lock, word);
            continue;
        }
        add_access(&m, a, word);
        if (pick(&m, 2)) {
            if (!pick(&m, 3))
                maybe_fence(&m, a);
            add_link(&m, a, c);
            add_link(&m, c, b);
        } else {
            add_link(&m, a, b);
        }
        add_access(&m, b, word);
    }
}

static void print_flag_access(FILE *out, const event *e, int number) {
    const char *scope = e->narrow ? "cta" : "gpu";
    const int at = FLAGS_AT + 4 * e->object;
    if (e->kind == WAIT)
        fprintf(out, "SPIN%d:\n", number);
    if (e->style == VOLATILE && e->kind == SET)
        fprintf(out, "st.volatile.global.u32 [%%base+%d], 1;\n", at);
    else if (e->style == VOLATILE)
        fprintf(out, "ld.volatile.global.u32 %%e%d, [%%base+%d];\n", number, at);
    else if (e->style == ATOMIC && e->kind == SET)
        fprintf(out, "red.global.%s.add.u32 [%%base+%d], 1;\n", scope, at);
    else if (e->style == ATOMIC)
        fprintf(out, "atom.global.%s.add.u32 %%e%d, [%%base+%d], 0;\n", scope, number, at);
    else if (e->kind == SET)
        fprintf(out, "st.%s.%s.global.u32 [%%base+%d], 1;\n",
                e->style == RELAXED ? "relaxed" : "release", scope, at);
    else
        fprintf(out, "ld.%s.%s.global.u32 %%e%d, [%%base+%d];\n",
                e->style == RELAXED ? "relaxed" : "acquire", scope, number, at);
    if (e->kind == WAIT)
        fprintf(out, "setp.ne.u32 %%p%d, %%e%d, %u;\n@%%p%d bra SPIN%d;\n", number, number,
                e->value, number, number);
}

static void print_event(FILE *out, const event *e, int number) {
    const char *space = e->object % 2 ? "shared" : "global", *scope = e->narrow ? "cta" : "gpu";
    const char *base = e->object % 2 ? "tile" : "%base";
    fprintf(out, ".loc 1 %d 1\n", e->kind <= ADD ? e->object + 1 : WORDS + 1);
    switch (e->kind) {
    case LOAD:
        fprintf(out, "ld.%s.u32 %%e%d, [%s+%d];\n", space, number, base, 4 * e->object);
        break;
    case STORE:
        fprintf(out, "st.%s.u32 [%s+%d], %%id;\n", space, base, 4 * e->object);
        break;
    case ADD:
        fprintf(out, "red.%s.%s.add.u32 [%s+%d], 1;\n", space, scope, base, 4 * e->object);
        break;
    case FENCE:
        fprintf(out, "fence.sc.%s;\n", scope);
        break;
    case SET:
    case WAIT:
        print_flag_access(out, e, number);
        break;
    case LOCK:
        fprintf(out, "SPIN%d:\natom.global.cas.b32 %%e%d, [%%base+%d], 0, 1;\n", number, number,
                FLAGS_AT + 4 * e->object);
        fprintf(out, "setp.ne.u32 %%p%d, %%e%d, 0;\n@%%p%d bra SPIN%d;\n", number, number, number,
                number);
        fprintf(out, "mov.u32 %%time, %%clock;\n");
        break;
    case UNLOCK:
        fprintf(out, "atom.global.exch.b32 %%e%d, [%%base+%d], 0;\n", number,
                FLAGS_AT + 4 * e->object);
        fprintf(out, "st.global.u32 [%%base+%d], %%time;\n", TIMES_AT + 4 * number);
        break;
    case BARRIER:
        if (e->style == OF_BLOCK)
            fprintf(out, "barrier.sync 0;\n");
        else if (e->style == OF_WARP || e->style == OF_LANES)
            fprintf(out, "bar.warp.sync %u;\n", e->value);
        else
            fprintf(out, "barrier.%s %u, 64;\n", e->style == ARRIVAL ? "arrive" : "sync", e->value);
    }
}

char *ptx_of(const program *p) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out,
            ".entry k(.param .u64 memory) {\n.shared .align 4 .b8 tile[%d];\n"
            ".reg .b64 %%base;\n.reg .b32 %%id, %%block, %%time, %%e<%d>;\n"
            ".reg .pred %%mine, %%p<%d>;\nld.param.u64 %%base, [memory];\nmov.u32 %%id, %%tid.x;\n"
            "mov.u32 %%block, %%ctaid.x;\nmad.lo.u32 %%id, %%block, 1000, %%id;\n",
            4 * WORDS, MOST_EVENTS, MOST_EVENTS);
    for (int t = 0; t < THREADS; t++)
        fprintf(out, "setp.eq.u32 %%mine, %%id, %d;\n@%%mine bra THREAD%d;\n",
                1000 * p->threads[t].block + 32 * p->threads[t].warp + p->threads[t].lane, t);
    for (int t = 0; t < THREADS; t++) {
        fprintf(out, "ret;\nTHREAD%d:\n", t);
        for (int i = 0; i < p->count; i++)
            if (p->events[i].thread == t)
                print_event(out, &p->events[i], i);
    }
    fprintf(out, "ret;\n}\n");
    fclose(out);
    return text;
}
