// OpenBLAS, which does the arithmetic of cuBLAS calls. It is loaded at the first of them, since
// loading it takes longer than a whole small program.
#ifndef VGPU_DEVICE_BLAS_CBLAS_H
#define VGPU_DEVICE_BLAS_CBLAS_H

#include <cblas.h>

#include "device/device.h"

// clang-format off
#define CBLAS_FUNCTIONS(X) \
    X(saxpy) X(daxpy) X(sscal) X(dscal) X(scopy) X(dcopy) X(dsdot) X(ddot) X(snrm2) X(dnrm2) \
    X(sasum) X(dasum) X(isamax) X(idamax) X(sgemv) X(dgemv) X(sger) X(dger) X(sgemm) X(dgemm) \
    X(cgemm) X(zgemm)
// clang-format on

typedef struct vgpu_cblas {
    void *library;
#define AS_POINTER(name) __typeof__(cblas_##name) *name;
    CBLAS_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
} vgpu_cblas;

// Sets device->cblas; false if OpenBLAS is not installed.
bool vgpu_load_cblas(vgpu_device *device);
void vgpu_unload_cblas(vgpu_device *device);

#endif
