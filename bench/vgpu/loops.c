// The plain loops that the kernels are measured against.
#include <string.h>

#include "job.h"

static void matmul(const float *a, const float *b, float *out, int n) {
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[row * n + k] * b[k * n + column];
            out[row * n + column] = sum;
        }
    }
}

static void vector_add(const float *a, const float *b, float *out, int n) {
    for (int i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

static void convolution(const float *a, const float *b, float *out, int n) {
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

static void histogram(const int *a, int *out, int n) {
    for (int i = 0; i < n; i++)
        out[a[i]]++;
}

static void scan(const float *a, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        out[i] = sum = (i % 256 ? sum : 0) + a[i];
}

double run_loop(const job *j) {
    memset(j->data[2], 0, j->bytes[2]);
    double start = cpu_seconds();
    if (!strcmp(j->kernel, "matmul"))
        matmul(j->data[0], j->data[1], j->data[2], j->n);
    else if (!strcmp(j->kernel, "vector_add"))
        vector_add(j->data[0], j->data[1], j->data[2], j->n);
    else if (!strcmp(j->kernel, "convolution"))
        convolution(j->data[0], j->data[1], j->data[2], j->n);
    else if (!strcmp(j->kernel, "histogram"))
        histogram(j->data[0], j->data[2], j->n);
    else
        scan(j->data[0], j->data[2], j->n);
    return cpu_seconds() - start;
}
