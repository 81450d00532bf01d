// cuRAND's host API. A generator for device memory is the device's, and one for the host is ours.
#include <dlfcn.h>

#include "base/map.h"
#include "client/core/requests.h"
#include "client/report/process.h"

typedef struct {
    void *handle; // the device's; NULL for a host generator
    cudaStream_t stream;
    vgpu_generator on_host;
} generator;

static vgpu_map generators; // by their own addresses

static void *toolkit_library(void) {
    void *library = vgpu_load_curand();
    if (!library)
        vgpu_stop_unsupported(VGPU_WITHOUT_CURAND);
    return library;
}

static const struct {
    vgpu_random_status status;
    const char *name;
    vgpu_host_finding finding;
} FAILURES[] = {
#define FAILURE(name, severity, text)                                                              \
    {                                                                                              \
        RANDOM_##name, #name, {                                                                    \
            FINDING_API, severity, .cause = (text)                                                 \
        }                                                                                          \
    }
    FAILURE(NOT_INITIALIZED, SEVERITY_ERROR,
            "Create the generator before its first use, and destroy it once, after its last."),
    FAILURE(
        TYPE_ERROR, SEVERITY_ERROR,
        "The call does not suit this type of generator. Only pseudorandom ones take a seed, only "
        "quasirandom ones have dimensions, and curandGenerateLongLong needs a 64-bit one."),
    FAILURE(OUT_OF_RANGE, SEVERITY_ERROR, "Compare the arguments with the call's documentation."),
    FAILURE(
        LENGTH_NOT_MULTIPLE, SEVERITY_ERROR,
        "Nothing was generated. Normal and log-normal numbers come in pairs, and quasirandom ones "
        "in multiples of the dimensions: round the count up, and the buffer with it."),
};

static vgpu_random_status reported(vgpu_random_status status) {
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++)
        if (FAILURES[i].status == status)
            vgpu_report(&FAILURES[i].finding, "%s failed (CURAND_STATUS_%s).", vgpu_call_name(),
                        FAILURES[i].name);
    return status;
}

static vgpu_random_status call_generator(const void *named, vgpu_random_arguments arguments) {
    generator *found = vgpu_map_get(&generators, (uintptr_t)named);
    if (!found)
        return reported(RANDOM_NOT_INITIALIZED);
    if (!found->handle)
        return reported(vgpu_call_generator(&found->on_host, &arguments, (void *)arguments.output));
    if (vgpu_device_health() != cudaSuccess)
        return RANDOM_PREEXISTING_FAILURE;
    vgpu_command command = vgpu_stream_command(COMMAND_RANDOM, found->stream);
    command.random = arguments;
    command.random.handle = (uintptr_t)found->handle;
    const vgpu_reply reply = vgpu_ask(&command, NULL);
    return reply.status == cudaSuccess ? reported(reply.values[0]) : RANDOM_LAUNCH_FAILURE;
}

static void destroy(generator *made) {
    if (made->handle)
        vgpu_request_destruction(HANDLE_GENERATOR, made->handle);
    vgpu_close_generator(&made->on_host);
    vgpu_map_remove(&generators, (uintptr_t)made);
    free(made);
}

static vgpu_random_status create(void **result, unsigned type, generator blank) {
    generator *made = vgpu_clone(&blank, sizeof blank);
    vgpu_map_put(&generators, (uintptr_t)made, made);
    const vgpu_random_status status =
        call_generator(made, (vgpu_random_arguments){.operation = RANDOM_CREATE, .setting = type});
    if (status == RANDOM_SUCCESS)
        *result = made;
    else
        destroy(made);
    return status;
}

vgpu_random_status curandCreateGenerator(void **result, unsigned type) {
    CALL();
    void *handle;
    if (vgpu_device_health() != cudaSuccess ||
        vgpu_request_handle(HANDLE_GENERATOR, 0, 0, &handle) != cudaSuccess)
        return RANDOM_PREEXISTING_FAILURE;
    return create(result, type, (generator){.handle = handle});
}

