// Random kernels whose blocks all make the same sound accesses to shared memory, apart from one
// late block. Its change may bring a race, a read of unwritten memory, a stray access or nothing.
#include "dispatch.h"

enum { PROGRAMS = 500, STEPS = 12, WORDS = 160, ODD_BLOCK = BLOCKS - 3 };

typedef enum { LOAD, STORE, BARRIER, WARP_BARRIER } step_kind;

// The first `threads` reach word ((t ^ flip) * stride + offset), and a load also the word `next`
// after that, from the same register.
typedef struct {
    step_kind kind;
    uint32_t threads, flip, stride, offset, next;
} step;

typedef struct {
    step usual[STEPS], odd[STEPS];
} program;

typedef struct {
    uint32_t step, thread;
    bool stores;
} touch;

typedef struct {
    uint32_t finding_kinds, sums[THREADS];
    uint64_t requests, conflicts;
    uint32_t values[WORDS], touch_counts[WORDS];
    bool is_written[WORDS];
    touch touches[WORDS][2 * STEPS * THREADS];
} model;

static bool is_ordered(const step *steps, touch earlier, touch later) {
    for (uint32_t i = earlier.step; i < later.step; i++)
        if (steps[i].threads &&
            (steps[i].kind == BARRIER ||
             (steps[i].kind == WARP_BARRIER && earlier.thread / LANES == later.thread / LANES)))
            return true;
    return earlier.thread == later.thread;
}

static void touch_word(model *m, const step *steps, touch now, uint32_t word) {
    for (uint32_t i = 0; i < m->touch_counts[word]; i++)
        if ((now.stores || m->touches[word][i].stores) &&
            !is_ordered(steps, m->touches[word][i], now))
            m->finding_kinds |= 1U << FINDING_RACE;
    m->touches[word][m->touch_counts[word]++] = now;
    if (!now.stores && !m->is_written[word])
        m->finding_kinds |= 1U << FINDING_UNINITIALIZED;
    m->is_written[word] |= now.stores;
    if (now.stores)
        m->values[word] = now.thread + 100 * now.step;
    else
        m->sums[now.thread] += m->values[word];
}

static void model_request(model *m, const step *steps, uint32_t i, uint32_t warp, uint32_t extra) {
    const step s = steps[i];
    bool is_wanted[WORDS] = {false};
    uint32_t in_bank[LANES] = {0}, most = 1;
    for (uint32_t t = warp * LANES; t < s.threads && t < (warp + 1) * LANES; t++) {
        const uint32_t word = (t ^ s.flip) * s.stride + s.offset + extra;
        if (word >= WORDS) {
            m->finding_kinds |= 1U << FINDING_OUT_OF_BOUNDS;
            continue;
        }
        touch_word(m, steps, (touch){i, t, s.kind == STORE}, word);
        in_bank[word % LANES] += !is_wanted[word];
        is_wanted[word] = true;
        most = in_bank[word % LANES] > most ? in_bank[word % LANES] : most;
    }
    m->requests++;
    m->conflicts += most - 1;
}

// Step by step, which gives the same values as any other order unless there is a race.
static void model_block(model *m, const step *steps, uint32_t count) {
    memset(m, 0, offsetof(model, touches));
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t warp = 0; steps[i].kind <= STORE && warp * LANES < steps[i].threads; warp++) {
            model_request(m, steps, i, warp, 0);
            if (steps[i].kind == LOAD)
                model_request(m, steps, i, warp, steps[i].next);
        }
    }
}

static step random_step(uint64_t *seed, step_kind kind) {
    static const uint32_t THREAD_COUNTS[] = {THREADS, THREADS, THREADS, LANES, 40, 5};
    static const uint32_t FLIPS[] = {0, 0, 1, 16, 32, 63}, OFFSETS[] = {0, 0, 0, 1, 32, 64, 96};
    if (kind > STORE)
        return (step){kind, .threads = THREADS};
    return (step){kind,
                  THREAD_COUNTS[random_below(seed, COUNT_OF(THREAD_COUNTS))],
                  FLIPS[random_below(seed, COUNT_OF(FLIPS))],
                  random_below(seed, 4) ? 1 : 2 * random_below(seed, 2),
                  OFFSETS[random_below(seed, COUNT_OF(OFFSETS))],
                  random_below(seed, 3)};
}

