// `wb bench`
#include "bench/contest.h"
#include "bench/estimate.h"
#include "bench/spread.h"
#include "bench/timing_json.h"
#include "commands/commands.h"
#include "commands/operands.h"
#include "present/console.h"
#include "present/estimate_words.h"
#include "present/terminal.h"
#include "support/janitor.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_REPEATS = 100, QUOTED_LINES = 40 };

static void print_time(const TimedCase *timed, const char *label, Figure figure) {
    Spread spread = spread_of(timed, figure);
    printf("  %-28s %10.4f %10.4f %10.4f\n", label, spread.median, spread.min, spread.max);
}

static void print_kernels(const TimedRun *run) {
    FOR_EACH (kernel, run->kernels) {
        OWNED char *label = text_format("%d x %s", kernel->launches, kernel->name);
        printf("    %-26.26s %10.4f\n", label, kernel->ms);
    }
}

static void print_rate(double rate, double peak, const char *unit, const char *yardstick) {
    if (rate > 0)
        printf("  %.1f %s: %.1f%% of the %.0f %s that %s reached on this card\n", rate, unit,
               100 * rate / peak, peak, unit, yardstick);
}

static void print_case(const TimedCase *timed, Workload peak) {
    printf("\nDataset %s%s%s\n", timed->name, *timed->label ? ": " : "", timed->label);
    printf("  %-28s %10s %10s %10s\n", "milliseconds", "median", "fastest", "slowest");
    print_time(timed, "kernels", FIGURE_KERNEL_MS);
    print_kernels(spread_middle_run(timed));
    print_time(timed, "copies to the device", FIGURE_TO_DEVICE_MS);
    print_time(timed, "copies to the host", FIGURE_TO_HOST_MS);
    print_time(timed, "all, overlaps counted once", FIGURE_BUSY_MS);
    print_rate(spread_of(timed, FIGURE_GFLOP_PER_SECOND).median, peak.flops / 1e9, "GFLOP/s",
               "cuBLAS");
    print_rate(spread_of(timed, FIGURE_GB_PER_SECOND).median, peak.bytes / 1e9, "GB/s", "a copy");
}

static void print_estimated_rate(double rate, double peak, const char *unit) {
    if (rate > 0)
        printf("  %.1f %s: %.1f%% of the card's %.0f %s\n", rate, unit, 100 * rate / peak, peak,
               unit);
}

static void print_estimated_case(const Timing *timing, const TimedCase *timed) {
    const TimedRun *run = &timed->runs.items[0];
    printf("\nDataset %s%s%s\n", timed->name, *timed->label ? ": " : "", timed->label);
    FOR_EACH (kernel, run->kernels)
        terminal_kernel_estimate(stdout, kernel->name, kernel->on_device, kernel->launches,
                                 &kernel->estimate);
    printf("  All kernels: %s\n", estimate_time(1e3 * run->figures[FIGURE_KERNEL_MS]).text);
    print_estimated_rate(run->figures[FIGURE_GFLOP_PER_SECOND], timing->peak.flops / 1e9,
                         "GFLOP/s");
    print_estimated_rate(run->figures[FIGURE_GB_PER_SECOND], timing->peak.bytes / 1e9, "GB/s");
    console_paragraph(stdout, 2, STYLE_PLAIN, estimate_totals(&timing->estimate).text);
    console_print(stdout, STYLE_GREEN, "\nThe answer was right.");
    printf(" No GPU is in use, so these times are estimates\n%s.\n",
           estimate_caveat(&timing->estimate).text);
}

static void print_program(const Timing *timing, const TimedProgram *program) {
    console_print(stdout, STYLE_BOLD, "%s: %s on %s\n", timing->assignment, program->file,
                  timing->device_name);
    if (program->status != STATUS_PASSED) {
        console_quote(stdout, 2, program->output, QUOTED_LINES);
        console_print(stdout, console_style_for(program->status), "Not timed (%s).",
                      status_name(program->status));
        printf(" %s\n", program->message);
        return;
    }
    if (timing->estimate.card) {
        print_estimated_case(timing, &program->cases.items[0]);
        return;
    }
    FOR_EACH (timed, program->cases)
        print_case(timed, timing->peak);
    console_print(stdout, STYLE_GREEN, "\nRepeats: %d, each with a right answer.\n",
                  timing->repeats);
}

static int present(const Timing *timing, bool as_json) {
    const TimedProgram *program = &timing->programs.items[0];
    if (as_json) {
        OWNED_JSON *json = timing_to_json(timing);
        OWNED char *text = json_print(json);
        fputs(text, stdout);
    } else {
        print_program(timing, program);
    }
    return status_exit_code(program->status);
}

static bool read_repeats(const char *text, int *repeats, Failure *failure) {
    char *end = "";
    long value = text ? strtol(text, &end, 10) : DEFAULT_REPEATS;
    *repeats = (int)value;
    return (!*end && value >= 1 && value <= MOST_REPEATS) ||
           fail(failure, "--repeats takes a number from 1 to %d, not '%s'", MOST_REPEATS, text);
}

// A real GPU that could not run the assignment is passed over, as it is by `wb test`.
static bool find_machine(const Assignment *assignment, Machine *machine, Failure *failure) {
    if (assignment->toolchain != TOOLCHAIN_CUDA)
        return fail(failure, "only CUDA programs can be timed, and this is an %s assignment",
                    TOOLCHAINS[assignment->toolchain].title);
    const DeviceNeeds needs = {DEVICE_AUTO, assignment->flags.architecture, assignment->gpus,
                               TOOLCHAIN_CUDA};
    return machine_find_for(needs, machine, failure);
}

int command_bench(int argc, char **argv) {
    const char *as_json = NULL, *repeats_text = NULL;
    OWNED_COMMAND_LINE line = {0};
    const Option options[] = {
        {"--repeats", "N", "how many runs, each on new inputs (default 5)", &repeats_text},
        {"--json", NULL, "print the record as JSON", &as_json},
        {0}};
    options_parse(
        &(Usage){.synopsis = "bench " OPERANDS_SYNOPSIS,
                 .about =
                     "Times a solution's kernels and copies on a real GPU, on large datasets.\n"
                     "The times come from CUPTI, and count only if every answer is right.\n"
                     "Without a GPU, it estimates the times on an H100 from one run on less data.",
                 .options = options,
                 .line = &line},
        argc, argv);

    Failure failure;
    OWNED_OPERANDS operands = {0};
    Machine machine = {0};
    int repeats;
    if (!read_repeats(repeats_text, &repeats, &failure) ||
        !operands_open(line.operands, &operands, &failure) || !janitor_start(&failure) ||
        !find_machine(&operands.assignment, &machine, &failure))
        return report_failure(&failure);
    TestPlan plan = {.assignment = &operands.assignment, .machine = &machine};
    OWNED_TIMING timing = {0};
    const bool ran = machine.on_gpu
                         ? contest_run(&plan, &operands.submission, 1, repeats, &timing, &failure)
                         : estimate_program(&plan, &operands.submission, &timing, &failure);
    if (!ran)
        return report_failure(&failure);
    return present(&timing, as_json);
}
