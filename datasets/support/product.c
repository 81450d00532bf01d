#include "support/product.h"

#include "support/dataset.h"
#include "support/random.h"

static float *multiply(const float *a, const float *b, int rows, int inner, int columns) {
    float *product = new_floats((size_t)rows * columns);
    double *sums = new_array(columns, sizeof *sums);
    for (int row = 0; row < rows; row++) {
        for (int k = 0; k < inner; k++)
            for (int column = 0; column < columns; column++)
                sums[column] += (double)a[row * inner + k] * b[k * columns + column];
        for (int column = 0; column < columns; column++) {
            product[row * columns + column] = sums[column];
            sums[column] = 0;
        }
    }
    return product;
}

typedef float *RandomValues(size_t count, int low, int high);

static void add_dataset(int rows, int inner, int columns, RandomValues *draw) {
    begin_dataset("%d x %d times %d x %d", rows, inner, inner, columns);
    // Mostly positive, so that rounding errors stay small beside the sums.
    float *a = draw((size_t)rows * inner, -1, 3);
    float *b = draw((size_t)inner * columns, -1, 3);
    float *product = multiply(a, b, rows, inner, columns);
    save_array("input0.raw", wb_matrix(WB_FLOAT32, a, rows, inner));
    save_array("input1.raw", wb_matrix(WB_FLOAT32, b, inner, columns));
    save_array("output.raw", wb_matrix(WB_FLOAT32, product, rows, columns));
}

void add_product_dataset(int rows, int inner, int columns) {
    add_dataset(rows, inner, columns, random_thousandths);
}

void add_exact_product_dataset(int rows, int inner, int columns) {
    add_dataset(rows, inner, columns, random_quarters);
}

void add_large_product_dataset(void) {
    add_product_dataset(shrunk(2048, 2), 512, shrunk(2048, 2));
}
