#include "support/dataset.h"
#include "support/picture.h"

static void add_dataset(int width, int height) {
    begin_dataset("%d wide, %d high", width, height);
    picture colour = random_picture(width, height, 3, 10, WHITE);
    picture gray = new_picture(width, height, 1);
    for (int pixel = 0; pixel < width * height; pixel++) {
        const uint8_t *rgb = colour.levels + 3 * pixel;
        gray.levels[pixel] = nearest_level(0.21 * rgb[0] + 0.71 * rgb[1] + 0.07 * rgb[2]);
    }
    save_picture("input.ppm", colour);
    save_picture("output.pbm", gray);
}

void generate_datasets(void) {
    add_dataset(1, 1);
    add_dataset(16, 16);
    add_dataset(17, 15);
    add_dataset(31, 33);
    add_dataset(500, 3);
    add_dataset(3, 500);
    add_dataset(200, 150);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(4096, 2), shrunk(4096, 2));
}
