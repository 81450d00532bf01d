// Hands each call to its function and keeps each thread's last error. The calls that only answer a
// question, or use the heap, are here too.
#include "device/nested/calls.h"

#include <inttypes.h>

#include "check/phrases.h"
#include "check/unwritten.h"
#include "device/peers.h"
#include "device/settings.h"
#include "exec/access.h"
#include "protocol/attributes.h"

// What cudaRuntimeGetVersion gives in a kernel, as measured with CUDA 13.0.
enum { DEVICE_RUNTIME_VERSION = 6000 };

cudaError_t vgpu_put_result(const vgpu_kernel_call *call, const void *value, size_t size) {
    static const vgpu_failure nowhere = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                         "Pass the address of a variable for the result."};
    vgpu_gpu *gpu = call->device->gpu;
    const uint64_t address = vgpu_argument(call, 0);
    uint8_t *bytes = vgpu_bytes_at(call->warp, call->lane, address, size);
    if (!bytes)
        return vgpu_fail(call->device, &nowhere, "its first argument points at no memory");
    if (!is_local(address)) {
        vgpu_region *region = in_window(address, SHARED_WINDOW)
                                  ? shared_array_near(call->warp, address)
                                  : vgpu_region_near(gpu, address);
        if (address < DEVICE_WINDOW)
            gpu->hooks.before_host_access(gpu->hooks.context, region, address - region->address,
                                          size, true);
        vgpu_mark_range_written(region, address - region->address, size);
    }
    memcpy(bytes, value, size);
    return cudaSuccess;
}

static cudaError_t put_int(const vgpu_kernel_call *call, int value) {
    return vgpu_put_result(call, &value, sizeof value);
}

uint64_t vgpu_thread_key(const vgpu_kernel_call *call) {
    const uint64_t warp = call->warp->block->index * MOST_WARPS + call->warp->index;
    return 1ULL << 63 | (warp * LANES + call->lane);
}

static void set_last_error(const vgpu_kernel_call *call, cudaError_t error) {
    vgpu_map *errors = &call->family->running->errors;
    cudaError_t *last = vgpu_map_get(errors, vgpu_thread_key(call));
    if (last)
        *last = error;
    else if (error != cudaSuccess)
        vgpu_map_put(errors, vgpu_thread_key(call), vgpu_clone(&error, sizeof error));
}

static uint64_t peek_at_last_error(const vgpu_kernel_call *call) {
    const cudaError_t *last = vgpu_map_get(&call->family->running->errors, vgpu_thread_key(call));
    return last ? *last : cudaSuccess;
}

static uint64_t get_last_error(const vgpu_kernel_call *call) {
    const uint64_t last = peek_at_last_error(call);
    set_last_error(call, cudaSuccess);
    return last;
}

// The address of a copy that kernels can read. There is one for each text on each GPU.
static uint64_t text_on_device(vgpu_device *device, const char *text) {
    vgpu_map *texts = &device->code.texts_for_kernels[vgpu_ordinal(device)];
    const uint64_t *known = vgpu_map_get(texts, (uintptr_t)text);
    if (known)
        return *known;
    vgpu_region *copy =
        vgpu_needed(vgpu_allocate(device->gpu, REGION_CONSTANT, strlen(text) + 1, (vgpu_place){0}));
    memcpy(copy->bytes, text, copy->size);
    vgpu_map_put(texts, (uintptr_t)text, vgpu_clone(&copy->address, sizeof copy->address));
    return copy->address;
}

static uint64_t get_error_string(const vgpu_kernel_call *call) {
    return text_on_device(call->device, vgpu_error_text(vgpu_argument(call, 0)));
}

static uint64_t get_error_name(const vgpu_kernel_call *call) {
    return text_on_device(call->device, vgpu_error_name(vgpu_argument(call, 0)));
}

