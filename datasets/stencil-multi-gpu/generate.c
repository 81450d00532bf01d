#include "support/dataset.h"
#include "support/random.h"

static void spread(const double *plate, double *next, int rows, int columns) {
    for (int row = 1; row < rows - 1; row++) {
        for (int column = 1; column < columns - 1; column++) {
            const size_t i = (size_t)row * columns + column;
            next[i] = (plate[i - columns] + plate[i + columns] + plate[i - 1] + plate[i + 1]) / 4;
        }
    }
}

static void add_dataset(int rows, int columns, int steps) {
    begin_dataset("%d x %d, %d step%s", rows, columns, steps, steps > 1 ? "s" : "");
    const size_t count = (size_t)rows * columns;
    float *input = random_quarters(count, 0, 100), *output = new_floats(count);
    double *plates[2] = {new_array(count, sizeof(double)), new_array(count, sizeof(double))};
    for (size_t i = 0; i < count; i++)
        plates[0][i] = plates[1][i] = input[i];
    for (int step = 0; step < steps; step++)
        spread(plates[step % 2], plates[1 - step % 2], rows, columns);
    for (size_t i = 0; i < count; i++)
        output[i] = (float)plates[steps % 2][i];
    record_number("steps", steps);
    save_array("input.raw", wb_matrix(WB_FLOAT32, input, rows, columns));
    save_flag("steps.raw", steps);
    save_array("output.raw", wb_matrix(WB_FLOAT32, output, rows, columns));
}

void generate_datasets(void) {
    add_dataset(3, 3, 1);
    add_dataset(10, 8, 1);
    add_dataset(10, 8, 2);
    add_dataset(5, 300, 3);
    add_dataset(301, 5, 4);
    add_dataset(99, 70, 9);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(2048, 2), shrunk(2048, 2), 20);
}
