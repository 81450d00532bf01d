// Loads from global memory, regular and not, through each form of address.
#include "batch/batches.h"
#include "dispatch.h"

enum { LAPS = 6, TABLE_WORDS = LAPS * BLOCKS * THREADS, TABLE_BYTES = 4 * TABLE_WORDS };
enum { MEMORY_BYTES = 5 << 20, NO_LOAD = -1 };

// The elements that each thread loads, counted from its index. Some are read ahead, and some not.
static const uint32_t EXTRAS[] = {0, 1, 3, 4, 5};
enum { LAST_EXTRA = 5 };

typedef enum {
    IN_ORDER,
    IN_ROWS,
    BY_ROW,
    ASCENDING,
    APART,
    NEARLY_APART,
    NEAR,
    FAR,
    ALIASED,
    AT_THE_RIM,
    SHAPES
} shape;

// How one lap's indices stand to those of the lap before.
typedef enum { UNRELATED, WALKING, STUMBLING, GAITS } gait;

// The index of a thread's element, given its predecessor's.
static uint32_t next_index(uint64_t *seed, shape how, uint32_t lane, uint32_t before,
                           uint32_t size) {
    if (lane == 0)
        return random_below(seed, how == AT_THE_RIM ? 8 : 1000);
    switch (how) {
    case IN_ORDER:
        return before + 1;
    case IN_ROWS:
        return before + (lane % 16 ? 1 : 85);
    case BY_ROW:
        return before + (lane % 16 ? 0 : 85);
    case ASCENDING:
        return before + random_below(seed, 12);
    case APART:
        return before + 8 + random_below(seed, 12);
    case NEARLY_APART:
        return before + 7 + random_below(seed, 30);
    case AT_THE_RIM: // sectors about as far from the first lane's as 16 bits can tell apart
        return ((1 << 15) - 3 + random_below(seed, 4)) * (32 / size) + random_below(seed, 2);
    case NEAR:
        return random_below(seed, 100);
    case FAR:
        return random_below(seed, (MEMORY_BYTES - TABLE_BYTES) / size - LAST_EXTRA - 4 * LAPS);
    default: // sectors whose numbers have the same low 16 bits
        return random_below(seed, 3) * ((32 << 16) / size) + random_below(seed, 20);
    }
}

static void fill_table(int32_t *table, uint64_t *seed, shape how, bool has_gaps, uint32_t size) {
    for (uint32_t i = 0, index = 0; i < TABLE_WORDS; i++) {
        index = next_index(seed, how, i % LANES, index, size);
        table[i] = has_gaps && !random_below(seed, 3) ? NO_LOAD : (int32_t)index;
    }
}

// Each thread goes on along its own row, until that ends. If they stumble, a few go further, or
// start again.
static void walk_through_table(int32_t *table, uint64_t *seed, gait how) {
    enum { LAP_WORDS = BLOCKS * THREADS };
    for (uint32_t i = LAP_WORDS; i < TABLE_WORDS && how != UNRELATED; i++) {
        const bool stumbles = how == STUMBLING && !random_below(seed, 100);
        const int32_t before = table[i - LAP_WORDS];
        if (before == NO_LOAD)
            table[i] = stumbles ? (int32_t)random_below(seed, 1000) : NO_LOAD;
        else
            table[i] = random_below(seed, 40) ? before + 3 + stumbles : NO_LOAD;
    }
}

static uint32_t count_different(const uint32_t *values, uint32_t count, uint32_t unit) {
    uint32_t different = 0;
    for (uint32_t i = 0, earlier; i < count; i++) {
        for (earlier = 0; values[earlier] / unit != values[i] / unit;)
            earlier++;
        different += earlier == i;
    }
    return different;
}

typedef struct {
    uint32_t sums[BLOCKS * THREADS];
    uint64_t sectors, ideal;
} model;

// The warp whose indices start at this word of the table loads the elements `extra` after them.
static void model_request(model *m, const uint8_t *memory, uint32_t word, uint32_t size,
                          uint32_t extra) {
    const int32_t *indices = (const int32_t *)memory + word;
    uint32_t offsets[LANES], count = 0;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (indices[lane] == NO_LOAD)
            continue;
        uint32_t words[4] = {0};
        offsets[count] = TABLE_BYTES + (indices[lane] + extra) * size;
        memcpy(words, memory + offsets[count++], size);
        m->sums[(word + lane) % (BLOCKS * THREADS)] += words[size > 4 ? size / 4 - 1 : 0];
    }
    m->sectors += count_different(offsets, count, 32);
    m->ideal += (count_different(offsets, count, 1) * size + 31) / 32;
}

