// Which threads a hoisted load counts for, where several loads feed one sum.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "exec/kernel.h"
#include "rig.h"

// On line 1 thread 0 stores three words, and with no barrier all threads load them, on lines 2
// to 4. So a load races unless only thread 0 wants its value.
#define KERNEL(body)                                                                               \
    ".entry k(.param .u64 memory) {\n.shared .align 4 .b8 words[12];\n"                            \
    ".reg .b64 %m; .reg .b32 %t, %a, %b, %c, %s<6>; .reg .pred %first, %never, %p<3>;\n"           \
    "ld.param.u64 %m, [memory]; mov.u32 %t, %tid.x; setp.eq.u32 %first, %t, 0;\n"                  \
    "mad.wide.u32 %m, %t, 4, %m;\n"                                                                \
    ".loc 1 1 1\n@%first st.shared.u32 [words], %t; @%first st.shared.u32 [words+4], %t;\n"        \
    "@%first st.shared.u32 [words+8], %t;\n"                                                       \
    ".loc 1 2 1\nld.shared.u32 %a, [words];\n"                                                     \
    ".loc 1 3 1\nld.shared.u32 %b, [words+4];\n"                                                   \
    ".loc 1 4 1\nld.shared.u32 %c, [words+8];\n"                                                   \
    ".loc 1 5 1\n" body "\nEND: ret;\n}\n"
#define SUM "add.u32 %s0, %a, %t; add.u32 %s1, %s0, %b; add.u32 %s2, %s1, %c; add.u32 %s3, %s2, 1;"
// No thread jumps.
#define SUM_IN_BRANCHES                                                                            \
    "setp.gt.u32 %never, %t, 999; add.u32 %s1, %b, %c; add.u32 %s0, %a, %s1;\n"                    \
    "@%never bra NEXT; add.u32 %s0, %s0, %t;\nNEXT: @%never bra LAST; add.u32 %s0, %s0, 7;\nLAST:"
// All threads choose %b in place of %a.
#define CHOICES                                                                                    \
    "setp.gt.u32 %never, %t, 999; selp.u32 %s0, 0, %a, %never; selp.u32 %s1, %s0, %b, %never;"
#define STORE(value) "st.global.u32 [%m], " value ";"

enum { A = 1 << 2, B = 1 << 3, C = 1 << 4 };

static void each_load_races_only_if_another_thread_wants_it(void **state) {
    (void)state;
    static const struct {
        const char *ptx;
        uint64_t racing;
    } CASES[] = {
        {KERNEL(SUM STORE("%s3")), A | B | C},
        {KERNEL(SUM "@!%first bra END;" STORE("%s3")), 0},
        {KERNEL(SUM "@%first bra END;" STORE("%s3")), A | B | C},
        {KERNEL(SUM "selp.u32 %s4, %s3, 0, %first;" STORE("%s4")), 0},
        {KERNEL(SUM "selp.u32 %s4, 0, %s3, %first;" STORE("%s4")), A | B | C},
        // What all want of the first load says nothing of one that joins it by a selection.
        {KERNEL("selp.u32 %s0, %b, 0, %first; add.u32 %s1, %s0, %a; add.u32 %s2, %s1, %c;" STORE(
             "%s2")),
         A | C},
        // Or of one that joins it in a branch.
        {KERNEL("mov.u32 %s0, %a; @!%first bra JOIN; add.u32 %s0, %s0, %b;\n"
                "JOIN: add.u32 %s1, %s0, %c;" STORE("%s1")),
         A | C},
        // A sum that all add to is wanted by those that go on to use it,
        {KERNEL(SUM_IN_BRANCHES "@!%first bra END;" STORE("%s0")), 0},
        {KERNEL(SUM_IN_BRANCHES "@%first bra END;" STORE("%s0")), A | B | C},
        {KERNEL(SUM_IN_BRANCHES STORE("%s0")), A | B | C},
        // or that keep it past a barrier.
        {KERNEL(SUM_IN_BRANCHES "bar.sync 0; @!%first bra END;" STORE("%s0")), A | B | C},
        // Loads that meet the same later selections are wanted on those conditions and their own.
        {KERNEL(CHOICES "selp.u32 %s2, %s1, %c, %first;" STORE("%s2")), C},
        {KERNEL(CHOICES "selp.u32 %s2, %c, %s1, %first;" STORE("%s2")), B},
        {KERNEL(CHOICES
                "selp.u32 %s2, 0, %c, %never; selp.u32 %s3, %s1, %s2, %first;" STORE("%s3")),
         C},
        // But a condition that a load gives does not hold that load back.
        {KERNEL("setp.eq.u32 %p0, %b, 7;" CHOICES "selp.u32 %s2, 0, %s1, %never;\n"
                "setp.eq.u32 %p1, %s2, 8; and.pred %p2, %p1, %p0;\n"
                "selp.u32 %s3, %c, 2, %p2;" STORE("%s3")),
         B},
        // No load is moved across a barrier, so the source has it where it is.
        {KERNEL("add.u32 %s0, %a, %b; bra.uni WAIT;\nWAIT: bar.sync 0; add.u32 %s1, %s0, 1;"
                "@!%first bra END;" STORE("%s1")),
         A | B | C},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig r = open_rig(CASES[i].ptx, 256);
        assert_true(run_to_the_end(&r, 1, 64));
        if ((racing_lines(&r) & (A | B | C)) != CASES[i].racing)
            fail_msg("case %zu: the lines that race are %#lx", i, racing_lines(&r));
        close_rig(&r);
    }
}

