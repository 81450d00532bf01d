// Random loops over rows must leave the same when they run in laps as one instruction at a time.
#include "batch/batches.h"
#include "check/state.h"
#include "dispatch.h"
#include "exec/gather_loop.h"

enum { PROGRAMS = 400, ALL_THREADS = BLOCKS * THREADS, CURSORS = 3, MOST_INSTRUCTIONS = 400 };

// The memory holds each thread's start, then each one's number of laps, and then rows of indices.
enum { FIRST_ROW = 4 * ALL_THREADS + 4096, MEMORY_WORDS = 1 << 18 };

typedef enum { APART, CLOSE, SCATTERED, SHAPES } shape;
typedef enum { NO_TWIST, STRAY_INDEX, STRAY_ROW, LAST_ROW, LONG_ROW, TWISTS } twist;

// %r1 is the latest word that was loaded, and %r2, %r3, %d9 and %q outlive the loop. # is the
// number of a register that is used only here.
static const char *const STATEMENTS[] = {
    "mad.lo.s32 %sum, %sum, 31, %r1;",
    "xor.b32 %r2, %r1, %sum;",
    "popc.b32 %w#, %r1; add.s32 %sum, %sum, %w#;",
    "div.u32 %r3, %sum, %r1;",
    "mad.wide.u32 %d9, %r1, %sum, %d9;",
    "selp.b32 %sum, %sum, %r1, %q; setp.lt.u32 %q, %r1, 100000;",
    "cvt.rn.f32.u32 %f, %r1; fma.rn.f32 %f, %f, %f, %f; mov.b32 %r3, %f;",
    "sub.s64 %x#, %d1, %m; cvt.u32.u64 %w#, %x#; add.s32 %sum, %sum, %w#;",
    "mul.wide.s32 %x#, %r1, 4; add.s64 %y#, %m, %x#; ld.global.u32 %w#, [%y#]; mov.b32 %r1, %w#;",
    "mul.wide.u32 %x#, %r1, 4; add.s64 %y#, %m, %x#; ld.global.u32 %r2, [%y#+4];",
    "shr.u32 %w#, %r1, 9; mul.wide.u32 %x#, %w#, 8; add.s64 %y#, %m, %x#; ld.global.u32 %r3,[%y#];",
};

#define FOUR_TIMES(text) text text text text

// With one of these, it is no gather loop.
static const char *const SPOILERS[] = {
    "@%q add.s32 %sum, %sum, %r1;",
    "add.cc.u32 %sum, %sum, %sum; addc.u32 %r3, %r3, %r1;",
    "mov.b32 %r12, %r1;",                                // in place of a hoisted load's value
    FOUR_TIMES(FOUR_TIMES("ld.global.u32 %r3, [%d0];")), // after the first, one too many
    "ld.global.u8 %r3, [%d0+1];",
    "add.s64 %d0, %d0, %d8; ld.global.u32 %r3, [%d0];",
    "mad.wide.u32 %x#, %r1, 4, %m; ld.global.u32 %r3, [%x#];",
};

static void write_statement(FILE *out, const char *statement, uint32_t number) {
    for (const char *c = statement; *c; c++)
        if (*c == '#')
            fprintf(out, "%u", number);
        else
            fputc(*c, out);
    fputc('\n', out);
}

static void write_row_load(FILE *out, uint64_t *seed, uint32_t cursor) {
    const int offset = 4 * (int)random_below(seed, 7) - 8;
    fprintf(out, "ld.global.u32 %%r1, [%%d%u+%d]; add.s32 %%sum, %%sum, %%r1;\n", cursor, offset);
}

// Returns whether it is a gather loop's.
static bool write_body(FILE *out, uint64_t *seed) {
    static const int STEPS[] = {4, 4, 16, 16, 8, -4, 0};
    const uint32_t length = 1 + random_below(seed, 14), spoiled_at = random_below(seed, 80);
    // Before the first load, the first of these can run twice and the second cannot.
    const uint32_t opening = random_below(seed, 8);
    fputs(opening == 0 ? "add.s32 %r6, %sum, 5;\n" : "", out);
    fputs(opening == 1 ? "add.s32 %r6, %r6, 5;\n" : "", out);
    write_row_load(out, seed, random_below(seed, CURSORS));
    uint32_t moved_at[CURSORS];
    for (uint32_t cursor = 0; cursor < CURSORS; cursor++)
        moved_at[cursor] = random_below(seed, length);
    for (uint32_t i = 0; i < length; i++) {
        if (i == spoiled_at)
            write_statement(out, SPOILERS[random_below(seed, COUNT_OF(SPOILERS))], i);
        else if (random_below(seed, 2))
            write_statement(out, STATEMENTS[random_below(seed, COUNT_OF(STATEMENTS))], i);
        else
            write_row_load(out, seed, random_below(seed, CURSORS));
        for (uint32_t cursor = 0; cursor < CURSORS; cursor++)
            if (i == moved_at[cursor])
                fprintf(out, "add.s64 %%d%u, %%d%u, %d;\n", cursor, cursor,
                        STEPS[random_below(seed, COUNT_OF(STEPS))]);
    }
    return opening != 1 && spoiled_at >= length;
}

