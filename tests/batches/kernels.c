#include <stdio.h>

#include "programs.h"

uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*state >> 33 ^ *state >> 48) % bound);
}

#define PICK(choices) (choices)[random_below(k->random, COUNT_OF(choices))]

typedef struct {
    FILE *ptx;
    uint64_t *random;
    int line;
} kernel;

typedef enum { INPUT, OUTPUT, UPDATED } array;

static const struct {
    int size;
    const char *load, *store;
} WIDTHS[] = {
    {4, "ld.global.u32 %a, [%at];", "st.global.u32 [%at], %sum;"},
    {4, "ld.u32 %a, [%at];", "st.u32 [%at], %sum;"},
    {1, "ld.global.u8 %a, [%at];", "st.global.u8 [%at], %sum;"},
    {2, "ld.global.u16 %a, [%at];", "st.global.u16 [%at], %sum;"},
    {8, "ld.global.u64 %wide, [%at]; cvt.u32.u64 %a, %wide;", "st.global.u64 [%at], %at;"},
    {16, "ld.global.v4.u32 {%a, %b, %b, %b}, [%at];",
     "st.global.v4.u32 [%at], {%sum, %id, %a, %sum};"},
};

// Each sets %i. These give each thread an element of its own,
static const char *const OWN_INDICES[] = {
    "mov.u32 %i, %id;",
    "mov.u32 %i, %id;",
    "add.u32 %i, %id, 3;",
    "mul.lo.u32 %i, %id, 2;",
    "sub.u32 %i, 1700, %id;",
    "shr.u32 %i, %id, 4; mad.lo.u32 %i, %i, 3, %id;",
    "mad.lo.u32 %i, %t, %blocks, %block;",
    "mad.lo.u32 %i, %t, 12, %block;", // unless there are more blocks than a row has room for
};

// and these need not.
static const char *const ANY_INDICES[] = {
    "add.u32 %i, %id, 1;", "add.u32 %i, %id, 40;",
    "xor.b32 %i, %id, 1;", "mov.u32 %i, %t;",
    "mov.u32 %i, %block;", "shr.u32 %i, %id, 2;",
    "mov.u32 %i, 5;",      "mul.lo.u32 %i, %sum, 2654435761; shr.u32 %i, %i, 22;",
};

// Each sets %skip.
static const char ALL[] = "setp.ne.u32 %skip, %t, %t;";
static const char INSIDE[] = "setp.ge.u32 %skip, %id, %n;";
static const char *const RARE_GUARDS[] = {
    "setp.ne.u32 %skip, %block, 0;",
    "setp.ne.u32 %skip, %block, 9;",
    "add.u32 %b, %block, 1; setp.ne.u32 %skip, %b, %blocks;",
    "setp.ne.u32 %skip, %id, 400;",
    "setp.ne.u32 %skip, %t, 0;",
    "setp.ne.u32 %skip, %t, %t;",
};

static const char *const WITHIN_BLOCK[] = {
    "bar.sync 0;",
    "bar.warp.sync -1;",
    "and.b32 %b, %t, 31; setp.lt.u32 %skip, %b, 2; @%skip bar.warp.sync 3;",
    "membar.gl;",
    "st.shared.u32 [%mine], %sum; bar.sync 0; ld.shared.u32 %a, [tile+8]; bar.sync 0;",
    "st.shared.u32 [%mine], 0; bar.sync 0; atom.shared.add.u32 %a, [tile], 1; bar.sync 0;",
    "cvt.rn.f32.u32 %f, %t; fma.rn.f32 %f, %f, %f, %f; mov.b32 %a, %f;",
    "rem.u32 %b, %sum, 3; setp.eq.u32 %skip, %b, 0; @%skip add.u32 %sum, %sum, 7;",
};

static const char PRINT[] =
    "{ .param .b64 f; .param .b64 v; .param .b32 r; st.local.u32 [scratch], %sum;"
    " cvta.global.u64 %at, format; st.param.b64 [f], %at; cvta.local.u64 %at, scratch;"
    " st.param.b64 [v], %at; call (r), vprintf, (f, v); }";

// What a block may get from the one before, or do to others, without touching an array.
static const char *const ODDITIES[] = {
    "mov.u32 %a, %never_set; mov.u32 %never_set, %id;",
    "ld.local.u32 %a, [scratch]; st.local.u32 [scratch], %id;",
    "mov.u32 %a, %clock;",
    "ld.shared.u32 %a, [%mine];",
    "st.shared.u32 [tile], %t;",
    "shfl.sync.down.b32 %a, %sum, 5, 31, -1;",
    PRINT,
};

static const char *const ATOMICS[] = {
    "red.global.add.u32 [%at], %sum;",
    "and.b32 %b, %sum, 1023; cvt.rn.f32.u32 %f, %b; div.rn.f32 %f, %f, 0f40E00000;"
    " red.global.add.f32 [%at], %f;",
    "red.global.max.u32 [%at], %sum;",
};

