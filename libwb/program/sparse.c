#include "libwb/program/session.h"

#include "libwb/array.h"

#include <wb.h>

// With an import's slack, since kernels read past the end of these too.
static void *allocate(wb_element element, int count) {
    wb_array array = wb_vector(element, NULL, (size_t)count);
    if (!wb_array_allocate(&array))
        wb_die("CSRToJDS has no memory for %d values", count);
    return array.data;
}

static int length_of(const int *row_starts, int row) {
    return row_starts[row + 1] - row_starts[row];
}

static int longest_first(const void *left, const void *right, void *row_starts) {
    int a = *(const int *)left, b = *(const int *)right;
    int difference = length_of(row_starts, b) - length_of(row_starts, a);
    return difference ? difference : a - b;
}

static int *order_rows(int rows, const int *row_starts) {
    int *order = allocate(WB_INT32, rows);
    for (int row = 0; row < rows; row++) {
        if (row_starts[row] < 0 || row_starts[row + 1] < row_starts[row])
            wb_die("CSRToJDS: row %d runs from %d to %d, but row pointers never fall or go below 0",
                   row, row_starts[row], row_starts[row + 1]);
        order[row] = row;
    }
    qsort_r(order, rows, sizeof *order, longest_first, (void *)row_starts);
    return order;
}

// Diagonal k holds the k-th value of each row that has one.
static int *diagonal_starts(int rows, const int *lengths) {
    int diagonals = rows ? lengths[0] : 0;
    int *starts = allocate(WB_INT32, diagonals);
    for (int k = 1; k < diagonals; k++) {
        while (lengths[rows - 1] < k)
            rows--;
        starts[k] = starts[k - 1] + rows;
    }
    return starts;
}

void CSRToJDS(int wbRows, const int *wbRowStarts, const int *wbColumns, const float *wbValues,
              int **wbRowOrder, int **wbRowLengths, int **wbDiagonalStarts, int **wbJaggedColumns,
              float **wbJaggedValues) {
    int *order = *wbRowOrder = order_rows(wbRows, wbRowStarts);
    int *lengths = *wbRowLengths = allocate(WB_INT32, wbRows);
    for (int place = 0; place < wbRows; place++)
        lengths[place] = length_of(wbRowStarts, order[place]);
    int *starts = *wbDiagonalStarts = diagonal_starts(wbRows, lengths);
    int count = wbRowStarts[wbRows] - wbRowStarts[0];
    *wbJaggedColumns = allocate(WB_INT32, count);
    *wbJaggedValues = allocate(WB_FLOAT32, count);
    for (int place = 0; place < wbRows; place++) {
        for (int k = 0, from = wbRowStarts[order[place]]; k < lengths[place]; k++, from++) {
            (*wbJaggedColumns)[starts[k] + place] = wbColumns[from];
            (*wbJaggedValues)[starts[k] + place] = wbValues[from];
        }
    }
}
