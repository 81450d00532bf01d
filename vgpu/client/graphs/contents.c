#include "client/graphs/contents.h"

#include "client/core/arrays.h"
#include "client/core/launch.h"
#include "client/core/pools.h"
#include "client/core/registry.h"
#include "client/core/requests.h"
#include "client/core/transfer.h"
#include "client/report/process.h"

vgpu_reply vgpu_check_content(vgpu_node_content *content) {
    const vgpu_graph_step step = {.command = content->command};
    const uint32_t size = step.command.payload_size;
    uint8_t *bytes = vgpu_needed(malloc(sizeof step + size));
    memcpy(bytes, &step, sizeof step);
    if (size > 0)
        memcpy(bytes + sizeof step, content->payload, size);
    vgpu_command command = vgpu_new_command(COMMAND_CHECK_NODE);
    command.payload_size = sizeof step + size;
    vgpu_reply reply = vgpu_ask(&command, bytes);
    free(bytes);
    if (reply.status == cudaSuccess && step.command.kind == COMMAND_COPY) {
        content->copy.to = reply.values[0];
        content->copy.from = reply.values[1];
        vgpu_check_host_ends(&step.command.copy, content->copy.to == cudaMemoryTypeUnregistered,
                             content->copy.from == cudaMemoryTypeUnregistered);
    }
    if (step.command.kind == COMMAND_COPY || step.command.kind == COMMAND_FILL)
        memset(reply.values, 0, sizeof reply.values);
    return reply;
}

static cudaError_t make_kernel(const struct cudaKernelNodeParams *params,
                               vgpu_node_content *content) {
    static const vgpu_failure no_kernel = {cudaErrorInvalidDeviceFunction, SEVERITY_ERROR,
                                           "Set `func` to a __global__ function."};
    if (!params->func)
        return vgpu_fail(&no_kernel, "the node has no kernel");
    if (params->extra)
        vgpu_stop_unsupported("a kernel node with its arguments in `extra`");
    vgpu_host_kernel *kernel;
    TRY(vgpu_find_host_kernel(params->func, &kernel));
    REQUIRE(params->kernelParams != NULL || kernel->parameter_count == 0);
    vgpu_launch_shape *shape = &content->command.launch;
    shape->kernel = kernel->number;
    memcpy(shape->grid, &params->gridDim, sizeof shape->grid);
    memcpy(shape->block, &params->blockDim, sizeof shape->block);
    shape->shared_bytes = params->sharedMemBytes;
    content->command.payload_size = kernel->parameter_bytes;
    content->payload = vgpu_pack_arguments(kernel, params->kernelParams);
    return vgpu_check_content(content).status;
}

static cudaError_t make_copy(const struct cudaMemcpy3DParms *params, vgpu_node_content *content) {
    const struct cudaExtent size = params->extent;
    REQUIRE(size.width > 0 && size.height > 0 && size.depth > 0);
    struct cudaMemcpy3DParms box = *params;
    // One row needs no pitch.
    if (size.height == 1 && size.depth == 1) {
        box.srcPtr.pitch = box.srcPtr.pitch ?: box.srcPos.x + size.width;
        box.dstPtr.pitch = box.dstPtr.pitch ?: box.dstPos.x + size.width;
    }
    vgpu_command *command = &content->command;
    TRY(vgpu_plan_3d_copy(&box, &command->copy));
    command->symbol =
        vgpu_if_symbol(command->copy.to.start) ?: vgpu_if_symbol(command->copy.from.start);
    content->copy.given = *params;
    return vgpu_check_content(content).status;
}

static cudaError_t make_fill(const struct cudaMemsetParams *params, vgpu_node_content *content) {
    const unsigned elementSize = params->elementSize;
    REQUIRE(elementSize == 1 || elementSize == 2 || elementSize == 4);
    REQUIRE(params->width > 0 && params->width <= SIZE_MAX / elementSize && params->height > 0);
    REQUIRE((uintptr_t)params->dst % elementSize == 0);
    const size_t bytes = params->width * elementSize;
    content->command.copy = (vgpu_copy_arguments){
        .to = {(uintptr_t)params->dst, params->height > 1 ? params->pitch : bytes, params->height},
        .size = {bytes, params->height, 1},
        .byte = (int32_t)params->value,
        .element_size = elementSize};
    content->command.symbol = vgpu_if_symbol((uintptr_t)params->dst);
    content->fill = *params;
    return vgpu_check_content(content).status;
}

