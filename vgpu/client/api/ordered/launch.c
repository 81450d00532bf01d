// The ways to launch a kernel.
#include "client/core/launch.h"

#include "client/api/ordered/ordered.h"

cudaError_t PTSZ(cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                   size_t shared_bytes, cudaStream_t stream) {
    vgpu_configuration asked = {grid, block, shared_bytes, .stream = or_default(stream)};
    return vgpu_launch_kernel(kernel, asked, arguments);
}

// What <<< >>> calls since CUDA 13.
cudaError_t PTSZ(__cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                     size_t shared_bytes, cudaStream_t stream) {
    return PTSZ(cudaLaunchKernel)(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t PTSZ(cudaLaunchCooperativeKernel)(const void *kernel, dim3 grid, dim3 block,
                                              void **arguments, size_t shared_bytes,
                                              cudaStream_t stream) {
    vgpu_configuration asked = {grid, block, shared_bytes, or_default(stream), .cooperative = true};
    return vgpu_launch_kernel(kernel, asked, arguments);
}

cudaError_t PTSZ(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel,
                                      void **arguments) {
    vgpu_configuration asked = vgpu_configuration_of(config);
    asked.stream = or_default(asked.stream);
    return vgpu_launch_kernel(kernel, asked, arguments);
}
