// The compiler and the device that programs are built with and run on.
#pragma once

#include "support/failure.h"

#include <limits.h>

typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } DeviceChoice;

typedef struct {
    char nvcc[PATH_MAX];
    char toolkit[PATH_MAX]; // the folder above nvcc's
    int version;            // 1300 for CUDA 13.0
    bool on_gpu;            // answers come from a real GPU
    char device_name[256];
    int gpu_count;    // 0 unless on_gpu
    int architecture; // of the first GPU: 90 for compute capability 9.0
} Machine;

// Takes nvcc from $WB_NVCC, else PATH, else where the build found it. Fails if there is none,
// or if DEVICE_GPU finds no usable GPU. CUDA is not initialised in this process.
bool machine_find(DeviceChoice choice, Machine *machine, Failure *failure);