static cudaError_t allocate(const vgpu_kernel_call *call) {
    static const vgpu_failure nothing = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "In a kernel, skip the call when there is nothing to hold."};
    static const vgpu_failure full = {
        cudaErrorMemoryAllocation, SEVERITY_WARNING,
        "In a kernel, cudaMalloc takes from the same small heap as malloc. Raise it on the host, "
        "with cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes)."};
    const uint64_t size = vgpu_argument(call, 1);
    if (size == 0)
        return vgpu_fail(call->device, &nothing, "the size is 0");
    const uint64_t address = vgpu_take_from_heap(call->warp, call->instruction, call->lane, size);
    if (!address)
        return vgpu_fail(call->device, &full, "the heap has no room for %" PRIu64 " bytes", size);
    return vgpu_put_result(call, &address, sizeof address);
}

static cudaError_t release(const vgpu_kernel_call *call) {
    const bool was_valid =
        vgpu_return_to_heap(call->warp, call->instruction, call->lane, vgpu_argument(call, 0));
    return was_valid ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t get_device(const vgpu_kernel_call *call) {
    return put_int(call, (int)vgpu_ordinal(call->device));
}

static cudaError_t get_device_count(const vgpu_kernel_call *call) {
    return put_int(call, (int)call->device->gpu_count);
}

static cudaError_t get_attribute(const vgpu_kernel_call *call) {
    static const vgpu_failure no_device = {cudaErrorInvalidDevice, SEVERITY_WARNING,
                                           "Pass the number that cudaGetDevice gives."};
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaDeviceAttr, and then the device's number."};
    const int attribute = (int)vgpu_argument(call, 1), ordinal = (int)vgpu_argument(call, 2);
    int value;
    if ((uint32_t)ordinal >= call->device->gpu_count)
        return vgpu_fail(call->device, &no_device, "there is no device %d", ordinal);
    if (!vgpu_device_attribute(&call->device->profile, ordinal, attribute, &value))
        return vgpu_fail(call->device, &unknown, "there is no attribute number %d", attribute);
    return put_int(call, value);
}

static cudaError_t get_limit(const vgpu_kernel_call *call) {
    vgpu_device *device = call->device;
    const uint64_t limit = vgpu_argument(call, 1);
    TRY(vgpu_check_limit(device, limit));
    return vgpu_put_result(call, &device->limits[vgpu_ordinal(device)][limit], sizeof(size_t));
}

// The host's preference is a hint, which the device is not told.
static cudaError_t get_cache_config(const vgpu_kernel_call *call) {
    return put_int(call, cudaFuncCachePreferNone);
}

static cudaError_t get_bank_size(const vgpu_kernel_call *call) {
    enum { FOUR_BYTES = 1 }; // cudaSharedMemBankSizeFourByte, which is deprecated
    return put_int(call, FOUR_BYTES);
}

static cudaError_t get_version(const vgpu_kernel_call *call) {
    return put_int(call, DEVICE_RUNTIME_VERSION);
}

// Only the members that every toolkit has are stored.
static cudaError_t get_function_attributes(const vgpu_kernel_call *call) {
    vgpu_function function;
    TRY(vgpu_find_child_function(call, vgpu_argument(call, 1), &function));
    const vgpu_kernel_attributes known = vgpu_attributes_of(&call->device->profile, &function);
    const struct cudaFuncAttributes attributes = {
        .sharedSizeBytes = known.shared_bytes,
        .constSizeBytes = known.constant_bytes,
        .localSizeBytes = known.local_bytes,
        .maxThreadsPerBlock = known.max_threads,
        .numRegs = known.registers,
        .ptxVersion = known.ptx_target,
        .binaryVersion = vgpu_capability(&call->device->profile),
        .maxDynamicSharedSizeBytes = known.max_dynamic_shared_bytes,
        .preferredShmemCarveout = known.preferred_carveout};
    return vgpu_put_result(call, &attributes,
                           offsetof(struct cudaFuncAttributes, preferredShmemCarveout) +
                               sizeof(int));
}

static cudaError_t get_occupancy(const vgpu_kernel_call *call) {
    static const vgpu_failure empty = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "The third argument is the number of threads in a block."};
    vgpu_function function;
    TRY(vgpu_find_child_function(call, vgpu_argument(call, 1), &function));
    const int threads = (int)vgpu_argument(call, 2);
    if (threads <= 0)
        return vgpu_fail(call->device, &empty, "a block cannot have %d threads", threads);
    return put_int(call, vgpu_resident_blocks(&call->device->profile, &function, threads,
                                              vgpu_argument(call, 3)));
}

