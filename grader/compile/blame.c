#include "compile/blame.h"

#include "compile/advice.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define CUDA_LIBRARIES                                                                             \
    "cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nccl|nvrtc|nvtx|nvjpeg|nvml|npp"

// Ways to program a GPU or a cluster that wb does not build, by their headers and functions.
static const struct {
    const char *model, *header, *function;
} OTHER_MODELS[] = {
    {"OpenCL", "^(CL|OpenCL)/", "^cl[A-Z][A-Za-z0-9]*$"},
    {"OpenACC", "^(openacc|accel)\\.h$", "^acc_[a-z_]+$"},
    {"MPI", "^mpi\\.h$", "^(P?MPI_|ompi_)[A-Za-z0-9_]+$"},
};

static const char *find_match(const Strings *names, const char *pattern) {
    FOR_EACH (name, *names)
        if (text_matches(*name, pattern))
            return *name;
    return NULL;
}

static void conclude(Program *program, Status status, char *message) {
    free(program->message);
    program->status = status;
    program->message = message;
}

static void take_result(const ToolResult *failed, Program *program, const char *message) {
    free(program->output);
    bool ours = failed->status == STATUS_GRADER_ERROR;
    program->output = text_copy(ours ? "" : failed->output);
    conclude(program, failed->status, text_copy(ours ? failed->output : message));
}

static bool compiles(const Build *build, CompileOptions options) {
    OWNED_TOOL_RESULT result = tool_compile(build, options);
    return result.status == STATUS_PASSED;
}

static bool has_error_in_own_file(const Program *program) {
    OWNED char *lines = text_copy(program->output);
    char *rest = lines;
    for (const char *line; (line = strsep(&rest, "\n"));)
        FOR_EACH (source, program->sources)
            if (text_starts_with(line, source->file) && strstr(line, "error") &&
                !strstr(line, "wb.h: "))
                return true;
    return false;
}

// Compiles a program that is known to be right. CUDA's has few names for a user's -D to break.
static ToolResult compile_control(const Build *build) {
    const Toolchain toolchain = build->machine->toolchain;
    const char *control = toolchain == TOOLCHAIN_CUDA
                              ? "#include <wb.h>\n__global__ void nothing() {}\nint main() {}\n"
                              : TOOLCHAINS[toolchain].trial;
    OWNED char *path = path_join(build->folder, "control.cu");
    Failure failure;
    if (!file_write(path, control, strlen(control), &failure))
        return (ToolResult){.status = STATUS_GRADER_ERROR, .output = text_copy(failure.message)};
    return tool_compile(build, (CompileOptions){.source = "control.cu", .language = LANGUAGE_CUDA});
}

static void blame_machine(const Build *build, const ToolResult *control, Program *program,
                          const char *message) {
    const Flags *flags = build->staged.flags;
    bool has_flags = flags->compile.count || flags->link.count || flags->libraries.count ||
                     flags->objects.count || flags->architecture.number;
    free(program->output);
    program->output = text_copy(control->output);
    const Toolchain toolchain = build->machine->toolchain;
    if (toolchain != TOOLCHAIN_CUDA) {
        OWNED char *advice = toolchain_advice(toolchain);
        conclude(program, STATUS_GRADER_ERROR,
                 text_format("This machine cannot build %s programs. %s%s",
                             TOOLCHAINS[toolchain].title, advice,
                             has_flags ? "\nOr else a flag is wrong." : ""));
        return;
    }
    conclude(
        program, STATUS_GRADER_ERROR,
        text_format("%s %s `wb doctor`.", message, has_flags ? "Check the flags, or try" : "Try"));
}

// Returns false if there is no model, or if it is the one that is being built.
static bool blame_other_model(const Build *build, const char *model, Program *program) {
    const char *built = TOOLCHAINS[build->machine->toolchain].title;
    if (!model || strcmp(model, built) == 0)
        return false;
    conclude(program, STATUS_UNSUPPORTED,
             text_format("It uses %s, and wb builds only %s programs here.", model, built));
    return true;
}

