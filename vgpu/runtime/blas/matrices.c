// Levels 2 and 3. Conditions name the arguments as cuBLAS's manual does, since students read them.
#include <stdio.h>
#include <sys/param.h>

#include "runtime/blas/call.h"
#include "runtime/report/process.h"

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } operation;

static enum CBLAS_TRANSPOSE for_cblas(operation op) {
    return op == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

// How a matrix is stored, given its shape after the operation.
static vgpu_blas_shape stored(operation op, int rows, int columns, int leading) {
    return op == CUBLAS_OP_N ? (vgpu_blas_shape){rows, columns, leading}
                             : (vgpu_blas_shape){columns, rows, leading};
}

static vgpu_blas_status check_leading(const char *name, vgpu_blas_shape shape) {
    char condition[80];
    if (shape.leading >= MAX(shape.rows, 1))
        return BLAS_SUCCESS;
    snprintf(condition, sizeof condition, "%s >= %d`, not `%s = %d", name, MAX(shape.rows, 1), name,
             (int)shape.leading);
    return vgpu_blas_fail(condition);
}

// What is multiplied by zero is not read, and may hold anything.
static vgpu_blas_use read_unless_zero(double factor) {
    return factor == 0 ? UNUSED : READ;
}

static vgpu_blas_status gemm(vgpu_blas_call *call, operation transa, operation transb, int m, int n,
                             int k, const void *alpha, const void *a, int lda, const void *b,
                             int ldb, const void *beta, void *c, int ldc) {
    BLAS_REQUIRE(transa <= CUBLAS_OP_C && transb <= CUBLAS_OP_C);
    BLAS_REQUIRE(m >= 0 && n >= 0 && k >= 0);
    BLAS_TRY(check_leading("lda", stored(transa, m, k, lda)));
    BLAS_TRY(check_leading("ldb", stored(transb, k, n, ldb)));
    BLAS_TRY(check_leading("ldc", stored(CUBLAS_OP_N, m, n, ldc)));
    BLAS_REQUIRE(alpha != NULL && beta != NULL);
    if (m == 0 || n == 0)
        return BLAS_SUCCESS;
    vgpu_blas_begin(call);
    double times = vgpu_blas_scalar(call, "alpha", alpha);
    double keep = vgpu_blas_scalar(call, "beta", beta);
    k = times == 0 ? 0 : k;
    a = vgpu_blas_matrix(call, "A", a, stored(transa, m, k, lda), READ);
    b = vgpu_blas_matrix(call, "B", b, stored(transb, k, n, ldb), READ);
    c = vgpu_blas_matrix(call, "C", c, stored(CUBLAS_OP_N, m, n, ldc),
                         read_unless_zero(keep) | WRITTEN);
    if (call->can_compute)
        CBLAS(call, gemm, CblasColMajor, for_cblas(transa), for_cblas(transb), m, n, k, times, a,
              lda, b, ldb, keep, c, ldc);
    return vgpu_blas_end(call, 2ULL * m * n * k);
}

static vgpu_blas_status gemv(vgpu_blas_call *call, operation trans, int m, int n, const void *alpha,
                             const void *a, int lda, const void *x, int incx, const void *beta,
                             void *y, int incy) {
    vgpu_blas_shape shape = {m, n, lda}, applied = stored(trans, m, n, lda);
    BLAS_REQUIRE(trans <= CUBLAS_OP_C && m >= 0 && n >= 0);
    BLAS_TRY(check_leading("lda", shape));
    BLAS_REQUIRE(alpha != NULL && beta != NULL);
    if (incx == 0 || incy == 0)
        vgpu_stop_unsupported("gemv with a step of 0");
    if (m == 0 || n == 0)
        return BLAS_SUCCESS;
    vgpu_blas_begin(call);
    double times = vgpu_blas_scalar(call, "alpha", alpha);
    double keep = vgpu_blas_scalar(call, "beta", beta);
    a = vgpu_blas_matrix(call, "A", a, shape, read_unless_zero(times));
    x = vgpu_blas_vector(call, "x", x, applied.columns, incx, read_unless_zero(times));
    y = vgpu_blas_vector(call, "y", y, applied.rows, incy, read_unless_zero(keep) | WRITTEN);
    if (call->can_compute)
        CBLAS(call, gemv, CblasColMajor, for_cblas(trans), m, n, times, a, lda, x, incx, keep, y,
              incy);
    return vgpu_blas_end(call, 2ULL * m * n);
}

static vgpu_blas_status ger(vgpu_blas_call *call, int m, int n, const void *alpha, const void *x,
                            int incx, const void *y, int incy, void *a, int lda) {
    vgpu_blas_shape shape = {m, n, lda};
    BLAS_REQUIRE(m >= 0 && n >= 0 && incx != 0 && incy != 0);
    BLAS_TRY(check_leading("lda", shape));
    BLAS_REQUIRE(alpha != NULL);
    if (m == 0 || n == 0)
        return BLAS_SUCCESS;
    vgpu_blas_begin(call);
    double times = vgpu_blas_scalar(call, "alpha", alpha);
    x = vgpu_blas_vector(call, "x", x, m, incx, READ);
    y = vgpu_blas_vector(call, "y", y, n, incy, READ);
    a = vgpu_blas_matrix(call, "A", a, shape, UPDATED);
    if (call->can_compute)
        CBLAS(call, ger, CblasColMajor, m, n, times, x, incx, y, incy, a, lda);
    return vgpu_blas_end(call, 2ULL * m * n);
}

// One of geam's two addends. CBLAS has no such call.
typedef struct {
    double factor;
    const void *values; // NULL when the factor is 0
    operation op;
    size_t leading;
} addend;

static addend use_addend(vgpu_blas_call *call, const char *name, double factor, const void *start,
                         operation op, vgpu_blas_shape shape) {
    return (addend){factor, vgpu_blas_matrix(call, name, start, shape, read_unless_zero(factor)),
                    op, shape.leading};
}

static double term(const vgpu_blas_call *call, addend of, size_t row, size_t column) {
    size_t index = of.op == CUBLAS_OP_N ? column * of.leading + row : row * of.leading + column;
    return of.values ? of.factor * vgpu_blas_get(call, of.values, index) : 0;
}

static void add(const vgpu_blas_call *call, addend a, addend b, void *sum, vgpu_blas_shape shape) {
    for (int column = 0; column < shape.columns; column++)
        for (int row = 0; row < shape.rows; row++)
            vgpu_blas_set(call, sum, column * shape.leading + row,
                          term(call, a, row, column) + term(call, b, row, column));
}

static vgpu_blas_status geam(vgpu_blas_call *call, operation transa, operation transb, int m, int n,
                             const void *alpha, const void *A, int lda, const void *beta,
                             const void *B, int ldb, void *C, int ldc) {
    vgpu_blas_shape of_a = stored(transa, m, n, lda), of_b = stored(transb, m, n, ldb);
    vgpu_blas_shape of_c = {m, n, ldc};
    BLAS_REQUIRE(transa <= CUBLAS_OP_C && transb <= CUBLAS_OP_C && m >= 0 && n >= 0);
    BLAS_TRY(check_leading("lda", of_a));
    BLAS_TRY(check_leading("ldb", of_b));
    BLAS_TRY(check_leading("ldc", of_c));
    BLAS_REQUIRE(C != A || (transa == CUBLAS_OP_N && lda == ldc));
    BLAS_REQUIRE(C != B || (transb == CUBLAS_OP_N && ldb == ldc));
    BLAS_REQUIRE(alpha != NULL && beta != NULL);
    vgpu_blas_begin(call);
    addend a = use_addend(call, "A", vgpu_blas_scalar(call, "alpha", alpha), A, transa, of_a);
    addend b = use_addend(call, "B", vgpu_blas_scalar(call, "beta", beta), B, transb, of_b);
    void *sum = vgpu_blas_matrix(call, "C", C, of_c, WRITTEN);
    if (call->can_compute)
        add(call, a, b, sum, of_c);
    return vgpu_blas_end(call, 3ULL * m * n);
}

BOTH_PRECISIONS(gemm, _v2,
                (operation transa, operation transb, int m, int n, int k, const void *alpha,
                 const void *a, int lda, const void *b, int ldb, const void *beta, void *c,
                 int ldc),
                (transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))
BOTH_PRECISIONS(gemv, _v2,
                (operation trans, int m, int n, const void *alpha, const void *a, int lda,
                 const void *x, int incx, const void *beta, void *y, int incy),
                (trans, m, n, alpha, a, lda, x, incx, beta, y, incy))
BOTH_PRECISIONS(ger, _v2,
                (int m, int n, const void *alpha, const void *x, int incx, const void *y, int incy,
                 void *a, int lda),
                (m, n, alpha, x, incx, y, incy, a, lda))
BOTH_PRECISIONS(geam, ,
                (operation transa, operation transb, int m, int n, const void *alpha, const void *a,
                 int lda, const void *beta, const void *b, int ldb, void *c, int ldc),
                (transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc))
