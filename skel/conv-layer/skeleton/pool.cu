// The layer's ReLU and pooling: the largest of each 2 x 2 square, or 0 if that is larger.
// README.md explains the task. Write your code at each //@@ mark.
#include "layer.h"

#define BLOCK_SIZE 256

__global__ void poolSquares(const float *maps, int length, int height, int width, float *pooled) {
    //@@ Work out this thread's map, row and column from its index in pooled, of `length` values.
}

void pool(const float *maps, int count, int height, int width, float *pooled) {
    //@@ Launch poolSquares with a thread for each value of pooled.
}
