// gemm in every type, alone and in batches. OpenBLAS computes in singles or doubles, real or
// complex, so a matrix of another type goes through a copy.
#include <stdio.h>

#include "device/blas/call.h"

// One matrix of a product, as OpenBLAS gets it.
typedef struct {
    vgpu_blas_shape shape;
    uint32_t type;
    void *stored; // in device memory; NULL if it is empty or unusable
    void *values; // the same, or a copy
    int leading;  // of `values`
} matrix;

// Doubles hold any sum of products of bytes exactly.
static uint32_t working_type(const vgpu_blas_arguments *asked) {
    if (asked->result_type == CUDA_R_32I)
        return CUDA_R_64F;
    return vgpu_element_size(asked->result_type) < sizeof(float) ? CUDA_R_32F : asked->result_type;
}

// `letter` is A, B or C. In a batch of pointers, the operand is the array of them.
static matrix use_matrix(vgpu_blas_call *call, char letter, vgpu_blas_operand operand, int batch,
                         matrix wanted, vgpu_buffer_use use) {
    const vgpu_blas_arguments *asked = call->arguments;
    const size_t element = vgpu_element_size(wanted.type);
    uint64_t address = operand.address + (uint64_t)operand.stride * batch * element;
    char name[48];
    if (asked->has_pointer_arrays && wanted.shape.rows > 0 && wanted.shape.columns > 0) {
        snprintf(name, sizeof name, "%carray[%d]", letter, batch);
        const uint64_t *pointer =
            vgpu_blas_elements(call, name, operand.address + batch * sizeof *pointer,
                               (vgpu_blas_shape){1, 1, 1}, sizeof *pointer, READ);
        address = pointer ? *pointer : 0;
    }
    snprintf(name, sizeof name, asked->batches > 1 ? "%c of product %d" : "%c", letter, batch);
    wanted.stored = wanted.values =
        vgpu_blas_elements(call, name, address, wanted.shape, element, use);
    wanted.leading = operand.step;
    return wanted;
}

static void copy_in(matrix *m, uint32_t type, bool to_tf32) {
    if (!m->stored || (m->type == type && !to_tf32))
        return;
    const size_t rows = m->shape.rows;
    m->values = vgpu_needed(calloc(rows * m->shape.columns, vgpu_element_size(type)));
    m->leading = m->shape.rows;
    for (size_t column = 0; column < (size_t)m->shape.columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            double complex value =
                vgpu_blas_get(m->type, m->stored, column * m->shape.leading + row);
            if (to_tf32)
                value = __builtin_complex(vgpu_rounded_to_tf32(creal(value)),
                                          vgpu_rounded_to_tf32(cimag(value)));
            vgpu_blas_set(type, m->values, column * rows + row, value);
        }
    }
}

static void copy_out(const matrix *m, uint32_t type) {
    const size_t rows = m->shape.rows;
    for (size_t column = 0; m->values != m->stored && column < (size_t)m->shape.columns; column++)
        for (size_t row = 0; row < rows; row++)
            vgpu_blas_set(m->type, m->stored, column * m->shape.leading + row,
                          vgpu_blas_get(type, m->values, column * rows + row));
}

static void free_copy(const matrix *m) {
    if (m->values != m->stored)
        free(m->values);
}

typedef struct {
    int k; // 0 if alpha is: what is multiplied by zero is not read, and may hold anything
    double complex alpha, beta;
} factors;

static void call_openblas(const vgpu_blas_call *call, factors f, const matrix *a, const matrix *b,
                          const matrix *c) {
    static const enum CBLAS_TRANSPOSE OPERATIONS[] = {CblasNoTrans, CblasTrans, CblasConjTrans};
    const vgpu_blas_arguments *asked = call->arguments;
    const vgpu_cblas *cblas = call->library.device->cblas;
#define GEMM(function, alpha, beta)                                                                \
    cblas->function(CblasColMajor, OPERATIONS[asked->a.operation], OPERATIONS[asked->b.operation], \
                    asked->m, asked->n, f.k, alpha, a->values, a->leading, b->values, b->leading,  \
                    beta, c->values, c->leading)
    switch (working_type(asked)) {
    case CUDA_R_32F:
        GEMM(sgemm, creal(f.alpha), creal(f.beta));
        break;
    case CUDA_R_64F:
        GEMM(dgemm, creal(f.alpha), creal(f.beta));
        break;
    case CUDA_C_32F:
        GEMM(cgemm, &(float complex){f.alpha}, &(float complex){f.beta});
        break;
    default:
        GEMM(zgemm, &f.alpha, &f.beta);
    }
}

static void multiply_one(vgpu_blas_call *call, factors f, int batch) {
    const vgpu_blas_arguments *asked = call->arguments;
    const uint32_t type = working_type(asked);
    matrix a = use_matrix(
        call, 'A', asked->a, batch,
        (matrix){vgpu_stored_shape(asked->a, asked->m, f.k), .type = asked->factor_type}, READ);
    matrix b = use_matrix(
        call, 'B', asked->b, batch,
        (matrix){vgpu_stored_shape(asked->b, f.k, asked->n), .type = asked->factor_type}, READ);
    matrix c = use_matrix(call, 'C', asked->c, batch,
                          (matrix){{asked->m, asked->n, asked->c.step}, .type = asked->result_type},
                          f.beta == 0 ? WRITTEN : UPDATED);
    if (!c.stored)
        return;
    const bool has_singles = asked->factor_type == CUDA_R_32F || asked->factor_type == CUDA_C_32F;
    copy_in(&a, type, has_singles && asked->uses_tf32);
    copy_in(&b, type, has_singles && asked->uses_tf32);
    copy_in(&c, type, false);
    call_openblas(call, f, &a, &b, &c);
    copy_out(&c, type);
    free_copy(&a);
    free_copy(&b);
    free_copy(&c);
}

uint64_t vgpu_run_gemm(vgpu_blas_call *call) {
    const vgpu_blas_arguments *asked = call->arguments;
    if (asked->m == 0 || asked->n == 0 || asked->batches == 0)
        return 0;
    factors f = {.alpha = vgpu_blas_read_complex(call, "alpha", asked->alpha)};
    f.beta = vgpu_blas_read_complex(call, "beta", asked->beta);
    f.k = f.alpha == 0 ? 0 : asked->k;
    for (int batch = 0; batch < asked->batches && call->library.can_compute; batch++)
        multiply_one(call, f, batch);
    const uint64_t per_term = asked->result_type == CUDA_R_32I      ? 0
                              : vgpu_is_complex(asked->result_type) ? 8
                                                                    : 2;
    return per_term * asked->m * asked->n * f.k * asked->batches;
}
