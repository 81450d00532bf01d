// Between an image's float values and the samples of its file.
#ifndef WB_LIBWB_FORMATS_LEVELS_H
#define WB_LIBWB_FORMATS_LEVELS_H

#include "libwb/array.h"

// Samples take two bytes, high one first, when `maximum` is over 255.
static inline size_t wb_sample_size(unsigned maximum) {
    return maximum > 255 ? 2 : 1;
}

static inline unsigned wb_sample_at(const unsigned char *samples, size_t index, unsigned maximum) {
    return maximum > 255 ? samples[2 * index] << 8 | samples[2 * index + 1] : samples[index];
}

// Course programs truncate 255 * value, so 8-bit values must round exactly as libwb's did.
static inline float wb_sample_value(unsigned sample, unsigned maximum) {
    return maximum == 255 ? (float)sample * (1.0f / 255) : (float)sample / (float)maximum;
}

// 255, or 65535 for a picture that 16 bits hold exactly and 8 do not.
unsigned wb_sample_maximum(const wb_array *image);

// Encodes `count` values from `first` on, clamped and rounded to the nearest level.
void wb_samples_encode(const wb_array *image, size_t first, size_t count, unsigned maximum,
                       unsigned char *samples);

#endif
