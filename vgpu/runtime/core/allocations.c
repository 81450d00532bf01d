#include "runtime/core/allocations.h"

#include "runtime/core/limits.h"
#include "runtime/core/map.h"
#include "runtime/core/pointers.h"
#include "runtime/report/process.h"
#include "runtime/report/source.h"

static const struct {
    const char *leak_cure;
    const char *free_cure;
} origins[] = {
    [BY_MALLOC] = {"Call cudaFree for each allocation when it is no longer needed.",
                   "cudaFree is for memory from cudaMalloc and cudaMallocManaged. Use free for "
                   "memory from malloc or wbImport, and cudaFreeHost for pinned memory."},
    [BY_HOST_ALLOC] = {"Call cudaFreeHost for pinned memory when it is no longer needed.",
                       "cudaFreeHost is for memory from cudaMallocHost and cudaHostAlloc. Use "
                       "free for memory from malloc or wbImport, and cudaFree for device memory."},
    [BY_HOST_REGISTER] = {NULL, "Pass the pointer that was given to cudaHostRegister, once."},
};

static vgpu_map allocations; // by region
static size_t device_bytes;
static bool was_reset;

static void remember(vgpu_region *region, vgpu_origin origin, unsigned flags) {
    vgpu_map_put(&allocations, (uintptr_t)region, NEW(vgpu_allocation, region, origin, flags));
}

static cudaError_t fail_to_provide(size_t size) {
    static const vgpu_failure absurd = {
        cudaErrorMemoryAllocation, SEVERITY_ERROR,
        "Such a size usually comes from a variable that was never set, or from an int that "
        "overflowed or went negative."};
    static const vgpu_failure exhausted = {cudaErrorMemoryAllocation, SEVERITY_WARNING,
                                           "Free what is no longer needed, above all in loops."};
    if (size > VGPU_MEMORY_BYTES)
        return vgpu_fail(&absurd, "it asks for %zd bytes, and the device has %zu", size,
                         VGPU_MEMORY_BYTES);
    return vgpu_fail(&exhausted, "it asks for %zu bytes, with %zu in use", size, device_bytes);
}

cudaError_t vgpu_provide(void **pointer, vgpu_region_kind kind, size_t size, unsigned flags) {
    REQUIRE(pointer != NULL);
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    size_t room = VGPU_MEMORY_BYTES - (kind == REGION_DEVICE ? device_bytes : 0);
    if (size > room)
        return fail_to_provide(size);
    // A card would have this memory, so it is not the program's failure if the host has not.
    vgpu_region *region = vgpu_allocate_any(kind, NULL, size, vgpu_call_place());
    if (!region)
        vgpu_stop_unsupported("a program this large in the memory that it has");
    region->name = vgpu_allocated_name(region->allocated_at);
    remember(region, kind == REGION_PINNED ? BY_HOST_ALLOC : BY_MALLOC, flags);
    device_bytes += kind == REGION_DEVICE ? size : 0;
    *pointer = (void *)region->address;
    return cudaSuccess;
}

cudaError_t vgpu_register_host(void *bytes, size_t size, unsigned flags) {
    static const vgpu_failure twice = {cudaErrorHostMemoryAlreadyRegistered, SEVERITY_WARNING,
                                       "Register ordinary host memory, and only once."};
    if (vgpu_region_of(bytes) || vgpu_region_of((char *)bytes + size - 1))
        return vgpu_fail(&twice, "the device can already address this memory");
    remember(vgpu_needed(vgpu_allocate_any(REGION_PINNED, bytes, size, vgpu_call_place())),
             BY_HOST_REGISTER, flags);
    return cudaSuccess;
}

const vgpu_allocation *vgpu_find_allocation(const void *pointer) {
    return vgpu_map_get(&allocations, (uintptr_t)vgpu_live_region_of(pointer));
}

// Freeing the wrong kind of memory does no harm, but a stale pointer may be another's by now.
static cudaError_t fail_to_take_back(void *pointer, vgpu_origin origin) {
    const vgpu_region *region = vgpu_region_of(pointer);
    const vgpu_allocation *allocation = vgpu_find_allocation(pointer);
    vgpu_failure failure = {cudaErrorInvalidValue, SEVERITY_WARNING, origins[origin].free_cure};
    if (!region && origin == BY_HOST_REGISTER) {
        failure.code = cudaErrorHostMemoryNotRegistered;
    } else if (region && !region->bytes) {
        failure.severity = was_reset ? SEVERITY_WARNING : SEVERITY_ERROR;
        failure.cause = "Free each allocation once, and before any cudaDeviceReset.";
    } else if (allocation && allocation->origin == origin) {
        failure.severity = SEVERITY_ERROR;
        failure.cause = "Pass the very pointer that the allocation gave.";
    }
    return vgpu_fail(&failure, "its argument %s", vgpu_describe_pointer(pointer).text);
}

cudaError_t vgpu_take_back(void *pointer, vgpu_origin origin) {
    vgpu_region *region = vgpu_live_region_of(pointer);
    vgpu_allocation *allocation = vgpu_map_get(&allocations, (uintptr_t)region);
    if (!allocation || allocation->origin != origin || region->address != (uintptr_t)pointer)
        return fail_to_take_back(pointer, origin);
    device_bytes -= region->kind == REGION_DEVICE ? region->size : 0;
    vgpu_map_remove(&allocations, (uintptr_t)region);
    free(allocation);
    vgpu_release_any(region, vgpu_call_place());
    return cudaSuccess;
}

size_t vgpu_device_bytes_in_use(void) {
    return device_bytes;
}

static void release_unless_static(vgpu_region *region, void *unused) {
    (void)unused;
    if (region->kind == REGION_HEAP || vgpu_map_get(&allocations, (uintptr_t)region))
        vgpu_release_any(region, vgpu_call_place());
}

void vgpu_take_back_everything(void) {
    vgpu_each_region_anywhere(release_unless_static, NULL);
    vgpu_map_clear(&allocations);
    device_bytes = 0;
    was_reset = true;
}

static void report_leak(vgpu_region *region, void *unused) {
    (void)unused;
    const vgpu_allocation *allocation = vgpu_map_get(&allocations, (uintptr_t)region);
    vgpu_finding_key key = {FINDING_LEAK, SEVERITY_WARNING, NULL, {region->allocated_at}};
    if (allocation)
        key.cause = origins[allocation->origin].leak_cure;
    else if (region->kind == REGION_HEAP)
        key.cause = "What a kernel gets from malloc, a kernel must give to free.";
    if (key.cause && !vgpu_count_repeat(vgpu_the_checks, &key, 1))
        vgpu_add_finding(vgpu_the_checks, &key, 1, "The program never freed %s.",
                         vgpu_region_phrase(region).text);
}

void vgpu_report_leaked_memory(void) {
    vgpu_each_region_anywhere(report_leak, NULL);
}
