#include "support/dataset.h"
#include "support/random.h"

#include <math.h>

// Each row lies round a level of its own, between `lowest` and `highest`. expf overflows above 88.
static void add_dataset(int rows, int columns, int lowest, int highest, const char *remark) {
    begin_dataset("%d x %d%s", rows, columns, remark);
    float *input = random_thousandths((size_t)rows * columns, -3, 3);
    float *output = new_floats((size_t)rows * columns);
    for (int row = 0; row < rows; row++) {
        float *values = input + (size_t)row * columns;
        const int level = random_integer(lowest, highest);
        double sum = 0;
        for (int i = 0; i < columns; i++) {
            values[i] += (float)level;
            sum += exp((double)values[i] - level);
        }
        for (int i = 0; i < columns; i++)
            output[(size_t)row * columns + i] = (float)(exp((double)values[i] - level) / sum);
    }
    save_array("input.raw", wb_matrix(WB_FLOAT32, input, rows, columns));
    save_array("output.raw", wb_matrix(WB_FLOAT32, output, rows, columns));
}

void generate_datasets(void) {
    add_dataset(1, 1, 0, 0, "");
    add_dataset(3, 7, 0, 0, "");
    add_dataset(4, 33, 100, 900, ", large values");
    add_dataset(5, 257, -900, -200, ", all far below 0");
    add_dataset(300, 5, -500, 500, "");
    add_dataset(2, 14000, -500, 500, "");
    add_dataset(33, 1025, -500, 500, "");
}

void generate_large_dataset(void) {
    add_dataset(shrunk(2048, 1), 16384, -500, 500, "");
}
