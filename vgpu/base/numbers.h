#ifndef VGPU_BASE_NUMBERS_H
#define VGPU_BASE_NUMBERS_H

#include <stdint.h>

static inline uint64_t vgpu_round_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit * unit;
}

static inline uint64_t vgpu_low_bits(uint64_t count) {
    return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

#endif