// Each loads the last word of an element, or all of a smaller one, into %r2.
static const char *load_of(uint32_t size) {
    return size == 1   ? "ld.global.u8 %r2"
           : size == 2 ? "ld.global.u16 %r2"
           : size == 4 ? "ld.global.u32 %r2"
           : size == 8 ? "ld.global.v2.u32 {%r3, %r2}"
                       : "ld.global.v4.u32 {%r5, %r4, %r3, %r2}";
}

static char *ptx_of(uint32_t form, uint32_t size) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out,
            "%smov.u32 %%r0, %%g;\nAGAIN: mul.wide.u32 %%d0, %%r0, 4; add.s64 %%d1, %%m, %%d0;\n"
            "ld.global.u32 %%r1, [%%d1]; setp.lt.s32 %%p, %%r1, 0; @%%p bra SKIP;\n",
            KERNEL_START);
    if (form == 0)
        fprintf(out, "mul.wide.s32 %%d2, %%r1, %u; add.s64 %%d3, %%m, %%d2;\n", size);
    else if (form == 1)
        fprintf(out, "cvt.u64.u32 %%d4, %%r1; shl.b64 %%d2, %%d4, %d; add.s64 %%d3, %%d2, %%m;\n",
                __builtin_ctz(size));
    else
        fprintf(out, "mad.wide.u32 %%d3, %%r1, %u, %%m;\n", size);
    for (size_t i = 0; i < COUNT_OF(EXTRAS); i++)
        fprintf(out, "%s, [%%d3+%u]; add.s32 %%sum, %%sum, %%r2;\n", load_of(size),
                TABLE_BYTES + EXTRAS[i] * size);
    fprintf(out, "SKIP: add.s32 %%r0, %%r0, %d; setp.lt.u32 %%p, %%r0, %d; @%%p bra AGAIN;\n%s",
            BLOCKS * THREADS, TABLE_WORDS, KERNEL_END);
    fclose(out);
    return text;
}

static void check_table(rig *r, uint32_t size) {
    model m = {.sectors = TABLE_BYTES / 32, .ideal = TABLE_BYTES / 32};
    for (uint32_t word = 0; word < TABLE_WORDS; word += LANES)
        for (size_t i = 0; i < COUNT_OF(EXTRAS); i++)
            model_request(&m, r->memory->bytes, word, size, EXTRAS[i]);
    // In batches, warps start in lockstep.
    vgpu_batches *const batches = r->gpu->batches;
    for (int in_batches = 0; in_batches < 2; in_batches++) {
        r->gpu->batches = in_batches ? batches : NULL;
        memset(vgpu_find_variable(r->module, "out")->bytes, 0, sizeof m.sums);
        const result ran = run_awaited(r, BLOCKS);
        assert_int_equal(ran.finding_kinds, 0);
        assert_memory_equal(ran.sums, m.sums, sizeof m.sums);
        assert_int_equal(ran.counts[COUNT_global_load_sectors], m.sectors);
        assert_int_equal(ran.counts[COUNT_global_load_sectors_ideal], m.ideal);
    }
}

// After many gathers, one lane's last load reaches the last element, and then the one after it.
static void check_last_element(rig *r, uint64_t *seed, uint32_t size) {
    int32_t *table = (int32_t *)r->memory->bytes;
    fill_table(table, seed, FAR, false, size);
    table[TABLE_WORDS - 70] = (MEMORY_BYTES - TABLE_BYTES) / size - LAST_EXTRA - 1;
    check_table(r, size);
    table[TABLE_WORDS - 70]++;
    assert_int_equal(run_awaited(r, BLOCKS).finding_kinds, 1U << FINDING_OUT_OF_BOUNDS);
}

void loads_give_each_lanes_value_and_sectors(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (uint32_t form = 0; form < 3; form++) {
        for (uint32_t size = 1; size <= 16; size *= 2) {
            char *text = ptx_of(form, size);
            rig r = open_rig(text, MEMORY_BYTES);
            vgpu_batches *batches = vgpu_create_batches((vgpu_batch_options){1, .is_eager = true});
            r.gpu->batches = batches;
            for (uint32_t i = 0; i < MEMORY_BYTES / 4; i++)
                ((uint32_t *)r.memory->bytes)[i] = i * 0x9E3779B1U;
            for (uint32_t i = 0; i < 2 * SHAPES * (size == 4 ? GAITS : 1); i++) {
                fill_table((int32_t *)r.memory->bytes, &seed, i / 2 % SHAPES, i % 2, size);
                walk_through_table((int32_t *)r.memory->bytes, &seed, i / 2 / SHAPES);
                check_table(&r, size);
            }
            check_last_element(&r, &seed, size);
            assert_true(vgpu_total_of_batches(batches).committed_blocks > BLOCKS);
            close_rig(&r);
            vgpu_destroy_batches(batches);
            free(text);
        }
    }
}

