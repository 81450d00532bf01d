#include <sys/param.h>

#include "base/numbers.h"
#include "device/client.h"
#include "device/clusters.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/pointers.h"

enum { USUAL_REGISTERS = 32, MOST_REGISTERS = 255 };

// Each quarter of a multiprocessor has its own registers, and hands them to warps in batches.
enum { QUARTERS = 4, REGISTER_BATCH = 256 };

cudaError_t vgpu_do_load_module(vgpu_device *device, const vgpu_command *command,
                                const void *payload) {
    vgpu_code *code = &device->code;
    WELL_FORMED(command->number <= code->module_count);
    const vgpu_module *sibling = command->number ? code->modules[command->number - 1] : NULL;
    size_t length = command->payload_size;
    char *completed = vgpu_define_conditional_setter(payload, &length);
    vgpu_module *module = vgpu_load_module(device->gpu, completed ?: payload, length, sibling);
    free(completed);
    if (!module)
        return vgpu_stop_unsupported(device, vgpu_unsupported_feature(device->gpu));
    *ARENA_PUSH(&device->arena, code->modules, code->module_count) = module;
    device->reply.values[0] = code->module_count;
    return cudaSuccess;
}

void vgpu_reset_modules(vgpu_device *device) {
    for (uint32_t i = 0; i < device->code.module_count; i++)
        vgpu_reset_module(device->code.modules[i]);
}

// The payload must be a name that ends with its NUL.
static cudaError_t check_lookup(const vgpu_device *device, const vgpu_command *command,
                                const char *name, vgpu_module **module) {
    WELL_FORMED(command->lookup.module >= 1 && command->lookup.module <= device->code.module_count);
    WELL_FORMED(command->payload_size > 0 && name[command->payload_size - 1] == '\0');
    *module = device->code.modules[command->lookup.module - 1];
    return cudaSuccess;
}

cudaError_t vgpu_do_find_variable(vgpu_device *device, const vgpu_command *command,
                                  const void *payload) {
    vgpu_module *module;
    TRY(check_lookup(device, command, payload, &module));
    const vgpu_region *variable = vgpu_find_variable(module, payload);
    device->reply.values[0] = variable ? variable->address : 0;
    return cudaSuccess;
}

cudaError_t vgpu_do_locate_variable(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure too_long = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Nothing was copied. The size and the offset are in bytes, and must fit the variable as "
        "it is declared."};
    const vgpu_region *variable = vgpu_region_holding(device, command->variable.address, 0);
    WELL_FORMED(variable != NULL);
    uint64_t start = variable->address + command->variable.offset;
    if (!vgpu_region_holds(variable, start, command->variable.size))
        return vgpu_fail(device, &too_long, "the copy %s",
                         vgpu_describe_overrun(variable, start, command->variable.size).text);
    device->reply.values[0] = variable->size;
    return cudaSuccess;
}

static int shared_bytes_left(int allowed, const vgpu_kernel_facts *facts) {
    return facts->shared_bytes < (uint32_t)allowed ? allowed - (int)facts->shared_bytes : 0;
}

static vgpu_function new_function(const vgpu_device *device, vgpu_kernel *kernel) {
    const vgpu_kernel_facts *facts = vgpu_describe_kernel(kernel);
    vgpu_function function = {.kernel = kernel,
                              .facts = facts,
                              .registers = USUAL_REGISTERS,
                              .max_dynamic_shared_bytes =
                                  shared_bytes_left(device->profile.shared_bytes_per_block, facts),
                              .preferred_carveout = cudaSharedmemCarveoutDefault};
    for (uint32_t i = 0; i < facts->parameter_count; i++)
        function.parameter_bytes += facts->parameter_sizes[i];
    memcpy(function.clusters.size, facts->cluster, sizeof facts->cluster);
    return function;
}

vgpu_function vgpu_function_of(const vgpu_device *device, vgpu_kernel *kernel) {
    for (uint32_t i = 0; i < device->code.function_count; i++)
        if (device->code.functions[i].kernel == kernel)
            return device->code.functions[i];
    return new_function(device, kernel);
}

cudaError_t vgpu_do_find_kernel(vgpu_device *device, const vgpu_command *command,
                                const void *payload) {
    vgpu_code *code = &device->code;
    vgpu_module *module;
    TRY(check_lookup(device, command, payload, &module));
    WELL_FORMED(command->lookup.registers <= MOST_REGISTERS);
    vgpu_kernel *kernel = vgpu_find_kernel(module, payload);
    if (!kernel)
        return cudaSuccess;
    const vgpu_kernel_facts *facts = vgpu_describe_kernel(kernel);
    vgpu_function function = new_function(device, kernel);
    if (command->lookup.registers)
        function.registers = (int)command->lookup.registers;
    *ARENA_PUSH(&device->arena, code->functions, code->function_count) = function;
    device->reply.values[0] = code->function_count;
    device->reply_payload = facts->parameter_sizes;
    device->reply_payload_size = facts->parameter_count * sizeof *facts->parameter_sizes;
    return cudaSuccess;
}

vgpu_function *vgpu_function_numbered(const vgpu_device *device, uint32_t number) {
    const vgpu_code *code = &device->code;
    return number >= 1 && number <= code->function_count ? &code->functions[number - 1] : NULL;
}

