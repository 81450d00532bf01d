// Findings name the program's line, however deep in Thrust the call was made.
#include "cases.cuh"
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>

// Its destructor runs after main, and so must the search for leaks.
static thrust::device_vector<int> lasting(4, 7);

CASE(leak) {
    thrust::device_ptr<int> values = thrust::device_malloc<int>(4); // at: leak
    if (fixed)
        cudaFree(values.get());
}
