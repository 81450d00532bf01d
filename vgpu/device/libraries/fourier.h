// Discrete Fourier transforms of any length, in double precision and without scaling.
#ifndef VGPU_DEVICE_LIBRARIES_FOURIER_H
#define VGPU_DEVICE_LIBRARIES_FOURIER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct vgpu_fourier vgpu_fourier;

vgpu_fourier *vgpu_plan_fourier(size_t length, bool is_inverse);
void vgpu_free_fourier(vgpu_fourier *plan);

// Transforms complex doubles in place. They lie `stride` of them apart.
void vgpu_run_fourier(vgpu_fourier *plan, void *values, size_t stride);

#ifdef __cplusplus
}
#endif

#endif
