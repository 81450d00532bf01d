#include <string.h>

#include "support/dataset.h"
#include "support/random.h"

// One row has `longest` values. Of the others, an eighth are empty, and the rest have up to
// `usual`.
static int32_t *random_row_starts(int rows, int usual, int longest) {
    int32_t *starts = new_integers(rows + 1);
    int longest_row = random_integer(rows / 2, rows - 1);
    for (int row = 0; row < rows; row++) {
        int length = random_integer(0, 7) == 0 ? 0 : random_integer(1, usual);
        starts[row + 1] = starts[row] + (row == longest_row ? longest : length);
    }
    return starts;
}

// Distinct within a row, and in no order.
static int32_t *random_columns(int rows, const int32_t *starts) {
    int32_t *columns = new_integers(starts[rows]), *choices = counting_numbers(rows);
    for (int row = 0; row < rows; row++) {
        int length = starts[row + 1] - starts[row];
        choose_to_front(choices, rows, length);
        memcpy(columns + starts[row], choices, length * sizeof *columns);
    }
    return columns;
}

static void add_dataset(int rows, int usual, int longest) {
    begin_dataset("%d x %d, longest row %d", rows, rows, longest);
    int32_t *starts = random_row_starts(rows, usual, longest);
    int32_t *columns = random_columns(rows, starts);
    int count = starts[rows];
    float *values = random_quarters(count, -2, 9), *x = random_quarters(rows, 0, 9);
    float *y = new_floats(rows);
    for (int row = 0; row < rows; row++) {
        double sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; i++)
            sum += (double)values[i] * x[columns[i]];
        y[row] = sum;
    }
    save_integers("col.raw", columns, count);
    save_integers("row.raw", starts, rows + 1);
    save_floats("data.raw", values, count);
    save_floats("vec.raw", x, rows);
    save_floats("output.raw", y, rows);
}

void generate_datasets(void) {
    add_dataset(1, 1, 1);
    add_dataset(16, 4, 7);
    add_dataset(255, 8, 8);
    add_dataset(256, 8, 12);
    add_dataset(257, 3, 257);
    add_dataset(1100, 40, 48);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(1 << 19, 1), 64, 100);
}
