// Level 1. As in every BLAS, a length below 1 does nothing, and so does a step below 1 where there
// is only one vector.
#include "device/blas/call.h"

static uint64_t elements(int n, int step) {
    return n > 0 && step > 0 ? n : 0;
}

static vgpu_blas_status check_alpha(vgpu_device *device, const vgpu_blas_arguments *asked) {
    return asked->alpha.address ? BLAS_SUCCESS : vgpu_blas_refuse(device, "alpha != NULL");
}

static uint64_t axpy(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    double factor = vgpu_blas_read_scalar(call, "alpha", asked->alpha);
    const void *x = vgpu_blas_vector(call, "x", asked->x, asked->n, READ);
    void *y = vgpu_blas_vector(call, "y", asked->y, asked->n, UPDATED);
    if (y)
        CBLAS(call, axpy, asked->n, factor, x, asked->x.step, y, asked->y.step);
    return 2 * elements(asked->n, 1);
}

static uint64_t scal(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    int n = (int)elements(asked->n, asked->x.step);
    double factor = vgpu_blas_read_scalar(call, "alpha", asked->alpha);
    void *x = vgpu_blas_vector(call, "x", asked->x, n, UPDATED);
    if (x)
        CBLAS(call, scal, n, factor, x, asked->x.step);
    return n;
}

static uint64_t copy(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    const void *x = vgpu_blas_vector(call, "x", asked->x, asked->n, READ);
    void *y = vgpu_blas_vector(call, "y", asked->y, asked->n, WRITTEN);
    if (y)
        CBLAS(call, copy, asked->n, x, asked->x.step, y, asked->y.step);
    return 0;
}

static void give_number(vgpu_blas_call *call, double value) {
    float single = (float)value;
    const void *bytes = call->element == sizeof(float) ? (const void *)&single : &value;
    vgpu_blas_give_result(call, bytes, call->element);
}

// A GPU sums floats as a tree, so the sum in double is nearer to its answer than one in order.
static uint64_t dot(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    const vgpu_cblas *cblas = call->library.device->cblas;
    const void *x = vgpu_blas_vector(call, "x", asked->x, asked->n, READ);
    const void *y = vgpu_blas_vector(call, "y", asked->y, asked->n, READ);
    double sum = 0;
    if (y && asked->type == CUDA_R_64F)
        sum = cblas->ddot(asked->n, x, asked->x.step, y, asked->y.step);
    else if (y)
        sum = cblas->dsdot(asked->n, x, asked->x.step, y, asked->y.step);
    give_number(call, sum);
    return 2 * elements(asked->n, 1);
}

static uint64_t nrm2(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    int n = (int)elements(asked->n, asked->x.step);
    const void *x = vgpu_blas_vector(call, "x", asked->x, n, READ);
    give_number(call, x ? CBLAS(call, nrm2, n, x, asked->x.step) : 0);
    return 2 * (uint64_t)n;
}

static uint64_t asum(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    int n = (int)elements(asked->n, asked->x.step);
    const void *x = vgpu_blas_vector(call, "x", asked->x, n, READ);
    give_number(call, x ? CBLAS(call, asum, n, x, asked->x.step) : 0);
    return n;
}

// cuBLAS counts from 1, and CBLAS from 0.
static uint64_t amax(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    const vgpu_cblas *cblas = call->library.device->cblas;
    int n = (int)elements(asked->n, asked->x.step), index = 0;
    const void *x = vgpu_blas_vector(call, "x", asked->x, n, READ);
    if (x && asked->type == CUDA_R_64F)
        index = 1 + (int)cblas->idamax(n, x, asked->x.step);
    else if (x)
        index = 1 + (int)cblas->isamax(n, x, asked->x.step);
    vgpu_blas_give_result(call, &index, sizeof index);
    return 0;
}

const vgpu_blas_definition vgpu_axpy = {.check = check_alpha, .run = axpy};
const vgpu_blas_definition vgpu_scal = {.check = check_alpha, .run = scal};
const vgpu_blas_definition vgpu_vector_copy = {.run = copy};
const vgpu_blas_definition vgpu_dot = {.run = dot, .has_result = true};
const vgpu_blas_definition vgpu_nrm2 = {.run = nrm2, .has_result = true};
const vgpu_blas_definition vgpu_asum = {.run = asum, .has_result = true};
const vgpu_blas_definition vgpu_amax = {.run = amax, .has_result = true};
