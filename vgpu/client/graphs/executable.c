#include "client/graphs/executable.h"

#include "client/graphs/capture.h"
#include "client/report/process.h"

typedef LIST_OF(vgpu_graph_node *) node_list;

// Each node comes after its predecessors, and otherwise in the order of creation, which is the one
// in which direct calls would have run. Nodes in or after a cycle are left out.
static node_list sort_nodes(const vgpu_graph *graph) {
    // `scratch` counts what a node still waits for: each predecessor that is not sorted yet, and
    // the outer loop's reaching it.
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->nodes.items[i]->scratch = graph->nodes.items[i]->before.count + 1;
    node_list sorted = {0};
    for (size_t i = 0, next = 0; i < graph->nodes.count; i++) {
        if (--graph->nodes.items[i]->scratch == 0)
            APPEND(sorted, graph->nodes.items[i]);
        for (; next < sorted.count; next++) {
            const vgpu_edges *after = &sorted.items[next]->after;
            for (size_t k = 0; k < after->count; k++)
                if (--after->items[k].node->scratch == 0)
                    APPEND(sorted, after->items[k].node);
        }
    }
    return sorted;
}

static void put(vgpu_step_buffer *steps, const void *bytes, size_t size) {
    if (steps->size + size > VGPU_LARGEST_PAYLOAD)
        vgpu_stop_unsupported("a graph with this many nodes");
    steps->bytes = vgpu_with_room(steps->bytes, steps->size + size, &steps->capacity, 1);
    if (size > 0)
        memcpy(steps->bytes + steps->size, bytes, size);
    steps->size += size;
}

// Where a step lies, while its payload is being written.
typedef struct {
    size_t head, payload;
} open_step;

static open_step begin_step(vgpu_step_buffer *steps, const vgpu_command *command,
                            const uint32_t *predecessors, size_t count) {
    const size_t head = steps->size;
    put(steps, &(vgpu_graph_step){*command, count}, sizeof(vgpu_graph_step));
    put(steps, predecessors, count * sizeof *predecessors);
    return (open_step){head, steps->size};
}

static void end_step(vgpu_step_buffer *steps, open_step step) {
    const uint32_t size = steps->size - step.payload;
    memcpy(steps->bytes + step.head + offsetof(vgpu_graph_step, command.payload_size), &size,
           sizeof size);
}

// The step of a child graph, for a command's line and device.
static vgpu_command as_child_graph(const vgpu_command *command) {
    return (vgpu_command){COMMAND_LAUNCH_GRAPH, .call = command->call, .at = command->at,
                          .ordinal = command->ordinal};
}

static void put_graph(vgpu_executable *executable, const vgpu_graph *graph);

// Its predecessors' `scratch` holds their numbers.
static void put_node(vgpu_executable *executable, const vgpu_graph_node *node) {
    vgpu_step_buffer *steps = &executable->steps;
    const vgpu_node_content *content = &node->content;
    const vgpu_command child = as_child_graph(&content->command);
    vgpu_command command = node->is_disabled ? child : content->command;
    if (command.kind == COMMAND_ALLOCATE)
        command.memory.frees_first = executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    uint32_t *numbers = vgpu_needed(calloc(node->before.count + 1, sizeof *numbers));
    for (size_t i = 0; i < node->before.count; i++)
        numbers[i] = node->before.items[i].node->scratch;
    const open_step step = begin_step(steps, &command, numbers, node->before.count);
    free(numbers);
    if (command.kind == COMMAND_CONDITIONAL) {
        for (size_t i = 0; i < content->bodies.count; i++) {
            const open_step body = begin_step(steps, &child, NULL, 0);
            put_graph(executable, content->bodies.items[i]);
            end_step(steps, body);
        }
    } else if (content->bodies.count > 0) {
        put_graph(executable, content->bodies.items[0]);
    } else {
        put(steps, content->payload, command.payload_size);
    }
    end_step(steps, step);
}

static void put_graph(vgpu_executable *executable, const vgpu_graph *graph) {
    const node_list sorted = sort_nodes(graph);
    for (size_t i = 0; i < sorted.count; i++) {
        sorted.items[i]->scratch = i;
        put_node(executable, sorted.items[i]);
    }
    free(sorted.items);
}

