// A function's attributes and its occupancy.
#include <sys/param.h>

#include "client/driver/modules.h"
#include "client/report/process.h"

static cudaError_t check_function(const void *handle) {
    const vgpu_module_function *function;
    return vgpu_check_function(handle, &function);
}

static cudaError_t get_attribute(int *value, CUfunction_attribute attribute, const void *handle) {
    TRY(check_function(handle));
    struct cudaFuncAttributes known;
    TRY(cudaFuncGetAttributes(&known, handle));
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = known.maxThreadsPerBlock,
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)known.sharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = (int)known.constSizeBytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = (int)known.localSizeBytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = known.numRegs,
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = known.ptxVersion,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = known.binaryVersion,
        [CU_FUNC_ATTRIBUTE_CACHE_MODE_CA] = known.cacheModeCA,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = known.maxDynamicSharedSizeBytes,
        [CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = known.preferredShmemCarveout,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = known.clusterDimMustBeSet,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = known.requiredClusterWidth,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = known.requiredClusterHeight,
        [CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = known.requiredClusterDepth,
        [CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = known.nonPortableClusterSizeAllowed,
        [CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] =
            known.clusterSchedulingPolicyPreference,
    };
    REQUIRE(attribute < COUNT_OF(values));
    return GIVE(value, values[attribute]);
}

// The two APIs number alike those that can be set.
static cudaError_t set_attribute(const void *handle, CUfunction_attribute attribute, int value) {
    static const vgpu_failure fixed = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "Only the attributes for dynamic shared memory, the "
                                       "carveout and clusters can be set."};
    TRY(check_function(handle));
    if (attribute < CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        attribute > CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
        return vgpu_fail(&fixed, "attribute number %d cannot be set", attribute);
    return cudaFuncSetAttribute(handle, (enum cudaFuncAttribute)attribute, value);
}

// A CUkernel's attributes are for the device that the call names.
static cudaError_t kernel_attribute(int *value, CUfunction_attribute attribute, const void *handle,
                                    int device, bool sets) {
    const int current = vgpu_current_device();
    TRY(vgpu_set_current_device(device));
    const cudaError_t status =
        sets ? set_attribute(handle, attribute, *value) : get_attribute(value, attribute, handle);
    vgpu_set_current_device(current);
    return status;
}

static cudaError_t get_name(const char **name, const void *handle) {
    const vgpu_module_function *function;
    TRY(vgpu_check_function(handle, &function));
    if (!function)
        vgpu_stop_unsupported("asking the driver for the name of a runtime's kernel");
    return GIVE(name, function->name);
}

static cudaError_t get_module(vgpu_loaded_module **module, const void *handle) {
    const vgpu_module_function *function;
    TRY(vgpu_check_function(handle, &function));
    if (!function)
        vgpu_stop_unsupported("asking the driver for the module of a runtime's kernel");
    return GIVE(module, function->module);
}

DRIVER_CALL(cuFuncGetAttribute, NEEDS_CONTEXT,
            (int *value, CUfunction_attribute attribute, void *f),
            get_attribute(value, attribute, f))
DRIVER_CALL(cuFuncSetAttribute, NEEDS_CONTEXT, (void *f, CUfunction_attribute attribute, int value),
            set_attribute(f, attribute, value))
DRIVER_CALL(cuKernelGetAttribute, NEEDS_INIT,
            (int *value, CUfunction_attribute attribute, void *f, int device),
            kernel_attribute(value, attribute, f, device, false))
DRIVER_CALL(cuKernelSetAttribute, NEEDS_INIT,
            (CUfunction_attribute attribute, int value, void *f, int device),
            kernel_attribute(&value, attribute, f, device, true))
DRIVER_CALL(cuKernelGetFunction, NEEDS_CONTEXT, (void **function, void *kernel),
            THEN(check_function(kernel), GIVE(function, kernel)))
DRIVER_CALL(cuFuncGetName, NEEDS_INIT, (const char **name, void *f), get_name(name, f))
DRIVER_ALIAS(cuFuncGetName, cuKernelGetName)
DRIVER_CALL(cuFuncGetModule, NEEDS_INIT, (vgpu_loaded_module * *module, void *f),
            get_module(module, f))
DRIVER_ALIAS(cuFuncGetModule, cuKernelGetLibrary)

// Hints, which change no result.
DRIVER_CALL(cuFuncSetCacheConfig, NEEDS_CONTEXT, (void *f), check_function(f))
DRIVER_CALL(cuFuncSetSharedMemConfig, NEEDS_CONTEXT, (void *f), check_function(f))
DRIVER_CALL(cuKernelSetCacheConfig, NEEDS_INIT, (void *f), check_function(f))
DRIVER_CALL(cuFuncLoad, NEEDS_CONTEXT, (void *f), check_function(f))

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *symbol) {
    DEVICE_CALL();
    vgpu_host_kernel *kernel;
    TRY(vgpu_find_host_kernel(symbol, &kernel));
    return GIVE(function, (cudaFunction_t)symbol);
}

// The largest block that fills a multiprocessor as well as any does.
static cudaError_t suggest_block_size(int *grid_size, int *block_size, const void *handle,
                                      CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                                      int limit) {
    REQUIRE(grid_size != NULL && block_size != NULL && limit >= 0);
    int largest, most_threads = 0;
    TRY(get_attribute(&largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle));
    largest = limit > 0 ? MIN(limit, largest) : largest;
    *grid_size = *block_size = 0;
    for (int warps = (largest + VGPU_WARP_THREADS - 1) / VGPU_WARP_THREADS; warps > 0; warps--) {
        const int threads = MIN(largest, warps * VGPU_WARP_THREADS);
        int blocks;
        TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, handle, threads, shared_bytes_for ? shared_bytes_for(threads) : shared_bytes));
        if (blocks * threads > most_threads) {
            most_threads = blocks * threads;
            *block_size = threads;
            *grid_size = blocks * vgpu_card()->multiprocessors;
        }
    }
    return cudaSuccess;
}

// The flags concern caching, which does not limit this device's occupancy.
DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, NEEDS_CONTEXT,
            (int *blocks, void *f, int threads, size_t shared_bytes),
            THEN(check_function(f),
                 cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, f, threads, shared_bytes)))
DRIVER_ALIAS(cuOccupancyMaxActiveBlocksPerMultiprocessor,
             cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
DRIVER_CALL(cuOccupancyMaxPotentialBlockSize, NEEDS_CONTEXT,
            (int *grid_size, int *block_size, void *f, CUoccupancyB2DSize shared_bytes_for,
             size_t shared_bytes, int limit),
            suggest_block_size(grid_size, block_size, f, shared_bytes_for, shared_bytes, limit))
DRIVER_ALIAS(cuOccupancyMaxPotentialBlockSize, cuOccupancyMaxPotentialBlockSizeWithFlags)
DRIVER_CALL(cuOccupancyAvailableDynamicSMemPerBlock, NEEDS_CONTEXT,
            (size_t * bytes, void *f, int blocks, int threads),
            THEN(check_function(f),
                 cudaOccupancyAvailableDynamicSMemPerBlock(bytes, f, blocks, threads)))
