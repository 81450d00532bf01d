#include "assignment/assignment.h"
#include "bench/stopwatch.h"
#include "class/similar/sim.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "compile/compile.h"
#include "judge/execute.h"
#include "present/console.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { PRESENT, OPTIONAL, MISSING } Health;

static const char PACKAGES[] =
    "If a library is missing, on Debian or Ubuntu: sudo apt install g++ libpng-dev libdw-dev "
    "libzstd-dev liblz4-dev";

enum { TRIAL_SECONDS = 60, QUOTED_LINES = 6 };
static const size_t TRIAL_MEMORY = (size_t)4 << 30;

// Prints one row. Returns false if wb cannot work without what is missing.
static bool say(Health health, const char *subject, const char *state, const char *advice) {
    static const char *const words[] = {"ok", "absent", "MISSING"};
    static const TextStyle styles[] = {STYLE_GREEN, STYLE_YELLOW, STYLE_RED};
    console_progress_clear();
    console_print(stdout, styles[health], "  %-8s", words[health]);
    printf("%-13s%s\n", subject, state);
    console_paragraph(stdout, 23, STYLE_PLAIN, advice);
    return health != MISSING;
}

static bool check_assignments(void) {
    OWNED_STRINGS folders = {0};
    Failure failure;
    if (!assignment_list(&folders, &failure))
        return say(MISSING, "assignments", failure.message,
                   getenv("WB_PATH") ? "Check the folders in WB_PATH." : "Install wb again.");
    OWNED char *home = layout_path("share/wb/assignments");
    OWNED char *state = text_format("%zu, in %s", folders.count, home);
    return say(PRESENT, "assignments", state, "");
}

static char *how_to_get_nvcc(void) {
    OWNED char *installer = layout_path("libexec/wb/install-nvcc");
    return text_format("  %s ~/.local/cuda\n  export WB_NVCC=~/.local/cuda/bin/nvcc", installer);
}

static bool check_compiler(Machine *machine) {
    Failure failure;
    if (!machine_find(DEVICE_CPU, machine, &failure)) {
        OWNED char *commands = how_to_get_nvcc();
        OWNED char *advice = text_format("nvcc needs g++, but no GPU or driver. Install the CUDA "
                                         "Toolkit 12 or later, or only NVIDIA's compiler:\n%s",
                                         commands);
        return say(MISSING, "compiler", failure.message, advice);
    }
    OWNED char *state =
        text_format("nvcc %d.%d in %s, with %s", machine->version / 100, machine->version % 100,
                    machine->toolkit, machine->host_compiler);
    return say(PRESENT, "compiler", state, "");
}

static void check_gpu(Machine *machine) {
    Failure failure;
    if (!machine_use_gpu(machine, &failure)) {
        say(OPTIONAL, "real GPU", failure.message, "Without one, `wb bench` gives estimates.");
        return;
    }
    OWNED char *state =
        text_format("%d x %s, compute capability %d.%d", machine->gpu_count, machine->device_name,
                    machine->architecture / 10, machine->architecture % 10);
    say(PRESENT, "real GPU", state, "");
}

// The first lines of a tool's output, each ending with a line feed.
static char *quote(const char *output) {
    OWNED char *lines = text_printable(output, text_lines_length(output, QUOTED_LINES));
    return text_format("%s%s", lines, !*lines || text_ends_with(lines, "\n") ? "" : "\n");
}

// What went wrong in a trial. Both are NULL if nothing did.
typedef struct {
    const char *state;
    char *cause;
} Fault;

static Fault explain_build(const Program *program, SandboxMode mode) {
    if (!*program->output) // no tool got to say anything
        return (Fault){"a trial program cannot be built", text_copy(program->message)};
    OWNED char *output = quote(program->output);
    const char *state =
        program->compiled ? "a trial program does not link" : "nvcc cannot compile a trial program";
    if (mode != SANDBOX_OPEN)
        return (Fault){state, text_format("%sIt builds outside the sandbox, so the toolchain needs "
                                          "something that the sandbox keeps from it.",
                                          output)};
    if (program->compiled)
        return (Fault){state, text_format("%s%s", output, PACKAGES)};
    OWNED char *commands = how_to_get_nvcc();
    return (Fault){state, text_format("%sAn nvcc fails like this when it is older than the host's "
                                      "compiler or C library. To get a newer one:\n%s",
                                      output, commands)};
}

// By the very path that a student's program takes.
static Fault run_trial(const Machine *machine, SandboxMode mode, const Program *program,
                       bool on_gpu) {
    TestPlan plan = {.assignment = &(Assignment){.memory_limit = TRIAL_MEMORY},
                     .machine = machine,
                     .mode = mode};
    Launch launch = {.executable = on_gpu ? program->gpu_exe : program->virtual_exe,
                     .on_gpu = on_gpu,
                     .time_limit = TRIAL_SECONDS};
    OWNED_EXECUTION run = execute(&plan, &(Dataset){0}, &launch);
    if (run.status == STATUS_PASSED && run.exit_code == 0)
        return (Fault){0};
    OWNED char *output = quote(run.output);
    return (Fault){on_gpu ? "a trial kernel fails on the real GPU" : "a trial kernel fails",
                   text_format("%s%s", output, run.message ?: "")};
}