// Of the kernel "k". It frees the text.
static uint32_t decoded_length(char *text) {
    rig r = open_rig(text, 4);
    const uint32_t length = vgpu_find_kernel(r.module, "k")->length;
    close_rig(&r);
    free(text);
    return length;
}

// As an unrolled filter with a test of its bounds has it, before a store that is also conditional.
static void a_sum_of_conditional_loads_decodes_to_code_of_its_own_size(void **state) {
    (void)state;
    enum { TERMS = 200, MOST_FOR_A_TERM = 12 };
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out,
            ".entry k(.param .u64 memory) {\n.shared .align 4 .b32 taps[%d];\n"
            ".reg .b64 %%m; .reg .b32 %%t, %%sum, %%tap<%d>; .reg .pred %%p;\n"
            "ld.param.u64 %%m, [memory]; mov.u32 %%t, %%tid.x; mov.u32 %%sum, 0;\n",
            TERMS, TERMS);
    for (int i = 0; i < TERMS; i++)
        fprintf(out,
                "setp.lt.u32 %%p, %%t, %d; @%%p bra PAST%d; ld.shared.u32 %%tap%d, [taps+%d];\n"
                "mad.lo.u32 %%sum, %%tap%d, %%t, %%sum;\nPAST%d:\n",
                i, i, i, 4 * i, i, i);
    fputs("setp.ne.u32 %p, %t, 0; @%p bra END;" STORE("%sum") "\nEND: ret;\n}\n", out);
    fclose(out);
    assert_in_range(decoded_length(text), 4 * TERMS, MOST_FOR_A_TERM * TERMS);
}

// As `if (t == i) value = table[i];` has it, unrolled. Each load passes all the later selections.
static void a_chain_of_selections_decodes_to_code_of_its_own_size(void **state) {
    (void)state;
    enum { CHOSEN_FROM = 200, MOST_FOR_EACH = 10 };
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out,
            ".entry k(.param .u64 memory) {\n.shared .align 4 .b32 table[%1$d];\n"
            ".reg .b64 %%m; .reg .b32 %%t, %%entry<%1$d>, %%value<%2$d>; .reg .pred %%p<%1$d>;\n"
            "ld.param.u64 %%m, [memory]; mov.u32 %%t, %%tid.x; mov.u32 %%value0, 0;\n",
            CHOSEN_FROM, CHOSEN_FROM + 1);
    for (int i = 0; i < CHOSEN_FROM; i++)
        fprintf(out,
                "setp.eq.u32 %%p%1$d, %%t, %1$d; ld.shared.u32 %%entry%1$d, [table+%2$d];\n"
                "selp.u32 %%value%3$d, %%entry%1$d, %%value%1$d, %%p%1$d;\n",
                i, 4 * i, i + 1);
    fprintf(out, "st.global.u32 [%%m], %%value%d; ret;\n}\n", CHOSEN_FROM);
    fclose(out);
    assert_in_range(decoded_length(text), 4 * CHOSEN_FROM, MOST_FOR_EACH * CHOSEN_FROM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_load_races_only_if_another_thread_wants_it),
        cmocka_unit_test(a_sum_of_conditional_loads_decodes_to_code_of_its_own_size),
        cmocka_unit_test(a_chain_of_selections_decodes_to_code_of_its_own_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
