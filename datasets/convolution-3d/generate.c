#include "support/dataset.h"
#include "support/random.h"

enum { MASK_SIZE = 27, HEADER = 3 };

typedef struct {
    int depth, height, width;
    const float *cells;
} volume;

static double cell_or_zero(const volume *input, int z, int y, int x) {
    if (z < 0 || z >= input->depth || y < 0 || y >= input->height || x < 0 || x >= input->width)
        return 0;
    return input->cells[(z * input->height + y) * input->width + x];
}

static double convolve_at(const volume *input, const float *mask, int z, int y, int x) {
    double sum = 0;
    for (int k = -1; k <= 1; k++)
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++)
                sum += *mask++ * cell_or_zero(input, z + k, y + j, x + i);
    return sum;
}

static void save_with_sizes(const char *name, float *values, const volume *shape) {
    values[0] = shape->depth;
    values[1] = shape->height;
    values[2] = shape->width;
    save_floats(name, values, HEADER + shape->depth * shape->height * shape->width);
}

static void add_dataset(int depth, int height, int width) {
    begin_dataset("%d deep, %d high, %d wide", depth, height, width);
    int count = HEADER + depth * height * width;
    float *values = random_thousandths(count, 1, 9), *answer = new_floats(count);
    float *mask = random_thousandths(MASK_SIZE, 0, 1), *next = answer + HEADER;
    volume input = {depth, height, width, values + HEADER};
    for (int z = 0; z < depth; z++)
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                *next++ = convolve_at(&input, mask, z, y, x);
    save_with_sizes("input.dat", values, &input);
    save_floats("kernel.dat", mask, MASK_SIZE);
    save_with_sizes("output.dat", answer, &input);
    if (depth >= 16 && height >= 16 && width >= 16)
        record_number("thick", 1); // in a thin volume, even an untiled kernel reads little
}

void generate_datasets(void) {
    add_dataset(1, 1, 1);
    add_dataset(7, 8, 9);
    add_dataset(8, 8, 8);
    add_dataset(90, 3, 4);
    add_dataset(4, 90, 3);
    add_dataset(3, 4, 90);
    add_dataset(19, 17, 33);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(192, 3), shrunk(256, 3), shrunk(256, 3));
}
