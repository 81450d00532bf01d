// The layer's convolution: every filter on every image, plus the filter's bias.
// README.md explains the task. Write your code at each //@@ mark.
#include "layer.h"

#define TILE 16

__global__ void convolveTiles(Layer layer, const float *input, const float *weights,
                              const float *biases, float *maps) {
    //@@ Work out this block's image, filter and tile.
    //@@ For each channel, load the tile with its halo, and the filter, and add up the products.
}

void convolve(Layer layer, const float *input, const float *weights, const float *biases,
              float *maps) {
    //@@ Launch convolveTiles with a block for each tile of each map.
}
