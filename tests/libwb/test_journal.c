#include "support.h"

#include "libwb/report.h"

#include <cJSON.h>
#include <signal.h>
#include <sys/wait.h>
#include <wb.h>

static void run_and_kill(void (*program)(void)) {
    pid_t child = fork();
    if (child == 0) {
        setenv("WB_JOURNAL", "journal", 1);
        program();
        raise(SIGKILL);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static cJSON *report_of(const char *path, size_t max_entries) {
    char *text = wb_journal_report(path, max_entries);
    cJSON *report = cJSON_Parse(text);
    assert_true(report || !text);
    free(text);
    return report;
}

static cJSON *elements(const cJSON *report, const char *part) {
    return cJSON_GetObjectItem(cJSON_GetObjectItem(report, part), "elements");
}

static cJSON *field(const cJSON *report, const char *part, int index, const char *key) {
    return cJSON_GetObjectItem(cJSON_GetArrayItem(elements(report, part), index), key);
}

static void log_a_little(void) {
    wbTime_start(Generic, "outer");
    wbTime_start(Compute, "inner");
    wbTime_stop(Compute, "inner");
    wbLog(TRACE, "last words ", 42);
}

TEST(a_killed_program_keeps_its_log_and_timers) {
    run_and_kill(log_a_little);
    cJSON *report = report_of("journal", 10);
    assert_string_equal(field(report, "logger", 0, "message")->valuestring, "last words 42");
    assert_true(cJSON_IsFalse(field(report, "timer", 0, "stopped")));
    assert_true(cJSON_IsTrue(field(report, "timer", 1, "stopped")));
    assert_true(cJSON_IsFalse(cJSON_GetObjectItem(report, "solution_exists")));
    cJSON_Delete(report);
}

enum { FLOOD = 200000 };

static void flood(void) {
    for (int i = 0; i < FLOOD; i++)
        wbLog(TRACE, "a line that is long enough to fill the journal: ", i);
    wbSolution(wbArg_read(0, NULL), (float[]){1}, 1);
}

TEST(a_flood_is_counted_and_does_not_lose_the_answer) {
    run_and_kill(flood);
    cJSON *report = report_of("journal", 10);
    assert_int_equal(cJSON_GetArraySize(elements(report, "logger")), 10);
    assert_int_equal(cJSON_GetObjectItem(report, "dropped")->valueint, FLOOD - 10);
    assert_true(cJSON_IsTrue(cJSON_GetObjectItem(report, "solution_exists")));
    struct stat status;
    assert_int_equal(stat("journal", &status), 0);
    assert_in_range(status.st_size, 1, 16 << 20);
    cJSON_Delete(report);
}

TEST(a_damaged_journal_still_gives_valid_json) {
    run_and_kill(log_a_little);
    char good[600], damaged[sizeof good];
    FILE *file = fopen("journal", "rb");
    assert_int_equal(fread(good, 1, sizeof good, file), sizeof good);
    fclose(file);
    int reports = 0;
    for (uint64_t round = 0, seed = 1; round < 500; round++) {
        memcpy(damaged, good, sizeof good);
        for (int i = 0; i < 4; i++)
            damaged[next_random(&seed) % sizeof good] = (char)next_random(&seed);
        cJSON *report = report_of(save("damaged", damaged, next_random(&seed) % sizeof good), 10);
        reports += report != NULL;
        cJSON_Delete(report);
    }
    assert_in_range(reports, 300, 499);
    assert_null(wb_journal_report("none", 10));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_killed_program_keeps_its_log_and_timers),
        cmocka_unit_test(a_flood_is_counted_and_does_not_lose_the_answer),
        cmocka_unit_test(a_damaged_journal_still_gives_valid_json),
    };
    return RUN_TESTS(tests);
}
