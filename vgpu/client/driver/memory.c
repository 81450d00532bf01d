// Allocating, freeing and asking about memory. A CUdeviceptr is passed as a pointer is.
#include "client/driver/driver.h"
#include "client/report/process.h"

// Unlike the runtime, the driver refuses to allocate nothing.
static cudaError_t check_not_empty(size_t size) {
    REQUIRE(size > 0);
    return cudaSuccess;
}

static cudaError_t allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height,
                                 unsigned element_size) {
    REQUIRE(element_size == 4 || element_size == 8 || element_size == 16);
    REQUIRE(width > 0 && height > 0);
    return cudaMallocPitch(pointer, pitch, width, height);
}

DRIVER_CALL(cuMemAlloc_v2, NEEDS_CONTEXT, (void **pointer, size_t size),
            THEN(check_not_empty(size), cudaMalloc(pointer, size)))
DRIVER_CALL(cuMemAllocPitch_v2, NEEDS_CONTEXT,
            (void **pointer, size_t *pitch, size_t width, size_t height, unsigned element_size),
            allocate_rows(pointer, pitch, width, height, element_size))
DRIVER_CALL(cuMemAllocManaged, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
            THEN(check_not_empty(size), cudaMallocManaged(pointer, size, flags)))
DRIVER_CALL(cuMemFree_v2, NEEDS_CONTEXT, (void *pointer), cudaFree(pointer))
DRIVER_CALL(cuMemGetInfo_v2, NEEDS_CONTEXT, (size_t * available, size_t *total),
            cudaMemGetInfo(available, total))
ORDERED_CALL(cuMemAllocAsync, _ptsz, (void **pointer, size_t size, cudaStream_t stream),
             cudaMallocAsync(pointer, size, OR_DEFAULT(stream)))
ORDERED_CALL(cuMemFreeAsync, _ptsz, (void *pointer, cudaStream_t stream),
             cudaFreeAsync(pointer, OR_DEFAULT(stream)))

DRIVER_CALL(cuMemAllocHost_v2, NEEDS_CONTEXT, (void **pointer, size_t size),
            cudaMallocHost(pointer, size))
DRIVER_CALL(cuMemHostAlloc, NEEDS_CONTEXT, (void **pointer, size_t size, unsigned flags),
            cudaHostAlloc(pointer, size, flags))
DRIVER_CALL(cuMemFreeHost, NEEDS_CONTEXT, (void *pointer), cudaFreeHost(pointer))
DRIVER_CALL(cuMemHostRegister_v2, NEEDS_CONTEXT, (void *pointer, size_t size, unsigned flags),
            cudaHostRegister(pointer, size, flags))
DRIVER_ALIAS(cuMemHostRegister_v2, cuMemHostRegister)
DRIVER_CALL(cuMemHostUnregister, NEEDS_CONTEXT, (void *pointer), cudaHostUnregister(pointer))
DRIVER_CALL(cuMemHostGetDevicePointer_v2, NEEDS_CONTEXT,
            (void **on_device, void *on_host, unsigned flags),
            cudaHostGetDevicePointer(on_device, on_host, flags))
DRIVER_CALL(cuMemHostGetFlags, NEEDS_CONTEXT, (unsigned *flags, void *pointer),
            cudaHostGetFlags(flags, pointer))

// Hints, which change no result. Their later arguments are not read.
DRIVER_CALL(cuMemAdvise, NEEDS_CONTEXT, (void *pointer),
            vgpu_request_description(pointer, EXPECT_MANAGED).status)
DRIVER_ALIAS(cuMemAdvise, cuMemAdvise_v2)
ORDERED_CALL(cuMemPrefetchAsync, _ptsz, (void *pointer),
             vgpu_request_description(pointer, EXPECT_MANAGED).status)
ORDERED_CALL(cuMemPrefetchAsync_v2, _ptsz, (void *pointer),
             vgpu_request_description(pointer, EXPECT_MANAGED).status)
