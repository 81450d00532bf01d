// The limits of the device that the virtual GPU poses as: a Tesla T4, compute capability 7.5.
#ifndef VGPU_RUNTIME_LIMITS_H
#define VGPU_RUNTIME_LIMITS_H

#include "base/numbers.h"
#include "runtime/core/registry.h"

enum {
    VGPU_MAJOR = 7,
    VGPU_MINOR = 5,
    VGPU_WARP_THREADS = 32,
    VGPU_THREADS_PER_BLOCK = 1024,
    VGPU_BLOCK_DEPTH = 64,
    VGPU_GRID_WIDTH = INT32_MAX,
    VGPU_GRID_HEIGHT = 65535,
    VGPU_REGISTERS_PER_MULTIPROCESSOR = 65536,
    VGPU_SHARED_BYTES_PER_BLOCK = 49152,
    VGPU_SHARED_BYTES_PER_MULTIPROCESSOR = 65536,
    VGPU_PITCH_ALIGNMENT = 512,
};

#define VGPU_MEMORY_BYTES ((size_t)16 << 30)

// The threads that one multiprocessor has registers for.
int vgpu_threads_with_registers(const vgpu_function *function);

// The blocks that one multiprocessor can hold at once.
int vgpu_resident_blocks(const vgpu_function *function, int threads, size_t dynamic_shared_bytes);

// Fails unless the number is 0, the only device.
cudaError_t vgpu_check_device(int device);

#endif