// The toolchain's packages may be absent. Returns false if a right program compiles.
static bool blame_packages(const Build *build, Program *program) {
    OWNED_TOOL_RESULT control = compile_control(build);
    if (control.status != STATUS_PASSED)
        blame_machine(build, &control, program, "");
    return control.status != STATUS_PASSED;
}

// Returns false if there is none, or if it is the student's own omission.
static bool blame_missing_header(const Build *build, Program *program) {
    const Strings *missing = &program->missing_headers;
    const bool is_cuda = build->machine->toolchain == TOOLCHAIN_CUDA;
    if (missing->count && !is_cuda && blame_packages(build, program))
        return true;
    for (size_t i = 0; i < COUNT_OF(OTHER_MODELS); i++) {
        const char *header = find_match(missing, OTHER_MODELS[i].header);
        if (header && !blame_other_model(build, OTHER_MODELS[i].model, program))
            conclude(program, STATUS_UNSUPPORTED,
                     text_format("It needs %s, which this machine lacks.", header));
        if (header)
            return true;
    }
    FOR_EACH (name, *missing) {
        if (strings_contain(&build->staged.ambiguous_headers, *name))
            conclude(
                program, STATUS_UNSUPPORTED,
                text_format("It includes %s, and several different files have that name.", *name));
        else if (text_matches(*name, "^(" CUDA_LIBRARIES ")[A-Za-z0-9_/]*\\.h$"))
            conclude(program, STATUS_UNSUPPORTED,
                     text_format("It needs %s, which this CUDA toolkit lacks.", *name));
    }
    return program->status == STATUS_UNSUPPORTED;
}

// The host's pass knows the functions of every architecture. Where it runs first, an error that it
// finds, such as a typo, therefore needs no compile for a newer GPU.
static bool may_need_newer_gpu(const Build *build, const Unit *failed) {
    return failed->options.language == LANGUAGE_CUDA &&
           build->machine->toolchain == TOOLCHAIN_CUDA &&
           !tool_wants_device_function(&failed->result) &&
           !tool_wants_device_runtime(&failed->result) &&
           (failed->result.intermediates.parsed || !build->machine->host_pass_first);
}

// `runs_on_gpu` says that it left an object file that the machine's real GPU can run.
static bool blame_architecture(const Build *build, const Unit *failed, Program *program,
                               bool *runs_on_gpu) {
    const Machine *machine = build->machine;
    const vgpu_profile *profile = build->profile, *newest = &VGPU_PROFILES[VGPU_PROFILE_COUNT - 1];
    const int ours = vgpu_capability(profile), named = build->staged.flags->architecture.number;
    bool on_newer = machine->on_gpu && machine->native && machine->architecture > ours;
    CompileOptions newer = failed->options;
    newer.lean = newer.lean_math = false;
    newer.architecture = named > ours ? named : vgpu_capability(newest);
    if (on_newer)
        newer.architecture = machine->architecture;
    bool compiles_newer =
        newer.architecture > ours && may_need_newer_gpu(build, failed) && compiles(build, newer);
    *runs_on_gpu = compiles_newer && on_newer;
    if (!compiles_newer &&
        !text_matches(failed->result.output, "^ptxas.*(requires|not supported on) \\.target"))
        return false;
    const bool lacks_suffix = profile == newest && !*build->staged.flags->architecture.suffix;
    OWNED char *advice =
        text_format(" Try -arch=sm_%d%s.", vgpu_capability(newest), lacks_suffix ? "a" : "");
    conclude(program, STATUS_UNSUPPORTED,
             text_format("It compiles only for a GPU newer than compute capability %d.%d, which is "
                         "what the virtual GPU is.%s",
                         profile->major, profile->minor,
                         profile != newest || lacks_suffix ? advice : ""));
    return true;
}

