// Which threads a hoisted load counts for, where several loads feed one sum.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "rig.h"

// On line 1 thread 0 stores three words, and with no barrier all threads load them, on lines 2
// to 4. So a load races unless only thread 0 wants its value.
#define KERNEL(body)                                                                               \
    ".entry k(.param .u64 memory) {\n.shared .align 4 .b8 words[12];\n"                            \
    ".reg .b64 %m; .reg .b32 %t, %a, %b, %c, %s<6>; .reg .pred %first;\n"                          \
    "ld.param.u64 %m, [memory]; mov.u32 %t, %tid.x; setp.eq.u32 %first, %t, 0;\n"                  \
    "mad.wide.u32 %m, %t, 4, %m;\n"                                                                \
    ".loc 1 1 1\n@%first st.shared.u32 [words], %t; @%first st.shared.u32 [words+4], %t;\n"        \
    "@%first st.shared.u32 [words+8], %t;\n"                                                       \
    ".loc 1 2 1\nld.shared.u32 %a, [words];\n"                                                     \
    ".loc 1 3 1\nld.shared.u32 %b, [words+4];\n"                                                   \
    ".loc 1 4 1\nld.shared.u32 %c, [words+8];\n"                                                   \
    ".loc 1 5 1\n" body "\nEND: ret;\n}\n"
#define SUM "add.u32 %s0, %a, %t; add.u32 %s1, %s0, %b; add.u32 %s2, %s1, %c; add.u32 %s3, %s2, 1;"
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_load_races_only_if_another_thread_wants_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
