// The layer's ReLU and pooling: the largest of each 2 x 2 square, or 0 if that is larger.
#include "layer.h"

#define BLOCK_SIZE 256

__global__ void poolSquares(const float *maps, int length, int height, int width, float *pooled) {
    int i = blockIdx.x * BLOCK_SIZE + threadIdx.x;
    if (i >= length)
        return;
    int rows = height / 2, columns = width / 2;
    int map = i / (rows * columns), row = i / columns % rows, column = i % columns;
    const float *corner = maps + (map * height + 2 * row) * width + 2 * column;
    float largest = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[width], corner[width + 1]));
    pooled[i] = fmaxf(largest, 0);
}

void pool(const float *maps, int count, int height, int width, float *pooled) {
    int length = count * (height / 2) * (width / 2),
        blocks = (length + BLOCK_SIZE - 1) / BLOCK_SIZE;
    poolSquares<<<blocks, BLOCK_SIZE>>>(maps, length, height, width, pooled);
}