static cudaError_t make_child(const vgpu_graph *parent, const vgpu_node_params *params,
                              vgpu_node_content *content) {
    static const vgpu_failure unique = {
        cudaErrorNotSupported, SEVERITY_ERROR,
        "A child graph is a copy, and allocation, free and conditional nodes cannot be copied. Add "
        "them to the outer graph."};
    vgpu_graph *child;
    TRY(vgpu_find_graph(params->child.graph, &child));
    REQUIRE(child != parent);
    if (vgpu_has_conditional_nodes(child) ||
        (vgpu_has_memory_nodes(child) && !params->child.is_moved))
        return vgpu_fail(&unique, "the graph cannot be a child");
    for (const vgpu_graph *outer = parent; params->child.is_moved && outer->owner;) {
        outer = outer->owner->graph;
        REQUIRE(child != outer);
    }
    REQUIRE(!params->child.is_moved || (!child->owner && !child->is_being_captured));
    APPEND(content->bodies, params->child.is_moved ? child : vgpu_clone_graph(child));
    return cudaSuccess;
}

static cudaError_t make_event(cudaEvent_t event, vgpu_node_content *content) {
    REQUIRE(event != NULL);
    const vgpu_reply facts = vgpu_request_handle_facts(HANDLE_EVENT, event);
    content->command.events.event = (uintptr_t)event;
    content->command.ordinal = facts.values[1];
    return facts.status;
}

static cudaError_t make_allocation(const vgpu_graph *graph, struct cudaMemAllocNodeParams *params,
                                   vgpu_node_content *content) {
    vgpu_command command = content->command;
    int ordinal;
    REQUIRE(params->poolProps.allocType == cudaMemAllocationTypePinned);
    REQUIRE(params->accessDescs != NULL || params->accessDescCount == 0);
    TRY(vgpu_device_at(&params->poolProps.location, &ordinal));
    command.ordinal = ordinal;
    for (size_t i = 0; i < params->accessDescCount; i++) {
        bool allows;
        TRY(vgpu_read_access(&params->accessDescs[i], &ordinal, &allows));
        command.memory.granted |= allows ? vgpu_only_gpu(ordinal) : 0;
    }
    command.memory.size = params->bytesize;
    TRY(vgpu_make_allocation(graph, command, content));
    params->dptr = (void *)content->command.memory.address;
    return cudaSuccess;
}

static const struct {
    int type;
    vgpu_command_kind kind;
} COMMANDS[] = {
    {cudaGraphNodeTypeKernel, COMMAND_LAUNCH},
    {cudaGraphNodeTypeMemcpy, COMMAND_COPY},
    {cudaGraphNodeTypeMemset, COMMAND_FILL},
    {cudaGraphNodeTypeHost, COMMAND_HOST_FUNCTION},
    {cudaGraphNodeTypeGraph, COMMAND_LAUNCH_GRAPH},
    {cudaGraphNodeTypeEmpty, COMMAND_LAUNCH_GRAPH},
    {cudaGraphNodeTypeWaitEvent, COMMAND_FOLLOW_EVENT},
    {cudaGraphNodeTypeEventRecord, COMMAND_RECORD_EVENT},
    {cudaGraphNodeTypeMemAlloc, COMMAND_ALLOCATE},
    {cudaGraphNodeTypeMemFree, COMMAND_FREE},
    {NODE_TYPE_CONDITIONAL, COMMAND_CONDITIONAL},
};

static cudaError_t begin_content(int type, vgpu_node_content *content) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                         "Set `type` to a cudaGraphNodeType."};
    if (type == cudaGraphNodeTypeExtSemaphoreSignal || type == cudaGraphNodeTypeExtSemaphoreWait)
        vgpu_stop_unsupported("external semaphores");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (COMMANDS[i].type == type) {
            *content = (vgpu_node_content){type, .command = vgpu_new_command(COMMANDS[i].kind)};
            return cudaSuccess;
        }
    }
    vgpu_fail(&unknown, "%d is not a kind of node", type);
    return unknown.code;
}

