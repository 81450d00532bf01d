// Allocating, freeing and asking about memory.
#include "base/numbers.h"
#include "client/core/registered.h"
#include "client/core/requests.h"

static cudaError_t allocate(vgpu_memory_kind kind, void **pointer, size_t size, unsigned flags) {
    vgpu_command command = vgpu_new_command(COMMAND_ALLOCATE);
    command.memory.flags = flags;
    return vgpu_request_memory(command, kind, size, pointer);
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    DEVICE_CALL();
    return allocate(MEMORY_DEVICE, pointer, size, 0);
}

static size_t product_or_max(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    DEVICE_CALL();
    REQUIRE(pitch != NULL);
    const vgpu_profile *card = vgpu_card();
    *pitch = width > card->memory_bytes ? width : vgpu_round_up(width, card->pitch_alignment);
    return cudaMalloc(pointer, product_or_max(*pitch, height));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
    DEVICE_CALL();
    REQUIRE(box != NULL);
    box->xsize = extent.width;
    box->ysize = extent.height;
    return cudaMallocPitch(&box->ptr, &box->pitch, extent.width,
                           product_or_max(extent.height, extent.depth));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return allocate(MEMORY_MANAGED, pointer, size, flags);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return allocate(MEMORY_PINNED, pointer, size, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    DEVICE_CALL();
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(pointer != NULL && size > 0);
    const vgpu_range bytes = {(uintptr_t)pointer, size};
    vgpu_command command = vgpu_new_command(COMMAND_ALLOCATE);
    TRY(vgpu_check_registrable(bytes));
    command.memory.flags = flags;
    command.memory.address = bytes.address;
    TRY(vgpu_request_memory(command, MEMORY_REGISTERED, size, &pointer));
    vgpu_share_registered(bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void *pointer) {
    DEVICE_CALL();
    return vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_DEVICE, pointer);
}

cudaError_t cudaFreeHost(void *pointer) {
    DEVICE_CALL();
    return vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_PINNED, pointer);
}

cudaError_t cudaHostUnregister(void *pointer) {
    DEVICE_CALL();
    TRY(vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_REGISTERED, pointer));
    if (pointer)
        vgpu_unshare_registered((uintptr_t)pointer);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    DEVICE_CALL();
    vgpu_command command = vgpu_new_command(COMMAND_MEMORY_INFO);
    vgpu_reply reply = vgpu_ask(&command, NULL);
    if (available)
        *available = reply.values[0];
    if (total)
        *total = reply.values[1];
    return reply.status;
}

// Field by field, since the structure is longer in CUDA 13 than in CUDA 12.
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, void *pointer) {
    DEVICE_CALL();
    REQUIRE(attributes != NULL);
    vgpu_reply reply = vgpu_request_description(pointer, EXPECT_ANYTHING);
    enum cudaMemoryType type = attributes->type = reply.values[0];
    attributes->device =
        type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : (int)reply.values[2];
    attributes->devicePointer = type == cudaMemoryTypeUnregistered ? NULL : pointer;
    attributes->hostPointer = type == cudaMemoryTypeDevice ? NULL : pointer;
    return reply.status;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(on_device != NULL && flags == 0);
    TRY(vgpu_request_description(on_host, EXPECT_EITHER).status);
    *on_device = on_host;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    DEVICE_CALL();
    REQUIRE(flags != NULL);
    vgpu_reply reply = vgpu_request_description(pointer, EXPECT_PINNED);
    TRY(reply.status);
    *flags = reply.values[1] | cudaHostAllocMapped;
    return cudaSuccess;
}

// A hint changes no result. Its later arguments, which differ between toolkits, are not read.
cudaError_t cudaMemAdvise(const void *pointer) {
    DEVICE_CALL();
    return vgpu_request_description(pointer, EXPECT_MANAGED).status;
}
ALSO_NAMED(cudaMemAdvise, cudaMemAdvise_v2);

cudaError_t cudaMemPrefetchAsync(const void *pointer) {
    CALL();
    return cudaMemAdvise(pointer);
}
ALSO_NAMED(cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz);
ALSO_NAMED(cudaMemPrefetchAsync, cudaMemPrefetchAsync_v2);
ALSO_NAMED(cudaMemPrefetchAsync, cudaMemPrefetchAsync_v2_ptsz);
