// The plain loops that the kernels are measured against.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

static void multiply(float *out, const float *a, const float *b, int n) {
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[row * n + k] * b[k * n + column];
            out[row * n + column] = sum;
        }
    }
}

void matmul_loop(const job *j) {
    multiply(j->data[0], j->data[1], j->data[2], j->n);
}

// Of halves that are finite and not negative.
static float *widened(const uint16_t *halves, size_t count) {
    float *floats = malloc(count * sizeof *floats);
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = (uint32_t)halves[i] << 13;
        memcpy(&floats[i], &bits, sizeof bits);
        floats[i] *= 0x1p112F;
    }
    return floats;
}

void tensor_matmul_loop(const job *j) {
    float *a = widened(j->data[1], j->bytes[1] / 2), *b = widened(j->data[2], j->bytes[2] / 2);
    multiply(j->data[0], a, b, j->n);
    free(a);
    free(b);
}

void vector_add_loop(const job *j) {
    float *out = j->data[0];
    const float *a = j->data[1], *b = j->data[2];
    for (int i = 0, n = j->n; i < n; i++)
        out[i] = a[i] + b[i];
}

void convolution_loop(const job *j) {
    float *out = j->data[0];
    const float *a = j->data[1], *b = j->data[2];
    const int n = j->n;
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int y = row - 2; y <= row + 2; y++)
                for (int x = column - 2; x <= column + 2; x++)
                    if (y >= 0 && y < n && x >= 0 && x < n)
                        sum += a[y * n + x] * b[(y - row + 2) * 5 + x - column + 2];
            out[row * n + column] = sum;
        }
    }
}

void histogram_loop(const job *j) {
    int *out = j->data[0];
    const int *a = j->data[1];
    for (int i = 0, n = j->n; i < n; i++)
        out[a[i]]++;
}

void scan_loop(const job *j) {
    float *out = j->data[0], sum = 0;
    const float *a = j->data[1];
    for (int i = 0, n = j->n; i < n; i++)
        out[i] = sum = (i % 256 ? sum : 0) + a[i];
}

void spmv_loop(const job *j) {
    float *out = j->data[0];
    const int *starts = j->data[1], *columns = j->data[2];
    const float *values = j->data[3], *x = j->data[4];
    for (int row = 0, n = j->n; row < n; row++) {
        float sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        out[row] = sum;
    }
}

// Without the processor's fused multiply-add, each fmaf would be a call.
#ifdef __x86_64__
__attribute__((target_clones("fma", "default")))
#endif
void mandelbrot_loop(const job *j) {
    int *out = j->data[0];
    const int n = j->n;
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            const float real = fmaf((float)column, 3.0F / (float)n, -2.0F);
            const float imaginary = fmaf((float)row, 3.0F / (float)n, -1.5F);
            float x = 0, y = 0;
            int steps = 0;
            for (; steps < 256 && fmaf(x, x, y * y) <= 4; steps++) {
                const float next = fmaf(x, x, fmaf(-y, y, real));
                y = fmaf(2 * x, y, imaginary);
                x = next;
            }
            out[row * n + column] = steps;
        }
    }
}

double run_loop(const job *j) {
    memset(j->data[0], 0, j->bytes[0]);
    double start = cpu_seconds();
    j->loop(j);
    return cpu_seconds() - start;
}
