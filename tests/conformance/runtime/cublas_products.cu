// cuBLAS's matrix products in mixed precision and in batches. Operands are small whole numbers, so
// any order of sums is exact.
// arch: 90
// may find: api
#include "cublas.cuh"
#include <vector>

static cublasHandle_t handle;
static const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
static const cublasGemmAlgo_t ANY = CUBLAS_GEMM_DEFAULT;
enum { SIDE = 16, BATCH = 3, STRIDE = SIDE * SIDE + 16, COUNT = BATCH * STRIDE };

static bool is_complex(cudaDataType type) {
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

// One real value of a type, or one part of a complex one.
static std::vector<char> bytes_of(cudaDataType type, double value) {
    const auto as = [](auto x) { return std::vector<char>((char *)&x, (char *)(&x + 1)); };
    switch (type) {
    case CUDA_R_16F:
        return as(__half(value));
    case CUDA_R_16BF:
        return as(__nv_bfloat16(value));
    case CUDA_R_8I:
        return as(int8_t(value));
    case CUDA_R_32I:
        return as(int32_t(value));
    case CUDA_R_64F:
    case CUDA_C_64F:
        return as(value);
    default:
        return as(float(value));
    }
}

struct Matrices {
    cudaDataType type;
    size_t element;
    char *data;
    void **pointers; // to each, in reverse order

    Matrices(cudaDataType type, int seed)
        : type(type), element(bytes_of(type, 0).size() << is_complex(type)) {
        std::vector<char> values;
        for (int i = 0; values.size() < COUNT * element; i++)
            for (char byte : bytes_of(type, int(random_bits(seed * 9999 + i) % 5) - 2))
                values.push_back(byte);
        data = on_device<char>(values.size());
        cudaMemcpy(data, values.data(), values.size(), cudaMemcpyDefault);
        void *each[BATCH];
        for (int i = 0; i < BATCH; i++)
            each[i] = data + (BATCH - 1 - i) * STRIDE * element;
        pointers = on_device<void *>(BATCH);
        cudaMemcpy(pointers, each, sizeof each, cudaMemcpyDefault);
    }
    ~Matrices() {
        cudaFree(data);
        cudaFree(pointers);
    }
    template <class Element> operator Element *() const {
        return (Element *)data;
    }
    // The sign of a zero depends on the order of the sum, so it is dropped.
    void print(const char *name, cublasStatus_t status) const {
        std::vector<char> values(COUNT * element);
        const std::vector<char> minus_zero = bytes_of(type, -0.0);
        cudaMemcpy(values.data(), data, values.size(), cudaMemcpyDefault);
        for (size_t at = 0; at < values.size(); at += minus_zero.size())
            if (!memcmp(&values[at], minus_zero.data(), minus_zero.size()))
                memset(&values[at], 0, minus_zero.size());
        printf("%s: %d %08x\n", name, status, digest_of(values.data(), values.size()));
    }
};

static std::vector<char> scalar(cudaDataType type, double real) {
    std::vector<char> bytes = bytes_of(type, real);
    for (char byte : bytes_of(type, 1)) // the imaginary part, if there is one
        bytes.push_back(byte);
    return bytes;
}

static cudaDataType scalar_type(cublasComputeType_t compute, cudaDataType out) {
    if (is_complex(out))
        return out;
    switch (compute & ~1) { // without "pedantic"
    case CUBLAS_COMPUTE_16F:
        return CUDA_R_16F;
    case CUBLAS_COMPUTE_64F:
        return CUDA_R_64F;
    case CUBLAS_COMPUTE_32I:
        return CUDA_R_32I;
    default:
        return CUDA_R_32F;
    }
}

static void each_form(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    const Matrices a(in, 1), b(in, 2), c(out, 3);
    const auto alpha = scalar(scalar_type(compute, out), 2),
               beta = scalar(scalar_type(compute, out), -1);
    const cublasStatus_t status = muted([&] {
        return cublasGemmEx(handle, T, N, 8, 12, 16, alpha.data(), a, in, SIDE, b, in, SIDE,
                            beta.data(), c, out, SIDE, compute, ANY);
    });
    if (status == CUBLAS_STATUS_NOT_SUPPORTED)
        return;
    printf("in %d, out %d, compute %d\n", in, out, compute);
    c.print("  one", status);
    c.print("  strided", cublasGemmStridedBatchedEx(
                             handle, CUBLAS_OP_C, N, 8, 12, 4, alpha.data(), a, in, SIDE, STRIDE, b,
                             in, SIDE, 0, beta.data(), c, out, SIDE, STRIDE, BATCH, compute, ANY));
    c.print("  batched", cublasGemmBatchedEx(handle, N, N, 16, 4, 8, alpha.data(), a.pointers, in,
                                             SIDE, b.pointers, in, SIDE, beta.data(), c.pointers,
                                             out, SIDE, 2, compute, ANY));
}

#define NAMED(letter, Element, type, ...)                                                          \
    {                                                                                              \
        const Matrices a(type, 4), b(type, 5), c(type, 6);                                         \
        const Element alpha = __VA_ARGS__, beta = alpha;                                           \
        c.print(#letter "gemm",                                                                    \
                cublas##letter##gemm(handle, N, T, 5, 7, 3, &alpha, a, 8, b, 9, &beta, c, 6));     \
        c.print(#letter "gemmStridedBatched",                                                      \
                cublas##letter##gemmStridedBatched(handle, T, CUBLAS_OP_C, 5, 7, 3, &alpha, a, 8,  \
                                                   30, b, 9, STRIDE, &beta, c, 6, 50, BATCH));     \
        c.print(#letter "gemmBatched",                                                             \
                cublas##letter##gemmBatched(handle, N, N, 5, 7, 3, &alpha, (Element **)a.pointers, \
                                            8, (Element **)b.pointers, 9, &beta,                   \
                                            (Element **)c.pointers, 6, BATCH));                    \
    }

