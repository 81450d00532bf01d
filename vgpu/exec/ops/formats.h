// The bits of FP8, half, bfloat, single and double numbers, to and from exact values.
#ifndef VGPU_EXEC_OPS_FORMATS_H
#define VGPU_EXEC_OPS_FORMATS_H

#include "ptx/module.h"

typedef enum { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } vgpu_rounding;

double vgpu_decode_float(uint64_t bits, ptx_type type);
uint64_t vgpu_encode_float(double value, ptx_type type, vgpu_rounding rounding);
uint64_t vgpu_encode_integer(uint64_t value, bool is_signed, ptx_type type, vgpu_rounding rounding);

double vgpu_largest_float(ptx_type type); // that is finite

// A quiet NaN with the same sign, and as much of the payload as fits.
uint64_t vgpu_convert_nan(uint64_t bits, ptx_type from, ptx_type to);

// Zero of the same sign for a denormal, and the usual NaN for any NaN.
uint64_t vgpu_flush_float(uint64_t bits, ptx_type type);

#endif
