// What the cuFFT calls share. The device does the arithmetic; plans are kept here.
#ifndef VGPU_CLIENT_FFT_H
#define VGPU_CLIENT_FFT_H

#include "client/core/requests.h"

// cuFFT's results and types, declared here so that wb builds without cuFFT.
typedef enum {
    CUFFT_SUCCESS = 0,
    CUFFT_INVALID_PLAN = 1,
    CUFFT_INVALID_TYPE = 3,
    CUFFT_INVALID_VALUE = 4,
    CUFFT_EXEC_FAILED = 6,
    CUFFT_INVALID_SIZE = 8,
} vgpu_fft_result;

typedef enum {
    CUFFT_C2C = 0x29,
    CUFFT_R2C = 0x2A,
    CUFFT_C2R = 0x2C,
    CUFFT_Z2Z = 0x69,
    CUFFT_D2Z = 0x6A,
    CUFFT_Z2D = 0x6C,
} vgpu_fft_type;

typedef struct {
    vgpu_fft_type type; // 0 between cufftCreate and cufftMakePlan
    bool has_layouts;   // or else its data is packed
    vgpu_fft_arguments transform;
    cudaStream_t stream;
} vgpu_fft_plan;

// NULL, with a finding, for a plan that was never created or has been destroyed.
vgpu_fft_plan *vgpu_find_fft_plan(int handle);

// Adds an `api` finding that the call needs this, and returns the result.
vgpu_fft_result vgpu_fft_fail(vgpu_fft_result result, const char *need);

#define FFT_REQUIRE(condition, result, need)                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return vgpu_fft_fail(result, need);                                                    \
    } while (0)

#endif
