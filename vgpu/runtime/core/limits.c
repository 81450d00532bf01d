#include "runtime/core/limits.h"

#include <sys/param.h>

// Each quarter of a multiprocessor has its own registers, and hands them to warps in batches.
enum { QUARTERS = 4, REGISTER_BATCH = 256, SHARED_BATCH = 256 };

int vgpu_threads_with_registers(const vgpu_function *function) {
    size_t for_a_warp = vgpu_round_up(function->registers * VGPU_WARP_THREADS, REGISTER_BATCH);
    size_t warps = VGPU_REGISTERS_PER_MULTIPROCESSOR / QUARTERS / for_a_warp * QUARTERS;
    return MIN(warps * VGPU_WARP_THREADS, VGPU_THREADS_PER_MULTIPROCESSOR);
}

int vgpu_resident_blocks(const vgpu_function *function, int threads, size_t dynamic_shared_bytes) {
    if (dynamic_shared_bytes > (size_t)function->max_dynamic_shared_bytes)
        return 0;
    size_t shared =
        vgpu_round_up(function->facts->shared_bytes + dynamic_shared_bytes, SHARED_BATCH);
    int by_shared = VGPU_SHARED_BYTES_PER_MULTIPROCESSOR / MAX(shared, 1);
    int by_threads =
        vgpu_threads_with_registers(function) / vgpu_round_up(threads, VGPU_WARP_THREADS);
    return MIN(MIN(by_shared, by_threads), VGPU_BLOCKS_PER_MULTIPROCESSOR);
}

cudaError_t vgpu_check_device(int device) {
    static const vgpu_failure no_such_device = {
        cudaErrorInvalidDevice, SEVERITY_WARNING,
        "Devices are numbered from 0, and cudaGetDeviceCount says how many there are."};
    if (device != 0)
        return vgpu_fail(&no_such_device, "there is no device %d, only device 0", device);
    return cudaSuccess;
}