static program random_program(uint64_t *seed, model *m) {
    program p;
    for (uint32_t i = 0; i < STEPS; i++) {
        // Loads are the least likely to be sound, so they are tried the most.
        do {
            const uint32_t dice = random_below(seed, 20);
            p.usual[i] = random_step(seed, dice < 13 ? LOAD : dice < 18 ? STORE : dice - 16);
            model_block(m, p.usual, i + 1);
        } while (m->finding_kinds);
    }
    memcpy(p.odd, p.usual, sizeof p.odd);
    step *changed = &p.odd[random_below(seed, STEPS)];
    const step other = random_step(seed, changed->kind);
    if (changed->kind > STORE || !random_below(seed, 4))
        changed->threads = 0;
    else if (random_below(seed, 2))
        changed->offset = other.offset + random_below(seed, 2);
    else
        *changed = (step){other.kind,   other.threads,   other.flip,
                          other.stride, changed->offset, changed->next};
    return p;
}

// Both kinds of block run the same instructions, on different values.
static char *ptx_of(const program *p) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(KERNEL_START ".shared .align 4 .b32 words[160]; .reg .pred %odd;\n", out);
    fprintf(out, "setp.eq.u32 %%odd, %%b, %d; mov.u32 %%r0, words;\n", ODD_BLOCK);
    for (uint32_t i = 0; i < STEPS; i++) {
        const step a = p->odd[i], b = p->usual[i];
        fprintf(out,
                ".loc 1 %u 1\nselp.u32 %%r1, %u, %u, %%odd; setp.ge.u32 %%p, %%t, %%r1;\n"
                "@%%p bra SKIP%u; selp.u32 %%r1, %u, %u, %%odd; xor.b32 %%r1, %%r1, %%t;\n"
                "selp.u32 %%r2, %u, %u, %%odd; selp.u32 %%r3, %u, %u, %%odd;\n"
                "mad.lo.s32 %%r1, %%r1, %%r2, %%r3; mad.lo.s32 %%r1, %%r1, 4, %%r0;\n",
                i + 2, a.threads, b.threads, i, a.flip, b.flip, a.stride, b.stride, a.offset,
                b.offset);
        if (b.kind == LOAD)
            fprintf(out,
                    "ld.shared.u32 %%r2, [%%r1]; ld.shared.u32 %%r3, [%%r1+%u];\n"
                    "add.s32 %%sum, %%sum, %%r2; add.s32 %%sum, %%sum, %%r3;\n",
                    4 * b.next);
        else if (b.kind == STORE)
            fprintf(out, "add.s32 %%r2, %%t, %u; st.shared.u32 [%%r1], %%r2;\n", 100 * i);
        else
            fputs(b.kind == BARRIER ? "bar.sync 0;\n" : "bar.warp.sync -1;\n", out);
        fprintf(out, "SKIP%u:\n", i);
    }
    fputs(KERNEL_END, out);
    fclose(out);
    return text;
}

// Returns the kinds of finding that the odd block should have.
static uint32_t check_program(const program *p, model *usual, model *odd) {
    model_block(usual, p->usual, STEPS);
    model_block(odd, p->odd, STEPS);
    char *text = ptx_of(p);
    rig r = open_rig(text, 4);
    const result ran = run_awaited(&r, BLOCKS);
    // With a race, the order of the warps decides whether a word has been written in time.
    const uint32_t unsure =
        odd->finding_kinds & 1U << FINDING_RACE ? 1U << FINDING_UNINITIALIZED : 0;
    if ((ran.finding_kinds ^ odd->finding_kinds) & ~unsure)
        fail_msg("findings %#x, not %#x, in\n%s", ran.finding_kinds, odd->finding_kinds, text);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        const model *m = block == ODD_BLOCK ? odd : usual;
        if (!m->finding_kinds)
            assert_memory_equal(ran.sums + block * THREADS, m->sums, sizeof m->sums);
    }
    if (!(odd->finding_kinds & 1U << FINDING_OUT_OF_BOUNDS)) {
        assert_int_equal(ran.counts[COUNT_shared_requests],
                         (BLOCKS - 1) * usual->requests + odd->requests);
        assert_int_equal(ran.counts[COUNT_bank_conflicts],
                         (BLOCKS - 1) * usual->conflicts + odd->conflicts);
    }
    close_rig(&r);
    free(text);
    return odd->finding_kinds;
}

void repeated_shared_accesses_are_judged_as_new_ones(void **state) {
    (void)state;
    model *models = malloc(2 * sizeof *models);
    uint64_t seed = 1;
    uint32_t clean = 0, only_racy = 0, only_unwritten = 0, stray = 0;
    for (int i = 0; i < PROGRAMS; i++) {
        const program p = random_program(&seed, models);
        const uint32_t kinds = check_program(&p, &models[0], &models[1]);
        clean += !kinds;
        only_racy += kinds == 1U << FINDING_RACE;
        only_unwritten += kinds == 1U << FINDING_UNINITIALIZED;
        stray += kinds >> FINDING_OUT_OF_BOUNDS & 1;
    }
    free(models);
    assert_true(clean >= 20 && only_racy >= 20 && only_unwritten >= 20 && stray >= 5);
}
