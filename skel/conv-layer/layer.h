// One layer of a convolutional network: what main.c asks of your two files.
#ifndef LAYER_H
#define LAYER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { LARGEST_SIDE = 7 };

typedef struct {
    int images, channels, height, width; // the input is [images][channels][height][width]
    int filters, side;                   // the weights are [filters][channels][side][side]
} Layer;

// Every pointer is to device memory. Neither function need wait for its kernels.

// Fills `maps`, which is [images][filters][height - side + 1][width - side + 1].
void convolve(Layer layer, const float *input, const float *weights, const float *biases,
              float *maps);

// From `maps`, which is [count][height][width], fills `pooled`: [count][height / 2][width / 2].
void pool(const float *maps, int count, int height, int width, float *pooled);

#ifdef __cplusplus
}
#endif

#endif