// A function has either a status, which can become the thread's last error, or another result.
static const struct {
    const char *name; // as the source spells it
    vgpu_runtime_function *with_status;
    uint64_t (*with_result)(const vgpu_kernel_call *call);
} FUNCTIONS[] = {
    {"cudaGetParameterBufferV2", .with_result = vgpu_configure_child},
    {"cudaLaunchDeviceV2", .with_status = vgpu_launch_configured_child},
    {"cudaGetLastError", .with_result = get_last_error},
    {"cudaPeekAtLastError", .with_result = peek_at_last_error},
    {"cudaStreamCreateWithFlags", .with_status = vgpu_create_device_stream},
    {"cudaStreamDestroy", .with_status = vgpu_destroy_device_stream},
    {"cudaStreamWaitEvent", .with_status = vgpu_follow_device_event},
    {"cudaEventCreateWithFlags", .with_status = vgpu_create_device_event},
    {"cudaEventRecord", .with_status = vgpu_record_device_event},
    {"cudaEventRecordWithFlags", .with_status = vgpu_record_device_event},
    {"cudaEventDestroy", .with_status = vgpu_destroy_device_event},
    {"cudaGetParameterBuffer", .with_result = vgpu_get_parameter_buffer},
    {"cudaLaunchDevice", .with_status = vgpu_launch_child},
    {"cudaMalloc", .with_status = allocate},
    {"cudaFree", .with_status = release},
    {"cudaMemcpyAsync", .with_status = vgpu_copy_in_kernel},
    {"cudaMemcpy2DAsync", .with_status = vgpu_copy_2d_in_kernel},
    {"cudaMemcpy3DAsync", .with_status = vgpu_copy_3d_in_kernel},
    {"cudaMemsetAsync", .with_status = vgpu_fill_in_kernel},
    {"cudaMemset2DAsync", .with_status = vgpu_fill_2d_in_kernel},
    {"cudaMemset3DAsync", .with_status = vgpu_fill_3d_in_kernel},
    {"cudaGetErrorString", .with_result = get_error_string},
    {"cudaGetErrorName", .with_result = get_error_name},
    {"cudaGetDevice", .with_status = get_device},
    {"cudaGetDeviceCount", .with_status = get_device_count},
    {"cudaDeviceGetAttribute", .with_status = get_attribute},
    {"cudaDeviceGetLimit", .with_status = get_limit},
    {"cudaDeviceGetCacheConfig", .with_status = get_cache_config},
    {"cudaDeviceGetSharedMemConfig", .with_status = get_bank_size},
    {"cudaRuntimeGetVersion", .with_status = get_version},
    {"cudaFuncGetAttributes", .with_status = get_function_attributes},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", .with_status = get_occupancy},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", .with_status = get_occupancy},
};

bool vgpu_serve_kernel_call(void *context, vgpu_warp *warp, const vgpu_instruction *instruction,
                            uint32_t lane) {
    vgpu_device *device = context;
    const char *name = instruction->call->runtime_function;
    const size_t length = strcspn(name, "_");
    const vgpu_kernel_call call = {device, vgpu_running_family(device),        warp, instruction,
                                   lane,   strcmp(name + length, "_ptsz") == 0};
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        const char *known = FUNCTIONS[i].name + strlen("cuda");
        if (strncmp(known, name, length) != 0 || known[length] != '\0')
            continue;
        const vgpu_api_call outer = device->call;
        device->call = (vgpu_api_call){.name = FUNCTIONS[i].name,
                                       .place = vgpu_blamed_place(warp, lane, instruction)};
        const uint64_t result = FUNCTIONS[i].with_status ? FUNCTIONS[i].with_status(&call)
                                                         : FUNCTIONS[i].with_result(&call);
        if (FUNCTIONS[i].with_status && result != cudaSuccess)
            set_last_error(&call, result);
        vgpu_set_call_result(warp, instruction, lane, result);
        device->call = outer;
        return true;
    }
    return false;
}

void vgpu_forget_handles_of(vgpu_device *device, vgpu_member *member) {
    vgpu_free_parameter_buffers(device, member);
    vgpu_map_clear(&member->streams);
    vgpu_map_clear(&member->events);
    vgpu_map_clear(&member->errors);
}
