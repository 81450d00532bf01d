// A kernel's attributes and occupancy.
#include <sys/param.h>

#include "runtime/core/limits.h"
#include "runtime/report/process.h"

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    DEVICE_CALL();
    REQUIRE(attributes != NULL);
    vgpu_function *function;
    TRY(vgpu_find_function(kernel, &function));
    const vgpu_kernel_facts *facts = function->facts;
    int bound = facts->max_threads ? (int)facts->max_threads : VGPU_THREADS_PER_BLOCK;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = facts->shared_bytes,
        .constSizeBytes = facts->constant_bytes,
        .localSizeBytes = facts->local_bytes,
        .maxThreadsPerBlock = MIN(bound, vgpu_threads_with_registers(function)),
        .numRegs = function->registers,
        .ptxVersion = VGPU_MAJOR * 10 + VGPU_MINOR,
        .binaryVersion = VGPU_MAJOR * 10 + VGPU_MINOR,
        .maxDynamicSharedSizeBytes = function->max_dynamic_shared_bytes,
        .preferredShmemCarveout = function->preferred_carveout,
    };
    return cudaSuccess;
}

// Only a launch that needs the memory is an error: programs try sizes to see what a card has.
static cudaError_t allow_shared_memory(vgpu_function *function, int bytes) {
    static const vgpu_failure too_much = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Cards differ: ask for no more than the device's sharedMemPerBlockOptin."};
    int room = VGPU_SHARED_BYTES_PER_MULTIPROCESSOR - (int)function->facts->shared_bytes;
    if (bytes < 0 || bytes > room)
        return vgpu_fail(&too_much, "`%s` can have %d bytes of dynamic shared memory, not %d",
                         function->facts->name, room, bytes);
    function->max_dynamic_shared_bytes = bytes;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    DEVICE_CALL();
    vgpu_function *function;
    TRY(vgpu_find_function(kernel, &function));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
        return allow_shared_memory(function, value);
    if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout)
        vgpu_stop_unsupported("thread block clusters");
    REQUIRE(value >= -1 && value <= 100);
    function->preferred_carveout = value;
    return cudaSuccess;
}

// A hint, which changes no result.
cudaError_t cudaFuncSetCacheConfig(const void *kernel) {
    DEVICE_CALL();
    vgpu_function *function;
    return vgpu_find_function(kernel, &function);
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel) {
    CALL();
    return cudaFuncSetCacheConfig(kernel);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes) {
    DEVICE_CALL();
    REQUIRE(blocks != NULL && threads > 0);
    vgpu_function *function;
    TRY(vgpu_find_function(kernel, &function));
    *blocks = vgpu_resident_blocks(function, threads, shared_bytes);
    return cudaSuccess;
}

// The flags concern caching, which does not limit this device's occupancy.
extern __typeof__(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    __attribute__((alias("cudaOccupancyMaxActiveBlocksPerMultiprocessor")));

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *kernel, int blocks,
                                                      int threads) {
    DEVICE_CALL();
    REQUIRE(bytes != NULL && blocks > 0 && threads > 0);
    vgpu_function *function;
    TRY(vgpu_find_function(kernel, &function));
    REQUIRE(blocks <= vgpu_resident_blocks(function, threads, 0));
    *bytes = function->max_dynamic_shared_bytes;
    while (vgpu_resident_blocks(function, threads, *bytes) < blocks)
        --*bytes;
    return cudaSuccess;
}
