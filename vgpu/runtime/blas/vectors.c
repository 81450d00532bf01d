// Level 1. As in every BLAS, a length below 1 does nothing, and so does a step below 1 where there
// is only one vector.
#include "runtime/blas/call.h"

static uint64_t elements(int n, int step) {
    return n > 0 && step > 0 ? n : 0;
}

static vgpu_blas_status axpy(vgpu_blas_call *call, int n, const void *alpha, const void *x,
                             int incx, void *y, int incy) {
    BLAS_REQUIRE(alpha != NULL);
    vgpu_blas_begin(call);
    double factor = vgpu_blas_scalar(call, "alpha", alpha);
    x = vgpu_blas_vector(call, "x", x, n, incx, READ);
    y = vgpu_blas_vector(call, "y", y, n, incy, UPDATED);
    if (call->can_compute)
        CBLAS(call, axpy, n, factor, x, incx, y, incy);
    return vgpu_blas_end(call, 2 * elements(n, 1));
}

static vgpu_blas_status scal(vgpu_blas_call *call, int n, const void *alpha, void *x, int incx) {
    BLAS_REQUIRE(alpha != NULL);
    n = elements(n, incx);
    vgpu_blas_begin(call);
    double factor = vgpu_blas_scalar(call, "alpha", alpha);
    x = vgpu_blas_vector(call, "x", x, n, incx, UPDATED);
    if (call->can_compute)
        CBLAS(call, scal, n, factor, x, incx);
    return vgpu_blas_end(call, n);
}

static vgpu_blas_status copy(vgpu_blas_call *call, int n, const void *x, int incx, void *y,
                             int incy) {
    vgpu_blas_begin(call);
    x = vgpu_blas_vector(call, "x", x, n, incx, READ);
    y = vgpu_blas_vector(call, "y", y, n, incy, WRITTEN);
    if (call->can_compute)
        CBLAS(call, copy, n, x, incx, y, incy);
    return vgpu_blas_end(call, 0);
}

static vgpu_blas_status end_with_number(vgpu_blas_call *call, uint64_t flops, void *result,
                                        double value) {
    float single = (float)value;
    const void *bytes = call->element == sizeof(float) ? (const void *)&single : &value;
    return vgpu_blas_end_with(call, flops, result, bytes, call->element);
}

// A GPU sums floats as a tree, so the sum in double is nearer to its answer than one in order.
static vgpu_blas_status dot(vgpu_blas_call *call, int n, const void *x, int incx, const void *y,
                            int incy, void *result) {
    BLAS_REQUIRE(result != NULL);
    vgpu_blas_begin(call);
    x = vgpu_blas_vector(call, "x", x, n, incx, READ);
    y = vgpu_blas_vector(call, "y", y, n, incy, READ);
    double sum = 0;
    if (call->can_compute)
        sum = call->element == sizeof(float) ? cblas_dsdot(n, x, incx, y, incy)
                                             : cblas_ddot(n, x, incx, y, incy);
    return end_with_number(call, 2 * elements(n, 1), result, sum);
}

static vgpu_blas_status nrm2(vgpu_blas_call *call, int n, const void *x, int incx, void *result) {
    BLAS_REQUIRE(result != NULL);
    n = elements(n, incx);
    vgpu_blas_begin(call);
    x = vgpu_blas_vector(call, "x", x, n, incx, READ);
    return end_with_number(call, 2 * (uint64_t)n, result, x ? CBLAS(call, nrm2, n, x, incx) : 0);
}

static vgpu_blas_status asum(vgpu_blas_call *call, int n, const void *x, int incx, void *result) {
    BLAS_REQUIRE(result != NULL);
    n = elements(n, incx);
    vgpu_blas_begin(call);
    x = vgpu_blas_vector(call, "x", x, n, incx, READ);
    return end_with_number(call, n, result, x ? CBLAS(call, asum, n, x, incx) : 0);
}

// cuBLAS counts from 1, and CBLAS from 0.
static vgpu_blas_status amax(vgpu_blas_call *call, int n, const void *x, int incx, int *result) {
    BLAS_REQUIRE(result != NULL);
    vgpu_blas_begin(call);
    x = vgpu_blas_vector(call, "x", x, elements(n, incx), incx, READ);
    int index = 0;
    if (x)
        index = 1 + (call->element == sizeof(float) ? cblas_isamax(n, x, incx)
                                                    : cblas_idamax(n, x, incx));
    return vgpu_blas_end_with(call, 0, result, &index, sizeof index);
}

BOTH_PRECISIONS(axpy, _v2, (int n, const void *alpha, const void *x, int incx, void *y, int incy),
                (n, alpha, x, incx, y, incy))
BOTH_PRECISIONS(scal, _v2, (int n, const void *alpha, void *x, int incx), (n, alpha, x, incx))
BOTH_PRECISIONS(copy, _v2, (int n, const void *x, int incx, void *y, int incy),
                (n, x, incx, y, incy))
BOTH_PRECISIONS(dot, _v2, (int n, const void *x, int incx, const void *y, int incy, void *result),
                (n, x, incx, y, incy, result))
BOTH_PRECISIONS(nrm2, _v2, (int n, const void *x, int incx, void *result), (n, x, incx, result))
BOTH_PRECISIONS(asum, _v2, (int n, const void *x, int incx, void *result), (n, x, incx, result))
BLAS_ENTRY(cublasIsamax, _v2, float, amax, (int n, const void *x, int incx, int *result),
           (n, x, incx, result))
BLAS_ENTRY(cublasIdamax, _v2, double, amax, (int n, const void *x, int incx, int *result),
           (n, x, incx, result))