#define COPY "cp.async.ca.shared.global [%mine], [%at], 4"
static const char *const COPIES[] = {
    COPY "; cp.async.wait_all; ld.shared.u32 %a, [%mine];",
    COPY ", 3; cp.async.commit_group; cp.async.wait_group 0; ld.shared.u32 %a, [%mine];",
    COPY ";", // whatever uses the tile next races with it
};

static const char *const STRONG_ACCESSES[] = {
    "atom.global.add.u32 %a, [%at], 1;",
    "red.cta.global.add.u32 [%at], 1;",
    "ld.volatile.global.u32 %a, [%at];",
    "st.volatile.global.u32 [%at], 1;",
};

// Each has a line of its own. `guard` sets %skip.
static void step(kernel *k, const char *guard, const char *address, const char *code) {
    k->line++;
    fprintf(k->ptx, ".loc 1 %d 1\n%s\n@%%skip bra past%d;\n%s\n%s\n", k->line, guard, k->line,
            address, code);
    fprintf(k->ptx, "mad.lo.u32 %%sum, %%sum, 31, %%a;\npast%d:\n", k->line);
}

static void access(kernel *k, const char *guard, array which, const char *index, int size,
                   const char *code) {
    char address[200];
    snprintf(address, sizeof address, "%s mad.wide.u32 %%at, %%i, %d, %%array%d;", index, size,
             which);
    step(k, guard, address, code);
}

static void any_access(kernel *k) {
    const size_t width = random_below(k->random, COUNT_OF(WIDTHS));
    const char *guard = PICK(RARE_GUARDS);
    const char *index = random_below(k->random, 2) ? PICK(OWN_INDICES) : PICK(ANY_INDICES);
    const array which = random_below(k->random, 3);
    const uint32_t choice = random_below(k->random, 9);
    if (choice == 0)
        access(k, guard, which, index, 4, PICK(STRONG_ACCESSES));
    else if (choice == 1)
        access(k, guard, which, index, 4, PICK(ATOMICS));
    else if (choice == 2)
        access(k, guard, which, "add.u32 %i, %id, 16000;", 4, WIDTHS[0].store);
    else
        access(k, guard, which, index, WIDTHS[width].size,
               choice < 6 ? WIDTHS[width].load : WIDTHS[width].store);
}

// A thread reads what it has stored, or what its neighbour has, perhaps after a barrier.
static void read_back(kernel *k, const char *own, size_t width) {
    static const char *const BARRIERS[] = {"", "bar.sync 0;", "bar.sync 0;", "bar.warp.sync -1;"};
    const char *barrier = PICK(BARRIERS);
    char neighbours[100];
    snprintf(neighbours, sizeof neighbours, "%s xor.b32 %%i, %%i, %u;", own,
             random_below(k->random, 2));
    step(k, ALL, "", barrier);
    access(k, INSIDE, OUTPUT, neighbours, WIDTHS[width].size, WIDTHS[width].load);
    step(k, ALL, "", barrier);
}

static void write_body(kernel *k) {
    const char *own = PICK(OWN_INDICES);
    const size_t width = random_below(k->random, COUNT_OF(WIDTHS));
    const bool updates_by_atomics = random_below(k->random, 2);
    bool has_updated = false;
    fputs("mov.u32 %mine, tile; mad.lo.u32 %mine, %t, 4, %mine;\n", k->ptx);
    for (uint32_t steps = 3 + random_below(k->random, 6); steps; steps--) {
        const uint32_t choice = random_below(k->random, 40);
        const size_t any_width = random_below(k->random, COUNT_OF(WIDTHS));
        if (choice == 11) {
            access(k, INSIDE, INPUT, own, 4, PICK(COPIES));
        } else if (choice < 12) {
            access(k, INSIDE, INPUT, choice < 6 ? own : PICK(ANY_INDICES), WIDTHS[any_width].size,
                   WIDTHS[any_width].load);
        } else if (choice < 16) {
            access(k, INSIDE, OUTPUT, own, WIDTHS[width].size, WIDTHS[width].store);
            if (choice == 15)
                read_back(k, own, width);
        } else if (choice < 24 && updates_by_atomics) {
            const char *index = PICK(ANY_INDICES);
            access(k, INSIDE, UPDATED, index, 4, PICK(ATOMICS));
        } else if (choice < 24 && !has_updated) {
            access(k, INSIDE, UPDATED, own, WIDTHS[width].size, WIDTHS[width].load);
            access(k, INSIDE, UPDATED, own, WIDTHS[width].size, WIDTHS[width].store);
            has_updated = random_below(k->random, 3);
        } else if (choice < 36) {
            step(k, ALL, "", PICK(WITHIN_BLOCK));
        } else if (choice < 38) {
            any_access(k);
        } else {
            const char *guard = PICK(RARE_GUARDS);
            step(k, guard, "", PICK(ODDITIES));
        }
    }
    access(k, INSIDE, OUTPUT, own, WIDTHS[width].size, WIDTHS[width].store);
}

