#include <inttypes.h>

#include "device/client.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "device/waits.h"

typedef struct {
    vgpu_memory_kind kind;
    unsigned flags;
    bool free_is_queued;
    vgpu_pool *pool;   // NULL unless it was allocated in a stream
    uint32_t renewals; // launches that will allocate a graph's memory again, after a queued free
} allocation;

static const char FREE_DEVICE_MEMORY[] =
    "Call cudaFree for each allocation when it is no longer needed.";

static const struct {
    vgpu_memory_kind freed_as;
    const char *leak_cure, *free_cure;
} KINDS[MEMORY_KINDS] = {
    [MEMORY_DEVICE] = {MEMORY_DEVICE, FREE_DEVICE_MEMORY,
                       "cudaFree is for memory from cudaMalloc and cudaMallocManaged. Use free for "
                       "memory from malloc or wbImport, and cudaFreeHost for pinned memory."},
    [MEMORY_MANAGED] = {MEMORY_DEVICE, FREE_DEVICE_MEMORY, NULL},
    [MEMORY_PINNED] = {MEMORY_PINNED,
                       "Call cudaFreeHost for pinned memory when it is no longer needed.",
                       "cudaFreeHost is for memory from cudaMallocHost and cudaHostAlloc. Use "
                       "free for memory from malloc or wbImport, and cudaFree for device memory."},
    [MEMORY_REGISTERED] = {MEMORY_REGISTERED, NULL,
                           "Pass the pointer that was given to cudaHostRegister, once."},
    [MEMORY_ARRAY] = {MEMORY_ARRAY,
                      "Call cudaFreeArray for each CUDA array when it is no longer needed.",
                      "cudaFreeArray is for arrays from cudaMallocArray."},
    [MEMORY_PHYSICAL] = {MEMORY_PHYSICAL,
                         "Memory from cuMemCreate lasts until both cuMemRelease and cuMemUnmap.",
                         "cuMemRelease is for handles from cuMemCreate."},
};

static allocation *allocation_of(const vgpu_device *device, const vgpu_region *region) {
    return vgpu_map_get(&device->allocations.by_region, (uintptr_t)region);
}

bool vgpu_is_physical(const vgpu_device *device, const vgpu_region *region) {
    const allocation *found = allocation_of(device, region);
    return found && found->kind == MEMORY_PHYSICAL;
}

static void release(vgpu_device *device, vgpu_region *region) {
    vgpu_lineage_forget(device, region);
    free(allocation_of(device, region));
    vgpu_map_remove(&device->allocations.by_region, (uintptr_t)region);
    if (vgpu_is_host_visible(region->kind)) {
        vgpu_release_host(device, region);
        return;
    }
    if (region->kind == REGION_DEVICE)
        device->allocations.device_bytes[region->ordinal] -= region->size;
    vgpu_release(device->gpu, region, device->call.place);
}

// Whatever is queued after that launch must find the memory there, so it is replaced at once.
static void renew(vgpu_device *device, vgpu_region *region) {
    allocation *renewed = allocation_of(device, region);
    renewed->renewals--;
    vgpu_lineage_forget(device, region);
    vgpu_release(device->gpu, region, device->call.place);
    if (!vgpu_allocate_again(device->gpu, region))
        vgpu_stop_out_of_memory(device);
}

// cudaMallocAsync and cudaFreeAsync: other streams must use the memory between the two.
typedef struct {
    vgpu_work work;
    uint64_t address;
    bool frees;
} lifetime_work;

static vgpu_turn run_lifetime(vgpu_device *device, vgpu_work *work) {
    const lifetime_work *lifetime = (lifetime_work *)work;
    vgpu_region *region = vgpu_region_holding(device, lifetime->address, 1);
    if (!region || !allocation_of(device, region))
        return WORK_FINISHED;
    vgpu_begin_work(device, work);
    vgpu_observe_lifetime(device->checks, region, lifetime->frees ? "frees" : "allocates");
    vgpu_end_operation(device->checks);
    if (lifetime->frees && allocation_of(device, region)->renewals > 0)
        renew(device, region);
    else if (lifetime->frees)
        release(device, region);
    return WORK_FINISHED;
}

static const vgpu_work_kind LIFETIME = {.run = run_lifetime};

