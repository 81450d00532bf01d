// The ways to launch a kernel.
#include "client/core/launch.h"

#include "client/api/ordered/ordered.h"
#include "client/core/hints.h"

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

cudaError_t PTSZ(cudaEventRecord)(cudaEvent_t event, cudaStream_t stream);

// A card may record these before the kernel has ended. Here that is the first chance.
static cudaError_t record_event_of(const cudaLaunchAttribute *attribute, cudaStream_t stream) {
    enum { LAUNCH_COMPLETION_EVENT = 12 }; // CUDA 12.0 has no name for it
    if (attribute->id != cudaLaunchAttributeProgrammaticEvent &&
        (int)attribute->id != LAUNCH_COMPLETION_EVENT)
        return cudaSuccess;
    // The two values begin alike.
    return PTSZ(cudaEventRecord)(attribute->val.programmaticEvent.event, stream);
}

cudaError_t PTSZ(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel,
                                      void **arguments) {
    CALL_NAMED(VGPU_THE_LAUNCH);
    REQUIRE(config != NULL);
    for (unsigned i = 0; i < config->numAttrs; i++)
        TRY(vgpu_check_launch_hint(&config->attrs[i]));
    vgpu_configuration asked = vgpu_configuration_of(config);
    asked.stream = or_default(asked.stream);
    TRY(vgpu_launch_kernel(kernel, asked, arguments));
    for (unsigned i = 0; i < config->numAttrs; i++)
        TRY(record_event_of(&config->attrs[i], asked.stream));
    return cudaSuccess;
}
