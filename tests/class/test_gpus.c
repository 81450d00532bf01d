// Sharing a class between GPUs, with stand-ins for the cards.
#include "class/run/gpu_queue.h"
#include "class/run/pool.h"
#include "support/files.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

// cmocka has a fail() of its own, so this comes after ours.
#include <cmocka.h>

enum { ITEMS = 12, GPUS = 3 };

typedef struct {
    unsigned broken_gpus; // a bit for each
    int dying_item;
    int gpu_of[ITEMS], times_done[ITEMS], deaths;
} Lab;

static WorkEnd work(size_t item, int gpu, void *context, Failure *failure) {
    Lab *lab = context;
    *failure = (Failure){"it is broken"};
    if ((int)item == lab->dying_item)
        raise(SIGKILL);
    lab->gpu_of[item] = gpu;
    return lab->broken_gpus >> gpu & 1 ? WORK_LOST_GPU : WORK_DONE;
}

static void finished(size_t item, const Failure *failure, void *context) {
    Lab *lab = context;
    lab->times_done[item]++;
    lab->deaths += failure != NULL;
}

static bool run_lab(Lab *lab) {
    Lab *shared =
        mmap(NULL, sizeof *lab, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *shared = *lab;
    bool done = pool_run(&(Pool){ITEMS, 4, GPUS, work, finished, shared}, &(Failure){""});
    *lab = *shared;
    munmap(shared, sizeof *lab);
    return done;
}

static void every_gpu_is_used_and_a_dead_worker_stops_nothing(void **state) {
    (void)state;
    Lab lab = {.dying_item = 5};
    assert_true(run_lab(&lab));
    assert_memory_equal(lab.gpu_of, ((int[]){0, 1, 2}), 3 * sizeof(int));
    assert_int_equal(lab.deaths, 1);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(lab.times_done[i], 1);
}

static void work_moves_off_a_broken_gpu(void **state) {
    (void)state;
    Lab lab = {.broken_gpus = 1 << 1, .dying_item = -1};
    assert_true(run_lab(&lab));
    for (int i = 0; i < ITEMS; i++) {
        assert_int_equal(lab.times_done[i], 1);
        assert_int_not_equal(lab.gpu_of[i], 1);
    }
}

static void nobody_is_graded_when_all_are_broken(void **state) {
    (void)state;
    Lab lab = {.broken_gpus = 7, .dying_item = -1};
    assert_false(run_lab(&lab));
    assert_memory_equal(lab.times_done, (int[ITEMS]){0}, sizeof lab.times_done);
}

static int checks, failing_checks;

static bool check(void *context, Failure *failure) {
    (void)context;
    *failure = (Failure){"no device"};
    checks++;
    return failing_checks-- <= 0;
}

static SandboxEnd run_in_turn(const char *program) {
    SandboxResult result = gpu_queue_run(&(SandboxJob){.argv = (const char *[]){program, NULL}});
    sandbox_result_free(&result);
    return result.end;
}

static void a_fault_is_not_charged_to_the_next_program(void **state) {
    (void)state;
    Failure failure;
    TEMPORARY char *folder = folder_make_temporary(&failure);
    setenv("CUDA_VISIBLE_DEVICES", "4,GPU-7f,2", 1);
    gpu_queue_join(1, folder, check, NULL);
    assert_string_equal(getenv("CUDA_VISIBLE_DEVICES"), "GPU-7f");

    run_in_turn("true");
    run_in_turn("false");
    assert_int_equal(checks, 0);
    failing_checks = 1;
    assert_int_equal(run_in_turn("false"), SANDBOX_EXITED);
    assert_int_equal(checks, 2);

    failing_checks = 100;
    assert_int_equal(run_in_turn("true"), SANDBOX_FAILED);
    assert_false(gpu_queue_works(&failure));
    assert_string_equal(failure.message, "no device");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gpu_is_used_and_a_dead_worker_stops_nothing),
        cmocka_unit_test(work_moves_off_a_broken_gpu),
        cmocka_unit_test(nobody_is_graded_when_all_are_broken),
        cmocka_unit_test(a_fault_is_not_charged_to_the_next_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