static void enqueue_lifetime(vgpu_device *device, vgpu_stream *stream, uint64_t address,
                             bool frees) {
    lifetime_work *lifetime = NEW(lifetime_work, {.kind = &LIFETIME}, address, frees);
    vgpu_enqueue(device, stream, &lifetime->work, NULL);
    vgpu_run_work(device, RUN_IF_VISIBLE);
}

static cudaError_t check_size(vgpu_device *device, vgpu_memory_kind kind, uint64_t size) {
    static const vgpu_failure absurd = {
        cudaErrorMemoryAllocation, SEVERITY_ERROR,
        "Such a size usually comes from a variable that was never set, or from an int that "
        "overflowed or went negative."};
    static const vgpu_failure exhausted = {cudaErrorMemoryAllocation, SEVERITY_WARNING,
                                           "Free what is no longer needed, above all in loops."};
    const uint64_t total = device->profile.memory_bytes;
    const uint64_t *used = &device->allocations.device_bytes[vgpu_ordinal(device)];
    if (size > total)
        return vgpu_fail(device, &absurd,
                         "it asks for %" PRId64 " bytes, and the device has %" PRIu64,
                         (int64_t)size, total);
    const bool takes_room =
        kind == MEMORY_DEVICE || kind == MEMORY_ARRAY || kind == MEMORY_PHYSICAL;
    if (!takes_room || size <= total - *used)
        return cudaSuccess;
    vgpu_run_work(device, RUN_ALL); // which may hold a cudaFreeAsync
    if (size > total - *used)
        return vgpu_fail(device, &exhausted,
                         "it asks for %" PRIu64 " bytes, with %" PRIu64 " in use", size, *used);
    return cudaSuccess;
}

static cudaError_t make_region(vgpu_device *device, const vgpu_command *command,
                               vgpu_region **region) {
    static const vgpu_failure twice = {cudaErrorHostMemoryAlreadyRegistered, SEVERITY_WARNING,
                                       "Register ordinary host memory, and only once."};
    const uint64_t size = command->memory.size;
    switch (command->memory.kind) {
    case MEMORY_REGISTERED:
        *region = vgpu_register_host(device, (vgpu_range){command->memory.address, size});
        if (!*region)
            return vgpu_fail(device, &twice, "the device can already address this memory");
        break;
    case MEMORY_MANAGED:
        *region = vgpu_allocate_host(device, REGION_MANAGED, size);
        break;
    case MEMORY_PINNED:
        *region = vgpu_allocate_host(device, REGION_PINNED, size);
        break;
    default:
        *region = vgpu_allocate(device->gpu, REGION_DEVICE, size, device->call.place);
        device->allocations.device_bytes[vgpu_ordinal(device)] += *region ? size : 0;
    }
    if (!*region)
        return vgpu_stop_out_of_memory(device);
    return cudaSuccess;
}

// A graph's allocation has one address in all of its launches.
cudaError_t vgpu_do_reserve(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const uint64_t size = command->memory.size;
    WELL_FORMED(size > 0);
    TRY(check_size(device, MEMORY_MANAGED, size)); // it takes no room yet
    vgpu_region *region = vgpu_allocate(device->gpu, REGION_DEVICE, size, device->call.place);
    if (!region)
        return vgpu_stop_out_of_memory(device);
    const vgpu_gpu_set granted = command->memory.granted;
    region->granted = vgpu_arena_copy(&device->arena, &granted, 1, sizeof granted);
    region->name = vgpu_text(device, command->memory.name);
    region->is_reserved = true;
    vgpu_release(device->gpu, region, (vgpu_place){0});
    device->reply.values[0] = region->address;
    return cudaSuccess;
}

static void enqueue_free(vgpu_device *device, vgpu_stream *stream, const vgpu_region *region) {
    allocation *freed = allocation_of(device, region);
    freed->free_is_queued = true;
    if (freed->pool)
        vgpu_return_to_pool(device, freed->pool, region->size);
    enqueue_lifetime(device, stream, region->address, true);
}

