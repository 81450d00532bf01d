// The bits of half, bfloat, single and double numbers, to and from exact values.
#ifndef VGPU_EXEC_OPS_FORMATS_H
#define VGPU_EXEC_OPS_FORMATS_H

#include "ptx/module.h"

typedef enum { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } vgpu_rounding;

double vgpu_decode_float(uint64_t bits, ptx_type type);
uint64_t vgpu_encode_float(double value, ptx_type type, vgpu_rounding rounding);
uint64_t vgpu_encode_integer(uint64_t value, bool is_signed, ptx_type type, vgpu_rounding rounding);

// Zero of the same sign for a denormal.
uint64_t vgpu_flush_float(uint64_t bits, ptx_type type);

#endif
