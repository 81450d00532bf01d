// Warps that start in lockstep must leave what warps that run one by one do.
#include "batch/batches.h"
#include "check/shadow.h"
#include "dispatch.h"

enum { WIDE_BLOCK = 320, FEW_BLOCKS = 12, WORDS = 512 * FEW_BLOCKS };

// All that a later access could learn of the loads of a word.
typedef struct {
    uint32_t times[2][WORDS], threads[2][WORDS];
    uint32_t sums[FEW_BLOCKS * WIDE_BLOCK];
    uint64_t counts[COUNT_KINDS];
} record;

// "other" races with the kernel, which brings what batches have logged into the cells.
static record *record_run(const char *body, bool in_batches) {
    char *text;
    assert_true(asprintf(&text,
                         "%smad.lo.s32 %%g, %%b, %d, %%t; mad.lo.s32 %%r0, %%b, 512, %%t;\n"
                         "mad.wide.u32 %%d0, %%r0, 4, %%m;\n%s%s"
                         ".entry other(.param .u64 memory) { .reg .b64 %%m;\n"
                         "ld.param.u64 %%m, [memory]; st.global.u32 [%%m+20000], 1; ret; }\n",
                         KERNEL_START, WIDE_BLOCK, body, KERNEL_END) > 0);
    rig r = open_rig(text, 4UL * WORDS);
    for (uint32_t word = 0; word < WORDS; word++)
        ((uint32_t *)r.memory->bytes)[word] = word * 0x9E3779B1U;
    vgpu_batches *batches = vgpu_create_batches((vgpu_batch_options){1, .is_eager = true});
    r.gpu->batches = in_batches ? batches : NULL;

    record *found = calloc(1, sizeof *found);
    const open_launch launch = start_launch(&r, "k", FEW_BLOCKS, WIDE_BLOCK, 0);
    assert_int_equal(run_launch(&r, launch), VGPU_FINISHED);
    vgpu_resume_operation(r.checks, launch.operation);
    vgpu_counts_of_launch(launch.launch, found->counts);
    vgpu_pause_operation(r.checks);
    end_launch(&r, launch);
    assert_int_equal(vgpu_total_of_batches(batches).committed_blocks, in_batches ? FEW_BLOCKS : 0);
    const open_launch other = start_launch(&r, "other", 1, 1, 1);
    run_launch(&r, other);
    end_launch(&r, other);

    for (int i = 0; i < 2; i++) {
        const vgpu_cells cells = r.memory->shadow->cells[first_cell(CLASS_LOADS) + i];
        assert_non_null(cells.times);
        for (uint32_t word = 0; word < WORDS; word++) {
            found->times[i][word] = cells.times[word];
            found->threads[i][word] = cells.who[word] & WHO_THREAD;
        }
    }
    memcpy(found->sums, vgpu_find_variable(r.module, "out")->bytes, sizeof found->sums);
    close_rig(&r);
    vgpu_destroy_batches(batches);
    free(text);
    return found;
}

#define LOAD(offset) "ld.global.u32 %r1, [%d0+" #offset "]; add.s32 %sum, %sum, %r1;\n"

void lockstep_leaves_the_same_results_and_records(void **state) {
    (void)state;
    static const char *const BODIES[] = {
        // Three warps read each word, the last of them first.
        LOAD(0) LOAD(128) LOAD(256),
        LOAD(260) LOAD(4) LOAD(132),
        // A warp's time depends on what the warps before it have done.
        LOAD(0) LOAD(128) "bar.warp.sync -1;\n" LOAD(256),
        LOAD(0) LOAD(128) "bar.sync 0;\n" LOAD(256),
        // Some warps of a group jump, or some of their lanes do.
        LOAD(0) "setp.lt.u32 %p, %t, 64; @%p bra PAST;\n" LOAD(128) "PAST:" LOAD(256),
        LOAD(0) "setp.eq.u32 %p, %t, 70; @%p bra PAST;\n" LOAD(128) "PAST:" LOAD(256),
        // The warps begin at different places in their sectors.
        "shr.u32 %r2, %t, 5; mad.wide.u32 %d0, %r2, 4, %d0;\n" LOAD(0) LOAD(128),
        // The loop outlasts lockstep.
        LOAD(0) "mov.u32 %r2, 0; AGAIN: mad.lo.s32 %sum, %sum, 3, %r2; add.s32 %r2, %r2, 1;\n"
                "setp.lt.u32 %p, %r2, 5000; @%p bra AGAIN;\n" LOAD(128),
    };
    for (size_t i = 0; i < COUNT_OF(BODIES); i++) {
        record *expected = record_run(BODIES[i], false), *found = record_run(BODIES[i], true);
        assert_memory_equal(found->sums, expected->sums, sizeof found->sums);
        assert_memory_equal(found->counts, expected->counts, sizeof found->counts);
        assert_memory_equal(found->threads, expected->threads, sizeof found->threads);
        assert_memory_equal(found->times, expected->times, sizeof found->times);
        free(expected);
        free(found);
    }
}