vgpu_random_status curandCreateGeneratorHost(void **result, unsigned type) {
    CALL();
    return create(result, type, (generator){.on_host.library = toolkit_library()});
}

vgpu_random_status curandDestroyGenerator(void *named) {
    CALL();
    generator *found = vgpu_map_get(&generators, (uintptr_t)named);
    if (!found)
        return named ? reported(RANDOM_NOT_INITIALIZED) : RANDOM_NOT_INITIALIZED;
    destroy(found);
    return RANDOM_SUCCESS;
}

vgpu_random_status curandSetStream(void *named, cudaStream_t stream) {
    CALL();
    generator *found = vgpu_map_get(&generators, (uintptr_t)named);
    if (!found)
        return reported(RANDOM_NOT_INITIALIZED);
    found->stream = stream;
    return RANDOM_SUCCESS;
}

#define ENTRY(name, which, parameters, ...)                                                        \
    vgpu_random_status name parameters {                                                           \
        CALL();                                                                                    \
        return call_generator(named, (vgpu_random_arguments){.operation = (which), __VA_ARGS__});  \
    }
#define SETTING(name, which, type) ENTRY(name, which, (void *named, type value), .setting = value)
#define PLAIN(name, which)                                                                         \
    ENTRY(name, which, (void *named, void *output, size_t count), .output = (uintptr_t)output,     \
          .count = count)
#define SHAPED(name, which, type)                                                                  \
    ENTRY(name, which, (void *named, void *output, size_t count, type mean, type deviation),       \
          .output = (uintptr_t)output, .count = count, .mean = mean, .deviation = deviation)

SETTING(curandSetPseudoRandomGeneratorSeed, RANDOM_SET_SEED, unsigned long long)
SETTING(curandSetGeneratorOffset, RANDOM_SET_OFFSET, unsigned long long)
SETTING(curandSetGeneratorOrdering, RANDOM_SET_ORDERING, unsigned)
SETTING(curandSetQuasiRandomGeneratorDimensions, RANDOM_SET_DIMENSIONS, unsigned)
ENTRY(curandGenerateSeeds, RANDOM_PREPARE, (void *named))
PLAIN(curandGenerate, RANDOM_WORDS)
PLAIN(curandGenerateLongLong, RANDOM_LONG_WORDS)
PLAIN(curandGenerateUniform, RANDOM_UNIFORM)
PLAIN(curandGenerateUniformDouble, RANDOM_UNIFORM_DOUBLE)
SHAPED(curandGenerateNormal, RANDOM_NORMAL, float)
SHAPED(curandGenerateNormalDouble, RANDOM_NORMAL_DOUBLE, double)
SHAPED(curandGenerateLogNormal, RANDOM_LOG_NORMAL, float)
SHAPED(curandGenerateLogNormalDouble, RANDOM_LOG_NORMAL_DOUBLE, double)
ENTRY(curandGeneratePoisson, RANDOM_POISSON, (void *named, void *output, size_t count, double mean),
      .output = (uintptr_t)output, .count = count, .mean = mean)

// These need no GPU, so the toolkit's library answers.
#define FORWARDED(name, parameters, ...)                                                           \
    vgpu_random_status name parameters {                                                           \
        CALL();                                                                                    \
        return reported(((__typeof__(name) *)dlsym(toolkit_library(), #name))(__VA_ARGS__));       \
    }

FORWARDED(curandGetVersion, (int *version), version)
FORWARDED(curandGetProperty, (int type, int *value), type, value)
FORWARDED(curandGetDirectionVectors32, (void **vectors, int set), vectors, set)
FORWARDED(curandGetDirectionVectors64, (void **vectors, int set), vectors, set)
FORWARDED(curandGetScrambleConstants32, (void **constants), constants)
FORWARDED(curandGetScrambleConstants64, (void **constants), constants)
