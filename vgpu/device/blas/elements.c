#include "device/blas/elements.h"

#include <math.h>

#include "exec/ops/formats.h"

static const ptx_type HALF = {'f', 16, false}, BFLOAT = {'B', 16, false};

double complex vgpu_blas_get(uint32_t type, const void *values, size_t index) {
    switch (type) {
    case CUDA_R_8I:
        return ((const int8_t *)values)[index];
    case CUDA_R_16F:
    case CUDA_R_16BF:
        return vgpu_decode_float(((const uint16_t *)values)[index],
                                 type == CUDA_R_16F ? HALF : BFLOAT);
    case CUDA_R_32I:
        return ((const int32_t *)values)[index];
    case CUDA_R_32F:
        return ((const float *)values)[index];
    case CUDA_R_64F:
        return ((const double *)values)[index];
    case CUDA_C_32F:
        return ((const float complex *)values)[index];
    default:
        return ((const double complex *)values)[index];
    }
}

void vgpu_blas_set(uint32_t type, void *values, size_t index, double complex value) {
    const double real = creal(value);
    switch (type) {
    case CUDA_R_8I:
        ((int8_t *)values)[index] = (int8_t)fmax(fmin(real, INT8_MAX), INT8_MIN);
        break;
    case CUDA_R_16F:
    case CUDA_R_16BF:
        ((uint16_t *)values)[index] =
            vgpu_encode_float(real, type == CUDA_R_16F ? HALF : BFLOAT, ROUND_NEAREST);
        break;
    case CUDA_R_32I:
        ((int32_t *)values)[index] = (int32_t)fmax(fmin(real, INT32_MAX), INT32_MIN);
        break;
    case CUDA_R_32F:
        ((float *)values)[index] = (float)real;
        break;
    case CUDA_R_64F:
        ((double *)values)[index] = real;
        break;
    case CUDA_C_32F:
        ((float complex *)values)[index] = (float complex)value;
        break;
    default:
        ((double complex *)values)[index] = value;
    }
}

double vgpu_rounded_to_tf32(double value) {
    enum { DIGITS = 11 };
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(nearbyint(ldexp(fraction, DIGITS)), exponent - DIGITS);
}
