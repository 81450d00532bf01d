// Thrust runs under any profile, and findings name the program's line, however deep the call was.
#include "cases.cuh"
#include <thrust/device_malloc.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

// Its destructor runs after main, and so must the search for leaks.
static thrust::device_vector<int> lasting(4, 7);

CASE(leak) {
    thrust::device_ptr<int> values = thrust::device_malloc<int>(4); // at: leak
    if (fixed)
        cudaFree(values.get());
}

CASE(sum) {
    printf("%d\n", thrust::reduce(lasting.begin(), lasting.end()));
}
