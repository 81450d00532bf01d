#include "compile/machine.h"

#include "base/cores.h"
#include "sandbox/sandbox.h"
#include "support/files.h"
#include "support/layout.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// What a quick helper program prints, or NULL if it fails.
static char *ask(const char *const *argv, Failure *failure) {
    SandboxResult result = sandbox_run(&(SandboxJob){.argv = argv, .limits = {.seconds = 60}});
    char *answer = NULL;
    if (result.end == SANDBOX_EXITED && result.code == 0)
        answer = text_format("%s%s", result.out.text, result.err.text);
    else if (result.end == SANDBOX_FAILED)
        fail(failure, "%s", result.failure);
    else if (result.end == SANDBOX_EXITED)
        fail(failure, "%s%s", result.out.text,
             result.err.text + (result.err.size > 500 ? result.err.size - 500 : 0));
    else
        fail(failure, "%s crashed or did not end", argv[0]);
    sandbox_result_free(&result);
    return answer;
}

// Not resolved through links: a compiler cache goes by the name that it is called under.
static bool take_program(const char *candidate, char path[PATH_MAX]) {
    OWNED char *here = getcwd(NULL, 0);
    OWNED char *absolute = path_join(here ? here : "/", candidate);
    return is_file(absolute) && access(absolute, X_OK) == 0 &&
           snprintf(path, PATH_MAX, "%s", absolute) < PATH_MAX;
}

bool machine_find_program(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return take_program(name, path);
    OWNED char *folders = text_copy(getenv("PATH") ?: "/usr/bin:/bin");
    char *rest = folders;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        OWNED char *candidate = path_join(folder, name);
        if (*folder && take_program(candidate, path))
            return true;
    }
    return false;
}

static bool find_host_compiler(Machine *machine, Failure *failure) {
    const char *host = getenv("NVCC_CCBIN") ?: "g++";
    OWNED char *host_program =
        is_folder(host) && strchr(host, '/') ? path_join(host, "g++") : text_copy(host);
    return machine_find_program(host_program, machine->host_compiler) ||
           fail(failure,
                "%s was not found, and nvcc needs it. On Debian or Ubuntu: sudo apt install g++",
                host_program);
}

static const char *after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : "";
}

// The nvcc on PATH may be a wrapper, so only its own plan tells where the toolkit is.
static bool find_toolkit(Machine *machine, Failure *failure) {
    OWNED char *plan =
        ask((const char *[]){machine->nvcc, "--dryrun", "-c", "probe.cu", NULL}, failure);
    if (!plan)
        return fail_within(failure, "%s does not work", machine->nvcc);
    const char *bin = after(plan, "_HERE_=");
    OWNED char *above = text_format("%.*s/..", (int)strcspn(bin, "\n"), bin);
    machine->version = (int)(100 * strtol(after(plan, "__CUDACC_VER_MAJOR__="), NULL, 10) +
                             strtol(after(plan, "__CUDACC_VER_MINOR__="), NULL, 10));
    const char *host_pass = strstr(plan, "#$ cudafe++ "), *assembler = strstr(plan, "#$ ptxas ");
    machine->host_pass_first = host_pass && assembler && host_pass < assembler;
    if (!*bin || !realpath(above, machine->toolkit) || machine->version < 1200)
        return fail(failure,
                    "%s is not the nvcc of CUDA 12 or later. `wb doctor` says how to get one",
                    machine->nvcc);
    return true;
}

static bool use_nvcc(const char *name, Machine *machine, Failure *failure) {
    return machine_find_program(name, machine->nvcc) && find_toolkit(machine, failure);
}

// An nvcc that is older than the host's compiler or C library may fail on any program at all.
static bool can_compile(const Machine *machine) {
    Failure failure;
    TEMPORARY char *folder = folder_make_temporary(&failure);
    OWNED char *ptx = folder ? path_join(folder, "empty.ptx") : NULL;
    const char *argv[] = {machine->nvcc, "--ptx", "-x", "cu", "/dev/null", "-o", ptx, NULL};
    OWNED char *answer = ptx ? ask(argv, &failure) : NULL;
    return answer;
}

// An old or broken nvcc on PATH, such as Ubuntu 22.04's, gives way to the one that built wb.
static bool find_nvcc(Machine *machine, Failure *failure) {
    const char *chosen = getenv("WB_NVCC");
    if (chosen) {
        fail(failure, "WB_NVCC is %s, which is not a program", chosen);
        return use_nvcc(chosen, machine, failure);
    }
    fail(failure, "nvcc was not found. `wb doctor` says how to get it");
    Machine other = *machine;
    // In a wheel that path is relative to wb's tree.
    OWNED char *built_with = path_join(machine->tree, WB_BUILD_NVCC);
    if (!use_nvcc("nvcc", machine, failure))
        return use_nvcc(built_with, machine, failure);
    // The trial takes a moment, so it is made only where there is a choice.
    bool has_choice = strcmp(machine->nvcc, built_with) != 0 &&
                      use_nvcc(built_with, &other, &(Failure){0}) &&
                      strcmp(other.toolkit, machine->toolkit) != 0;
    if (has_choice && !can_compile(machine))
        *machine = other;
    return true;
}

