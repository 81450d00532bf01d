// The compiler and the device that programs are built with and run on.
#pragma once

#include "compile/architecture.h"
#include "offload/toolchains.h"
#include "protocol/profile.h"
#include "support/failure.h"
#include "support/text.h"

#include <limits.h>

#define VIRTUAL_GPU_NAME "wb virtual GPU"
// In wb's tree.
#define DEVICE_PROGRAM "libexec/wb/device"
#define CLIENT_LIBRARIES "lib/wb"
// The toolkit's, whose generators for the CPU give the virtual GPU its random numbers.
#define CURAND_LIBRARY "libcurand.so.10"

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;

typedef struct {
    char nvcc[PATH_MAX];
    char toolkit[PATH_MAX]; // the folder above nvcc's
    char host_compiler[PATH_MAX];
    char tree[PATH_MAX];  // the folder with wb's include/ and lib/
    int version;          // 1300 for CUDA 13.0
    bool host_pass_first; // nvcc parses the source for the host before the device, as 12.0 did not
    bool on_gpu;          // answers come from a real GPU
    char device_name[256];
    int cores;           // that the virtual GPUs which run at once share
    int gpu_count;       // 0 unless on_gpu
    int architecture;    // of the first GPU: 90 for compute capability 9.0
    bool native;         // nvcc has code for that architecture
    Toolchain toolchain; // unless it is CUDA, programs run on the CPU, and on neither kind of GPU
} Machine;

// Takes nvcc from $WB_NVCC, else PATH, else where the build found it. Fails if there is none,
// or if DEVICE_GPU finds no usable GPU. CUDA is not initialised in this process.
bool machine_find(DeviceChoice choice, Machine *machine, Failure *failure);

// What a program asks of its device.
typedef struct {
    DeviceChoice choice;
    Architecture architecture;
    int gpus; // 0 where nothing says
    Toolchain toolchain;
} DeviceNeeds;

// Like machine_find, but DEVICE_AUTO passes over a real GPU that is older than all that the flags
// name. Several GPUs are always virtual ones.
bool machine_find_for(DeviceNeeds needs, Machine *machine, Failure *failure);

// With `--jobs N`, the virtual GPUs too keep to that many cores.
void machine_limit_cores(Machine *machine, int jobs);

// Switches the machine to its real GPU, or says why that cannot be used.
bool machine_use_gpu(Machine *machine, Failure *failure);

// The card that the virtual GPU poses as: the nearest to the newest that is named, or to the real
// GPU where that will do.
const vgpu_profile *machine_profile(const Machine *machine, Architecture named);

// The toolkit's file that matches a pattern such as "libcublas.so*", or NULL.
char *machine_library(const Machine *machine, const char *pattern);

// `name` is a path, or is looked for on PATH.
bool machine_find_program(const char *name, char path[PATH_MAX]);
// Adds the paths under `folder` that match a shell pattern, which may have braces.
void machine_add_matches(Strings *paths, const char *folder, const char *pattern);