bool blame_compiler(const Build *build, const Unit *failed, Program *program) {
    const ToolResult *result = &failed->result;
    take_result(result, program, "It does not compile.");
    if (result->status == STATUS_GRADER_ERROR)
        return false;
    if (result->status != STATUS_PASSED && unit_is_instructors(build, failed)) {
        conclude(program, STATUS_GRADER_ERROR,
                 text_format("%s, which the assignment provides, does not compile.",
                             build->staged.files.items[failed->file].original.shown_name));
        return false;
    }
    if (result->at_limit || blame_other_model(build, result->intermediates.other_model, program))
        return false;
    if (!result->intermediates.preprocessed)
        tool_list_missing_headers(build, failed->options, &program->missing_headers);
    if (!program->undefined_symbols.count) // or else a link has named them
        program->undefined_symbols = tool_undefined_symbols(result);
    bool runs_on_gpu = false;
    if (blame_missing_header(build, program) ||
        blame_architecture(build, failed, program, &runs_on_gpu))
        return runs_on_gpu;
    conclude(program, STATUS_COMPILE_ERROR,
             advice_for_compiler(build, failed, &program->missing_headers));
    if (!has_error_in_own_file(program) && !tool_wants_device_function(result)) {
        OWNED_TOOL_RESULT control = compile_control(build);
        if (control.status != STATUS_PASSED)
            blame_machine(build, &control, program,
                          "nvcc cannot compile even an empty program here.");
    }
    return false;
}

// A student's own function shows with its parameters, as `cudaHelper(int)', and so never matches.
static bool blame_missing_library(const Build *build, Program *program, bool flag_would_help) {
    const Strings *undefined = &program->undefined_symbols;
    for (size_t i = 0; i < COUNT_OF(OTHER_MODELS); i++)
        if (find_match(undefined, OTHER_MODELS[i].function))
            return blame_other_model(build, OTHER_MODELS[i].model, program);
    const char *function =
        find_match(undefined, "^(_*cuda|cu[A-Z]|" CUDA_LIBRARIES ")[A-Za-z0-9_]*$");
    if (function)
        conclude(program, STATUS_UNSUPPORTED,
                 text_format("It calls %s, from a CUDA library that %s.", function,
                             flag_would_help ? "you must name with -l" : "wb does not support"));
    return function;
}

// The student linked only some of these files, and which is not known.
static bool blame_choice_of_spares(const Units *units, const ToolResult *failed, Program *program) {
    bool took_spares = units->count > 0 && units->items[units->count - 1].is_spare;
    if (!took_spares || !text_matches(failed->output, "[Mm]ultiple definition"))
        return false;
    conclude(program, STATUS_UNSUPPORTED,
             text_copy("Several of its source files define the same thing, so it is unclear which "
                       "of them belong to the program."));
    return true;
}

void blame_linker(const Build *build, const Units *units, bool for_gpu, const ToolResult *failed,
                  Program *program) {
    take_result(failed, program, "It does not link.");
    if (failed->status == STATUS_GRADER_ERROR || failed->at_limit)
        return;
    strings_free(&program->undefined_symbols);
    program->undefined_symbols = tool_undefined_symbols(failed);
    bool flag_would_help = for_gpu && !build->staged.submission->assignment;
    if (blame_missing_library(build, program, flag_would_help) ||
        blame_choice_of_spares(units, failed, program))
        return;
    // What is missing may well be in a file that did not compile.
    const Unit *broken = units_first_failure(units, true);
    if (broken && program->undefined_symbols.count) {
        blame_compiler(build, broken, program);
        char *both = text_format("%s%s", program->output, failed->output);
        free(program->output);
        program->output = both;
        return;
    }
    conclude(program, STATUS_COMPILE_ERROR, advice_for_linker(build, &program->undefined_symbols));
    if (strings_contain(&program->undefined_symbols, "main")) {
        program->output[0] = '\0'; // the linker speaks only of the C library's start-up file
        return;
    }
    // Even an undefined symbol may be one that a library of this machine should have had.
    OWNED_TOOL_RESULT control = compile_control(build);
    if (control.status == STATUS_PASSED) {
        OWNED_STRINGS objects = {0};
        strings_add(&objects, "control.o");
        tool_result_free(&control);
        control = tool_link(build, &objects, for_gpu, "control");
    }
    if (control.status != STATUS_PASSED)
        blame_machine(build, &control, program,
                      "The linker cannot link even an empty program here.");
}
