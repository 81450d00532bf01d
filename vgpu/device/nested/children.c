// Launches from kernels. For <<< >>>, nvcc asks for a buffer, stores the arguments there, and then
// launches it.
#include <inttypes.h>

#include "check/ancestry.h"
#include "check/phrases.h"
#include "device/nested/calls.h"
#include "device/peers.h"
#include "exec/access.h"

enum { LARGEST_PARAMETER_BUFFER = 32768 };

typedef struct {
    vgpu_region *region;
    uint64_t function; // its address
    vgpu_launch_shape shape;
} parameter_buffer;

static vgpu_kernel *kernel_at(const vgpu_kernel_call *call, uint64_t address) {
    return vgpu_kernel_numbered(call->warp->block->launch->kernel->module,
                                address - FUNCTION_WINDOW);
}

cudaError_t vgpu_find_child_function(const vgpu_kernel_call *call, uint64_t address,
                                     vgpu_function *function) {
    static const vgpu_failure no_kernel = {
        cudaErrorInvalidDeviceFunction, SEVERITY_ERROR,
        "A pointer to a __global__ function can be used in a kernel only if device code took it."};
    vgpu_kernel *kernel = kernel_at(call, address);
    if (!kernel) {
        vgpu_fail(call->device, &no_kernel, "the function is not a kernel");
        return no_kernel.code;
    }
    *function = vgpu_function_of(call->device, kernel);
    return cudaSuccess;
}

static parameter_buffer *new_buffer(const vgpu_kernel_call *call, uint64_t size) {
    vgpu_region *region =
        vgpu_allocate(call->device->gpu, REGION_PARAMETERS, size, (vgpu_place){0});
    if (!region)
        return NULL;
    parameter_buffer *buffer = NEW(parameter_buffer, .region = region);
    vgpu_map_put(&call->family->running->parameter_buffers, region->address, buffer);
    return buffer;
}

static void release_region(void *buffer, void *gpu) {
    vgpu_release(gpu, ((parameter_buffer *)buffer)->region, (vgpu_place){0});
}

void vgpu_free_parameter_buffers(vgpu_device *device, vgpu_member *member) {
    vgpu_map_each(&member->parameter_buffers, release_region, device->gpu);
    vgpu_map_clear(&member->parameter_buffers);
}

// The grid, the block and the bytes of shared memory are the arguments from `first` on.
static vgpu_launch_shape read_shape(const vgpu_kernel_call *call, uint32_t first) {
    vgpu_launch_shape shape = {.shared_bytes = vgpu_argument(call, first + 2)};
    vgpu_read_argument(call, first, shape.grid, sizeof shape.grid);
    vgpu_read_argument(call, first + 1, shape.block, sizeof shape.block);
    return shape;
}

// (alignment, size)
uint64_t vgpu_get_parameter_buffer(const vgpu_kernel_call *call) {
    const uint64_t size = vgpu_argument(call, 1);
    const parameter_buffer *buffer =
        size <= LARGEST_PARAMETER_BUFFER ? new_buffer(call, size) : NULL;
    return buffer ? buffer->region->address : 0;
}

// (function, grid, block, shared bytes). What is wrong with them is reported at the launch.
uint64_t vgpu_configure_child(const vgpu_kernel_call *call) {
    const vgpu_kernel *kernel = kernel_at(call, vgpu_argument(call, 0));
    parameter_buffer *buffer =
        new_buffer(call, kernel ? kernel->parameter_bytes : LARGEST_PARAMETER_BUFFER);
    if (!buffer)
        return 0;
    buffer->function = vgpu_argument(call, 0);
    buffer->shape = read_shape(call, 1);
    return buffer->region->address;
}

static void check_pointer(const vgpu_kernel_call *call, const char *child, uint64_t address) {
    static const char CAUSE[] =
        "A child cannot reach its parent's shared or local memory. Pass the value itself, or keep "
        "the data in global memory: from cudaMalloc, or a __device__ variable.";
    const bool is_shared = in_window(address, SHARED_WINDOW);
    if ((!is_shared && !is_local(address)) || !vgpu_bytes_at(call->warp, call->lane, address, 0))
        return;
    const vgpu_phrase memory = is_shared
                                   ? vgpu_region_phrase(shared_array_near(call->warp, address))
                                   : vgpu_phrase_of("a local variable");
    const vgpu_finding_key key = {
        FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, CAUSE, {call->device->call.place}};
    vgpu_add_finding(call->device->checks, &key, 1, "In %s, %s passes %s a pointer to %s.",
                     call->warp->block->launch->kernel->facts.name,
                     vgpu_lane_phrase(call->warp, call->lane).text, child, memory.text);
}

