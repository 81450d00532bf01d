// cuBLAS in both precisions. Operands are small whole numbers, so any order of sums is exact.
// may find: api
#include "cublas.cuh"
#include <vector>

#define BLAS(name, ...) pick<T>(cublasS##name, cublasD##name)(handle, __VA_ARGS__)

template <class T, class Single, class Double> auto pick(Single in_single, Double in_double) {
    if constexpr (sizeof(T) == sizeof(float))
        return in_single;
    else
        return in_double;
}

static cublasHandle_t handle;
static const cublasOperation_t N = CUBLAS_OP_N, operations[] = {N, CUBLAS_OP_T, CUBLAS_OP_C};
enum { COUNT = 120 };

template <class T> struct Operand {
    T *data;
    explicit Operand(int seed, T scale = 1) {
        std::vector<T> values(COUNT);
        for (int i = 0; i < COUNT; i++)
            values[i] = scale * T(int(random_bits(seed * COUNT + i) % 17) - 8);
        cudaMalloc(&data, sizeof(T) * COUNT);
        cublasSetVector(COUNT, sizeof(T), values.data(), 1, data, 1);
    }
    ~Operand() {
        cudaFree(data);
    }
    operator T *() const {
        return data;
    }
    void print(const char *name, cublasStatus_t status) const {
        std::vector<T> values(COUNT);
        cublasGetVector(COUNT, sizeof(T), data, 1, values.data(), 1);
        for (T &value : values)
            value = value != value ? T(-999) : value + T(0); // one NaN and one zero
        printf("%d ", status);
        print_digest(name, values.data(), COUNT);
    }
};

template <class T> void matrices() {
    const T two = 2, three = -3, zero = 0;
    Operand<T> a(1), b(2), nan(3, NAN), nan2(3, NAN), nan3(3, NAN);
    for (cublasOperation_t op_a : operations) {
        for (cublasOperation_t op_b : operations) {
            Operand<T> c(3);
            c.print("gemm", BLAS(gemm, op_a, op_b, 5, 7, 3, &two, a, 8, b, 9, &three, c, 6));
            c.print("geam", BLAS(geam, op_a, op_b, 5, 7, &two, a, 8, &three, b, 9, c, 6));
        }
        Operand<T> y(4);
        y.print("gemv", BLAS(gemv, op_a, 5, 7, &two, a, 8, b, 2, &three, y, 3));
        y.print("gemv backwards", BLAS(gemv, op_a, 5, 7, &two, a, 8, b, -1, &three, y, -2));
    }
    nan.print("gemm, beta 0", BLAS(gemm, N, N, 5, 7, 3, &two, a, 8, b, 9, &zero, nan, 6));
    nan2.print("gemv, beta 0", BLAS(gemv, N, 5, 7, &two, a, 8, b, 1, &zero, nan2, 1));
    b.print("gemm, alpha 0", BLAS(gemm, N, N, 5, 7, 3, &zero, nan3, 8, a, 9, &two, b, 6));
    b.print("gemm, k 0", BLAS(gemm, N, N, 5, 7, 0, &two, a, 8, a, 9, &three, b, 6));
    b.print("transpose", BLAS(geam, CUBLAS_OP_T, N, 5, 7, &two, a, 8, &zero, nullptr, 5, b, 6));
    b.print("geam in place", BLAS(geam, N, N, 5, 7, &two, b, 6, &three, a, 8, b, 6));
    a.print("ger", BLAS(ger, 5, 7, &two, b, 2, b, -3, a, 8));
}

template <class T> void vectors() {
    const T two = 2, sides[] = {3, 4, 12};
    T result = -1;
    int index = -1;
    Operand<T> x(5), y(6), scalars(7);
    for (int step : {1, 3, -2}) {
        y.print("axpy", BLAS(axpy, 20, &two, x, step, y, 2));
        y.print("scal", BLAS(scal, 20, &two, y, step));
        y.print("copy", BLAS(copy, 9, x, step, y, 4));
        BLAS(dot, 20, x, step, y, 2, &result);
        VALUE(result);
        BLAS(asum, 20, x, step, &result);
        VALUE(result);
        pick<T>(cublasIsamax, cublasIdamax)(handle, 20, x, step, &index);
        VALUE(index);
    }
    cublasSetVector(3, sizeof(T), sides, 1, x, 2);
    BLAS(nrm2, 3, x, 2, &result);
    VALUE(lround(result * 1000));
    STATUS(BLAS(dot, 0, x, 1, y, 1, &result));
    VALUE(result);
    STATUS(BLAS(axpy, -1, &two, x, 1, y, 1));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    scalars.print("dot on the device", BLAS(dot, 20, x, 1, y, 1, scalars + 1));
    y.print("alpha on the device", BLAS(axpy, 20, scalars + 1, x, 1, y, 1));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
}

