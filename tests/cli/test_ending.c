#include "judge/ending.h"
#include "support/text.h"

#include "unit.h"

#include <signal.h>

static const DeviceReport WHOLE = {.checks.reported = true};
static const DeviceReport MISSING = {.problem = "There is no report."};
static const DeviceReport GAVE_UP = {.checks = {.reported = true, .unsupported = "graphs"}};

TEST(only_the_programs_own_endings_are_its_fault) {
    static const struct {
        SandboxEnd end;
        int code;
        const DeviceReport *report; // NULL on a real GPU
        Status status;
        bool machine_failed;
        const char *words;
    } endings[] = {
        {SANDBOX_EXITED, 3, &WHOLE, STATUS_PASSED, false, ""},
        {SANDBOX_EXITED, 0, NULL, STATUS_PASSED, false, ""},
        {SANDBOX_EXITED, 2, &GAVE_UP, STATUS_UNSUPPORTED, false, "graphs"},
        {SANDBOX_EXITED, 0, &MISSING, STATUS_GRADER_ERROR, false, "no report"},
        {SANDBOX_EXITED, 127, &MISSING, STATUS_GRADER_ERROR, true, "libdw.so"},
        {SANDBOX_EXITED, 127, &WHOLE, STATUS_PASSED, false, ""},
        {SANDBOX_SIGNALED, SIGSEGV, &MISSING, STATUS_CRASHED, false, "bad pointer"},
        {SANDBOX_TIME_LIMIT, SIGKILL, &MISSING, STATUS_TIMEOUT, false, "within 5 s"},
        {SANDBOX_MEMORY_LIMIT, SIGKILL, &MISSING, STATUS_LIMIT, false, "64 MB"},
        {SANDBOX_FAILED, 0, &WHOLE, STATUS_GRADER_ERROR, true, "disk is full"},
        {SANDBOX_FAILED, 0, &GAVE_UP, STATUS_GRADER_ERROR, true, "disk is full"},
    };
    const SandboxLimits limits = {.seconds = 5, .memory_bytes = 64 << 20};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        OWNED_ARENA arena = {0};
        SandboxResult run = {.end = endings[i].end,
                             .code = endings[i].code,
                             .err.text = "error while loading shared libraries: libdw.so\n",
                             .failure = "the disk is full"};
        Ending ending = ending_judge(&run, &limits, endings[i].report, &arena);
        assert_string_equal(status_name(ending.status), status_name(endings[i].status));
        assert_int_equal(ending.machine_failed, endings[i].machine_failed);
        assert_contains(ending.message, endings[i].words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_programs_own_endings_are_its_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
