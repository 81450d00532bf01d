// Each kernel's grid and data. Values are small whole numbers, so that every order of summing gives
// the same answer.
#include <stdint.h>
#include <stdlib.h>

#include "job.h"

static void *add_array(job *j, size_t count, size_t size) {
    j->bytes[j->array_count] = count * size;
    return j->data[j->array_count++] = calloc(count, size);
}

static void add_floats(job *j, size_t count) {
    float *values = add_array(j, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(lrand48() % 8);
}

static void add_halves(job *j, size_t count) {
    static const uint16_t ZERO_TO_THREE[] = {0x0000, 0x3C00, 0x4000, 0x4200};
    uint16_t *values = add_array(j, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = ZERO_TO_THREE[lrand48() % 4];
}

static void add_integers(job *j, size_t count, int limit) {
    int *values = add_array(j, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)(lrand48() % limit);
}

// A thread and a unit of work for each of n elements.
static void shape_as_line(job *j) {
    j->units = j->n;
    j->grid[0] = (j->n + 255) / 256;
    j->block[0] = 256;
    j->grid[1] = j->block[1] = 1;
}

// The same for n x n, with a word of output for each. Returns how many that is.
static size_t shape_as_square(job *j) {
    const size_t count = (size_t)j->n * j->n;
    j->units = (double)count;
    j->grid[0] = j->grid[1] = (j->n + 15) / 16;
    j->block[0] = j->block[1] = 16;
    add_array(j, count, 4);
    return count;
}

static void matmul(job *j) {
    const size_t count = shape_as_square(j);
    j->loop = matmul_loop;
    j->units *= j->n;
    add_floats(j, count);
    add_floats(j, count);
}

static void tensor_matmul(job *j) {
    const size_t count = shape_as_square(j);
    j->loop = tensor_matmul_loop;
    j->units *= j->n;
    j->block[0] = 32;
    j->block[1] = 1;
    add_halves(j, count);
    add_halves(j, count);
}

static void vector_add(job *j) {
    shape_as_line(j);
    j->loop = vector_add_loop;
    add_array(j, j->n, sizeof(float));
    add_floats(j, j->n);
    add_floats(j, j->n);
}

static void convolution(job *j) {
    add_floats(j, shape_as_square(j));
    add_floats(j, 25);
    j->loop = convolution_loop;
}

static void histogram(job *j) {
    shape_as_line(j);
    j->loop = histogram_loop;
    j->grid[0] = (j->grid[0] + 63) / 64;
    add_array(j, 256, sizeof(int));
    add_integers(j, j->n, 256);
}

static void scan(job *j) {
    shape_as_line(j);
    j->loop = scan_loop;
    add_array(j, j->n, sizeof(float));
    add_floats(j, j->n);
}

// Rows have 8 to 24 entries, in any columns. A unit is an entry.
static void spmv(job *j) {
    shape_as_line(j);
    j->loop = spmv_loop;
    add_array(j, j->n, sizeof(float));
    int *starts = add_array(j, j->n + 1, sizeof *starts);
    for (int row = 0; row < j->n; row++)
        starts[row + 1] = starts[row] + 8 + (int)(lrand48() % 17);
    j->units = starts[j->n];
    add_integers(j, starts[j->n], j->n);
    add_floats(j, starts[j->n]);
    add_floats(j, j->n);
}

static void mandelbrot(job *j) {
    shape_as_square(j);
    j->loop = mandelbrot_loop;
}

// The products avoid powers of two, at which the plain loop and PoCL miss the cache.
const workload WORKLOADS[] = {
    {"matmul", matmul, {400, 864}},
    {"untiled_matmul", matmul, {400, 864}},
    {"tensor_matmul", tensor_matmul, {400, 864}},
    {"vector_add", vector_add, {1 << 22, 10 << 22}},
    {"convolution", convolution, {1024, 3240}},
    {"histogram", histogram, {1 << 22, 10 << 22}},
    {"scan", scan, {1 << 20, 10 << 20}},
    {"spmv", spmv, {1 << 17, 10 << 17}},
    {"mandelbrot", mandelbrot, {640, 2024}},
    {NULL},
};