int vgpu_threads_with_registers(const vgpu_profile *profile, const vgpu_function *function) {
    int for_a_warp = (int)vgpu_round_up(function->registers * VGPU_WARP_THREADS, REGISTER_BATCH);
    int warps = profile->registers_per_multiprocessor / QUARTERS / for_a_warp * QUARTERS;
    return MIN(warps * VGPU_WARP_THREADS, profile->threads_per_multiprocessor);
}

// As on a card, __launch_bounds__ plays no part: a block that it forbids still counts as fitting.
int vgpu_resident_blocks(const vgpu_profile *profile, const vgpu_function *function, int threads,
                         uint64_t dynamic_shared_bytes) {
    if (threads > profile->threads_per_block ||
        dynamic_shared_bytes > (uint64_t)function->max_dynamic_shared_bytes)
        return 0;
    uint64_t shared = vgpu_round_up(function->facts->shared_bytes + dynamic_shared_bytes +
                                        profile->reserved_shared_bytes,
                                    profile->shared_batch_bytes);
    int by_shared = (int)(profile->shared_bytes_per_multiprocessor / MAX(shared, 1));
    int by_threads = (int)(vgpu_threads_with_registers(profile, function) /
                           vgpu_round_up(threads, VGPU_WARP_THREADS));
    return MIN(MIN(by_shared, by_threads), profile->blocks_per_multiprocessor);
}

vgpu_kernel_attributes vgpu_attributes_of(const vgpu_profile *profile,
                                          const vgpu_function *function) {
    const vgpu_kernel_facts *facts = function->facts;
    uint32_t threads =
        MIN(profile->threads_per_block, vgpu_threads_with_registers(profile, function));
    return (vgpu_kernel_attributes){
        .shared_bytes = facts->shared_bytes,
        .constant_bytes = facts->constant_bytes,
        .local_bytes = facts->local_bytes,
        .max_threads = (int32_t)(facts->max_threads ? MIN(facts->max_threads, threads) : threads),
        .registers = function->registers,
        .max_dynamic_shared_bytes = function->max_dynamic_shared_bytes,
        .preferred_carveout = function->preferred_carveout,
        .ptx_target = (int32_t)facts->target,
        .needs_cluster = facts->needs_cluster,
        .clusters = function->clusters,
    };
}

cudaError_t vgpu_do_get_attributes(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_function *function = vgpu_function_numbered(device, command->kernel.number);
    WELL_FORMED(function != NULL);
    device->code.attributes = vgpu_attributes_of(&device->profile, function);
    device->reply_payload = &device->code.attributes;
    device->reply_payload_size = sizeof device->code.attributes;
    return cudaSuccess;
}

cudaError_t vgpu_do_parameter_offsets(vgpu_device *device, const vgpu_command *command,
                                      NO_PAYLOAD) {
    const vgpu_function *function = vgpu_function_numbered(device, command->kernel.number);
    WELL_FORMED(function != NULL);
    device->reply_payload = function->facts->parameter_offsets;
    device->reply_payload_size = function->facts->parameter_count * sizeof(uint32_t);
    return cudaSuccess;
}

// Only a launch that needs the memory is an error: programs try sizes to see what a card has.
cudaError_t vgpu_do_set_attribute(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure too_much = {
        cudaErrorInvalidValue, SEVERITY_WARNING,
        "Cards differ: ask for no more than the device's sharedMemPerBlockOptin."};
    vgpu_function *function = vgpu_function_numbered(device, command->kernel.number);
    WELL_FORMED(function != NULL);
    const int value = command->kernel.value;
    if (command->kernel.attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        function->preferred_carveout = value;
        return cudaSuccess;
    }
    if (command->kernel.attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return vgpu_set_cluster_attribute(device, function, command->kernel.attribute, value);
    int room = shared_bytes_left(device->profile.shared_bytes_after_opt_in, function->facts);
    if (value < 0 || value > room)
        return vgpu_fail(device, &too_much,
                         "`%s` can have %d bytes of dynamic shared memory on this card, not %d",
                         function->facts->name, room, value);
    function->max_dynamic_shared_bytes = value;
    return cudaSuccess;
}

cudaError_t vgpu_do_occupancy(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_function *function = vgpu_function_numbered(device, command->kernel.number);
    WELL_FORMED(function != NULL && command->kernel.threads > 0);
    device->reply.values[0] = vgpu_resident_blocks(
        &device->profile, function, command->kernel.threads, command->kernel.shared_bytes);
    return cudaSuccess;
}

cudaError_t vgpu_do_shared_available(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    static const vgpu_failure too_many = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Ask cudaOccupancyMaxActiveBlocksPerMultiprocessor how many blocks can fit at all."};
    const vgpu_function *function = vgpu_function_numbered(device, command->kernel.number);
    const int threads = command->kernel.threads, blocks = command->kernel.blocks;
    WELL_FORMED(function != NULL && threads > 0);
    if (vgpu_resident_blocks(&device->profile, function, threads, 0) < blocks)
        return vgpu_fail(device, &too_many, "%d blocks of `%s` do not fit on one multiprocessor",
                         blocks, function->facts->name);
    uint64_t bytes = function->max_dynamic_shared_bytes;
    while (vgpu_resident_blocks(&device->profile, function, threads, bytes) < blocks)
        bytes--;
    device->reply.values[0] = bytes;
    return cudaSuccess;
}