ORDERED_CALL(cuStreamAttachMemAsync, _ptsz,
             (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
             cudaStreamAttachMemAsync(OR_DEFAULT(stream), pointer, size, flags))

typedef struct {
    uint64_t address;
    enum cudaMemoryType type;
    int device;
    vgpu_range allocation; // empty for memory that the device does not know
} pointer_facts;

static pointer_facts describe(const void *pointer) {
    const vgpu_reply kind = vgpu_request_description(pointer, EXPECT_ANYTHING);
    vgpu_command command = vgpu_new_command(COMMAND_FIND_ALLOCATION);
    command.number = (uintptr_t)pointer;
    const vgpu_reply range = vgpu_ask(&command, NULL);
    return (pointer_facts){(uintptr_t)pointer,
                           kind.values[0],
                           range.values[0] ? (int)kind.values[2] : cudaInvalidDeviceId,
                           {range.values[0], range.values[1]}};
}

// Programs use these calls to learn what kind of memory they have, so a failure is a warning.
static cudaError_t fail_for_kind(cudaError_t code, const char *what) {
    const vgpu_failure failure = {code, SEVERITY_WARNING,
                                  "cuPointerGetAttributes accepts any pointer without failing."};
    return vgpu_fail(&failure, "the pointer is not to %s", what);
}

static cudaError_t get_range(uint64_t *start, size_t *size, const void *pointer) {
    const vgpu_range allocation = describe(pointer).allocation;
    if (!allocation.address)
        return fail_for_kind(cudaErrorSymbolNotFound, "memory that CUDA knows");
    if (start)
        *start = allocation.address;
    if (size)
        *size = allocation.size;
    return cudaSuccess;
}

static vgpu_context *context_of(const pointer_facts *facts) {
    if (!facts->allocation.address)
        return NULL;
    return vgpu_owner_of(facts->allocation.address) ?: vgpu_primary_context(facts->device);
}

static cudaError_t write_attribute(void *value, CUpointer_attribute attribute,
                                   const pointer_facts *facts) {
    REQUIRE(value != NULL);
    const bool is_known = facts->allocation.address != 0;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(vgpu_context **)value = context_of(facts);
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)value =
            facts->type == cudaMemoryTypeManaged ? cudaMemoryTypeDevice : facts->type;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(uint64_t *)value = is_known ? facts->address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        *(uint64_t *)value = facts->type == cudaMemoryTypeDevice ? 0 : facts->address;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)value = facts->type == cudaMemoryTypeManaged;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)value = facts->device;
        break;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: // addresses are not given out again soon
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(uint64_t *)value = facts->allocation.address;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)value = facts->allocation.size;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPED:
        *(unsigned *)value = is_known;
        break;
    default:
        vgpu_stop_unsupported("that attribute of a pointer");
    }
    return cudaSuccess;
}

static cudaError_t get_attribute(void *value, CUpointer_attribute attribute, const void *pointer) {
    const pointer_facts facts = describe(pointer);
    if (!facts.allocation.address)
        return fail_for_kind(cudaErrorInvalidValue, "memory that CUDA knows");
    if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && facts.type == cudaMemoryTypeDevice)
        return fail_for_kind(cudaErrorInvalidValue, "memory that the host can reach");
    return write_attribute(value, attribute, &facts);
}

static cudaError_t get_attributes(unsigned count, const CUpointer_attribute *attributes,
                                  void **values, const void *pointer) {
    REQUIRE(attributes != NULL && values != NULL);
    const pointer_facts facts = describe(pointer);
    for (unsigned i = 0; i < count; i++)
        TRY(write_attribute(values[i], attributes[i], &facts));
    return cudaSuccess;
}

DRIVER_CALL(cuMemGetAddressRange_v2, NEEDS_CONTEXT, (uint64_t * start, size_t *size, void *pointer),
            get_range(start, size, pointer))
DRIVER_CALL(cuPointerGetAttribute, NEEDS_INIT,
            (void *value, CUpointer_attribute attribute, void *pointer),
            get_attribute(value, attribute, pointer))
DRIVER_CALL(cuPointerGetAttributes, NEEDS_INIT,
            (unsigned count, CUpointer_attribute *attributes, void **values, void *pointer),
            get_attributes(count, attributes, values, pointer))
