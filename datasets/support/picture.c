#include "support/picture.h"

#include <math.h>
#include <stdlib.h>

#include "support/dataset.h"
#include "support/random.h"

// A pixel's brightness is the sum of three parts, out of FULL.
enum { BAND = 500, SQUARE = 200, NOISE = 300, FULL = BAND + SQUARE + NOISE };

picture new_picture(int width, int height, int channels) {
    return (picture){width, height, channels, new_array((size_t)width * height, channels)};
}

static void paint_channel(picture image, int channel, int darkest, int brightest) {
    int across = random_integer(9, 21), down = random_integer(23, 37);
    int phase = random_integer(0, 2 * BAND), side = random_integer(7, 13);
    for (int row = 0; row < image.height; row++) {
        for (int column = 0; column < image.width; column++) {
            int band = abs((phase + column * across + row * down) % (2 * BAND) - BAND);
            int square = (row / side + column / side) % 2 * SQUARE;
            int brightness = band + square + random_integer(0, NOISE);
            pixel_at(image, row, column)[channel] =
                darkest + (brightest - darkest) * brightness / FULL;
        }
    }
}

picture random_picture(int width, int height, int channels, int darkest, int brightest) {
    picture image = new_picture(width, height, channels);
    for (int channel = 0; channel < channels; channel++)
        paint_channel(image, channel, darkest, brightest);
    return image;
}

uint8_t nearest_level(double level) {
    return level < 0 ? 0 : level > WHITE ? WHITE : (uint8_t)lround(level);
}

void save_picture(const char *name, picture image) {
    size_t count = (size_t)image.width * image.height * image.channels;
    float *values = new_floats(count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)image.levels[i] / WHITE;
    save_array(name, wb_picture(WB_FLOAT32, values, image.height, image.width, image.channels));
}