// Blocks load from random words of `out`, which the kernel's pointers do not seem to write. A late
// block stores there all the same, by an offset that it has loaded, and then later ones load that.
void loads_are_checked_again_after_a_wild_store(void **state) {
    (void)state;
    static const char *const ADDRESSES[] = {
        "mul.wide.u32 %d3, %t, 4; add.s64 %d4, %o, %d3;",  // under a permit
        "mul.wide.u32 %d3, %r2, 4; add.s64 %d4, %o, %d3;", // a look-up
        "mad.wide.u32 %d4, %r2, 4, %o;",                   // a walk
    };
    for (size_t i = 0; i < COUNT_OF(ADDRESSES); i++) {
        char text[1000];
        snprintf(text, sizeof text, "%s%s%s",
                 KERNEL_START "mov.u64 %o, out; mul.lo.u32 %r1, %g, 2654435761;\n"
                              "mul.lo.u32 %r1, %r1, %r1; shr.u32 %r2, %r1, 28;\n",
                 ADDRESSES[i],
                 "ld.global.u32 %sum, [%d4]; setp.ne.u32 %p, %g, 2303; @%p ret;\n"
                 "ld.global.s32 %r3, [%m]; mad.wide.s32 %d5, %r3, 4, %m;\n"
                 "st.global.u32 [%d5], %g; ret;\n}\n");
        rig r = open_rig(text, 4);
        const uint64_t apart = vgpu_find_variable(r.module, "out")->address - r.memory->address;
        *(int32_t *)r.memory->bytes = (int32_t)((int64_t)apart / 4);
        assert_int_equal(run_awaited(&r, BLOCKS).finding_kinds, 1U << FINDING_RACE);
        close_rig(&r);
    }
}

// Lanes go backwards, so the last block's first lane is inside while its second is at index -1.
#define BACKWARDS(type)                                                                            \
    KERNEL_START "sub.s32 %r1, 2528, %g; mul.wide." type " %d1, %r1, 4; add.s64 %d2, %m, %d1;\n"   \
                 "ld.global.u32 %sum, [%d2+256];\n" KERNEL_END

void an_index_is_as_wide_and_as_old_as_the_ptx_says(void **state) {
    (void)state;
    static const struct {
        const char *ptx;
        uint32_t blocks;
        bool strays;
        uint32_t last_sum; // of the last thread, if not
    } CASES[] = {
        {BACKWARDS("s32"), BLOCKS, false, 64 + 2528 - (BLOCKS * THREADS - 1)},
        {BACKWARDS("u32"), BLOCKS, true, 0},
        {BACKWARDS("u32"), BLOCKS - 1, false, 64 + 2528 - ((BLOCKS - 1) * THREADS - 1)},
        // The last thread reads the last word, and then the one after it.
        {KERNEL_START "mul.wide.s32 %d1, %g, 4; add.s64 %d2, %m, %d1;\n"
                      "ld.global.u32 %sum, [%d2+6144];\n" KERNEL_END,
         BLOCKS, false, 4095},
        {KERNEL_START "mul.wide.s32 %d1, %g, 4; add.s64 %d2, %m, %d1;\n"
                      "ld.global.u32 %sum, [%d2+6148];\n" KERNEL_END,
         BLOCKS, true, 0},
        // The index changes between the address and the load.
        {KERNEL_START "mov.u32 %r1, %t; mul.wide.s32 %d1, %r1, 4; add.s64 %d2, %m, %d1;\n"
                      "add.s32 %r1, %r1, 7; ld.global.u32 %sum, [%d2];\n" KERNEL_END,
         BLOCKS, false, THREADS - 1},
        // The second lap loads from the first lap's address.
        {KERNEL_START "mov.u32 %r0, 0; AGAIN: add.s32 %r1, %t, %r0; setp.eq.s32 %p, %r0, 0;\n"
                      "@%p bra FIRST; ld.global.u32 %sum, [%d2]; bra DONE;\n"
                      "FIRST: mul.wide.s32 %d1, %r1, 4; add.s64 %d2, %m, %d1;\n"
                      "add.s32 %r0, %r0, 9; bra AGAIN;\nDONE:\n" KERNEL_END,
         BLOCKS, false, THREADS - 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig r = open_rig(CASES[i].ptx, 4 * 4096);
        for (uint32_t word = 0; word < 4096; word++)
            ((uint32_t *)r.memory->bytes)[word] = word;
        const result ran = run_awaited(&r, CASES[i].blocks);
        assert_int_equal(ran.finding_kinds, CASES[i].strays ? 1U << FINDING_OUT_OF_BOUNDS : 0);
        if (!CASES[i].strays)
            assert_int_equal(ran.sums[CASES[i].blocks * THREADS - 1], CASES[i].last_sum);
        close_rig(&r);
    }
}
