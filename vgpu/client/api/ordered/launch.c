// The ways to launch a kernel.
#include "client/core/launch.h"

#include "client/api/ordered/ordered.h"
#include "client/report/process.h"

cudaError_t PTSZ(cudaLaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                   size_t shared_bytes, cudaStream_t stream) {
    vgpu_configuration asked = {grid, block, shared_bytes, or_default(stream), false};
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
    vgpu_configuration asked = {grid, block, shared_bytes, or_default(stream), true};
    return vgpu_launch_kernel(kernel, asked, arguments);
}

// The other attributes are hints.
cudaError_t PTSZ(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel,
                                      void **arguments) {
    vgpu_configuration asked = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                or_default(config->stream), false};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            asked.cooperative = config->attrs[i].val.cooperative;
        if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            vgpu_stop_unsupported("thread block clusters");
    }
    return vgpu_launch_kernel(kernel, asked, arguments);
}
