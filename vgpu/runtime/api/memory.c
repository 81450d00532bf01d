// Allocating, freeing and asking about memory.
#include "runtime/core/allocations.h"
#include "runtime/core/limits.h"
#include "runtime/core/order.h"
#include "runtime/core/pointers.h"

cudaError_t cudaMalloc(void **pointer, size_t size) {
    DEVICE_CALL();
    return vgpu_provide(pointer, REGION_DEVICE, size, 0);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t handle) {
    DEVICE_CALL();
    vgpu_stream *stream;
    TRY(vgpu_find_stream(handle, &stream));
    return cudaMalloc(pointer, size);
}
ALSO_NAMED(cudaMallocAsync, ptsz);

static size_t product_or_max(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    DEVICE_CALL();
    REQUIRE(pitch != NULL);
    *pitch = width > VGPU_MEMORY_BYTES ? width : vgpu_round_up(width, VGPU_PITCH_ALIGNMENT);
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
    return vgpu_provide(pointer, REGION_MANAGED, size, flags);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return vgpu_provide(pointer, REGION_PINNED, size, flags);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    DEVICE_CALL();
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(pointer != NULL && size > 0);
    return vgpu_register_host(pointer, size, flags);
}

static cudaError_t wait_and_take_back(void *pointer, vgpu_origin origin) {
    if (!pointer)
        return cudaSuccess;
    if (vgpu_find_allocation(pointer))
        TRY(vgpu_wait_to_clean_up());
    return vgpu_take_back(pointer, origin);
}

cudaError_t cudaFree(void *pointer) {
    DEVICE_CALL();
    return wait_and_take_back(pointer, BY_MALLOC);
}

cudaError_t cudaFreeHost(void *pointer) {
    DEVICE_CALL();
    return wait_and_take_back(pointer, BY_HOST_ALLOC);
}

cudaError_t cudaHostUnregister(void *pointer) {
    DEVICE_CALL();
    return wait_and_take_back(pointer, BY_HOST_REGISTER);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t handle) {
    DEVICE_CALL();
    vgpu_stream *stream;
    TRY(vgpu_find_stream(handle, &stream));
    return pointer ? vgpu_take_back(pointer, BY_MALLOC) : cudaSuccess;
}
ALSO_NAMED(cudaFreeAsync, ptsz);

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    DEVICE_CALL();
    if (available)
        *available = VGPU_MEMORY_BYTES - vgpu_device_bytes_in_use();
    if (total)
        *total = VGPU_MEMORY_BYTES;
    return cudaSuccess;
}

static enum cudaMemoryType type_of(const void *pointer) {
    const vgpu_region *region = vgpu_live_region_of(pointer);
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (region->kind == REGION_PINNED)
        return cudaMemoryTypeHost;
    return region->kind == REGION_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

// Field by field, since the structure is longer in CUDA 13 than in CUDA 12.
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, void *pointer) {
    DEVICE_CALL();
    REQUIRE(attributes != NULL);
    enum cudaMemoryType type = attributes->type = type_of(pointer);
    attributes->device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0;
    attributes->devicePointer = type == cudaMemoryTypeUnregistered ? NULL : pointer;
    attributes->hostPointer = type == cudaMemoryTypeDevice ? NULL : pointer;
    return cudaSuccess;
}

// Programs ask these questions to learn whether memory is pinned.
static cudaError_t fail_not_pinned(const void *pointer) {
    static const vgpu_failure not_pinned = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Only memory from cudaHostAlloc, cudaMallocHost or cudaHostRegister is pinned."};
    return vgpu_fail(&not_pinned, "its argument %s", vgpu_describe_pointer(pointer).text);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(on_device != NULL && flags == 0);
    if (type_of(on_host) != cudaMemoryTypeHost && type_of(on_host) != cudaMemoryTypeManaged)
        return fail_not_pinned(on_host);
    *on_device = on_host;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    DEVICE_CALL();
    REQUIRE(flags != NULL);
    if (type_of(pointer) != cudaMemoryTypeHost)
        return fail_not_pinned(pointer);
    *flags = vgpu_find_allocation(pointer)->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

// Hints change no result. Their later arguments, which differ between toolkits, are not read.
static cudaError_t accept_hint(const void *pointer) {
    static const vgpu_failure not_managed = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                             "This hint is for memory from cudaMallocManaged."};
    if (type_of(pointer) != cudaMemoryTypeManaged)
        return vgpu_fail(&not_managed, "its argument %s", vgpu_describe_pointer(pointer).text);
    return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer) {
    DEVICE_CALL();
    return accept_hint(pointer);
}
ALSO_NAMED(cudaMemPrefetchAsync, ptsz);
ALSO_NAMED(cudaMemPrefetchAsync, v2);

cudaError_t cudaMemAdvise(const void *pointer) {
    DEVICE_CALL();
    return accept_hint(pointer);
}
ALSO_NAMED(cudaMemAdvise, v2);

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, const void *pointer) {
    DEVICE_CALL();
    vgpu_stream *stream;
    TRY(vgpu_find_stream(handle, &stream));
    return accept_hint(pointer);
}
ALSO_NAMED(cudaStreamAttachMemAsync, ptsz);
