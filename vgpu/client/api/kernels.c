// The attributes of kernels and variables, and a kernel's occupancy.
#include "client/core/connection.h"
#include "client/core/launch.h"
#include "client/core/registry.h"

static cudaError_t command_about(const void *host_address, vgpu_command_kind kind,
                                 vgpu_command *command) {
    vgpu_host_kernel *kernel;
    TRY(vgpu_find_host_kernel(host_address, &kernel));
    *command = vgpu_new_command(kind);
    command->kernel.number = kernel->number;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    DEVICE_CALL();
    REQUIRE(attributes != NULL);
    vgpu_command command;
    TRY(command_about(kernel, COMMAND_GET_ATTRIBUTES, &command));
    TRY(vgpu_ask(&command, NULL).status);
    vgpu_kernel_attributes known;
    memcpy(&known, vgpu_link.payload, sizeof known);
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = known.shared_bytes,
        .constSizeBytes = known.constant_bytes,
        .localSizeBytes = known.local_bytes,
        .maxThreadsPerBlock = known.max_threads,
        .numRegs = known.registers,
        // CUB, and so Thrust, fails unless this is an architecture that it was compiled for.
        .ptxVersion = known.ptx_target,
        .binaryVersion = vgpu_capability(vgpu_card()),
        .maxDynamicSharedSizeBytes = known.max_dynamic_shared_bytes,
        .preferredShmemCarveout = known.preferred_carveout,
        .clusterDimMustBeSet = (int)known.needs_cluster,
        .requiredClusterWidth = (int)known.clusters.size[0],
        .requiredClusterHeight = (int)known.clusters.size[1],
        .requiredClusterDepth = (int)known.clusters.size[2],
        .clusterSchedulingPolicyPreference = known.clusters.policy,
        .nonPortableClusterSizeAllowed = (int)known.clusters.may_be_large,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value) {
    DEVICE_CALL();
    vgpu_command command;
    TRY(command_about(kernel, COMMAND_SET_ATTRIBUTE, &command));
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        REQUIRE(value >= -1 && value <= 100);
    command.kernel.attribute = attribute;
    command.kernel.value = value;
    vgpu_forget_accepted_launches();
    return vgpu_ask(&command, NULL).status;
}

// A hint, which changes no result.
cudaError_t cudaFuncSetCacheConfig(const void *kernel) {
    DEVICE_CALL();
    vgpu_host_kernel *found;
    return vgpu_find_host_kernel(kernel, &found);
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
    vgpu_command command;
    TRY(command_about(kernel, COMMAND_OCCUPANCY, &command));
    command.kernel.threads = threads;
    command.kernel.shared_bytes = shared_bytes;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    *blocks = (int)reply.values[0];
    return reply.status;
}

// The flags concern caching, which does not limit this device's occupancy.
ALSO_NAMED(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
           cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *kernel, int blocks,
                                                      int threads) {
    DEVICE_CALL();
    REQUIRE(bytes != NULL && blocks > 0 && threads > 0);
    vgpu_command command;
    TRY(command_about(kernel, COMMAND_SHARED_AVAILABLE, &command));
    command.kernel.threads = threads;
    command.kernel.blocks = blocks;
    vgpu_reply reply = vgpu_ask(&command, NULL);
    TRY(reply.status);
    *bytes = reply.values[0];
    return cudaSuccess;
}

// `which` is one of the reply's values.
static cudaError_t ask_about_clusters(int *result, int which, const void *kernel,
                                      const cudaLaunchConfig_t *config) {
    REQUIRE(result != NULL && config != NULL);
    vgpu_command command;
    TRY(command_about(kernel, COMMAND_CLUSTER_OCCUPANCY, &command));
    const vgpu_configuration asked = vgpu_configuration_of(config);
    command.launch = vgpu_shape_of(command.kernel.number, &asked);
    const vgpu_reply reply = vgpu_ask(&command, NULL);
    TRY(reply.status);
    *result = (int)reply.values[which];
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveClusters(int *clusters, const void *kernel,
                                           const cudaLaunchConfig_t *config) {
    DEVICE_CALL();
    return ask_about_clusters(clusters, 0, kernel, config);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *blocks, const void *kernel,
                                                 const cudaLaunchConfig_t *config) {
    DEVICE_CALL();
    return ask_about_clusters(blocks, 1, kernel, config);
}

// A kernel's handle is its host address, so every call accepts either.
cudaError_t cudaGetKernel(const void **handle, const void *kernel) {
    *handle = kernel;
    return cudaSuccess;
}
ALSO_NAMED(cudaGetKernel, __cudaGetKernel);

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    DEVICE_CALL();
    REQUIRE(address != NULL);
    vgpu_range variable;
    TRY(vgpu_locate_symbol(symbol, (vgpu_range){0}, &variable));
    *address = (void *)variable.address;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    DEVICE_CALL();
    REQUIRE(size != NULL);
    vgpu_range variable;
    TRY(vgpu_locate_symbol(symbol, (vgpu_range){0}, &variable));
    *size = variable.size;
    return cudaSuccess;
}