// Two loads from one address operand, the first of which leads the second. Lockstep may end between
// them. After its first lap, the first warp's lanes lie otherwise than the others'.
static void load_twice(kernel *k) {
    static const char INDEX[] = "setp.lt.u32 %skip, %t, 32; selp.u32 %b, %lap, 0, %skip;"
                                " mad.lo.u32 %i, %b, %t, %id;";
    static const char *const BETWEEN[] = {"", "st.local.u32 [scratch], %id;", "activemask.b32 %b;"};
    char code[200];
    snprintf(
        code, sizeof code,
        "ld.global.u32 %%a, [%%at]; add.u32 %%sum, %%sum, %%a; %s ld.global.u32 %%a, [%%at+8];",
        PICK(BETWEEN));
    access(k, ALL, INPUT, INDEX, 4, code);
}

// Its warps can run in lockstep, some of them to their end. Several often read the same words.
static void write_plain_loop(kernel *k) {
    static const char *const SHARED_INDICES[] = {"and.b32 %i, %t, 31;", "mov.u32 %i, %block;",
                                                 "add.u32 %i, %id, 32;", "add.u32 %i, %id, 64;"};
    static const char *const ARITHMETIC[] = {
        "rem.u32 %b, %sum, 3; setp.eq.u32 %skip, %b, 0; @%skip add.u32 %sum, %sum, 7;",
        "cvt.rn.f32.u32 %f, %sum; div.rz.f32 %f, %f, 0f40E00000; mov.b32 %a, %f;",
        "add.cc.u32 %a, %sum, %sum; addc.u32 %a, %a, %t;",
    };
    const char *own = PICK(OWN_INDICES);
    const size_t width = random_below(k->random, COUNT_OF(WIDTHS));
    fputs("mov.u32 %lap, 0;\nagain:\n", k->ptx);
    for (uint32_t steps = 2 + random_below(k->random, 5); steps; steps--) {
        const uint32_t choice = random_below(k->random, 16);
        const size_t any_width = random_below(k->random, COUNT_OF(WIDTHS));
        if (choice < 7)
            access(k, INSIDE, INPUT, choice < 2 ? own : PICK(SHARED_INDICES),
                   WIDTHS[any_width].size, WIDTHS[any_width].load);
        else if (choice < 9)
            load_twice(k);
        else if (choice < 11)
            step(k, ALL, "", PICK(ARITHMETIC));
        else if (choice < 13)
            access(k, INSIDE, OUTPUT, own, WIDTHS[width].size, WIDTHS[width].store);
        else if (choice < 14)
            access(k, INSIDE, OUTPUT, own, WIDTHS[width].size, WIDTHS[width].load);
        else if (choice < 15)
            step(k, ALL, "", "bar.warp.sync -1;");
        else
            any_access(k);
    }
    fprintf(k->ptx, "add.u32 %%lap, %%lap, 1; setp.lt.u32 %%skip, %%lap, %u; @%%skip bra again;\n",
            1 + random_below(k->random, 3));
    access(k, INSIDE, OUTPUT, own, WIDTHS[width].size, WIDTHS[width].store);
}

char *random_kernels(uint64_t *random) {
    static const char HEADER[] =
        ".version 8.0\n.target sm_75\n.address_size 64\n.file 1 \"test.cu\"\n"
        ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 v);\n"
        ".global .align 1 .b8 format[4] = {37, 117, 32, 0};\n";
    static const char PROLOGUE[] =
        "(.param .u64 in, .param .u64 out, .param .u64 updated, .param .u32 n) {\n"
        ".reg .b64 %array<3>, %at, %wide;\n.reg .f32 %f;\n.reg .pred %skip;\n"
        ".reg .b32 %t, %block, %blocks, %id, %n, %i, %a, %b, %sum, %mine, %lap, %never_set;\n"
        ".shared .align 4 .b8 tile[1280];\n.local .align 8 .b8 scratch[8];\n"
        "ld.param.u64 %array0, [in]; ld.param.u64 %array1, [out];\n"
        "ld.param.u64 %array2, [updated]; ld.param.u32 %n, [n];\n"
        "mov.u32 %t, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %blocks, %nctaid.x;\n"
        "mov.u32 %a, %ntid.x; mad.lo.u32 %id, %block, %a, %t; mov.u32 %sum, %id;\n";
    char *text;
    size_t length;
    kernel k = {open_memstream(&text, &length), random, 0};
    fputs(HEADER, k.ptx);
    for (int number = 0; number < KERNELS; number++) {
        fprintf(k.ptx, ".entry k%d%s", number, PROLOGUE);
        (random_below(random, 3) ? write_body : write_plain_loop)(&k);
        fputs("ret;\n}\n", k.ptx);
    }
    fclose(k.ptx);
    return text;
}
