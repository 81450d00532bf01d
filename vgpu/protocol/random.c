#include "protocol/random.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *function;
    size_t value_size;
} OPERATIONS[RANDOM_OPERATIONS] = {
    [RANDOM_CREATE] = {"curandCreateGeneratorHost", 0},
    [RANDOM_SET_SEED] = {"curandSetPseudoRandomGeneratorSeed", 0},
    [RANDOM_SET_OFFSET] = {"curandSetGeneratorOffset", 0},
    [RANDOM_SET_ORDERING] = {"curandSetGeneratorOrdering", 0},
    [RANDOM_SET_DIMENSIONS] = {"curandSetQuasiRandomGeneratorDimensions", 0},
    [RANDOM_PREPARE] = {"curandGenerateSeeds", 0},
    [RANDOM_WORDS] = {"curandGenerate", 4},
    [RANDOM_LONG_WORDS] = {"curandGenerateLongLong", 8},
    [RANDOM_UNIFORM] = {"curandGenerateUniform", 4},
    [RANDOM_UNIFORM_DOUBLE] = {"curandGenerateUniformDouble", 8},
    [RANDOM_NORMAL] = {"curandGenerateNormal", 4},
    [RANDOM_NORMAL_DOUBLE] = {"curandGenerateNormalDouble", 8},
    [RANDOM_LOG_NORMAL] = {"curandGenerateLogNormal", 4},
    [RANDOM_LOG_NORMAL_DOUBLE] = {"curandGenerateLogNormalDouble", 8},
    [RANDOM_POISSON] = {"curandGeneratePoisson", 4},
};

// It is loaded through a descriptor, because `wb exec` gives our library to whoever asks for a file
// of that name.
void *vgpu_load_curand(void) {
    const int file = open(getenv("WB_VGPU_CURAND") ?: VGPU_CURAND_PATH, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = dlopen(path, RTLD_LAZY);
    close(file);
    return library && dlsym(library, OPERATIONS[RANDOM_CREATE].function) ? library : NULL;
}

size_t vgpu_random_value_size(vgpu_random_operation operation) {
    return OPERATIONS[operation].value_size;
}

#define CALL_WITH(...) ((vgpu_random_status(*)(__VA_ARGS__))function)

vgpu_random_status vgpu_call_generator(vgpu_generator *generator,
                                       const vgpu_random_arguments *arguments, void *output) {
    void *function = dlsym(generator->library, OPERATIONS[arguments->operation].function);
    void *state = generator->state;
    const size_t count = arguments->count;
    if ((arguments->operation == RANDOM_CREATE) == (state != NULL))
        return RANDOM_NOT_INITIALIZED;
    switch (arguments->operation) {
    case RANDOM_CREATE:
        generator->type = arguments->setting;
        return CALL_WITH(void **, unsigned)(&generator->state, arguments->setting);
    case RANDOM_SET_SEED:
    case RANDOM_SET_OFFSET:
        return CALL_WITH(void *, unsigned long long)(state, arguments->setting);
    case RANDOM_SET_ORDERING:
    case RANDOM_SET_DIMENSIONS:
        return CALL_WITH(void *, unsigned)(state, arguments->setting);
    case RANDOM_PREPARE:
        return CALL_WITH(void *)(state);
    case RANDOM_NORMAL:
    case RANDOM_LOG_NORMAL:
        return CALL_WITH(void *, void *, size_t, float, float)(
            state, output, count, (float)arguments->mean, (float)arguments->deviation);
    case RANDOM_NORMAL_DOUBLE:
    case RANDOM_LOG_NORMAL_DOUBLE:
        return CALL_WITH(void *, void *, size_t, double,
                         double)(state, output, count, arguments->mean, arguments->deviation);
    case RANDOM_POISSON:
        return CALL_WITH(void *, void *, size_t, double)(state, output, count, arguments->mean);
    default:
        return CALL_WITH(void *, void *, size_t)(state, output, count);
    }
}

void vgpu_close_generator(vgpu_generator *generator) {
    if (!generator->state)
        return;
    void *function = dlsym(generator->library, "curandDestroyGenerator");
    CALL_WITH(void *)(generator->state);
    generator->state = NULL;
}
