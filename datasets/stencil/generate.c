#include <math.h>

#include "support/dataset.h"
#include "support/random.h"

enum { HIGHEST = 255 };

// Values near the middle keep most sums within 0..255; the occasional extreme one is clamped.
static float *random_cells(int count) {
    float *cells = new_floats(count);
    for (int i = 0; i < count; i++)
        cells[i] =
            random_integer(0, 15) == 0 ? random_integer(1, HIGHEST) : random_integer(90, 160);
    return cells;
}

static double stencil_at(const float *cell, int row_step, int column_step) {
    double around = (double)cell[-1] + cell[1] + cell[-column_step] + cell[column_step] +
                    cell[-row_step] + cell[row_step];
    return fmin(fmax(around - 6.0 * *cell, 0), HIGHEST);
}

static void add_dataset(int width, int height, int depth) {
    begin_dataset("%d wide, %d high, %d deep", width, height, depth);
    int row_step = width * depth, count = height * row_step;
    float *input = random_cells(count), *output = new_floats(count);
    input[row_step + depth + 1] = 0; // so that the answer is never all zeros
    for (int i = 1; i < height - 1; i++) {
        for (int j = 1; j < width - 1; j++) {
            for (int k = 1; k < depth - 1; k++) {
                int cell = i * row_step + j * depth + k;
                output[cell] = stencil_at(input + cell, row_step, depth);
            }
        }
    }
    save_array("input.ppm", wb_volume(WB_FLOAT32, input, height, width, depth));
    save_array("output.ppm", wb_volume(WB_FLOAT32, output, height, width, depth));
}

void generate_datasets(void) {
    add_dataset(3, 3, 4);
    add_dataset(7, 8, 9);
    add_dataset(150, 4, 5);
    add_dataset(4, 150, 5);
    add_dataset(5, 4, 150);
    add_dataset(16, 16, 16);
    add_dataset(32, 5, 32);
    add_dataset(35, 19, 33);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(384, 3), shrunk(128, 3), shrunk(512, 3));
}
