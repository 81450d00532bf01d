// Levels 2 and 3. Conditions name the arguments as cuBLAS's manual does, since students read them.
#include <stdio.h>
#include <sys/param.h>

#include "device/blas/call.h"
#include "device/endings.h"

enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };

#define CHECK(attempt)                                                                             \
    do {                                                                                           \
        vgpu_blas_status failure_ = (attempt);                                                     \
        if (failure_ != BLAS_SUCCESS)                                                              \
            return failure_;                                                                       \
    } while (0)

static vgpu_blas_status require(vgpu_device *device, bool holds, const char *condition) {
    return holds ? BLAS_SUCCESS : vgpu_blas_refuse(device, condition);
}

static enum CBLAS_TRANSPOSE for_cblas(vgpu_blas_operand matrix) {
    return matrix.operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

vgpu_blas_shape vgpu_stored_shape(vgpu_blas_operand matrix, int rows, int columns) {
    return matrix.operation == CUBLAS_OP_N ? (vgpu_blas_shape){rows, columns, matrix.step}
                                           : (vgpu_blas_shape){columns, rows, matrix.step};
}

// For a matrix that is used as it is stored.
static vgpu_blas_shape m_by_n(const vgpu_blas_arguments *asked, vgpu_blas_operand matrix) {
    return (vgpu_blas_shape){asked->m, asked->n, matrix.step};
}

static vgpu_blas_status check_leading(vgpu_device *device, const char *name,
                                      vgpu_blas_shape shape) {
    char condition[80];
    if (shape.leading >= MAX(shape.rows, 1))
        return BLAS_SUCCESS;
    snprintf(condition, sizeof condition, "%s >= %d`, not `%s = %d", name, MAX(shape.rows, 1), name,
             (int)shape.leading);
    return vgpu_blas_refuse(device, condition);
}

// What a routine does not have is 0 in its arguments, which passes.
static vgpu_blas_status check_sizes(vgpu_device *device, const vgpu_blas_arguments *asked) {
    CHECK(require(device, asked->a.operation <= CUBLAS_OP_C, "transa <= CUBLAS_OP_C"));
    CHECK(require(device, asked->b.operation <= CUBLAS_OP_C, "transb <= CUBLAS_OP_C"));
    CHECK(require(device, asked->m >= 0, "m >= 0"));
    CHECK(require(device, asked->n >= 0, "n >= 0"));
    return require(device, asked->k >= 0, "k >= 0");
}

static vgpu_blas_status check_scalars(vgpu_device *device, const vgpu_blas_arguments *asked) {
    return require(device, asked->alpha.address && asked->beta.address,
                   "alpha != NULL && beta != NULL");
}

// What is multiplied by zero is not read, and may hold anything.
static vgpu_buffer_use read_unless_zero(double factor) {
    return factor == 0 ? UNUSED : READ;
}

static vgpu_blas_status check_gemm(vgpu_device *device, const vgpu_blas_arguments *asked) {
    CHECK(check_sizes(device, asked));
    CHECK(require(device, asked->batches >= 0, "batchCount >= 0"));
    CHECK(check_leading(device, "lda", vgpu_stored_shape(asked->a, asked->m, asked->k)));
    CHECK(check_leading(device, "ldb", vgpu_stored_shape(asked->b, asked->k, asked->n)));
    CHECK(check_leading(device, "ldc", m_by_n(asked, asked->c)));
    return check_scalars(device, asked);
}

static vgpu_blas_status check_gemv(vgpu_device *device, const vgpu_blas_arguments *asked) {
    CHECK(check_sizes(device, asked));
    CHECK(check_leading(device, "lda", m_by_n(asked, asked->a)));
    CHECK(check_scalars(device, asked));
    if (asked->x.step != 0 && asked->y.step != 0)
        return BLAS_SUCCESS;
    vgpu_stop_unsupported(device, "gemv with a step of 0");
    return BLAS_EXECUTION_FAILED;
}

static uint64_t gemv(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    const vgpu_blas_shape applied = vgpu_stored_shape(asked->a, asked->m, asked->n);
    if (asked->m == 0 || asked->n == 0)
        return 0;
    double times = vgpu_blas_read_scalar(call, "alpha", asked->alpha);
    double keep = vgpu_blas_read_scalar(call, "beta", asked->beta);
    const void *a = vgpu_blas_matrix(call, "A", asked->a.address, m_by_n(asked, asked->a),
                                     read_unless_zero(times));
    const void *x = vgpu_blas_vector(call, "x", asked->x, applied.columns, read_unless_zero(times));
    void *y = vgpu_blas_vector(call, "y", asked->y, applied.rows, read_unless_zero(keep) | WRITTEN);
    if (y)
        CBLAS(call, gemv, CblasColMajor, for_cblas(asked->a), asked->m, asked->n, times, a,
              asked->a.step, x, asked->x.step, keep, y, asked->y.step);
    return 2ULL * asked->m * asked->n;
}

static vgpu_blas_status check_ger(vgpu_device *device, const vgpu_blas_arguments *asked) {
    CHECK(check_sizes(device, asked));
    CHECK(require(device, asked->x.step != 0 && asked->y.step != 0, "incx != 0 && incy != 0"));
    CHECK(check_leading(device, "lda", m_by_n(asked, asked->a)));
    return require(device, asked->alpha.address, "alpha != NULL");
}

static uint64_t ger(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    if (asked->m == 0 || asked->n == 0)
        return 0;
    double times = vgpu_blas_read_scalar(call, "alpha", asked->alpha);
    const void *x = vgpu_blas_vector(call, "x", asked->x, asked->m, READ);
    const void *y = vgpu_blas_vector(call, "y", asked->y, asked->n, READ);
    void *a = vgpu_blas_matrix(call, "A", asked->a.address, m_by_n(asked, asked->a), UPDATED);
    if (a)
        CBLAS(call, ger, CblasColMajor, asked->m, asked->n, times, x, asked->x.step, y,
              asked->y.step, a, asked->a.step);
    return 2ULL * asked->m * asked->n;
}

// The sum may replace an addend only element for element.
static bool may_share(vgpu_blas_operand addend, vgpu_blas_operand sum) {
    return addend.address != sum.address ||
           (addend.operation == CUBLAS_OP_N && addend.step == sum.step);
}

static vgpu_blas_status check_geam(vgpu_device *device, const vgpu_blas_arguments *asked) {
    CHECK(check_sizes(device, asked));
    CHECK(check_leading(device, "lda", vgpu_stored_shape(asked->a, asked->m, asked->n)));
    CHECK(check_leading(device, "ldb", vgpu_stored_shape(asked->b, asked->m, asked->n)));
    CHECK(check_leading(device, "ldc", m_by_n(asked, asked->c)));
    CHECK(require(device, may_share(asked->a, asked->c),
                  "C != A || (transa == CUBLAS_OP_N && lda == ldc)"));
    CHECK(require(device, may_share(asked->b, asked->c),
                  "C != B || (transb == CUBLAS_OP_N && ldb == ldc)"));
    return check_scalars(device, asked);
}

// One of geam's two addends. CBLAS has no such call.
typedef struct {
    double factor;
    const void *values; // NULL when the factor is 0
    vgpu_blas_operand matrix;
} addend;

static addend use_addend(vgpu_blas_call *call, const char *name, double factor,
                         vgpu_blas_operand matrix) {
    vgpu_blas_shape shape = vgpu_stored_shape(matrix, call->arguments->m, call->arguments->n);
    return (addend){factor,
                    vgpu_blas_matrix(call, name, matrix.address, shape, read_unless_zero(factor)),
                    matrix};
}

static double term(const vgpu_blas_call *call, addend of, size_t row, size_t column) {
    size_t leading = of.matrix.step;
    size_t index =
        of.matrix.operation == CUBLAS_OP_N ? column * leading + row : row * leading + column;
    return of.values ? of.factor * creal(vgpu_blas_get(call->arguments->type, of.values, index))
                     : 0;
}

static uint64_t geam(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    addend a = use_addend(call, "A", vgpu_blas_read_scalar(call, "alpha", asked->alpha), asked->a);
    addend b = use_addend(call, "B", vgpu_blas_read_scalar(call, "beta", asked->beta), asked->b);
    void *sum = vgpu_blas_matrix(call, "C", asked->c.address, m_by_n(asked, asked->c), WRITTEN);
    for (size_t column = 0; sum && column < (size_t)asked->n; column++)
        for (size_t row = 0; row < (size_t)asked->m; row++)
            vgpu_blas_set(asked->type, sum, column * asked->c.step + row,
                          term(call, a, row, column) + term(call, b, row, column));
    return 3ULL * asked->m * asked->n;
}

const vgpu_blas_definition vgpu_gemm = {.check = check_gemm, .run = vgpu_run_gemm};
const vgpu_blas_definition vgpu_gemv = {.check = check_gemv, .run = gemv};
const vgpu_blas_definition vgpu_ger = {.check = check_ger, .run = ger};
const vgpu_blas_definition vgpu_geam = {.check = check_geam, .run = geam};