// For the kinds whose parameters can be changed.
static cudaError_t fill_in(const vgpu_graph *graph, const vgpu_node_params *params,
                           vgpu_node_content *content) {
    static const vgpu_failure fixed = {cudaErrorNotSupported, SEVERITY_ERROR,
                                       "Build the graph again, with a new node."};
    switch (params->type) {
    case cudaGraphNodeTypeKernel:
        return make_kernel(&params->kernel, content);
    case cudaGraphNodeTypeMemcpy:
        return make_copy(&params->copy.box, content);
    case cudaGraphNodeTypeMemset:
        return make_fill(&params->fill, content);
    case cudaGraphNodeTypeHost:
        REQUIRE(params->host.fn != NULL);
        content->command.function = (vgpu_host_function){(uintptr_t)params->host.fn,
                                                         (uintptr_t)params->host.userData, false};
        return cudaSuccess;
    case cudaGraphNodeTypeGraph:
        return make_child(graph, params, content);
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
        return make_event(params->event, content);
    case cudaGraphNodeTypeEmpty:
        return cudaSuccess;
    default:
        return vgpu_fail(&fixed, "the parameters of %s nodes cannot change",
                         vgpu_node_type_name(params->type));
    }
}

static cudaError_t free_on_failure(cudaError_t status, vgpu_node_content *content) {
    if (status != cudaSuccess)
        vgpu_free_content(content);
    return status;
}

cudaError_t vgpu_make_content(vgpu_graph *graph, vgpu_node_params *params,
                              vgpu_node_content *content) {
    TRY(begin_content(params->type, content));
    switch (params->type) {
    case cudaGraphNodeTypeMemAlloc:
        return make_allocation(graph, &params->allocation, content);
    case cudaGraphNodeTypeMemFree:
        content->command.memory.address = (uintptr_t)params->freed;
        return vgpu_make_free(graph, content->command, content);
    case NODE_TYPE_CONDITIONAL:
        return vgpu_make_conditional(graph, &params->conditional, content);
    default:
        return free_on_failure(fill_in(graph, params, content), content);
    }
}

cudaError_t vgpu_remake_content(const vgpu_graph_node *node, const vgpu_node_params *params,
                                vgpu_node_content *content) {
    const vgpu_node_content *old = &node->content;
    TRY(vgpu_check_node_type(node, params->type));
    TRY(vgpu_check_content_destructible(old));
    TRY(begin_content(params->type, content));
    if (old->command.kind == COMMAND_LAUNCH) {
        content->command.launch = old->command.launch;
        if (old->hints)
            content->hints = vgpu_clone(old->hints, VGPU_MOST_HINTS * sizeof *old->hints);
    }
    // A kernel is loaded for each device, and the node stays on its own.
    const int current = vgpu_current_device();
    vgpu_set_current_device((int)old->command.ordinal);
    content->command.ordinal = old->command.ordinal;
    const cudaError_t status = fill_in(node->graph, params, content);
    vgpu_set_current_device(current);
    return free_on_failure(status, content);
}

static struct cudaPitchedPtr pitched(vgpu_box box, vgpu_box_size size) {
    return (struct cudaPitchedPtr){(void *)box.start, box.pitch, size.width, box.rows};
}

vgpu_reply vgpu_content_of_command(const vgpu_command *command, const void *payload,
                                   vgpu_node_content *content) {
    // A library's call is one node, which counts as a kernel.
    *content = (vgpu_node_content){cudaGraphNodeTypeKernel, .command = *command};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (COMMANDS[i].kind == command->kind)
            content->type = COMMANDS[i].type;
    if (!vgpu_is_device_work(command->kind))
        return (vgpu_reply){0};
    if (command->payload_size > 0)
        content->payload = vgpu_clone(payload, command->payload_size);
    const vgpu_copy_arguments *copy = &command->copy;
    const vgpu_box_size size = copy->size;
    if (command->kind == COMMAND_COPY)
        content->copy.given =
            (struct cudaMemcpy3DParms){.srcPtr = pitched(copy->from, size),
                                       .dstPtr = pitched(copy->to, size),
                                       .extent = {size.width, size.height, size.depth},
                                       .kind = copy->direction};
    if (command->kind == COMMAND_FILL) {
        const unsigned element = copy->element_size ?: 1;
        content->fill =
            (struct cudaMemsetParams){(void *)copy->to.start,
                                      copy->to.pitch,
                                      element == 1 ? (uint8_t)copy->byte : (unsigned)copy->byte,
                                      element,
                                      size.width / element,
                                      size.height * size.depth};
    }
    const vgpu_reply reply = vgpu_check_content(content);
    if (reply.status != cudaSuccess || reply.values[0] != 0)
        vgpu_free_content(content);
    return reply;
}

