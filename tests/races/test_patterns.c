// Whole warps follow seeded random scripts of accesses, with the strides and widths that the race
// checker's vector code handles. It must agree with a comparison of every pair of accesses.
#include <string.h>

#include "rig.h"

enum { BLOCKS = 2, THREADS = 80, GRID = BLOCKS * THREADS, PHASES = 3, STEPS = 3 };
enum { WORDS = 512, LENGTH = PHASES * STEPS * GRID, SCRIPTS = 300 };

typedef enum { NOTHING, READ, WRITE, READ_PAIR, ADD, READ_BYTE, WRITE_BYTE } action;

// A script has one for each phase, step, block and thread, and lies after the words in memory.
typedef struct {
    action action;
    uint32_t byte;
} step;

static const char KERNEL[] =
    ".entry k(.param .u64 memory) {\n"
    ".shared .align 8 .b8 tile[2048];\n"
    ".reg .b64 %%base, %%data, %%script, %%at;\n"
    ".reg .b32 %%id, %%block, %%step, %%action, %%byte, %%a, %%b;\n"
    ".reg .pred %%p;\n"
    "ld.param.u64 %%base, [memory];\n"
    "%s;\n"
    "mov.u32 %%id, %%tid.x; mov.u32 %%block, %%ctaid.x; mad.lo.u32 %%id, %%block, 80, %%id;\n"
    "mad.wide.u32 %%script, %%id, 8, %%base; mov.u32 %%step, 0;\n"
    "NEXT: rem.u32 %%a, %%step, 3; setp.eq.u32 %%p, %%a, 0; @%%p bar.sync 0;\n"
    ".loc 1 1 1\n"
    "ld.global.v2.u32 {%%action, %%byte}, [%%script+2048]; mad.wide.u32 %%at, %%byte, 1, %%data;\n"
    "setp.eq.u32 %%p, %%action, 1; @%%p ld.u32 %%a, [%%at];\n"
    "setp.eq.u32 %%p, %%action, 2; @%%p st.u32 [%%at], %%id;\n"
    "setp.eq.u32 %%p, %%action, 3; @%%p ld.v2.u32 {%%a, %%b}, [%%at];\n"
    "setp.eq.u32 %%p, %%action, 4; @%%p red.add.u32 [%%at], 1;\n"
    "setp.eq.u32 %%p, %%action, 5; @%%p ld.u8 %%a, [%%at];\n"
    "setp.eq.u32 %%p, %%action, 6; @%%p st.u8 [%%at], %%id;\n"
    "add.u64 %%script, %%script, 1280; add.u32 %%step, %%step, 1;\n"
    "setp.lt.u32 %%p, %%step, 9; @%%p bra NEXT;\n"
    "ret;\n}\n";

static uint32_t size_of(action a) {
    return a == READ_PAIR ? 8 : a >= READ_BYTE ? 1 : 4;
}

static bool reads(action a) {
    return a == READ || a == READ_PAIR || a == READ_BYTE;
}

static bool race(const step *script, int i, int j, bool shared) {
    const step a = script[i], b = script[j];
    if (!a.action || !b.action || a.byte >= b.byte + size_of(b.action) ||
        b.byte >= a.byte + size_of(a.action) || (reads(a.action) && reads(b.action)) ||
        (a.action == ADD && b.action == ADD) || i % GRID == j % GRID)
        return false;
    if (i % GRID / THREADS != j % GRID / THREADS)
        return !shared;
    return i / GRID / STEPS == j / GRID / STEPS;
}

static bool races_with_any(const step *script, int i, bool shared) {
    for (int j = 0; j < LENGTH; j++)
        if (race(script, i, j, shared))
            return true;
    return false;
}

// Steps that would race are left out. Strides of 0, 1 and 3 give the patterns of real kernels.
static void write_sound_script(step *script, uint64_t *random, bool shared, action last) {
    memset(script, 0, LENGTH * sizeof *script);
    for (int row = 0; row < LENGTH; row += THREADS) {
        const action chosen = 1 + random_below(random, last);
        const uint32_t start = random_below(random, WORDS), stride = random_below(random, 5);
        for (int t = 0; t < THREADS; t++) {
            uint32_t element = stride == 4 ? random_below(random, WORDS) : start + t * stride;
            script[row + t] = (step){chosen, element * size_of(chosen) % (4 * WORDS)};
            if (races_with_any(script, row + t, shared))
                script[row + t] = (step){0};
        }
    }
}

static void plant_race(step *script, uint64_t *random, bool shared) {
    for (;;) {
        const int i = (int)random_below(random, LENGTH);
        const step before = script[i];
        script[i].action = random_below(random, 2) ? READ : WRITE;
        script[i].byte = random_below(random, WORDS) * 4;
        if (races_with_any(script, i, shared))
            return;
        script[i] = before;
    }
}

// Of lanes that share a word only one is remembered, so among bytes only false alarms are ruled
// out.
int main(void) {
    int failures = 0;
    for (int seed = 0; seed < SCRIPTS; seed++) {
        const bool shared = seed % 2, planted = seed % 3 == 0;
        uint64_t random = seed * 0x9E3779B97F4A7C15;
        char ptx[sizeof KERNEL + 64];
        snprintf(ptx, sizeof ptx, KERNEL,
                 shared ? "cvta.shared.u64 %data, tile" : "mov.u64 %data, %base");
        rig r = open_rig(ptx, 4UL * WORDS + LENGTH * sizeof(step));
        step *script = (step *)(r.memory->bytes + 4UL * WORDS);
        write_sound_script(script, &random, shared, planted ? ADD : WRITE_BYTE);
        if (planted)
            plant_race(script, &random, shared);
        if (!run_to_the_end(&r, BLOCKS, THREADS) || (racing_lines(&r) != 0) != planted) {
            printf("seed %d: %s\n", seed, planted ? "a race was missed" : "a false alarm");
            failures++;
        }
        close_rig(&r);
    }
    return failures > 0;
}
