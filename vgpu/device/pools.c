#include "device/pools.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/numbers.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/peers.h"

// A card reserves a pool's memory in pieces of this size.
enum { CHUNK_BYTES = 32 << 20 };

// Apart from the handles of streams and events (handles.c).
#define FIRST_POOL ((uint64_t)0x77630000 << 32)

static vgpu_pool *make_pool(vgpu_device *device, uint32_t ordinal) {
    vgpu_pool *pool = vgpu_arena_take(&device->arena, 1, sizeof *pool);
    *pool = (vgpu_pool){FIRST_POOL + device->pools.count, ordinal,
                        .attributes = {[cudaMemPoolReuseFollowEventDependencies] = 1,
                                       [cudaMemPoolReuseAllowOpportunistic] = 1,
                                       [cudaMemPoolReuseAllowInternalDependencies] = 1}};
    return *ARENA_PUSH(&device->arena, device->pools.all, device->pools.count) = pool;
}

static vgpu_pool *default_pool(vgpu_device *device, uint32_t ordinal) {
    vgpu_pool **pool = &device->pools.defaults[ordinal];
    if (!*pool)
        *pool = make_pool(device, ordinal);
    return *pool;
}

vgpu_pool *vgpu_current_pool(vgpu_device *device, uint32_t ordinal) {
    vgpu_pool *chosen = device->pools.current[ordinal];
    return chosen && !chosen->is_destroyed ? chosen : default_pool(device, ordinal);
}

vgpu_pool *vgpu_pool_of_graphs(vgpu_device *device, uint32_t ordinal) {
    vgpu_pool **pool = &device->pools.of_graphs[ordinal];
    if (!*pool) {
        *pool = make_pool(device, ordinal);
        (*pool)->attributes[cudaMemPoolAttrReleaseThreshold] = UINT64_MAX;
    }
    return *pool;
}

cudaError_t vgpu_find_pool(vgpu_device *device, uint64_t handle, vgpu_pool **pool) {
    static const vgpu_failure dead = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                      "Get the pool from cudaMemPoolCreate or "
                                      "cudaDeviceGetDefaultMemPool, and destroy it after its last "
                                      "use."};
    const uint64_t index = handle - FIRST_POOL;
    *pool = index < device->pools.count ? device->pools.all[index] : NULL;
    if (*pool && !(*pool)->is_destroyed)
        return cudaSuccess;
    vgpu_fail(device, &dead, "the pool %s", *pool ? "has been destroyed" : "was never created");
    return dead.code;
}

static void trim(vgpu_pool *pool, uint64_t bytes_to_keep) {
    uint64_t *reserved = &pool->attributes[cudaMemPoolAttrReservedMemCurrent];
    const uint64_t kept = MAX(pool->attributes[cudaMemPoolAttrUsedMemCurrent], bytes_to_keep);
    if (kept < *reserved)
        *reserved = vgpu_round_up(kept, CHUNK_BYTES);
}

// Does what the host's waits since the pool's latest use would have done.
static void catch_up(const vgpu_device *device, vgpu_pool *pool) {
    if (pool->waits_seen != device->pools.waits)
        trim(pool, pool->attributes[cudaMemPoolAttrReleaseThreshold] / CHUNK_BYTES * CHUNK_BYTES);
    pool->waits_seen = device->pools.waits;
}

cudaError_t vgpu_check_pool_room(vgpu_device *device, const vgpu_pool *pool, uint64_t size) {
    static const vgpu_failure full = {
        cudaErrorMemoryAllocation, SEVERITY_WARNING,
        "Free what is no longer needed, or raise the pool's maxSize."};
    const uint64_t used = pool->attributes[cudaMemPoolAttrUsedMemCurrent];
    if (pool->most_bytes && size > pool->most_bytes - used)
        return vgpu_fail(device, &full,
                         "it asks for %" PRIu64 " bytes, with %" PRIu64 " of the pool's %" PRIu64
                         " in use",
                         size, used, pool->most_bytes);
    return cudaSuccess;
}

void vgpu_take_from_pool(vgpu_device *device, vgpu_pool *pool, uint64_t size) {
    catch_up(device, pool);
    uint64_t *counts = pool->attributes;
    const uint64_t used = counts[cudaMemPoolAttrUsedMemCurrent] += size;
    const uint64_t reserved =
        MAX(counts[cudaMemPoolAttrReservedMemCurrent], vgpu_round_up(used, CHUNK_BYTES));
    counts[cudaMemPoolAttrReservedMemCurrent] = reserved;
    counts[cudaMemPoolAttrUsedMemHigh] = MAX(counts[cudaMemPoolAttrUsedMemHigh], used);
    counts[cudaMemPoolAttrReservedMemHigh] = MAX(counts[cudaMemPoolAttrReservedMemHigh], reserved);
}

void vgpu_return_to_pool(vgpu_device *device, vgpu_pool *pool, uint64_t size) {
    catch_up(device, pool);
    pool->attributes[cudaMemPoolAttrUsedMemCurrent] -= size;
}

