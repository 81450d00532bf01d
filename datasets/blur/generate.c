#include "support/dataset.h"
#include "support/picture.h"

enum { RADIUS = 5 };

static double mean_around(picture image, int row, int column) {
    double sum = 0;
    int pixels = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; y++) {
        for (int x = column - RADIUS; x <= column + RADIUS; x++) {
            if (y >= 0 && y < image.height && x >= 0 && x < image.width) {
                sum += *pixel_at(image, y, x);
                pixels++;
            }
        }
    }
    return sum / pixels;
}

static void add_dataset(int width, int height) {
    begin_dataset("%d wide, %d high", width, height);
    picture sharp = random_picture(width, height, 1, 10, WHITE);
    picture blurred = new_picture(width, height, 1);
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++)
            *pixel_at(blurred, row, column) = nearest_level(mean_around(sharp, row, column));
    save_picture("input.ppm", sharp);
    save_picture("output.ppm", blurred);
}

void generate_datasets(void) {
    add_dataset(1, 1);
    add_dataset(16, 16);
    add_dataset(17, 15);
    add_dataset(31, 33);
    add_dataset(300, 3);
    add_dataset(3, 300);
    add_dataset(120, 90);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(2560, 2), shrunk(2048, 2));
}
