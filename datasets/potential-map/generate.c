#include "support/dataset.h"
#include "support/random.h"

#include <math.h>

// As in the skeleton.
static const double SPACING = 0.5, CUTOFF = 4;

// Adds one atom (x, y, z, charge) to the points that it reaches, and gives how many those are.
static int add_atom(const float *atom, double *map, int rows, int columns) {
    const int reach = (int)(CUTOFF / SPACING) + 1;
    const int own_row = (int)(atom[1] / SPACING), own_column = (int)(atom[0] / SPACING);
    int reached = 0;
    for (int row = own_row - reach; row <= own_row + reach; row++) {
        for (int column = own_column - reach; column <= own_column + reach; column++) {
            double dx = column * SPACING - atom[0], dy = row * SPACING - atom[1];
            double distance = sqrt(dx * dx + dy * dy + (double)atom[2] * atom[2]);
            if (row < 0 || row >= rows || column < 0 || column >= columns || distance >= CUTOFF)
                continue;
            double fade = 1 - distance * distance / (CUTOFF * CUTOFF);
            map[(size_t)row * columns + column] += atom[3] * fade * fade / distance;
            reached++;
        }
    }
    return reached;
}

// A coordinate among the first `points` points, in 64ths.
static float random_coordinate(int points) {
    return random_integer(0, (int)(64 * SPACING * points) - 1) / 64.0F;
}

// The atoms lie over the first `covered_columns` of the map.
static void add_dataset(int rows, int columns, int atom_count, int covered_columns) {
    begin_dataset("%d x %d points, %d atom%s%s", rows, columns, atom_count,
                  atom_count > 1 ? "s" : "", covered_columns < columns ? " on one side" : "");
    const size_t points = (size_t)rows * columns;
    float *atoms = new_floats(4 * (size_t)atom_count), *map = new_floats(points);
    float *charges = random_thousandths(atom_count, -1, 2);
    double *sums = new_array(points, sizeof *sums), pairs = 0;
    for (int i = 0; i < atom_count; i++) {
        float *atom = atoms + 4 * (size_t)i;
        atom[0] = random_coordinate(covered_columns);
        atom[1] = random_coordinate(rows);
        atom[2] = random_integer(32, 128) / 64.0F; // never on a point, where it would be infinite
        atom[3] = charges[i];
        pairs += add_atom(atom, sums, rows, columns);
    }
    for (size_t i = 0; i < points; i++)
        map[i] = (float)sums[i];
    record_number("pairs", pairs);
    save_array("atoms.raw", wb_matrix(WB_FLOAT32, atoms, atom_count, 4));
    save_integers("size.raw", (int32_t[]){rows, columns}, 2);
    save_array("output.raw", wb_matrix(WB_FLOAT32, map, rows, columns));
}

void generate_datasets(void) {
    add_dataset(1, 1, 1, 1);
    add_dataset(8, 8, 5, 8);
    add_dataset(17, 15, 40, 15);
    add_dataset(3, 100, 60, 100);
    add_dataset(100, 3, 60, 3);
    add_dataset(33, 50, 400, 10);
    add_dataset(75, 90, 1200, 90);
}

void generate_large_dataset(void) {
    const int side = shrunk(2048, 2);
    add_dataset(side, side, side * side / 4, side);
}