void vgpu_reset_pools(vgpu_device *device) {
    vgpu_pools *pools = &device->pools;
    const uint32_t ordinal = vgpu_ordinal(device);
    for (uint32_t i = 0; i < pools->count; i++)
        pools->all[i]->is_destroyed |= pools->all[i]->ordinal == ordinal;
    pools->defaults[ordinal] = pools->of_graphs[ordinal] = NULL;
}

static cudaError_t check_attribute(vgpu_device *device, uint32_t attribute) {
    static const vgpu_failure unknown = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Pass a cudaMemPoolAttr, such as cudaMemPoolAttrReleaseThreshold."};
    if (attribute < 1 || attribute > cudaMemPoolAttrUsedMemHigh)
        return vgpu_fail(device, &unknown, "there is no such attribute");
    return cudaSuccess;
}

static cudaError_t set_attribute(vgpu_device *device, vgpu_pool *pool, uint32_t attribute,
                                 uint64_t value) {
    static const vgpu_failure read_only = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "The bytes that are in use or reserved can only be read. Setting a high-water mark to 0 "
        "resets it."};
    TRY(check_attribute(device, attribute));
    const bool is_mark =
        attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    if (attribute > cudaMemPoolAttrReleaseThreshold && (!is_mark || value != 0))
        return vgpu_fail(device, &read_only, "the attribute cannot be given that value");
    // Each mark comes after the attribute that it follows.
    pool->attributes[attribute] = is_mark ? pool->attributes[attribute - 1] : value;
    return cudaSuccess;
}

static cudaError_t set_access(vgpu_device *device, vgpu_pool *pool, uint32_t ordinal, bool allows) {
    static const vgpu_failure own = {cudaErrorInvalidDevice, SEVERITY_ERROR,
                                     "Access is given to other devices, and taken from them."};
    if (ordinal == pool->ordinal && !allows)
        return vgpu_fail(device, &own, "the pool is device %u's own", ordinal);
    // Launches that are already queued keep the access that they had.
    vgpu_run_work(device, RUN_ALL);
    pool->granted &= ~vgpu_only_gpu(ordinal);
    pool->granted |= allows ? vgpu_only_gpu(ordinal) : 0;
    return cudaSuccess;
}

static cudaError_t destroy(vgpu_device *device, vgpu_pool *pool) {
    static const vgpu_failure lasting = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Destroy only a pool from cudaMemPoolCreate."};
    if (pool == device->pools.defaults[pool->ordinal] ||
        pool == device->pools.of_graphs[pool->ordinal])
        return vgpu_fail(device, &lasting, "this is the device's default pool");
    pool->is_destroyed = true;
    return cudaSuccess;
}

static cudaError_t make_current(vgpu_device *device, vgpu_pool *pool, uint32_t ordinal) {
    static const vgpu_failure foreign = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                         "Create the pool with that device as its location."};
    if (pool->ordinal != ordinal)
        return vgpu_fail(device, &foreign, "the pool is device %u's", pool->ordinal);
    device->pools.current[ordinal] = pool;
    return cudaSuccess;
}

// NULL for an action that takes a pool.
static vgpu_pool *pool_to_give(vgpu_device *device, const vgpu_pool_request *request) {
    switch (request->action) {
    case POOL_GET_DEFAULT:
        return default_pool(device, request->ordinal);
    case POOL_GET_CURRENT:
        return vgpu_current_pool(device, request->ordinal);
    case POOL_GET_OF_GRAPHS:
        return vgpu_pool_of_graphs(device, request->ordinal);
    case POOL_CREATE: {
        vgpu_pool *created = make_pool(device, request->ordinal);
        created->most_bytes = request->value;
        return created;
    }
    default:
        return NULL;
    }
}

cudaError_t vgpu_do_pool(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_pool_request *request = &command->pool;
    uint64_t *answer = &device->reply.values[0];
    WELL_FORMED(request->action < POOL_ACTIONS && request->ordinal < device->gpu_count);
    vgpu_pool *pool = pool_to_give(device, request);
    if (pool) {
        *answer = pool->handle;
        return cudaSuccess;
    }
    TRY(vgpu_find_pool(device, request->handle, &pool));
    catch_up(device, pool);
    switch (request->action) {
    case POOL_DESTROY:
        return destroy(device, pool);
    case POOL_MAKE_CURRENT:
        return make_current(device, pool, request->ordinal);
    case POOL_GET_ATTRIBUTE:
        TRY(check_attribute(device, request->attribute));
        *answer = pool->attributes[request->attribute];
        return cudaSuccess;
    case POOL_SET_ATTRIBUTE:
        return set_attribute(device, pool, request->attribute, request->value);
    case POOL_GET_ACCESS:
        *answer = request->ordinal == pool->ordinal ||
                  (pool->granted & vgpu_only_gpu(request->ordinal)) != 0;
        return cudaSuccess;
    case POOL_SET_ACCESS:
        return set_access(device, pool, request->ordinal, request->value != 0);
    default:
        trim(pool, request->value);
        return cudaSuccess;
    }
}
