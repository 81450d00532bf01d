// Memory pools, and the accounts of graphs' memory. Allocating is in ordered/streams.c.
#include "client/core/pools.h"

#include "client/graphs/layouts.h"
#include "client/report/process.h"

// `answer` may be NULL. It gets the first `size` bytes of the number.
static cudaError_t ask(vgpu_pool_request request, void *answer, size_t size) {
    vgpu_command command = vgpu_new_command(COMMAND_POOL);
    command.pool = request;
    const vgpu_reply reply = vgpu_ask(&command, NULL);
    if (reply.status == cudaSuccess && answer)
        memcpy(answer, &reply.values[0], size);
    return reply.status;
}

static cudaError_t get_pool(vgpu_pool_action action, int device, cudaMemPool_t *pool) {
    REQUIRE(pool != NULL);
    TRY(vgpu_check_device(device));
    return ask((vgpu_pool_request){action, .ordinal = device}, pool, sizeof(void *));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    DEVICE_CALL();
    return get_pool(POOL_GET_DEFAULT, device, pool);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    DEVICE_CALL();
    return get_pool(POOL_GET_CURRENT, device, pool);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    DEVICE_CALL();
    TRY(vgpu_check_device(device));
    return ask((vgpu_pool_request){POOL_MAKE_CURRENT, device, .handle = (uintptr_t)pool}, NULL, 0);
}

static cudaError_t device_for(const struct cudaMemLocation *location,
                              enum cudaMemAllocationType type, int *device) {
    REQUIRE(type != cudaMemAllocationTypeInvalid);
    if (type != cudaMemAllocationTypePinned)
        vgpu_stop_unsupported("pools of managed memory");
    return vgpu_device_at(location, device);
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                                     enum cudaMemAllocationType type) {
    DEVICE_CALL();
    int device;
    TRY(device_for(location, type, &device));
    return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, struct cudaMemLocation *location,
                              enum cudaMemAllocationType type) {
    DEVICE_CALL();
    int device;
    TRY(device_for(location, type, &device));
    return cudaDeviceGetMemPool(pool, device);
}

cudaError_t cudaMemSetMemPool(struct cudaMemLocation *location, enum cudaMemAllocationType type,
                              cudaMemPool_t pool) {
    DEVICE_CALL();
    int device;
    TRY(device_for(location, type, &device));
    return cudaDeviceSetMemPool(device, pool);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const vgpu_pool_properties *properties) {
    DEVICE_CALL();
    REQUIRE(pool != NULL && properties != NULL);
    int device;
    TRY(device_for(&properties->location, properties->allocation_type, &device));
    return ask((vgpu_pool_request){POOL_CREATE, device, .value = properties->most_bytes}, pool,
               sizeof(void *));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    DEVICE_CALL();
    return ask((vgpu_pool_request){POOL_DESTROY, .handle = (uintptr_t)pool}, NULL, 0);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep) {
    DEVICE_CALL();
    return ask((vgpu_pool_request){POOL_TRIM, .handle = (uintptr_t)pool, .value = bytes_to_keep},
               NULL, 0);
}

static size_t size_of(enum cudaMemPoolAttr attribute) {
    return attribute < cudaMemPoolAttrReleaseThreshold ? sizeof(int) : sizeof(uint64_t);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    DEVICE_CALL();
    REQUIRE(value != NULL);
    return ask(
        (vgpu_pool_request){POOL_GET_ATTRIBUTE, .attribute = attribute, .handle = (uintptr_t)pool},
        value, size_of(attribute));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    const void *value) {
    DEVICE_CALL();
    REQUIRE(value != NULL);
    vgpu_pool_request request = {POOL_SET_ATTRIBUTE, .attribute = attribute,
                                 .handle = (uintptr_t)pool};
    memcpy(&request.value, value, size_of(attribute));
    return ask(request, NULL, 0);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *list,
                                 size_t count) {
    DEVICE_CALL();
    REQUIRE(list != NULL || count == 0);
    for (size_t i = 0; i < count; i++) {
        int device;
        bool allows;
        TRY(vgpu_read_access(&list[i], &device, &allows));
        TRY(ask((vgpu_pool_request){POOL_SET_ACCESS, device, .handle = (uintptr_t)pool,
                                    .value = allows},
                NULL, 0));
    }
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 const struct cudaMemLocation *location) {
    DEVICE_CALL();
    REQUIRE(flags != NULL);
    int device;
    uint64_t allows = 0;
    TRY(vgpu_device_at(location, &device));
    TRY(ask((vgpu_pool_request){POOL_GET_ACCESS, device, .handle = (uintptr_t)pool}, &allows,
            sizeof allows));
    *flags = allows ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
    return cudaSuccess;
}

// Graphs' memory counts as used for as long as it is reserved.
static cudaError_t find_graph_attribute(int device, enum cudaGraphMemAttributeType which,
                                        cudaMemPool_t *pool, enum cudaMemPoolAttr *attribute) {
    REQUIRE(which <= cudaGraphMemAttrReservedMemHigh);
    const bool is_mark =
        which == cudaGraphMemAttrUsedMemHigh || which == cudaGraphMemAttrReservedMemHigh;
    *attribute = is_mark ? cudaMemPoolAttrReservedMemHigh : cudaMemPoolAttrReservedMemCurrent;
    return get_pool(POOL_GET_OF_GRAPHS, device, pool);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType which,
                                           void *value) {
    DEVICE_CALL();
    cudaMemPool_t pool = NULL;
    enum cudaMemPoolAttr attribute;
    TRY(find_graph_attribute(device, which, &pool, &attribute));
    return cudaMemPoolGetAttribute(pool, attribute, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType which,
                                           const void *value) {
    DEVICE_CALL();
    cudaMemPool_t pool = NULL;
    enum cudaMemPoolAttr attribute;
    TRY(find_graph_attribute(device, which, &pool, &attribute));
    return cudaMemPoolSetAttribute(pool, attribute, value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
    DEVICE_CALL();
    cudaMemPool_t pool = NULL;
    TRY(get_pool(POOL_GET_OF_GRAPHS, device, &pool));
    return cudaMemPoolTrimTo(pool, 0);
}