// Each of the launch's outermost steps follows the one before it.
static open_step begin_next_step(vgpu_step_buffer *steps, const vgpu_command *command,
                                 uint32_t *count) {
    const uint32_t previous = (*count)++ - 1;
    return begin_step(steps, command, &previous, *count > 1);
}

static void put_default_conditions(vgpu_step_buffer *steps, const vgpu_graph *graph,
                                   uint32_t *count) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_node_content *content = &graph->nodes.items[i]->content;
        if (content->type == NODE_TYPE_CONDITIONAL && content->condition.has_default) {
            const uint64_t size = sizeof content->condition.default_value;
            vgpu_command fill = as_child_graph(&content->command);
            fill.kind = COMMAND_FILL;
            fill.copy = (vgpu_copy_arguments){.to = {content->command.conditional.handle, size, 1},
                                              .size = {size, 1, 1},
                                              .byte = (int32_t)content->condition.default_value,
                                              .element_size = size};
            end_step(steps, begin_next_step(steps, &fill, count));
        }
        for (size_t k = 0; k < content->bodies.count; k++)
            put_default_conditions(steps, content->bodies.items[k], count);
    }
}

cudaError_t vgpu_launch_executable(vgpu_executable *executable, cudaStream_t stream) {
    vgpu_step_buffer *steps = &executable->steps;
    vgpu_command command = vgpu_stream_command(COMMAND_LAUNCH_GRAPH, stream);
    if (steps->size == 0) {
        const vgpu_command child = as_child_graph(&command);
        uint32_t count = 0;
        put_default_conditions(steps, executable->graph, &count);
        const open_step whole = begin_next_step(steps, &child, &count);
        put_graph(executable, executable->graph);
        end_step(steps, whole);
    }
    command.number = (uintptr_t)executable->handle;
    command.payload_size = steps->size;
    return vgpu_ask(&command, steps->bytes).status;
}

static bool may_be_in_body(const vgpu_node_content *content) {
    if (content->type == cudaGraphNodeTypeMemcpy)
        return content->copy.to != cudaMemoryTypeUnregistered &&
               content->copy.from != cudaMemoryTypeUnregistered;
    return vgpu_is_device_work(content->command.kind) ||
           content->command.kind == COMMAND_LAUNCH_GRAPH ||
           content->command.kind == COMMAND_CONDITIONAL;
}

static cudaError_t check_structure(const vgpu_graph *graph, uint32_t depth, bool in_body,
                                   cudaGraphInstantiateParams *params) {
    static const vgpu_failure cycle = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "No node may depend on itself, however indirectly. To repeat work, launch the graph again, "
        "or use a WHILE node."};
    static const vgpu_failure unused = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                        "Give each handle to a conditional node."};
    static const vgpu_failure not_in_body = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A conditional node's body holds only kernels, memsets, copies of device or pinned memory, "
        "empty nodes, child graphs and other conditional nodes."};
    if (depth >= VGPU_DEEPEST_GRAPH)
        vgpu_stop_unsupported("graphs that are nested 64 deep");
    const node_list sorted = sort_nodes(graph);
    free(sorted.items);
    if (sorted.count < graph->nodes.count) {
        params->result_out = cudaGraphInstantiateInvalidStructure;
        return vgpu_fail(&cycle, "the graph's edges form a cycle");
    }
    if (graph->unused_conditions > 0) {
        params->result_out = (cudaGraphInstantiateResult)INSTANTIATE_CONDITION_UNUSED;
        return vgpu_fail(&unused, "a conditional handle of the graph steers no node");
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_node_content *content = &graph->nodes.items[i]->content;
        if (in_body && !may_be_in_body(content)) {
            // To a card, pageable memory is another device's.
            params->result_out = content->type == cudaGraphNodeTypeMemcpy
                                     ? cudaGraphInstantiateMultipleDevicesNotSupported
                                     : cudaGraphInstantiateNodeOperationNotSupported;
            params->errNode_out = graph->nodes.items[i]->handle;
            return vgpu_fail(&not_in_body, "the %s node from line %d is in a conditional node",
                             vgpu_node_type_name(content->type), content->command.at.line);
        }
        for (size_t k = 0; k < content->bodies.count; k++)
            TRY(check_structure(content->bodies.items[k], depth + 1,
                                in_body || content->type == NODE_TYPE_CONDITIONAL, params));
    }
    return cudaSuccess;
}