// The loop runs twice, and goes on from where it was. %d1 lies like %d0, and %d2 does not.
static char *write_program(uint64_t *seed, bool *is_gather_loop) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out,
            "%s.reg .b32 %%w<16>, %%f; .reg .b64 %%x<16>, %%y<16>; .reg .pred %%q;\n"
            "mul.wide.u32 %%d4, %%g, 4; add.s64 %%d5, %%m, %%d4; ld.global.u32 %%r0, [%%d5];\n"
            "mad.wide.u32 %%d0, %%r0, 4, %%m; add.s64 %%d1, %%d0, -36;\n"
            "shr.u32 %%r7, %%r0, 1; add.s32 %%r7, %%r7, %d; mad.wide.u32 %%d2, %%r7, 4, %%m;\n"
            "and.b64 %%d8, %%d4, 4; mov.u64 %%d9, 0; setp.eq.u32 %%q, %%t, 3;\n"
            "mov.u32 %%r2, 0; mov.u32 %%r3, 0; mov.u32 %%r5, 0; mov.u32 %%r6, 0;\n"
            "ld.global.u32 %%r12, [out+16380];\n"
            "ROUND: ld.global.u32 %%r4, [%%d5+%d]; setp.eq.u32 %%p, %%r4, 0; @%%p bra PAST;\n"
            "LAP:\n",
            KERNEL_START, FIRST_ROW, 4 * ALL_THREADS);
    *is_gather_loop = write_body(out, seed);
    const bool is_negated = random_below(seed, 2);
    fprintf(out,
            "sub.s32 %%r4, %%r4, 1; setp.%s.u32 %%p, %%r4, 0; @%s%%p bra LAP;\n"
            "selp.b32 %%r8, 1, 2, %%p; mad.lo.s32 %%sum, %%r1, %%r8, %%sum;\n"
            "PAST: add.s32 %%r5, %%r5, 1; setp.lt.u32 %%p, %%r5, 2; @%%p bra ROUND;\n"
            "add.s64 %%d9, %%d9, %%d0; add.s64 %%d9, %%d9, %%d1; add.s64 %%d9, %%d9, %%d2;\n"
            "mov.b64 {%%r9, %%r10}, %%d9; selp.b32 %%r11, %%r12, 1, %%q;\n",
            is_negated ? "eq" : "ne", is_negated ? "!" : "");
    static const int FOLDED[] = {2, 3, 6, 9, 10, 11};
    for (size_t i = 0; i < COUNT_OF(FOLDED); i++)
        fprintf(out, "mad.lo.s32 %%sum, %%sum, 31, %%r%d;\n", FOLDED[i]);
    fputs(KERNEL_END, out);
    fclose(out);
    return text;
}

static void fill_memory(uint32_t *words, uint64_t seed, shape how, twist with) {
    uint32_t *starts = words, *laps = words + ALL_THREADS, start = FIRST_ROW;
    for (uint32_t i = 0; i < MEMORY_WORDS; i++)
        words[i] = (i * 0x9E3779B1U >> 8) % (MEMORY_WORDS - 1);
    for (uint32_t i = 0; i < ALL_THREADS; i++) {
        start += how == APART ? 8 + random_below(&seed, 17) : random_below(&seed, 9);
        starts[i] = how == SCATTERED ? FIRST_ROW + random_below(&seed, 600) : start;
        laps[i] = random_below(&seed, 8) + (i / LANES % 2); // some warps start whole
    }
    // By a late block, every load has proved irregular.
    const uint32_t thread = ALL_THREADS - 1 - random_below(&seed, 3 * THREADS);
    if (with == STRAY_INDEX) {
        for (uint32_t i = 6; i < 12; i++)
            words[starts[thread] + i] = MEMORY_WORDS;
    } else if (with == STRAY_ROW || with == LAST_ROW) {
        // After one lap the row ends, and only an idle lane's would leave the memory.
        starts[thread] = MEMORY_WORDS - 16;
        laps[thread] = with == STRAY_ROW ? 20 : 1;
    } else if (with == LONG_ROW) {
        for (uint32_t i = thread & -LANES; i <= (thread | (LANES - 1)); i++)
            laps[i] = i % LANES == 7 ? 4200 : 2100;
    }
}

