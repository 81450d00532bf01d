#pragma once

extern __constant__ int table[4];
extern __device__ int calls;
extern __device__ int (*chosen)(int);

__device__ int look_up(const int *values, int index);
int bias_of_table();

// Each unit has a copy of this, and of its count. The link must leave one.
template <int N> __device__ __noinline__ int ticket() {
    static int taken;
    return taken += N;
}