// The executable keeps them until its last launch has finished, whatever updates replace.
static void take_references(vgpu_references *all, vgpu_graph *graph) {
    for (vgpu_references held = graph->references; held; held = held->next)
        vgpu_add_references(all, held->object, held->count);
    vgpu_drop_all_references(&graph->references);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_node_content *content = &graph->nodes.items[i]->content;
        for (size_t k = 0; k < content->bodies.count; k++)
            take_references(all, content->bodies.items[k]);
    }
}

void vgpu_refresh_executable(vgpu_executable *executable, vgpu_graph *added) {
    executable->steps.size = 0;
    if (added)
        take_references(&executable->references, added);
}

cudaError_t vgpu_instantiate(cudaGraphExec_t *handle, cudaGraph_t source,
                             cudaGraphInstantiateParams *params) {
    static const vgpu_failure second = {
        cudaErrorNotSupported, SEVERITY_ERROR,
        "A graph with allocation, free or conditional nodes has one executable graph at a time. "
        "Destroy the first, or update it."};
    static const vgpu_failure body = {cudaErrorNotSupported, SEVERITY_ERROR,
                                      "Instantiate the graph that holds the node."};
    params->result_out = cudaGraphInstantiateError;
    params->errNode_out = NULL;
    const unsigned long long flags = params->flags;
    REQUIRE(handle != NULL && flags < 2ULL * cudaGraphInstantiateFlagUseNodePriority);
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        vgpu_stop_unsupported("graphs that are launched by kernels");
    vgpu_graph *graph;
    TRY(vgpu_find_graph(source, &graph));
    TRY(vgpu_refuse_if_unsafe());
    if (graph->owner && graph->owner->content.type == NODE_TYPE_CONDITIONAL)
        return vgpu_fail(&body, "the graph is a conditional node's body");
    TRY(check_structure(graph, 0, false, params));
    if (vgpu_peek_object(OBJECT_EXECUTABLE, graph->executable) &&
        (vgpu_has_memory_nodes(graph) || vgpu_has_conditional_nodes(graph)))
        return vgpu_fail(&second, "the graph has been instantiated already");
    vgpu_executable *made = NEW(vgpu_executable, .graph = vgpu_clone_graph(graph), .flags = flags);
    *handle = graph->executable = made->handle = vgpu_open_object(OBJECT_EXECUTABLE, made);
    vgpu_refresh_executable(made, made->graph);
    params->result_out = cudaGraphInstantiateSuccess;
    return cudaSuccess;
}

cudaError_t vgpu_find_executable(cudaGraphExec_t handle, vgpu_executable **executable) {
    *executable = vgpu_find_object(OBJECT_EXECUTABLE, handle);
    return *executable ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t vgpu_find_executable_node(const vgpu_executable *executable, cudaGraphNode_t original,
                                      vgpu_graph_node **node) {
    static const vgpu_failure absent = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Pass a node that the graph had when it was instantiated, even after an update."};
    TRY(vgpu_find_node(original, node));
    const int line = (*node)->content.command.at.line;
    *node = vgpu_clone_of_node(executable->graph, original);
    if (*node)
        return cudaSuccess;
    vgpu_fail(&absent, "the node from line %d is not in the executable graph", line);
    return absent.code;
}

// A host function.
static void drop_references(void *references) {
    CALL_NAMED("cudaGraphExecDestroy");
    vgpu_references held = references;
    vgpu_drop_all_references(&held);
}

void vgpu_destroy_executable(vgpu_executable *executable) {
    vgpu_retire_launches(executable->handle, executable->references ? drop_references : NULL,
                         executable->references);
    vgpu_close_object(executable->handle);
    vgpu_destroy_graph(executable->graph);
    free(executable->steps.bytes);
    free(executable);
}
