#include "libwb/formats/levels.h"

static unsigned sample_of(const wb_array *image, size_t index, unsigned maximum) {
    double level = wb_array_at(image, index) * (image->content == WB_VOLUME ? 1 : maximum);
    return level >= maximum ? maximum : level > 0 ? (unsigned)(level + 0.5) : 0;
}

unsigned wb_sample_maximum(const wb_array *image) {
    if (image->content == WB_VOLUME)
        return 255;
    bool finer = false;
    for (size_t i = 0, count = wb_array_count(image); i < count; i++) {
        unsigned sample = sample_of(image, i, 65535);
        if (wb_sample_value(sample, 65535) != wb_array_at(image, i))
            return 255;
        finer |= sample % 257 != 0;
    }
    return finer ? 65535 : 255;
}

void wb_samples_encode(const wb_array *image, size_t first, size_t count, unsigned maximum,
                       unsigned char *samples) {
    for (size_t i = first; i < first + count; i++) {
        unsigned sample = sample_of(image, i, maximum);
        if (maximum > 255)
            *samples++ = sample >> 8;
        *samples++ = sample & 0xFF;
    }
}