static cudaError_t allocate_in_graph(vgpu_device *device, const vgpu_command *command,
                                     vgpu_stream *stream) {
    static const vgpu_failure outstanding = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Free what a graph allocates before launching it again: in the graph, in another, or with "
        "cudaFreeAsync. Or instantiate it with cudaGraphInstantiateFlagAutoFreeOnLaunch."};
    vgpu_region *region = vgpu_region_of(device, command->memory.address);
    WELL_FORMED(region && region->is_reserved && region->ordinal == stream->ordinal);
    allocation *found = allocation_of(device, region);
    if (found && !found->free_is_queued) {
        if (!command->memory.frees_first)
            return vgpu_fail(device, &outstanding,
                             "its graph is launched again, but %s has not been freed",
                             vgpu_region_phrase(region).text);
        enqueue_free(device, stream, region);
    }
    if (found) {
        found->free_is_queued = false;
        found->renewals++;
    } else {
        TRY(check_size(device, MEMORY_DEVICE, region->size));
        if (!vgpu_allocate_again(device->gpu, region))
            return vgpu_stop_out_of_memory(device);
        found =
            NEW(allocation, MEMORY_DEVICE, .pool = vgpu_pool_of_graphs(device, region->ordinal));
        vgpu_map_put(&device->allocations.by_region, (uintptr_t)region, found);
        device->allocations.device_bytes[region->ordinal] += region->size;
    }
    vgpu_take_from_pool(device, found->pool, region->size);
    enqueue_lifetime(device, stream, region->address, false);
    return cudaSuccess;
}

// Selects the pool's GPU, which need not be the stream's.
static cudaError_t choose_pool(vgpu_device *device, const vgpu_command *command,
                               const vgpu_stream *stream, vgpu_pool **pool) {
    if (command->memory.pool)
        TRY(vgpu_find_pool(device, command->memory.pool, pool));
    else
        *pool = vgpu_current_pool(device, stream->ordinal);
    vgpu_select_gpu(device, (*pool)->ordinal);
    return vgpu_check_pool_room(device, *pool, command->memory.size);
}

cudaError_t vgpu_do_allocate(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    WELL_FORMED(command->memory.kind < MEMORY_KINDS);
    vgpu_stream *stream = NULL;
    if (command->memory.in_stream)
        TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (stream && device->queue.node_stream)
        return allocate_in_graph(device, command, stream);
    vgpu_pool *pool = NULL;
    if (stream)
        TRY(choose_pool(device, command, stream, &pool));
    if (command->memory.size == 0)
        return cudaSuccess;
    TRY(check_size(device, command->memory.kind, command->memory.size));
    vgpu_region *region;
    TRY(make_region(device, command, &region));
    region->name = vgpu_text(device, command->memory.name);
    vgpu_map_put(&device->allocations.by_region, (uintptr_t)region,
                 NEW(allocation, .kind = command->memory.kind, .flags = command->memory.flags,
                     .pool = pool));
    device->reply.values[0] = region->address;
    if (stream) {
        region->granted = &pool->granted;
        vgpu_take_from_pool(device, pool, region->size);
        enqueue_lifetime(device, stream, region->address, false);
    }
    return cudaSuccess;
}

// Freeing the wrong kind of memory does no harm, but a stale pointer may be another's by now.
static cudaError_t fail_to_free(vgpu_device *device, uint64_t address, vgpu_memory_kind kind) {
    const vgpu_region *region = vgpu_region_of(device, address);
    const allocation *found = allocation_of(device, region);
    vgpu_failure failure = {cudaErrorInvalidValue, SEVERITY_WARNING, KINDS[kind].free_cure};
    if (!region && kind == MEMORY_REGISTERED) {
        failure.code = cudaErrorHostMemoryNotRegistered;
    } else if (region && (!region->bytes || (found && found->free_is_queued))) {
        failure.severity = region->freed_by_reset ? SEVERITY_WARNING : SEVERITY_ERROR;
        failure.cause = "Free each allocation once, and before any cudaDeviceReset.";
    } else if (found && KINDS[found->kind].freed_as == kind) {
        failure.severity = SEVERITY_ERROR;
        failure.cause = "Pass the very pointer that the allocation gave.";
    }
    return vgpu_fail(device, &failure, "its argument %s",
                     vgpu_describe_pointer(device, address).text);
}

