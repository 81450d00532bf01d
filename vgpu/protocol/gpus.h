// A program may be given several GPUs, all with one profile. Their ordinals count from 0.
#ifndef VGPU_PROTOCOL_GPUS_H
#define VGPU_PROTOCOL_GPUS_H

#include <stdint.h>

enum { VGPU_MOST_GPUS = 8, VGPU_ALL_GPUS = (1 << VGPU_MOST_GPUS) - 1 };

// In the environment of a program that is run by hand, it says how many.
#define VGPU_GPUS_VARIABLE "WB_VGPU_GPUS"

typedef uint8_t vgpu_gpu_set; // a bit for each ordinal

static inline vgpu_gpu_set vgpu_only_gpu(uint32_t ordinal) {
    return 1U << ordinal;
}

#endif
