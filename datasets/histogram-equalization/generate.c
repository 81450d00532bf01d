#include <string.h>

#include "support/dataset.h"
#include "support/picture.h"

enum { CHANNELS = 3, LEVELS = WHITE + 1 };

static picture equalize(picture input) {
    int pixels = input.width * input.height;
    double up_to[LEVELS] = {0};
    for (int pixel = 0; pixel < pixels; pixel++) {
        const uint8_t *rgb = input.levels + CHANNELS * pixel;
        up_to[(21 * rgb[0] + 71 * rgb[1] + 7 * rgb[2]) / 100]++;
    }
    for (int level = 1; level < LEVELS; level++)
        up_to[level] += up_to[level - 1];

    picture output = new_picture(input.width, input.height, CHANNELS);
    for (int i = 0; i < CHANNELS * pixels; i++)
        output.levels[i] = WHITE * (up_to[input.levels[i]] - up_to[0]) / (pixels - up_to[0]);
    return output;
}

// Every picture has many pixels over many levels. In a small or flat one, a gray level that
// rounding moves to the next bin would change the answer by a great deal.
static void add_dataset(int width, int height, int darkest, int brightest, int black_rows) {
    begin_dataset("%d wide, %d high, levels %d to %d%s", width, height, darkest, brightest,
                  black_rows ? ", partly black" : "");
    picture input = random_picture(width, height, CHANNELS, darkest, brightest);
    memset(input.levels, 0, (size_t)black_rows * width * CHANNELS);
    save_picture("input.ppm", input);
    save_picture("output.ppm", equalize(input));
}

void generate_datasets(void) {
    add_dataset(32, 32, 0, 200, 0);
    add_dataset(47, 33, 55, WHITE, 0);
    add_dataset(700, 3, 20, 220, 0);
    add_dataset(3, 700, 20, 220, 0);
    add_dataset(64, 64, 30, 230, 20);
    add_dataset(161, 117, 0, 190, 0);
}

void generate_large_dataset(void) {
    add_dataset(shrunk(4096, 2), shrunk(3072, 2), 10, 200, 0);
}
