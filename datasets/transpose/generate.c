#include "support/dataset.h"
#include "support/random.h"

static void add_dataset(int rows, int columns) {
    begin_dataset("%d x %d", rows, columns);
    size_t count = (size_t)rows * columns;
    float *input = random_thousandths(count, -9, 9), *output = new_floats(count);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            output[column * rows + row] = input[row * columns + column];
    save_array("input.raw", wb_matrix(WB_FLOAT32, input, rows, columns));
    save_array("output.raw", wb_matrix(WB_FLOAT32, output, columns, rows));
}

void generate_datasets(void) {
    add_dataset(1, 1);
    add_dataset(2, 3);
    add_dataset(32, 32);
    add_dataset(31, 33);
    add_dataset(500, 3);
    add_dataset(3, 500);
    add_dataset(97, 70);
    add_dataset(128, 192); // rows start on a sector's edge, so the rules for method apply
}

void generate_large_dataset(void) {
    add_dataset(shrunk(4096, 2) + 32, shrunk(8192, 2) + 32);
}
