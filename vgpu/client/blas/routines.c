// The routines' entry points, which put their arguments into the one form that the device takes.
#include "client/blas/blas.h"

#define OPERAND(pointer, step, operation)                                                          \
    ((vgpu_blas_operand){(uintptr_t)(pointer), step, operation, 0})
#define SCALAR(pointer) ((vgpu_blas_scalar){.address = (uintptr_t)(pointer)})

// A scalar on the host is read when the call is made.
static void read_scalar(vgpu_blas_scalar *scalar, cudaDataType type) {
    if (scalar->address)
        memcpy(scalar->value, (const void *)scalar->address, vgpu_element_size(type));
}

vgpu_blas_status vgpu_call_blas(const void *handle, cudaDataType type,
                                vgpu_blas_arguments arguments) {
    if (vgpu_device_health() != cudaSuccess)
        return BLAS_EXECUTION_FAILED;
    const vgpu_blas_settings *settings = vgpu_blas_settings_of(handle);
    arguments.handle = (uintptr_t)handle;
    arguments.type = type;
    arguments.scalars_on_device = settings && settings->scalars_on_device;
    if (settings && !settings->scalars_on_device) {
        read_scalar(&arguments.alpha, type);
        read_scalar(&arguments.beta, type);
    }
    vgpu_command command = vgpu_stream_command(COMMAND_BLAS, settings ? settings->stream : NULL);
    command.blas = arguments;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    if (reply.status == cudaErrorStreamCaptureUnsupported)
        return BLAS_INTERNAL_ERROR;
    if (reply.status != cudaSuccess)
        return BLAS_EXECUTION_FAILED;
    if (arguments.result && reply.values[2] > 0)
        memcpy((void *)arguments.result, &reply.values[1], reply.values[2]);
    return reply.values[0];
}

#define ENTRY(name, type, parameters, ...)                                                         \
    vgpu_blas_status name(void *handle, UNPACK parameters) {                                       \
        CALL();                                                                                    \
        return vgpu_call_blas(handle, type, (vgpu_blas_arguments){__VA_ARGS__});                   \
    }

#define BOTH_PRECISIONS(single, twice, suffix, parameters, ...)                                    \
    ENTRY(cublas##single##suffix, CUDA_R_32F, parameters, __VA_ARGS__)                             \
    ENTRY(cublas##twice##suffix, CUDA_R_64F, parameters, __VA_ARGS__)

BOTH_PRECISIONS(Saxpy, Daxpy, _v2,
                (int n, const void *alpha, const void *x, int incx, void *y, int incy),
                .routine = BLAS_AXPY, .n = n, .alpha = SCALAR(alpha), .x = OPERAND(x, incx, 0),
                .y = OPERAND(y, incy, 0))
BOTH_PRECISIONS(Sscal, Dscal, _v2, (int n, const void *alpha, void *x, int incx),
                .routine = BLAS_SCAL, .n = n, .alpha = SCALAR(alpha), .x = OPERAND(x, incx, 0))
BOTH_PRECISIONS(Scopy, Dcopy, _v2, (int n, const void *x, int incx, void *y, int incy),
                .routine = BLAS_COPY, .n = n, .x = OPERAND(x, incx, 0), .y = OPERAND(y, incy, 0))
BOTH_PRECISIONS(Sdot, Ddot, _v2,
                (int n, const void *x, int incx, const void *y, int incy, void *result),
                .routine = BLAS_DOT, .n = n, .x = OPERAND(x, incx, 0), .y = OPERAND(y, incy, 0),
                .result = (uintptr_t)result)
BOTH_PRECISIONS(Snrm2, Dnrm2, _v2, (int n, const void *x, int incx, void *result),
                .routine = BLAS_NRM2, .n = n, .x = OPERAND(x, incx, 0), .result = (uintptr_t)result)
BOTH_PRECISIONS(Sasum, Dasum, _v2, (int n, const void *x, int incx, void *result),
                .routine = BLAS_ASUM, .n = n, .x = OPERAND(x, incx, 0), .result = (uintptr_t)result)
BOTH_PRECISIONS(Isamax, Idamax, _v2, (int n, const void *x, int incx, int *result),
                .routine = BLAS_AMAX, .n = n, .x = OPERAND(x, incx, 0), .result = (uintptr_t)result)
BOTH_PRECISIONS(Sgemv, Dgemv, _v2,
                (unsigned trans, int m, int n, const void *alpha, const void *a, int lda,
                 const void *x, int incx, const void *beta, void *y, int incy),
                .routine = BLAS_GEMV, .m = m, .n = n, .alpha = SCALAR(alpha), .beta = SCALAR(beta),
                .a = OPERAND(a, lda, trans), .x = OPERAND(x, incx, 0), .y = OPERAND(y, incy, 0))
BOTH_PRECISIONS(Sger, Dger, _v2,
                (int m, int n, const void *alpha, const void *x, int incx, const void *y, int incy,
                 void *a, int lda),
                .routine = BLAS_GER, .m = m, .n = n, .alpha = SCALAR(alpha),
                .a = OPERAND(a, lda, 0), .x = OPERAND(x, incx, 0), .y = OPERAND(y, incy, 0))
BOTH_PRECISIONS(Sgeam, Dgeam, ,
                (unsigned transa, unsigned transb, int m, int n, const void *alpha, const void *a,
                 int lda, const void *beta, const void *b, int ldb, void *c, int ldc),
                .routine = BLAS_GEAM, .m = m, .n = n, .alpha = SCALAR(alpha), .beta = SCALAR(beta),
                .a = OPERAND(a, lda, transa), .b = OPERAND(b, ldb, transb), .c = OPERAND(c, ldc, 0))
