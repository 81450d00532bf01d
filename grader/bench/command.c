// `wb bench`
#include "bench/contest.h"
#include "bench/spread.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"
#include "support/files.h"
#include "support/janitor.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_REPEATS = 100, QUOTED_LINES = 40 };

static void print_time(const cJSON *result, const char *label, const char *key) {
    const cJSON *spread = json_get(result, key);
    printf("  %-28s %10.4f %10.4f %10.4f\n", label, json_number(spread, "median"),
           json_number(spread, "min"), json_number(spread, "max"));
}

static void print_kernels(const cJSON *result) {
    const cJSON *kernel;
    cJSON_ArrayForEach (kernel, json_get(result, "kernels")) {
        OWNED char *label =
            text_format("%.0f x %s", json_number(kernel, "launches"), json_text(kernel, "name"));
        printf("    %-26.26s %10.4f\n", label, json_number(kernel, "ms"));
    }
}

static void print_rate(double rate, double peak, const char *unit, const char *yardstick) {
    if (rate > 0)
        printf("  %.1f %s: %.1f%% of the %.0f %s that %s reached on this card\n", rate, unit,
               100 * rate / peak, peak, unit, yardstick);
}

static void print_case(const cJSON *record, const cJSON *result) {
    const char *label = json_text(result, "label");
    printf("\nDataset %s%s%s\n", json_text(result, "name"), *label ? ": " : "", label);
    printf("  %-28s %10s %10s %10s\n", "milliseconds", "median", "fastest", "slowest");
    print_time(result, "kernels", "kernel_ms");
    print_kernels(result);
    print_time(result, "copies to the device", "to_device_ms");
    print_time(result, "copies to the host", "to_host_ms");
    print_time(result, "all, overlaps counted once", "busy_ms");
    print_rate(spread_median(result, "gflop_per_second"),
               json_number(record, "cublas_gflop_per_second"), "GFLOP/s", "cuBLAS");
    print_rate(spread_median(result, "gb_per_second"), json_number(record, "copy_gb_per_second"),
               "GB/s", "a copy");
}

static void print_record(const cJSON *record, const cJSON *program, Status status) {
    console_print(stdout, STYLE_BOLD, "%s: %s on %s\n", json_text(record, "assignment"),
                  json_text(program, "file"), json_text(record, "device_name"));
    if (status != STATUS_PASSED) {
        console_quote(stdout, 2, json_text(program, "output"), QUOTED_LINES);
        console_print(stdout, console_style_for(status), "Not timed (%s).", status_name(status));
        printf(" %s\n", json_text(program, "message"));
        return;
    }
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(program, "cases"))
        print_case(record, result);
    console_print(stdout, STYLE_GREEN, "\nRepeats: %.0f, each with a right answer.\n",
                  json_number(record, "repeats"));
}

static int present(const cJSON *record, bool as_json) {
    const cJSON *program = cJSON_GetArrayItem(json_get(record, "programs"), 0);
    Status status = status_named(json_text(program, "status"));
    if (as_json) {
        OWNED char *text = allocated(cJSON_Print(record));
        puts(text);
    } else {
        print_record(record, program, status);
    }
    return status_exit_code(status);
}

static bool read_repeats(const char *text, int *repeats, Failure *failure) {
    char *end = "";
    long value = text ? strtol(text, &end, 10) : DEFAULT_REPEATS;
    *repeats = (int)value;
    return (!*end && value >= 1 && value <= MOST_REPEATS) ||
           fail(failure, "--repeats takes a number from 1 to %d, not '%s'", MOST_REPEATS, text);
}

int command_bench(int argc, char **argv) {
    const char *operands[2], *as_json = NULL, *repeats_text = NULL;
    const Option options[] = {
        {"--repeats", "N", "how many runs, each on new inputs (default 5)", &repeats_text},
        {"--json", NULL, "print the record as JSON", &as_json},
        {0}};
    options_parse(
        &(Usage){"bench ASSIGNMENT FILE",
                 "Times a solution's kernels and copies on a real GPU, on large datasets.\n"
                 "The times come from CUPTI, and count only if every answer is right.",
                 options, 2, 2, operands, NULL},
        argc, argv);

    Failure failure;
    OWNED_ASSIGNMENT assignment = {0};
    Machine machine;
    int repeats;
    if (!read_repeats(repeats_text, &repeats, &failure) ||
        !assignment_load(operands[0], &assignment, &failure) ||
        !(is_file(operands[1]) || fail(&failure, "there is no file '%s'", operands[1])) ||
        !janitor_start(&failure) || !machine_find(DEVICE_AUTO, &machine, &failure))
        return report_failure(&failure);
    TestPlan plan = {.assignment = &assignment, .machine = &machine};
    OWNED_JSON *record =
        contest_run(&plan, &(Submission){.file = operands[1]}, 1, repeats, &failure);
    return record ? present(record, as_json) : report_failure(&failure);
}