static cudaError_t wait_to_free(vgpu_device *device, const vgpu_region *region) {
    if (!allocation_of(device, region))
        return cudaSuccess;
    TRY(vgpu_wait_for_gpus(device, vgpu_gpus_mapping(device, region)));
    vgpu_run_work(device, RUN_ALL); // any GPU's stream may hold a copy of it
    return cudaSuccess;
}

cudaError_t vgpu_do_free(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const uint64_t address = command->memory.address;
    const vgpu_memory_kind kind = command->memory.kind;
    WELL_FORMED(command->memory.kind < MEMORY_KINDS && KINDS[kind].free_cure != NULL);
    vgpu_stream *stream = NULL;
    if (command->memory.in_stream)
        TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (!address)
        return cudaSuccess;
    if (!stream)
        TRY(wait_to_free(device, vgpu_region_holding(device, address, 1)));
    vgpu_region *region = vgpu_region_holding(device, address, 1);
    allocation *found = allocation_of(device, region);
    if (!found || KINDS[found->kind].freed_as != kind || region->address != address ||
        found->free_is_queued)
        return fail_to_free(device, address, kind);
    device->reply.values[0] = region->size;
    if (stream) {
        enqueue_free(device, stream, region);
        return cudaSuccess;
    }
    if (found->pool)
        vgpu_return_to_pool(device, found->pool, region->size);
    release(device, region);
    return cudaSuccess;
}

// Programs use these calls to learn what kind of memory they have, so a failure is a warning.
cudaError_t vgpu_do_describe(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure not_pinned = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Only memory from cudaHostAlloc, cudaMallocHost or cudaHostRegister is pinned."};
    static const vgpu_failure not_managed = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                             "This hint is for memory from cudaMallocManaged."};
    const vgpu_region *region = vgpu_region_holding(device, command->memory.address, 1);
    const allocation *found = allocation_of(device, region);
    const enum cudaMemoryType type = vgpu_memory_type_of(region);
    const uint32_t expected = command->memory.expectation;
    bool as_expected = expected == EXPECT_ANYTHING ||
                       (type == cudaMemoryTypeHost && expected != EXPECT_MANAGED) ||
                       (type == cudaMemoryTypeManaged && expected != EXPECT_PINNED);
    if (!as_expected)
        return vgpu_fail(device, expected == EXPECT_MANAGED ? &not_managed : &not_pinned,
                         "its argument %s",
                         vgpu_describe_pointer(device, command->memory.address).text);
    device->reply.values[0] = type;
    device->reply.values[1] = found ? found->flags : 0;
    device->reply.values[2] = region ? region->ordinal : 0;
    return cudaSuccess;
}

cudaError_t vgpu_do_memory_info(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    (void)command;
    device->reply.values[0] =
        device->profile.memory_bytes - device->allocations.device_bytes[vgpu_ordinal(device)];
    device->reply.values[1] = device->profile.memory_bytes;
    return cudaSuccess;
}

static void each_region(vgpu_device *device, void (*visit)(vgpu_region *region, void *device)) {
    vgpu_each_region(device->gpu, visit, device);
    vgpu_each_host_region(device, visit, device);
}

static void release_unless_static(vgpu_region *region, void *context) {
    vgpu_device *device = context;
    const bool is_heap = region->kind == REGION_HEAP;
    if (region->ordinal != vgpu_ordinal(device) || !(is_heap || allocation_of(device, region)))
        return;
    region->freed_by_reset = true;
    if (is_heap)
        vgpu_release(device->gpu, region, device->call.place);
    else
        release(device, region);
}

void vgpu_free_everything(vgpu_device *device) {
    each_region(device, release_unless_static);
}

static void report_leak(vgpu_region *region, void *device) {
    const allocation *left = allocation_of(device, region);
    vgpu_finding_key key = {
        .kind = FINDING_LEAK, .severity = SEVERITY_WARNING, .places = {region->allocated_at}};
    if (left && !left->free_is_queued)
        key.cause = KINDS[left->kind].leak_cure;
    else if (region->kind == REGION_HEAP)
        key.cause = "What a kernel gets from malloc, a kernel must give to free.";
    if (key.cause)
        vgpu_add_host_finding(device, &key, "The program never freed %s.",
                              vgpu_region_phrase(region).text);
}

void vgpu_report_leaked_memory(vgpu_device *device) {
    each_region(device, report_leak);
}
