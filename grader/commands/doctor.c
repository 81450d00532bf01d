#include "assignment/assignment.h"
#include "bench/stopwatch.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "compile/compile.h"
#include "present/console.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/layout.h"

typedef enum { PRESENT, OPTIONAL, MISSING } Health;

static const char PACKAGES[] =
    "On Debian or Ubuntu: sudo apt install g++ libcjson-dev libdw-dev libpng-dev libopenblas-dev";

static const char TRIAL[] =
    "#include <wb.h>\n"
    "__global__ void set(int *number) { *number = 42; }\n"
    "int main() {\n"
    "    int *number, result = 0;\n"
    "    wbLog(TRACE, \"trial\");\n"
    "    cudaMalloc(&number, sizeof result);\n"
    "    set<<<1, 1>>>(number);\n"
    "    cudaMemcpy(&result, number, sizeof result, cudaMemcpyDeviceToHost);\n"
    "    cudaFree(number);\n"
    "    return result != 42;\n"
    "}\n";

// Returns whether wb can work.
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
        return say(MISSING, "assignments", failure.message, "Install wb again.");
    OWNED char *home = layout_path("share/wb/assignments");
    OWNED char *state = text_format("%zu, in %s", folders.count, home);
    return say(PRESENT, "assignments", state, "");
}

static bool check_compiler(Machine *machine) {
    Failure failure;
    if (!machine_find(DEVICE_CPU, machine, &failure)) {
        OWNED char *installer = layout_path("libexec/wb/install-nvcc");
        OWNED char *advice =
            text_format("nvcc needs g++, but no GPU or driver. Install the CUDA Toolkit 12 or "
                        "later, or only NVIDIA's compiler:\n"
                        "  %s ~/.local/cuda\n  export WB_NVCC=~/.local/cuda/bin/nvcc",
                        installer);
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
        say(OPTIONAL, "real GPU", failure.message, "Only `wb bench` needs one.");
        return;
    }
    OWNED char *state =
        text_format("%d x %s, compute capability %d.%d", machine->gpu_count, machine->device_name,
                    machine->architecture / 10, machine->architecture % 10);
    say(PRESENT, "real GPU", state, "");
}

static bool check_runs(const char *subject, const char *executable) {
    SandboxResult run = sandbox_run(
        &(SandboxJob){.argv = (const char *[]){executable, NULL}, .limits = {.seconds = 60}});
    bool right = run.end == SANDBOX_EXITED && run.code == 0;
    say(right ? PRESENT : MISSING, subject,
        right ? "a trial kernel compiles, runs and is right" : "a trial kernel fails",
        right                       ? ""
        : run.end == SANDBOX_FAILED ? run.failure
                                    : run.err.text);
    sandbox_result_free(&run);
    return right;
}

static bool check_trial(const Machine *machine) {
    console_progress("  compiling...");
    OWNED_PROGRAM program =
        compile(machine, &(Submission){.file = "trial.cu", .text = TRIAL}, SANDBOX_OPEN);
    if (program.status != STATUS_PASSED) {
        OWNED char *advice =
            text_format("%.1500s%s", *program.output ? program.output : program.message, PACKAGES);
        return say(MISSING, "virtual GPU", "a trial program does not build", advice);
    }
    bool right = check_runs("virtual GPU", program.virtual_exe);
    return (!machine->on_gpu || check_runs("on the GPU", program.gpu_exe)) && right;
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

static void check_timing(const Machine *machine) {
    Failure failure;
    bool available = stopwatch_available(machine, &failure);
    say(available ? PRESENT : OPTIONAL, "wb bench",
        available ? "CUPTI is there" : "it cannot time programs", available ? "" : failure.message);
}

static void check_sandbox(void) {
    const char *reason = sandbox_unavailable(SANDBOX_CONFINED);
    say(reason ? OPTIONAL : PRESENT, "sandbox", reason ?: "Landlock and seccomp",
        reason ? "Only `wb grade` needs it: see `wb grade --help`." : "");
}

int command_doctor(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "doctor",
                 .about = "Says what is installed, what is missing and how to get it, and tries a "
                          "small kernel.\nExit status: 0 if `wb test` can work, else 2."},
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
        if (machine.on_gpu)
            check_timing(&machine);
    }
    check_sandbox();
    puts(ready && compiler ? "Ready. To begin: wb new vector-add"
                           : "Not ready: mend what is MISSING.");
    return ready && compiler ? 0 : EXIT_TROUBLE;
}
