// cuRAND's host API. The toolkit's own library has generators that run on the CPU and give a card's
// sequences, so they do the work: in the device process, or in the program for a host generator.
#ifndef VGPU_PROTOCOL_RANDOM_H
#define VGPU_PROTOCOL_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cuRAND's statuses, declared here so that wb builds without cuRAND.
typedef enum {
    RANDOM_SUCCESS = 0,
    RANDOM_NOT_INITIALIZED = 101,
    RANDOM_TYPE_ERROR = 103,
    RANDOM_OUT_OF_RANGE = 104,
    RANDOM_LENGTH_NOT_MULTIPLE = 105,
    RANDOM_LAUNCH_FAILURE = 201,
    RANDOM_PREEXISTING_FAILURE = 202,
} vgpu_random_status;

typedef enum {
    // These take a `setting`.
    RANDOM_CREATE,
    RANDOM_SET_SEED,
    RANDOM_SET_OFFSET,
    RANDOM_SET_ORDERING,
    RANDOM_SET_DIMENSIONS,
    RANDOM_PREPARE,
    // These make `count` values.
    RANDOM_WORDS,
    RANDOM_LONG_WORDS,
    RANDOM_UNIFORM,
    RANDOM_UNIFORM_DOUBLE,
    RANDOM_NORMAL,
    RANDOM_NORMAL_DOUBLE,
    RANDOM_LOG_NORMAL,
    RANDOM_LOG_NORMAL_DOUBLE,
    RANDOM_POISSON,
    RANDOM_OPERATIONS
} vgpu_random_operation;

typedef struct {
    uint64_t handle;
    uint32_t operation;
    uint64_t setting;
    uint64_t output, count;
    double mean, deviation;
} vgpu_random_arguments;

// Starts as zeros.
typedef struct {
    void *library;
    void *state; // NULL until RANDOM_CREATE has succeeded
    uint32_t type;
    bool has_generated;
} vgpu_generator;

// What a program is told that the virtual GPU cannot run, if the library cannot be loaded.
#define VGPU_WITHOUT_CURAND                                                                        \
    "cuRAND without the toolkit's libcurand, whose path WB_VGPU_CURAND can give"

// A handle for dlsym, or NULL. It stays loaded.
void *vgpu_load_curand(void);

// The bytes of each value that it makes; 0 for a setting.
size_t vgpu_random_value_size(vgpu_random_operation operation);

// The generator's `library` must be set. Values go to `output`.
vgpu_random_status vgpu_call_generator(vgpu_generator *generator,
                                       const vgpu_random_arguments *arguments, void *output);
void vgpu_close_generator(vgpu_generator *generator);

#endif
