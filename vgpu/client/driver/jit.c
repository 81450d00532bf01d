#include "client/driver/jit.h"

#include <dlfcn.h>
#include <stdio.h>

#include "client/forward/toolkit_library.h"

// nvJitLink's interface, declared here so that wb builds without it. Its calls return 0 for
// success.
enum { INPUT_PTX = 2 };
static struct {
    int (*create)(void **link, uint32_t option_count, const char **options);
    int (*add)(void *link, int type, const void *data, size_t size, const char *name);
    int (*complete)(void *link);
    int (*cubin_size)(void *link, size_t *size);
    int (*cubin)(void *link, void *bytes);
    int (*log_size)(void *link, size_t *size);
    int (*log)(void *link, void *text);
    int (*destroy)(void **link);
} linker;

static void *find_call(void *library, const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "__nvJitLink%s_%d_0", name, vgpu_toolkit_major());
    return dlsym(library, symbol);
}

static bool load_linker(void) {
    static bool has_looked;
    if (has_looked)
        return linker.create != NULL;
    has_looked = true;
    void *library = vgpu_open_toolkit_library("libnvJitLink");
    if (!library)
        return false;
    linker.create = find_call(library, "Create");
    linker.add = find_call(library, "AddData");
    linker.complete = find_call(library, "Complete");
    linker.cubin_size = find_call(library, "GetLinkedCubinSize");
    linker.cubin = find_call(library, "GetLinkedCubin");
    linker.log_size = find_call(library, "GetErrorLogSize");
    linker.log = find_call(library, "GetErrorLog");
    linker.destroy = find_call(library, "Destroy");
    return linker.create != NULL;
}

// NULL if it was not given.
static void **option_value(vgpu_jit_options options, CUjit_option name) {
    for (unsigned i = 0; i < options.count; i++)
        if (options.names[i] == name)
            return &options.values[i];
    return NULL;
}

// The value of the option for a log's size comes back as the length of its text.
static void write_log(vgpu_jit_options options, CUjit_option buffer_name, CUjit_option size_name,
                      const char *text) {
    void **buffer = option_value(options, buffer_name), **size = option_value(options, size_name);
    if (!buffer || !*buffer || !size || (unsigned)(uintptr_t)*size == 0)
        return;
    snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", text);
    *size = (void *)strlen(*buffer);
}

static void write_logs(vgpu_jit_options options, const char *errors) {
    write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
    void **milliseconds = option_value(options, CU_JIT_WALL_TIME);
    if (milliseconds)
        *milliseconds = NULL;
}

cudaError_t vgpu_check_jit_options(vgpu_jit_options options) {
    REQUIRE(options.count == 0 || (options.names != NULL && options.values != NULL));
    return cudaSuccess;
}

void vgpu_finish_logs(vgpu_jit_options options) {
    write_logs(options, "");
}

// A NUL follows the bytes.
static vgpu_bytes fetch(void *link, int (*get_size)(void *, size_t *), int (*get)(void *, void *)) {
    vgpu_bytes got = {0};
    get_size(link, &got.size);
    got.bytes = vgpu_needed(calloc(got.size + 1, 1));
    if (got.size > 0)
        get(link, got.bytes);
    return got;
}

static cudaError_t report(void *link, vgpu_jit_options options, cudaError_t code) {
    const vgpu_failure wrong = {
        code, SEVERITY_ERROR,
        "CU_JIT_ERROR_LOG_BUFFER gets the whole log. Units that call each other are joined with "
        "cuLinkAddData."};
    const vgpu_bytes log = fetch(link, linker.log_size, linker.log);
    write_logs(options, log.bytes);
    vgpu_fail(&wrong, "%.*s", (int)strcspn(log.bytes, "\n"), log.bytes);
    free(log.bytes);
    return code;
}

// Code for one architecture alone, such as sm_90a, is assembled for that.
static void *start_link(const char *first_unit, vgpu_jit_options options) {
    const int capability = vgpu_capability(vgpu_card());
    char specific[16], target[32], registers[32];
    snprintf(specific, sizeof specific, "sm_%da", capability);
    snprintf(target, sizeof target, "-arch=sm_%d%s", capability,
             strstr(first_unit, specific) ? "a" : "");
    void **most_registers = option_value(options, CU_JIT_MAX_REGISTERS);
    if (most_registers)
        snprintf(registers, sizeof registers, "-maxrregcount=%u",
                 (unsigned)(uintptr_t)*most_registers);
    void *link = NULL;
    return linker.create(&link, most_registers ? 2 : 1, (const char *[]){target, registers}) == 0
               ? link
               : NULL;
}

// A driver also takes PTX that is too old to be linked, or newer than the toolkit.
static bool failed_for_version(void *link) {
    const vgpu_bytes log = fetch(link, linker.log_size, linker.log);
    const bool found = strstr(log.bytes, "'Compile only(-c)' requires PTX ISA") ||
                       strstr(log.bytes, "Unsupported .version");
    free(log.bytes);
    return found;
}

cudaError_t vgpu_add_to_link(vgpu_link_job *job, const char *ptx, const char *name) {
    if (!job->has_begun && load_linker())
        job->state = start_link(ptx, job->options);
    job->has_begun = true;
    if (!job->state || linker.add(job->state, INPUT_PTX, ptx, strlen(ptx) + 1, name) == 0)
        return cudaSuccess;
    if (!failed_for_version(job->state))
        return report(job->state, job->options, cudaErrorInvalidPtx);
    vgpu_end_link(job);
    return cudaSuccess;
}

cudaError_t vgpu_complete_link(vgpu_link_job *job, cudaError_t failure, vgpu_bytes *cubin) {
    *cubin = (vgpu_bytes){0};
    if (!job->state)
        return cudaSuccess;
    if (linker.complete(job->state) != 0)
        return report(job->state, job->options, failure);
    *cubin = fetch(job->state, linker.cubin_size, linker.cubin);
    return cudaSuccess;
}

void vgpu_end_link(vgpu_link_job *job) {
    if (job->state)
        linker.destroy(&job->state);
    job->state = NULL;
}
