// A cuFFT transform, as COMMAND_FFT describes it. Plans are the client's, so each command is whole.
#ifndef VGPU_PROTOCOL_FFT_H
#define VGPU_PROTOCOL_FFT_H

#include <stdint.h>

// Of fewer dimensions, the first sizes are 1.
enum { FFT_AXES = 3, FFT_LAST_AXIS = FFT_AXES - 1 };

// Element (x, y, z) of transform b is number b * distance + ((x * embed[1] + y) * embed[2] + z) *
// stride.
typedef struct {
    uint64_t address;
    uint64_t stride, distance, embed[FFT_AXES];
    uint32_t is_real;
} vgpu_fft_layout;

// Opposite a real side, the last axis has only its first size / 2 + 1 elements.
typedef struct {
    uint64_t sizes[FFT_AXES], batches;
    uint32_t is_double, is_inverse;
    vgpu_fft_layout input, output;
} vgpu_fft_arguments;

#endif