static Program build_trial(const Machine *machine, SandboxMode mode) {
    console_progress("  compiling...");
    const char *text = TOOLCHAINS[machine->toolchain].trial;
    return compile(machine, &SUBMISSION_OF(.path = "trial.cu", .text = text), mode);
}

// Returns whether there was no fault.
static bool say_trial(const char *subject, Fault fault, Health if_faulty, const char *success) {
    OWNED char *cause = fault.cause;
    say(fault.state ? if_faulty : PRESENT, subject, fault.state ?: success, cause ?: "");
    return !fault.state;
}

static bool check_trial(const Machine *machine) {
    const char *success = "a trial kernel compiles, runs and is right";
    OWNED_PROGRAM program = build_trial(machine, SANDBOX_OPEN);
    if (program.status != STATUS_PASSED)
        return say_trial("toolchain", explain_build(&program, SANDBOX_OPEN), MISSING, success);
    bool right = say_trial("virtual GPU", run_trial(machine, SANDBOX_OPEN, &program, false),
                           MISSING, success);
    if (machine->on_gpu)
        right &= say_trial("on the GPU", run_trial(machine, SANDBOX_OPEN, &program, true), MISSING,
                           success);
    return right;
}

static void check_cublas(const Machine *machine) {
    OWNED char *header = machine_library(machine, "../include/cublas_v2.h");
    if (header || is_file("/usr/include/cublas_v2.h"))
        say(PRESENT, "cuBLAS", "its headers are in the toolkit", "");
    else
        say(OPTIONAL, "cuBLAS", "its headers are not in the toolkit",
            "Only programs that call it need it. It is in the full toolkit, and in what "
            "install-nvcc installs.");
}

static void check_toolchain(Toolchain toolchain) {
    const ToolchainFacts *facts = &TOOLCHAINS[toolchain];
    Machine machine;
    Failure failure;
    if (!machine_find_for((DeviceNeeds){.toolchain = toolchain}, &machine, &failure))
        return;
    OWNED_PROGRAM program = build_trial(&machine, SANDBOX_OPEN);
    Fault fault = program.status == STATUS_PASSED
                      ? run_trial(&machine, SANDBOX_OPEN, &program, false)
                      : (Fault){.state = "a trial program cannot be built"};
    free(fault.cause);
    OWNED char *packages = toolchain_advice(toolchain);
    OWNED char *advice = text_format("Only %s assignments need it. %s", facts->title, packages);
    OWNED char *success = text_format("a trial kernel is right on the %s", facts->device_name);
    say(fault.state ? OPTIONAL : PRESENT, facts->title, fault.state ?: success,
        fault.state ? advice : "");
}

static void check_similarity(void) {
    Failure failure;
    if (sim_available(&failure))
        say(PRESENT, "similarity", "sim_c++ is there", "");
    else
        say(OPTIONAL, "similarity", "`wb grade` cannot look for similar work", failure.message);
}

static void check_timing(const Machine *machine) {
    Failure failure;
    if (stopwatch_available(machine, &failure))
        say(PRESENT, "wb bench", "CUPTI is there", "");
    else
        say(OPTIONAL, "wb bench", "it cannot time programs", failure.message);
}

// A trial in the sandbox would say nothing new unless one works outside it.
static bool check_sandbox(const Machine *machine, bool works_outside) {
    const char *reason = sandbox_unavailable(SANDBOX_CONFINED);
    if (reason || !works_outside) {
        say(OPTIONAL, "sandbox", reason ?: "not tried",
            "Only `wb grade` needs it: see `wb grade --help`.");
        return false;
    }
    janitor_admit_sandbox(&(Failure){0}); // if this fails, so does the trial
    OWNED_PROGRAM program = build_trial(machine, SANDBOX_CONFINED);
    Fault fault = program.status == STATUS_PASSED
                      ? run_trial(machine, SANDBOX_CONFINED, &program, false)
                      : explain_build(&program, SANDBOX_CONFINED);
    if (!fault.state && machine->on_gpu)
        fault = run_trial(machine, SANDBOX_CONFINED, &program, true);
    return say_trial("sandbox", fault, OPTIONAL, "the trial also works under Landlock and seccomp");
}

int command_doctor(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "doctor",
                 .about = "Says what is installed, what is missing and how to get it, and tries a "
                          "small kernel,\nalso in the sandbox that `wb grade` uses.\nExit status: "
                          "0 if `wb test` can work, else 2."},
        argc, argv);
    Failure failure;
    if (!janitor_start(&failure))
        return report_failure(&failure);
    puts("wb " WB_VERSION);
    Machine machine;
    bool ready = check_assignments(), compiler = check_compiler(&machine);
    if (compiler) {
        check_gpu(&machine);
        ready &= check_trial(&machine);
        check_cublas(&machine);
        if (ready) { // or else these would fail too, and not for want of their packages
            check_toolchain(TOOLCHAIN_OPENCL);
            check_toolchain(TOOLCHAIN_OPENACC);
        }
        if (machine.on_gpu)
            check_timing(&machine);
    }
    ready &= compiler;
    check_similarity();
    bool can_grade = check_sandbox(&machine, ready);
    if (!ready) {
        puts("Not ready: mend what is MISSING.");
        return EXIT_TROUBLE;
    }
    printf("Ready%s. To begin: wb new vector-add\n", can_grade ? "" : ", except for `wb grade`");
    return 0;
}