static void transfers() {
    int host[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, *data = on_device<int>(12), *pinned;
    cudaStream_t stream, current;
    cudaStreamCreate(&stream);
    cudaMallocHost(&pinned, 48);
    memset(pinned, 0, 48);
    STATUS(cublasSetStream(handle, stream));
    STATUS(cublasGetStream(handle, &current));
    VALUE(current == stream);
    STATUS(cublasSetMatrix(2, 3, 4, host, 4, data, 3));
    STATUS(cublasSetVectorAsync(2, 4, host, 5, data + 9, 2, stream));
    STATUS(cublasGetMatrixAsync(3, 4, 4, data, 3, pinned, 3, stream));
    cudaStreamSynchronize(stream);
    print_ints("transfers", pinned, 12);
    STATUS(cublasSetVector(2, 4, host, 0, data, 1));
    STATUS(cublasSetVector(13, 4, host, 1, data, 1));
    STATUS(cublasGetMatrix(-1, 3, 4, data, 3, host, 3));
    STATUS(cublasGetMatrix(4, 3, 4, data, 3, host, 4));
    STATUS(cublasGetMatrix(0, 3, 4, data, 3, host, 4));
    cublasSetStream(handle, nullptr);
}

static void handles() {
    cublasPointerMode_t pointers;
    cublasMath_t math;
    int version;
    STATUS(cublasGetPointerMode(handle, &pointers));
    VALUE(pointers);
    STATUS(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
    STATUS(cublasGetMathMode(handle, &math));
    VALUE(math);
    STATUS(cublasGetVersion(handle, &version));
    VALUE(version >= 120000);
    STATUS(cublasSetStream(nullptr, nullptr));
    STATUS(cublasDestroy(handle));
    STATUS(cublasDestroy(nullptr));
    for (int status : {0, 1, 3, 7, 8, 11, 13, 14, 15, 16, 99})
        printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status),
               cublasGetStatusString((cublasStatus_t)status));
}

static void bad_arguments() {
    const float one = 1;
    Operand<float> a(1), c(2);
    REFUSED(cublasSgemm(handle, N, N, 5, 7, 3, &one, a, 4, a, 3, &one, c, 5));
    REFUSED(cublasSgemm(handle, N, CUBLAS_OP_T, 5, 7, 3, &one, a, 5, a, 3, &one, c, 5));
    REFUSED(cublasSgemm(handle, N, N, 5, 7, 3, &one, a, 5, a, 3, &one, c, 4));
    REFUSED(cublasSgemm(handle, N, N, -1, 7, 3, &one, a, 5, a, 3, &one, c, 5));
    REFUSED(cublasSgemm(handle, N, N, 0, 7, 3, &one, a, 1, a, 3, &one, c, 1));
    REFUSED(cublasSgemm(handle, (cublasOperation_t)'N', N, 5, 7, 3, &one, a, 5, a, 3, &one, c, 5));
    REFUSED(cublasSgemm(handle, N, N, 5, 7, 3, nullptr, a, 5, a, 3, &one, c, 5));
    REFUSED(cublasSgemm(nullptr, N, N, 5, 7, 3, &one, a, 5, a, 3, &one, c, 5));
    REFUSED(cublasSgemv(handle, N, 5, 7, &one, a, 4, a, 1, &one, c, 1));
    REFUSED(cublasSger(handle, 5, 7, &one, a, 1, a, 0, c, 5));
    REFUSED(cublasSgeam(handle, CUBLAS_OP_T, N, 5, 5, &one, c, 5, &one, a, 5, c, 5));
}

int main() {
    STATUS(cublasCreate(&handle));
    matrices<float>();
    matrices<double>();
    vectors<float>();
    vectors<double>();
    transfers();
    bad_arguments();
    handles();
}
