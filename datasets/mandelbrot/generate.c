#include "support/dataset.h"
#include "support/random.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    int rows, columns, limit;
    float left, top, step;
} View;

// As in the skeleton. Each rounding is spelt out, so that every processor gives the same.
static int dwell(const View *view, int row, int column) {
    const float real = fmaf((float)column, view->step, view->left);
    const float imaginary = fmaf((float)row, view->step, view->top);
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < view->limit && fmaf(x, x, y * y) <= 4; steps++) {
        const float next_x = fmaf(x, x, fmaf(-y, y, real));
        y = fmaf(x + x, y, imaginary);
        x = next_x;
    }
    return steps;
}

typedef struct {
    int32_t *seen_for; // 1 + the last value for which each pixel was reached
    int32_t *waiting;
} Flood;

// Whether pixels of this value enclose any other. It floods the others from the picture's edge.
static bool encloses_another(const View *view, const float *picture, int value, Flood flood) {
    const int rows = view->rows, columns = view->columns;
    int others = 0, reached = 0;
    for (int i = 0; i < rows * columns; i++) {
        const int row = i / columns, column = i % columns;
        if (picture[i] == (float)value)
            continue;
        others++;
        if (row == 0 || row == rows - 1 || column == 0 || column == columns - 1) {
            flood.seen_for[i] = value + 1;
            flood.waiting[reached++] = i;
        }
    }
    for (int next = 0; next < reached; next++) {
        for (int way = 0; way < 9; way++) {
            const int row = flood.waiting[next] / columns + way / 3 - 1;
            const int column = flood.waiting[next] % columns + way % 3 - 1;
            const int i = row * columns + column;
            if (row < 0 || row >= rows || column < 0 || column >= columns ||
                picture[i] == (float)value || flood.seen_for[i] == value + 1)
                continue;
            flood.seen_for[i] = value + 1;
            flood.waiting[reached++] = i;
        }
    }
    return reached < others;
}

// A strand thinner than a pixel can cross a square's border unseen. The handout promises that none
// does here, so that every way of dividing the picture gives the same answer.
static bool may_be_filled(const View *view, const float *picture, Flood flood) {
    for (int i = 0; i < view->rows * view->columns; i++)
        flood.seen_for[i] = 0;
    for (int value = 0; value <= view->limit; value++)
        if (encloses_another(view, picture, value, flood))
            return false;
    return true;
}

// The view is the right-hand side of the set's main body, `span` across its longer side.
static void add_dataset(int rows, int columns, int limit, float span) {
    begin_dataset("%d x %d, up to %d steps", rows, columns, limit);
    const size_t count = (size_t)rows * columns;
    float *picture = new_floats(count);
    const Flood flood = {new_integers(count), new_integers(count)};
    View view = {rows, columns, limit, .step = span / (float)(rows > columns ? rows : columns)};
    double iterations;
    do {
        view.left = (float)random_integer(200, 260) / 1000 - view.step * (float)columns * 0.6F;
        view.top = (float)random_integer(200, 300) / 1000 - view.step * (float)rows * 0.5F;
        iterations = 0;
        for (int row = 0; row < rows; row++)
            for (int column = 0; column < columns; column++)
                iterations += picture[(size_t)row * columns + column] = dwell(&view, row, column);
    } while (!may_be_filled(&view, picture, flood));
    record_number("iterations", iterations);
    save_floats("view.raw", (float[]){view.left, view.top, view.step}, 3);
    save_integers("size.raw", (int32_t[]){rows, columns, limit}, 3);
    save_array("output.raw", wb_matrix(WB_FLOAT32, picture, rows, columns));
}

void generate_datasets(void) {
    add_dataset(1, 1, 20, 1);
    add_dataset(16, 16, 20, 1.5F);
    add_dataset(3, 150, 20, 1.5F);
    add_dataset(150, 3, 20, 1.5F);
    add_dataset(65, 63, 30, 1.2F);
    add_dataset(200, 250, 40, 0.9F);
}

void generate_large_dataset(void) {
    // With a higher limit, may_be_filled() would refuse every view this fine.
    add_dataset(shrunk(1024, 2), shrunk(1024, 2), 20, 0.9F);
}
