// Pictures of whole levels, as the files hold them.
#ifndef WB_DATASETS_PICTURE_H
#define WB_DATASETS_PICTURE_H

#include <stdint.h>

enum { WHITE = 255 };

typedef struct {
    int width, height, channels;
    uint8_t *levels;
} picture;

picture new_picture(int width, int height, int channels);

// Bands of colour under a chequerboard, and noise: a misplaced pixel shows, even after a blur.
picture random_picture(int width, int height, int channels, int darkest, int brightest);

static inline uint8_t *pixel_at(picture image, int row, int column) {
    return image.levels + ((long)row * image.width + column) * image.channels;
}

// Clamps and rounds.
uint8_t nearest_level(double level);

void save_picture(const char *name, picture image);

#endif