typedef struct {
    uint32_t sums[ALL_THREADS];
    uint64_t counts[COUNT_KINDS];
    uint64_t runs[MOST_INSTRUCTIONS], issues[MOST_INSTRUCTIONS], splits[MOST_INSTRUCTIONS];
    uint64_t block_cycles, outcome, finding_kinds, long_loop_checks;
} record;

typedef enum { ONE_AT_A_TIME, IN_LAPS, IN_BATCHES } way;

static void see_instruction(void *context, const vgpu_warp *warp, const vgpu_instruction *at,
                            uint32_t mask) {
    (void)context, (void)warp, (void)at, (void)mask;
}

static bool count_check(void *checks) {
    ++*(uint64_t *)checks;
    return true;
}

static const vgpu_gather_loop *gather_loop_of(const vgpu_kernel *kernel) {
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++)
        if (at->accesses_memory && at->site->loop)
            return at->site->loop;
    return NULL;
}

// Nothing but a lap writes its slots.
static bool has_run_laps(const vgpu_launch *launch) {
    const vgpu_gather_loop *loop = gather_loop_of(launch->kernel);
    return loop && lanes_not_zero(register_at(launch->blocks[0]->warps[1], loop->reads->words));
}

static void record_launch(record *found, const vgpu_launch *launch) {
    assert_true(launch->kernel->length <= MOST_INSTRUCTIONS);
    vgpu_counts_of_launch(launch, found->counts);
    for (uint32_t i = 0; i < launch->kernel->length; i++) {
        found->runs[i] = launch->tallies[i].runs;
        found->issues[i] = launch->tallies[i].issues;
        found->splits[i] = launch->tallies[i].splits;
    }
    found->block_cycles = launch->checks->samples->block_cycles;
}

// Returns whether laps ran outside batches.
static bool record_run(record *found, const char *text, const uint32_t *memory, way how) {
    rig r = open_rig(text, 4UL * MEMORY_WORDS);
    memcpy(r.memory->bytes, memory, 4UL * MEMORY_WORDS);
    vgpu_batches *batches = vgpu_create_batches((vgpu_batch_options){1, .is_eager = true});
    r.gpu->batches = how == IN_BATCHES ? batches : NULL;
    r.gpu->hooks.before_instruction = how == ONE_AT_A_TIME ? see_instruction : NULL;
    r.gpu->hooks.carry_on = count_check;
    r.gpu->hooks.context = &found->long_loop_checks;

    *found = (record){0};
    vgpu_launch *launch = start_awaited(&r, BLOCKS);
    found->outcome = vgpu_run_launch(launch);
    record_launch(found, launch);
    const bool has_laps = how == IN_LAPS && has_run_laps(launch);
    found->finding_kinds = end_awaited(&r, launch);
    memcpy(found->sums, vgpu_find_variable(r.module, "out")->bytes, sizeof found->sums);
    close_rig(&r);
    vgpu_destroy_batches(batches);
    return has_laps;
}

void laps_leave_what_single_instructions_do(void **state) {
    (void)state;
    static uint32_t memory[MEMORY_WORDS];
    static record expected, found;
    uint32_t strays = 0;
    for (uint64_t number = 0; number < PROGRAMS; number++) {
        uint64_t seed = number + 1;
        bool is_gather_loop;
        char *text = write_program(&seed, &is_gather_loop);
        fill_memory(memory, seed, number % SHAPES, number % TWISTS);
        record_run(&expected, text, memory, ONE_AT_A_TIME);
        for (way how = IN_LAPS; how <= IN_BATCHES; how++) {
            const bool has_laps = record_run(&found, text, memory, how);
            if (how == IN_BATCHES) // which ask whenever they like
                found.long_loop_checks = expected.long_loop_checks;
            if (memcmp(&found, &expected, sizeof found) != 0 ||
                (how == IN_LAPS && has_laps != is_gather_loop))
                fail_msg("program %lu, way %d, laps %d", number, how, has_laps);
        }
        strays += expected.finding_kinds == 1U << FINDING_OUT_OF_BOUNDS;
        free(text);
    }
    assert_in_range(strays, PROGRAMS / 10, 2 * PROGRAMS / TWISTS);
}
