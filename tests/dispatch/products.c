// Products of halves take a short cut, unless some number is not finite. So an infinity in one
// element of `c` shows what the general arithmetic gives for all the others.
#include "dispatch.h"

enum { TRIALS = 300, A = 0, B = 8, C = 16, REGISTERS = 24 };

typedef struct {
    const char *mnemonic;
    uint32_t a_count, b_count, sum_count;
    bool sums_halves;
} form;

#define WMMA(shape, type) "wmma.mma.sync.aligned.row.col." shape "." type "." type
#define MMA(shape, type) "mma.sync.aligned." shape ".row.col." type ".f16.f16." type

static const form FORMS[] = {
    {WMMA("m16n16k16", "f32"), 8, 8, 8, false}, {WMMA("m16n16k16", "f16"), 8, 8, 4, true},
    {WMMA("m32n8k16", "f32"), 8, 8, 8, false},  {WMMA("m32n8k16", "f16"), 8, 8, 4, true},
    {WMMA("m8n32k16", "f32"), 8, 8, 8, false},  {WMMA("m8n32k16", "f16"), 8, 8, 4, true},
    {MMA("m16n8k16", "f32"), 4, 2, 4, false},   {MMA("m16n8k16", "f16"), 4, 2, 2, true},
    {MMA("m16n8k8", "f32"), 2, 1, 4, false},    {MMA("m16n8k8", "f16"), 2, 1, 2, true},
};

static void print_list(FILE *out, uint32_t first, uint32_t count, const char *after) {
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s%%r%u", i ? ", " : " {", first + i);
    fprintf(out, "}%s", after);
}

// Memory has a row of words for each register, and `out` gets one for each of the result's.
static char *ptx_of(const form *f) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fputs(KERNEL_START "setp.ge.u32 %p, %t, 32; @%p ret; mad.wide.u32 %d1, %t, 4, %m;\n", out);
    for (uint32_t i = 0; i < REGISTERS; i++)
        fprintf(out, "ld.global.b32 %%r%u, [%%d1+%u];\n", i, i * 4 * LANES);
    fputs(f->mnemonic, out);
    print_list(out, C, f->sum_count, ",");
    print_list(out, A, f->a_count, ",");
    print_list(out, B, f->b_count, ",");
    print_list(out, C, f->sum_count, ";\nmov.u64 %o, out; mad.wide.u32 %d2, %t, 4, %o;\n");
    for (uint32_t i = 0; i < f->sum_count; i++)
        fprintf(out, "st.global.b32 [%%d2+%u], %%r%u;\n", i * 4 * LANES, C + i);
    fputs("ret;\n}\n", out);
    fclose(out);
    return text;
}

// The exponent fields that a matrix has, and how many of ten numbers are zeros. Powers of
// two make ties in rounding, which show what was chopped.
typedef struct {
    uint32_t least_field, fields, zeros;
    bool has_powers_of_two;
} style;

static style random_style(uint64_t *seed, uint32_t least, uint32_t most, bool is_tiny) {
    if (is_tiny)
        return (style){least, 1 + random_below(seed, 4), 5 + random_below(seed, 3), true};
    const uint32_t first = least + random_below(seed, most - least);
    return (style){first, 1 + random_below(seed, most - first + 1), random_below(seed, 11), false};
}

static uint32_t random_number(uint64_t *seed, style s, uint32_t bits, uint32_t fraction_bits) {
    const uint32_t sign = random_below(seed, 2) << (bits - 1), ones = (1U << fraction_bits) - 1;
    if (random_below(seed, 10) < s.zeros)
        return sign;
    const uint32_t field = s.least_field + random_below(seed, s.fields);
    uint32_t fraction = random_below(seed, 4) ? random_below(seed, ones + 1) : ones;
    if (s.has_powers_of_two)
        fraction = field ? 0 : 1U << random_below(seed, fraction_bits);
    return sign | field << fraction_bits | fraction;
}

static void fill_matrix(uint32_t *words, uint64_t *seed, bool has_halves, bool is_tiny) {
    const style s =
        has_halves ? random_style(seed, 0, 30, is_tiny) : random_style(seed, 65, 189, is_tiny);
    for (uint32_t i = 0; i < 8 * LANES; i++) {
        words[i] = random_number(seed, s, has_halves ? 16 : 32, has_halves ? 10 : 23);
        if (has_halves)
            words[i] |= random_number(seed, s, 16, 10) << 16;
    }
}

void products_of_halves_are_those_of_the_general_arithmetic(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (const form *f = FORMS; f < FORMS + COUNT_OF(FORMS); f++) {
        char *text = ptx_of(f);
        rig r = open_rig(text, sizeof(uint32_t[REGISTERS][LANES]));
        uint32_t(*registers)[LANES] = (void *)r.memory->bytes, quick[8 * LANES];
        for (int trial = 0; trial < TRIALS; trial++) {
            const bool is_tiny = trial % 3 == 0;
            fill_matrix(registers[A], &seed, true, is_tiny);
            fill_matrix(registers[B], &seed, true, is_tiny);
            fill_matrix(registers[C], &seed, f->sums_halves, is_tiny);
            memcpy(quick, run_awaited(&r, 1).sums, sizeof quick);
            const uint32_t infinite = f->sums_halves ? 0x7C007C00 : 0x7F800000;
            registers[C][0] = infinite;
            const result general = run_awaited(&r, 1);
            assert_int_equal(general.outcome, VGPU_FINISHED);
            assert_int_equal(general.sums[0], infinite);
            assert_memory_equal(quick + 1, general.sums + 1, 4 * (f->sum_count * LANES - 1));
        }
        close_rig(&r);
        free(text);
    }
}
