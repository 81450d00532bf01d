// The layer's convolution: every filter on every image, plus the filter's bias.
#include "layer.h"

#define TILE 16

__global__ void convolveTiles(Layer layer, const float *input, const float *weights,
                              const float *biases, float *maps) {
    __shared__ float tile[TILE + LARGEST_SIDE - 1][TILE + LARGEST_SIDE - 1];
    __shared__ float mask[LARGEST_SIDE * LARGEST_SIDE];
    int image = blockIdx.x / layer.filters, filter = blockIdx.x % layer.filters;
    int top = blockIdx.z * TILE, left = blockIdx.y * TILE, side = layer.side;
    int t = threadIdx.y * TILE + threadIdx.x, reach = TILE + side - 1;
    float sum = biases[filter];
    for (int channel = 0; channel < layer.channels; channel++) {
        const float *plane =
            input + (image * layer.channels + channel) * layer.height * layer.width;
        for (int i = t; i < reach * reach; i += TILE * TILE) {
            int row = top + i / reach, column = left + i % reach;
            bool isInside = row < layer.height && column < layer.width;
            tile[i / reach][i % reach] = isInside ? plane[row * layer.width + column] : 0;
        }
        if (t < side * side)
            mask[t] = weights[(filter * layer.channels + channel) * side * side + t];
        __syncthreads();
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                sum += tile[threadIdx.y + y][threadIdx.x + x] * mask[y * side + x];
        __syncthreads(); // before the next channel takes their place
    }
    int height = layer.height - side + 1, width = layer.width - side + 1;
    int row = top + threadIdx.y, column = left + threadIdx.x;
    if (row < height && column < width)
        maps[(blockIdx.x * height + row) * width + column] = sum;
}

void convolve(Layer layer, const float *input, const float *weights, const float *biases,
              float *maps) {
    int height = layer.height - layer.side + 1, width = layer.width - layer.side + 1;
    dim3 grid(layer.images * layer.filters, (width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    convolveTiles<<<grid, dim3(TILE, TILE)>>>(layer, input, weights, biases, maps);
}