// Whether a launch finds room depends on how quickly earlier ones complete, unless they cannot.
static cudaError_t check_room(const vgpu_kernel_call *call) {
    static const char CAUSE[] =
        "Before the first launch, call cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, "
        "count) on the host, or launch fewer and larger children.";
    static const vgpu_failure full = {cudaErrorLaunchPendingCountExceeded, SEVERITY_ERROR, CAUSE};
    vgpu_device *device = call->device;
    const uint64_t room =
        device->limits[vgpu_ordinal(device)][cudaLimitDevRuntimePendingLaunchCount];
    if (call->family->running->open_tails >= room)
        return vgpu_fail(device, &full, "%" PRIu64 " launches are pending already", room);
    if (call->family->may_be_pending < room)
        return cudaSuccess;
    const vgpu_finding_key key = {FINDING_API, SEVERITY_WARNING, CAUSE, {device->call.place}};
    vgpu_add_finding(device->checks, &key, 1,
                     "In %s, this launch may find %" PRIu64 " others pending, which is the limit. "
                     "On a card it then fails, or hangs.",
                     call->warp->block->launch->kernel->facts.name, room);
    return cudaSuccess;
}

cudaError_t vgpu_queue_child(const vgpu_kernel_call *call, const vgpu_grid *grid,
                             const uint8_t *parameters, uint64_t stream) {
    const vgpu_kernel *kernel = grid->kernel;
    vgpu_member *child;
    TRY(check_room(call));
    TRY(vgpu_append_child(call, stream, kernel->parameter_bytes, &child));
    uint8_t *end = child->arguments;
    for (uint32_t i = 0; parameters && i < kernel->facts.parameter_count; i++) {
        const vgpu_extent parameter = kernel->main->variables[i];
        end = mempcpy(end, parameters + parameter.offset, parameter.size);
        for (uint32_t at = 0; at + sizeof(uint64_t) <= parameter.size; at += sizeof(uint64_t)) {
            uint64_t word;
            memcpy(&word, parameters + parameter.offset + at, sizeof word);
            check_pointer(call, kernel->facts.name, word);
        }
    }
    child->grid = *grid;
    child->grid.request.arguments = child->arguments;
    child->place = call->device->call.place;
    vgpu_add_launching_thread(&child->before, call->warp, call->lane);
    vgpu_add_child(call->family, child);
    return cudaSuccess;
}

// The buffer may have no region if the kernel has no parameters.
static cudaError_t launch(const vgpu_kernel_call *call, const parameter_buffer *buffer,
                          uint64_t stream) {
    static const vgpu_failure too_short = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Get it from cudaGetParameterBuffer, for each launch."};
    vgpu_device *device = call->device;
    vgpu_function function;
    vgpu_launch_request request;
    device->call.name = "The launch";
    TRY(vgpu_find_child_function(call, buffer->function, &function));
    const uint32_t count = function.facts->parameter_count;
    const vgpu_extent last = count ? function.kernel->main->variables[count - 1] : (vgpu_extent){0};
    if (count && (!buffer->region || buffer->region->size < last.offset + last.size))
        return vgpu_fail(device, &too_short, "the buffer does not hold the parameters of `%s`",
                         function.facts->name);
    device->call.failure_code = cudaErrorInvalidConfiguration;
    TRY(vgpu_plan_launch(device, &function, &buffer->shape, &request));
    device->call.failure_code = cudaSuccess;
    return vgpu_queue_child(call, &(vgpu_grid){function.kernel, .request = request},
                            count ? buffer->region->bytes : NULL, stream);
}

// The buffer is used up, whether or not the launch succeeds.
static parameter_buffer take_buffer(const vgpu_kernel_call *call, uint64_t address) {
    vgpu_map *buffers = &call->family->running->parameter_buffers;
    parameter_buffer *known = vgpu_map_get(buffers, address), taken = {0};
    if (known) {
        taken = *known;
        vgpu_map_remove(buffers, address);
        free(known);
    }
    return taken;
}

static cudaError_t launch_and_release(const vgpu_kernel_call *call, parameter_buffer *buffer,
                                      uint64_t stream) {
    const cudaError_t status = launch(call, buffer, stream);
    if (buffer->region)
        release_region(buffer, call->device->gpu);
    return status;
}

// (buffer, stream)
cudaError_t vgpu_launch_configured_child(const vgpu_kernel_call *call) {
    parameter_buffer buffer = take_buffer(call, vgpu_argument(call, 0));
    return launch_and_release(call, &buffer, vgpu_argument(call, 1));
}

// (function, buffer, grid, block, shared bytes, stream)
cudaError_t vgpu_launch_child(const vgpu_kernel_call *call) {
    parameter_buffer buffer = take_buffer(call, vgpu_argument(call, 1));
    buffer.function = vgpu_argument(call, 0);
    buffer.shape = read_shape(call, 2);
    return launch_and_release(call, &buffer, vgpu_argument(call, 5));
}