// With a times the identity, this shows how many of a's bits take part. The values are 1 + 2^-n,
// and 1 + 3 * 2^-n, which tells rounding from chopping.
static void show_precision(const char *name, cublasMath_t mode, int compute) {
    enum { WIDTH = 256 };
    std::vector<float> a(WIDTH * WIDTH), identity(WIDTH * WIDTH);
    for (int i = 0; i < WIDTH; i++) {
        a[i] = 1 + ldexpf(i % 2 ? 3 : 1, -7 - i / 2);
        identity[i * WIDTH + i] = 1;
    }
    float *data = on_device<float>(3 * a.size()), *b = data + a.size(), *c = b + a.size();
    const float one = 1, zero = 0;
    cublasSetVector(a.size(), 4, a.data(), 1, data, 1);
    cublasSetVector(a.size(), 4, identity.data(), 1, b, 1);
    cublasSetMathMode(handle, mode);
    if (compute)
        cublasGemmEx(handle, N, N, WIDTH, WIDTH, WIDTH, &one, data, CUDA_R_32F, WIDTH, b,
                     CUDA_R_32F, WIDTH, &zero, c, CUDA_R_32F, WIDTH, cublasComputeType_t(compute),
                     ANY);
    else
        cublasSgemm(handle, N, N, WIDTH, WIDTH, WIDTH, &one, data, WIDTH, b, WIDTH, &zero, c,
                    WIDTH);
    cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
    cublasGetVector(14, 4, c, 1, a.data(), 1);
    printf("%s:", name);
    for (int i = 0; i < 14; i++)
        printf(" %a", a[i]);
    printf("\n");
    cudaFree(data);
}

static void edges() {
    const Matrices a(CUDA_R_32F, 1), c(CUDA_R_32F, 2), halves(CUDA_R_16F, 3), bytes(CUDA_R_8I, 4);
    const float one = 1;
    const int whole = 1;
    c.print("SgemmEx", cublasSgemmEx(handle, N, N, 8, 8, 8, &one, halves, CUDA_R_16F, 8, halves,
                                     CUDA_R_16F, 8, &one, c, CUDA_R_32F, 8));
    c.print("a data type for the computation",
            cublasGemmEx(handle, N, N, 8, 8, 8, &one, halves, CUDA_R_16F, 8, halves, CUDA_R_16F, 8,
                         &one, c, CUDA_R_32F, 8, CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    REFUSED(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, a, 4, 16, a, 4, 16, &one, c, 4,
                                      16, 0));
    REFUSED(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, a, 4, 16, a, 4, 16, &one, c, 4,
                                      16, -1));
    REFUSED(cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, a, 3, 16, a, 4, 16, &one, c, 4,
                                      16, 2));
    REFUSED(cublasGemmEx(handle, N, N, 4, 4, 4, &one, a, CUDA_R_32F, 4, halves, CUDA_R_16F, 4, &one,
                         c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, ANY));
    REFUSED(cublasGemmEx(handle, T, N, 4, 4, 4, &whole, bytes, CUDA_R_8I, 5, bytes, CUDA_R_8I, 4,
                         &whole, c, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, ANY));
    REFUSED(cublasGemmEx(handle, N, T, 4, 4, 4, &whole, bytes, CUDA_R_8I, 4, bytes, CUDA_R_8I, 4,
                         &whole, c, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, ANY));
    REFUSED(cublasGemmEx(handle, T, N, 3, 3, 3, &whole, bytes, CUDA_R_8I, 4, bytes, CUDA_R_8I, 4,
                         &whole, c, CUDA_R_32I, 3, CUBLAS_COMPUTE_32I, ANY));
    STATUS(cublasSetWorkspace(handle, a.data, 1024));
}

int main() {
    const cudaDataType types[] = {CUDA_R_8I,  CUDA_R_32I, CUDA_R_16F, CUDA_R_16BF,
                                  CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    cublasCreate(&handle);
    for (int compute : {64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77})
        for (cudaDataType in : types)
            for (cudaDataType out : types)
                each_form(in, out, cublasComputeType_t(compute));
    NAMED(H, __half, CUDA_R_16F, -1.0)
    NAMED(S, float, CUDA_R_32F, 3)
    NAMED(D, double, CUDA_R_64F, -2)
    NAMED(C, cuComplex, CUDA_C_32F, {1, -2})
    NAMED(Z, cuDoubleComplex, CUDA_C_64F, {0, 3})
    show_precision("default", CUBLAS_DEFAULT_MATH, 0);
    show_precision("TF32 mode", CUBLAS_TF32_TENSOR_OP_MATH, 0);
    show_precision("tensor mode", cublasMath_t(1), 0);
    show_precision("TF32 mode, 32F", CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_COMPUTE_32F);
    show_precision("TF32 mode, pedantic", CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_COMPUTE_32F_PEDANTIC);
    show_precision("fast TF32", CUBLAS_DEFAULT_MATH, CUBLAS_COMPUTE_32F_FAST_TF32);
    show_precision("fast 16F", CUBLAS_DEFAULT_MATH, CUBLAS_COMPUTE_32F_FAST_16F);
    show_precision("fast 16BF", CUBLAS_DEFAULT_MATH, CUBLAS_COMPUTE_32F_FAST_16BF);
    edges();
    cublasDestroy(handle);
}
