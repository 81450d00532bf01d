#include "client/core/launch.h"

#include "client/core/connection.h"
#include "client/graphs/capture.h"

// A <<< >>> is pushed from the program's own line, which spares unwinding past nvcc's stubs.
// They nest, because evaluating a kernel's arguments may launch another.
typedef struct pushed {
    struct pushed *outer;
    vgpu_configuration asked;
    vgpu_place place;
} pushed;

static _Thread_local pushed *innermost;
static _Thread_local vgpu_place popped_at;
static uint64_t epoch = 1;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    CALL();
    innermost =
        NEW(pushed, innermost, {grid, block, shared_bytes, .stream = stream}, vgpu_call_place());
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    static const vgpu_failure unconfigured = {cudaErrorMissingConfiguration, SEVERITY_ERROR,
                                              "Write kernel<<<blocks, threads>>>(arguments)."};
    CALL_NAMED(VGPU_THE_LAUNCH);
    pushed *popped = innermost;
    if (!popped)
        return vgpu_fail(&unconfigured, "a kernel was called like a host function");
    *grid = popped->asked.grid;
    *block = popped->asked.block;
    *shared_bytes = popped->asked.shared_bytes;
    *stream = popped->asked.stream;
    popped_at = popped->place;
    innermost = popped->outer;
    free(popped);
    return cudaSuccess;
}

void vgpu_forget_accepted_launches(void) {
    epoch++;
}

vgpu_configuration vgpu_configuration_of(const cudaLaunchConfig_t *config) {
    vgpu_configuration asked = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                .stream = config->stream};
    for (const cudaLaunchAttribute *each = config->attrs; each < config->attrs + config->numAttrs;
         each++) {
        if (each->id == cudaLaunchAttributeCooperative)
            asked.cooperative = each->val.cooperative;
        if (each->id == cudaLaunchAttributeClusterDimension)
            memcpy(asked.cluster, &each->val.clusterDim, sizeof asked.cluster);
    }
    return asked;
}

vgpu_launch_shape vgpu_shape_of(uint32_t kernel, const vgpu_configuration *asked) {
    return (vgpu_launch_shape){.kernel = kernel,
                               .cooperative = asked->cooperative,
                               .grid = {asked->grid.x, asked->grid.y, asked->grid.z},
                               .block = {asked->block.x, asked->block.y, asked->block.z},
                               .cluster = {asked->cluster[0], asked->cluster[1], asked->cluster[2]},
                               .shared_bytes = asked->shared_bytes};
}

uint8_t *vgpu_pack_arguments(const vgpu_host_kernel *kernel, void **arguments) {
    uint8_t *packed = vgpu_needed(malloc(kernel->parameter_bytes + 1)), *end = packed;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        end = mempcpy(end, arguments[i], kernel->parameter_sizes[i]);
    return packed;
}

static cudaError_t send_launch(vgpu_host_kernel *kernel, const vgpu_command *command,
                               const uint8_t *arguments) {
    const vgpu_accepted_launch wanted = {command->launch, command->stream, epoch};
    if (vgpu_link.latest.may_post && !vgpu_is_any_stream_captured() &&
        memcmp(&wanted, &kernel->accepted, sizeof wanted) == 0) {
        vgpu_post(command, arguments);
        return cudaSuccess;
    }
    TRY(vgpu_ask(command, arguments).status);
    kernel->accepted = wanted;
    return cudaSuccess;
}

cudaError_t vgpu_launch_kernel(const void *host_address, vgpu_configuration asked,
                               void **arguments) {
    CALL_NAMED(VGPU_THE_LAUNCH);
    if (popped_at.file)
        vgpu_set_call_place(popped_at);
    popped_at.file = NULL;
    TRY(vgpu_device_health());
    vgpu_host_kernel *kernel;
    TRY(vgpu_find_host_kernel(host_address, &kernel));
    REQUIRE(arguments != NULL || kernel->parameter_count == 0);

    vgpu_command command = vgpu_stream_command(COMMAND_LAUNCH, asked.stream);
    command.launch = vgpu_shape_of(kernel->number, &asked);
    command.payload_size = kernel->parameter_bytes;
    uint8_t *packed = vgpu_pack_arguments(kernel, arguments);
    cudaError_t status = send_launch(kernel, &command, packed);
    free(packed);
    return status;
}