// Programs keep these pointers, store through them, and pass them back. So each argument has a
// place of its own, aligned for any type, which moves only if the node gets another kernel.
static void **lend_arguments(vgpu_graph_node *node, const vgpu_host_kernel *kernel) {
    if (node->lent_kernel != kernel->number) {
        node->lent_kernel = kernel->number;
        node->lent_arguments =
            vgpu_arena_take(&node->lent, kernel->parameter_count + 1, sizeof(void *));
        for (uint32_t i = 0; i < kernel->parameter_count; i++)
            node->lent_arguments[i] =
                vgpu_arena_take(&node->lent, kernel->parameter_sizes[i] / sizeof(max_align_t) + 1,
                                sizeof(max_align_t));
    }
    const uint8_t *packed = node->content.payload;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        memcpy(node->lent_arguments[i], packed, kernel->parameter_sizes[i]);
        packed += kernel->parameter_sizes[i];
    }
    return node->lent_arguments;
}

static struct cudaKernelNodeParams kernel_params(vgpu_graph_node *node) {
    const vgpu_command *command = &node->content.command;
    const vgpu_launch_shape *shape = &command->launch;
    const vgpu_host_kernel *kernel =
        command->kind == COMMAND_LAUNCH ? vgpu_kernel_numbered(shape->kernel) : NULL;
    if (!kernel)
        return (struct cudaKernelNodeParams){0};
    return (struct cudaKernelNodeParams){(void *)kernel->host_address,
                                         {shape->grid[0], shape->grid[1], shape->grid[2]},
                                         {shape->block[0], shape->block[1], shape->block[2]},
                                         shape->shared_bytes,
                                         lend_arguments(node, kernel),
                                         NULL};
}

static struct cudaMemAllocNodeParams allocation_params(vgpu_graph_node *node) {
    const vgpu_command *command = &node->content.command;
    struct cudaMemAccessDesc *access = vgpu_arena_take(&node->lent, VGPU_MOST_GPUS, sizeof *access);
    size_t count = 0;
    for (int ordinal = 0; ordinal < VGPU_MOST_GPUS; ordinal++)
        if (command->memory.granted & vgpu_only_gpu(ordinal))
            access[count++] = (struct cudaMemAccessDesc){{cudaMemLocationTypeDevice, ordinal},
                                                         cudaMemAccessFlagsProtReadWrite};
    return (struct cudaMemAllocNodeParams){
        .poolProps = {.allocType = cudaMemAllocationTypePinned,
                      .location = {cudaMemLocationTypeDevice, (int)command->ordinal}},
        .accessDescs = count > 0 ? access : NULL,
        .accessDescCount = count,
        .bytesize = command->memory.size,
        .dptr = (void *)command->memory.address};
}

vgpu_node_params vgpu_params_of(vgpu_graph_node *node) {
    const vgpu_node_content *content = &node->content;
    const vgpu_command *command = &content->command;
    vgpu_node_params params = {.type = content->type};
    switch (content->type) {
    case cudaGraphNodeTypeKernel:
        params.kernel = kernel_params(node);
        break;
    case cudaGraphNodeTypeMemcpy:
        params.copy.box = content->copy.given;
        break;
    case cudaGraphNodeTypeMemset:
        params.fill = content->fill;
        break;
    case cudaGraphNodeTypeHost:
        params.host = (struct cudaHostNodeParams){(cudaHostFn_t)command->function.function,
                                                  (void *)command->function.data};
        break;
    case cudaGraphNodeTypeGraph:
        params.child.graph = content->bodies.items[0]->handle;
        break;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
        params.event = (cudaEvent_t)command->events.event;
        break;
    case cudaGraphNodeTypeMemAlloc:
        params.allocation = allocation_params(node);
        break;
    case cudaGraphNodeTypeMemFree:
        params.freed = (void *)command->memory.address;
        break;
    default:
        break;
    }
    return params;
}
