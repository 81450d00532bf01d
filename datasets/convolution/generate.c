#include "support/dataset.h"
#include "support/picture.h"
#include "support/random.h"

enum { MASK_WIDTH = 5, RADIUS = MASK_WIDTH / 2, MASK_SIZE = MASK_WIDTH * MASK_WIDTH, CHANNELS = 3 };

// Weights in thousandths: the range of the middle one, and of the others.
typedef struct {
    const char *name;
    int middle_low, middle_high, low, high;
} mask_kind;

static const mask_kind SMOOTH = {"smoothing", 200, 300, 10, 55};
static const mask_kind SHARPEN = {"sharpening", 3200, 3600, -180, -20}; // sums leave 0..1

// It has no symmetry, so that a flipped or transposed mask shows.
static float *random_mask(const mask_kind *kind) {
    float *mask = new_floats(MASK_SIZE);
    for (int i = 0; i < MASK_SIZE; i++)
        mask[i] = random_integer(kind->low, kind->high) / 1000.0;
    mask[MASK_SIZE / 2] = random_integer(kind->middle_low, kind->middle_high) / 1000.0;
    return mask;
}

static void convolve_pixel(picture input, const float *mask, picture output, int row, int column) {
    double sums[CHANNELS] = {0};
    for (int i = 0; i < MASK_SIZE; i++) {
        int y = row - RADIUS + i / MASK_WIDTH, x = column - RADIUS + i % MASK_WIDTH;
        if (y >= 0 && y < input.height && x >= 0 && x < input.width)
            for (int channel = 0; channel < CHANNELS; channel++)
                sums[channel] += (double)mask[i] * pixel_at(input, y, x)[channel];
    }
    for (int channel = 0; channel < CHANNELS; channel++)
        pixel_at(output, row, column)[channel] = nearest_level(sums[channel]);
}

static void add_dataset(int width, int height, const mask_kind *kind) {
    begin_dataset("%d wide, %d high, %s", width, height, kind->name);
    picture input = random_picture(width, height, CHANNELS, 10, WHITE);
    picture output = new_picture(width, height, CHANNELS);
    float *mask = random_mask(kind);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++)
            convolve_pixel(input, mask, output, row, column);
    save_picture("input0.ppm", input);
    save_array("input1.csv", wb_matrix(WB_FLOAT32, mask, MASK_WIDTH, MASK_WIDTH));
    save_picture("output.ppm", output);
}

void generate_datasets(void) {
    add_dataset(1, 1, &SMOOTH);
    add_dataset(16, 16, &SMOOTH);
    add_dataset(17, 15, &SMOOTH);
    add_dataset(31, 33, &SHARPEN);
    add_dataset(300, 3, &SMOOTH);
    add_dataset(3, 300, &SMOOTH);
    add_dataset(64, 48, &SHARPEN);
    add_dataset(110, 75, &SMOOTH);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(2560, 2), shrunk(2048, 2), &SMOOTH);
}