bool machine_use_gpu(Machine *machine, Failure *failure) {
    OWNED char *probe = layout_path("libexec/wb/gpu-probe");
    OWNED char *facts = ask((const char *[]){probe, NULL}, failure);
    OWNED char *codes =
        facts ? ask((const char *[]){machine->nvcc, "--list-gpu-code", NULL}, failure) : NULL;
    if (!codes)
        return false;
    char *name = facts;
    int count = (int)strtol(name, &name, 10), architecture = (int)strtol(name, &name, 10);
    int driver_major = (int)strtol(name, &name, 10) / 1000;
    name += *name == ' ';
    OWNED char *code = text_format("sm_%d\n", architecture);
    bool native = strstr(codes, code);
    if (driver_major < machine->version / 100)
        return fail(failure, "the driver of the %s is for CUDA %d, too old for this nvcc", name,
                    driver_major);
    if (!native && architecture < vgpu_capability(&VGPU_PROFILES[0]))
        return fail(failure, "the %s is too old for this nvcc", name);
    machine->on_gpu = true;
    machine->gpu_count = count;
    machine->architecture = architecture;
    machine->native = native;
    snprintf(machine->device_name, sizeof machine->device_name, "%s", name);
    return true;
}

bool machine_find(DeviceChoice choice, Machine *machine, Failure *failure) {
    *machine = (Machine){.device_name = VIRTUAL_GPU_NAME, .cores = (int)vgpu_wanted_threads()};
    OWNED char *tree = layout_path("");
    snprintf(machine->tree, sizeof machine->tree, "%s", tree);
    if (!find_host_compiler(machine, failure) || !find_nvcc(machine, failure))
        return false;
    return choice == DEVICE_CPU || machine_use_gpu(machine, failure) || choice == DEVICE_AUTO ||
           fail_within(failure, "no GPU can be used (--device cpu takes the virtual one)");
}

void machine_limit_cores(Machine *machine, int jobs) {
    if (jobs < machine->cores)
        machine->cores = jobs;
}

static bool find_for_offload(DeviceNeeds needs, Machine *machine, Failure *failure) {
    const ToolchainFacts *facts = &TOOLCHAINS[needs.toolchain];
    if (needs.choice == DEVICE_GPU)
        return fail(failure, "wb runs %s programs only on the CPU: leave out --device gpu",
                    facts->title);
    if (!machine_find(DEVICE_CPU, machine, failure))
        return false;
    machine->toolchain = needs.toolchain;
    snprintf(machine->device_name, sizeof machine->device_name, "%s", facts->device_name);
    return true;
}

bool machine_find_for(DeviceNeeds needs, Machine *machine, Failure *failure) {
    if (needs.toolchain != TOOLCHAIN_CUDA)
        return find_for_offload(needs, machine, failure);
    if (needs.gpus > 1 && needs.choice == DEVICE_GPU)
        return fail(failure, "only the virtual GPU can be %d GPUs: leave out --device gpu",
                    needs.gpus);
    if (needs.choice != DEVICE_AUTO)
        return machine_find(needs.choice, machine, failure);
    if (!machine_find(DEVICE_CPU, machine, failure))
        return false;
    Machine real = *machine;
    if (needs.gpus <= 1 && machine_use_gpu(&real, failure) &&
        real.architecture >= needs.architecture.oldest)
        *machine = real;
    return true;
}

const vgpu_profile *machine_profile(const Machine *machine, Architecture named) {
    const int real = machine->architecture;
    const bool names_real = !named.number || (real >= named.oldest && real <= named.number);
    return vgpu_nearest_profile(names_real ? real : named.number);
}

void machine_add_matches(Strings *paths, const char *folder, const char *pattern) {
    OWNED char *escaped = allocated(calloc(2 * strlen(folder) + 1, 1));
    for (char *end = escaped; *folder; *end++ = *folder++)
        if (strchr("*?[{\\", *folder))
            *end++ = '\\';
    OWNED char *whole = path_join(escaped, pattern);
    glob_t found;
    if (glob(whole, GLOB_BRACE, NULL, &found) == 0)
        strings_add_all(paths, (const char *const *)found.gl_pathv);
    globfree(&found);
}

// The last place is Debian's, whose toolkit is /usr/lib/nvidia-cuda-toolkit.
char *machine_library(const Machine *machine, const char *pattern) {
    OWNED_STRINGS found = {0};
    OWNED char *places =
        text_format("{lib64,lib,targets/*/lib,extras/CUPTI/lib64,../*-linux-gnu}/%s", pattern);
    machine_add_matches(&found, machine->toolkit, places);
    return found.count ? text_copy(found.items[0]) : NULL;
}
