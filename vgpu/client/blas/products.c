// The entry points of gemm: for each type, in mixed precision, and in batches.
#include "client/blas/blas.h"
#include "client/report/process.h"

// cublasComputeType_t. A pedantic form is one more than the plain one, and forbids shortcuts.
enum {
    COMPUTE_16F = 64,
    COMPUTE_32F = 68,
    COMPUTE_64F = 70,
    COMPUTE_32I = 72,
    COMPUTE_32F_FAST_16F = 74,
    COMPUTE_32F_FAST_TF32 = 77,
};

// cublasMath_t, in its lowest bits.
enum { TENSOR_OP_MATH = 1, TF32_TENSOR_OP_MATH = 3, MATH_MODES = 16 };

// What cuBLAS supports: the types of A and B, of C, and of alpha and beta.
static const struct {
    int compute;
    cudaDataType factors, result, scalars;
} COMBINATIONS[] = {
    {COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
    {COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
    {COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
    {COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
    {COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
    {COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
    {COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

typedef struct {
    cudaDataType a, b, c;
    int compute;
} asked_types;

// Each "fast" form allows tensor cores to round singles. An H200 takes TF32 even where bfloats are
// allowed.
static bool uses_tf32(const vgpu_blas_settings *settings, int compute) {
    const int mode = settings && compute == COMPUTE_32F ? settings->math_mode % MATH_MODES : 0;
    return compute >= COMPUTE_32F_FAST_16F || mode == TF32_TENSOR_OP_MATH || mode == TENSOR_OP_MATH;
}

static vgpu_blas_status refuse_types(const char *need) {
    static const vgpu_host_finding bad_types = {
        FINDING_API, SEVERITY_ERROR,
        .cause =
            "The manual of cublasGemmEx has a table of the types that go together. With halves, "
            "CUBLAS_COMPUTE_32F takes alpha and beta as floats, and CUBLAS_COMPUTE_16F as halves."};
    vgpu_report(&bad_types, "%s failed (CUBLAS_STATUS_NOT_SUPPORTED): it needs %s.",
                vgpu_call_name(), need);
    return BLAS_NOT_SUPPORTED;
}

static vgpu_blas_status multiply(const void *handle, asked_types types,
                                 vgpu_blas_arguments arguments) {
    const bool is_fast = types.compute >= COMPUTE_32F_FAST_16F;
    const int compute = is_fast ? COMPUTE_32F : types.compute & ~1;
    if (types.a == CUDA_C_8I || types.compute > COMPUTE_32F_FAST_TF32)
        vgpu_stop_unsupported("cublasGemmEx with complex bytes or emulated precision");
    for (size_t i = 0; i < COUNT_OF(COMBINATIONS) && types.a == types.b; i++) {
        if (COMBINATIONS[i].compute != compute || COMBINATIONS[i].factors != types.a ||
            COMBINATIONS[i].result != types.c)
            continue;
        if (types.c == CUDA_R_32I &&
            (arguments.a.step | arguments.b.step | arguments.a.address | arguments.b.address) % 4 !=
                0)
            return refuse_types("A, B, lda and ldb to be multiples of 4 bytes");
        arguments.routine = BLAS_GEMM;
        arguments.factor_type = types.a;
        arguments.result_type = types.c;
        arguments.uses_tf32 = uses_tf32(vgpu_blas_settings_of(handle), types.compute);
        return vgpu_call_blas(handle, COMBINATIONS[i].scalars, arguments);
    }
    return refuse_types("types of A, B, C and the computation that go together");
}

#define MATRIX(x, operation, stride) .x = {(uintptr_t)(x), ld##x, operation, stride}
#define PRODUCT(stride_a, stride_b, stride_c, ...)                                                 \
    (vgpu_blas_arguments) {                                                                        \
        .m = m, .n = n, .k = k, .alpha.address = (uintptr_t)alpha,                                 \
        .beta.address = (uintptr_t)beta, MATRIX(a, transa, stride_a), MATRIX(b, transb, stride_b), \
        MATRIX(c, 0, stride_c), __VA_ARGS__                                                        \
    }
#define ONE PRODUCT(0, 0, 0, .batches = 1)
#define STRIDED PRODUCT(stride_a, stride_b, stride_c, .batches = batches)
#define LISTED PRODUCT(0, 0, 0, .batches = batches, .has_pointer_arrays = true)
#define SIZES void *handle, unsigned transa, unsigned transb, int m, int n, int k

#define OF_ONE_TYPE(letter, suffix, type, compute)                                                 \
    vgpu_blas_status cublas##letter##gemm##suffix(SIZES, const void *alpha, const void *a,         \
                                                  int lda, const void *b, int ldb,                 \
                                                  const void *beta, void *c, int ldc) {            \
        CALL();                                                                                    \
        return multiply(handle, (asked_types){type, type, type, compute}, ONE);                    \
    }                                                                                              \
    vgpu_blas_status cublas##letter##gemmBatched(SIZES, const void *alpha, const void *a, int lda, \
                                                 const void *b, int ldb, const void *beta,         \
                                                 void *c, int ldc, int batches) {                  \
        CALL();                                                                                    \
        return multiply(handle, (asked_types){type, type, type, compute}, LISTED);                 \
    }                                                                                              \
    vgpu_blas_status cublas##letter##gemmStridedBatched(                                           \
        SIZES, const void *alpha, const void *a, int lda, long long stride_a, const void *b,       \
        int ldb, long long stride_b, const void *beta, void *c, int ldc, long long stride_c,       \
        int batches) {                                                                             \
        CALL();                                                                                    \
        return multiply(handle, (asked_types){type, type, type, compute}, STRIDED);                \
    }

OF_ONE_TYPE(H, , CUDA_R_16F, COMPUTE_16F)
OF_ONE_TYPE(S, _v2, CUDA_R_32F, COMPUTE_32F)
OF_ONE_TYPE(D, _v2, CUDA_R_64F, COMPUTE_64F)
OF_ONE_TYPE(C, _v2, CUDA_C_32F, COMPUTE_32F)
OF_ONE_TYPE(Z, _v2, CUDA_C_64F, COMPUTE_64F)

#define TYPED(x) const void *x, cudaDataType x##_type, int ld##x

vgpu_blas_status cublasSgemmEx(SIZES, const void *alpha, TYPED(a), TYPED(b), const void *beta,
                               TYPED(c)) {
    CALL();
    return multiply(handle, (asked_types){a_type, b_type, c_type, COMPUTE_32F}, ONE);
}

// The algorithm is only a hint.
vgpu_blas_status cublasGemmEx(SIZES, const void *alpha, TYPED(a), TYPED(b), const void *beta,
                              TYPED(c), int compute, int algorithm) {
    (void)algorithm;
    CALL();
    return multiply(handle, (asked_types){a_type, b_type, c_type, compute}, ONE);
}

vgpu_blas_status cublasGemmBatchedEx(SIZES, const void *alpha, TYPED(a), TYPED(b), const void *beta,
                                     TYPED(c), int batches, int compute, int algorithm) {
    (void)algorithm;
    CALL();
    return multiply(handle, (asked_types){a_type, b_type, c_type, compute}, LISTED);
}

vgpu_blas_status cublasGemmStridedBatchedEx(SIZES, const void *alpha, TYPED(a), long long stride_a,
                                            TYPED(b), long long stride_b, const void *beta,
                                            TYPED(c), long long stride_c, int batches, int compute,
                                            int algorithm) {
    (void)algorithm;
    CALL();
    return multiply(handle, (asked_types){a_type, b_type, c_type, compute}, STRIDED);
}
