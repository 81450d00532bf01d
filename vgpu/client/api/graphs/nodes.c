// Adding nodes, and their parameters: in a graph, and in an executable graph. Each kind has calls
// of its own, which all become those that take a cudaGraphNodeParams.
#include "client/core/registry.h"
#include "client/core/transfer.h"
#include "client/graphs/contents.h"
#include "client/graphs/executable.h"

cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t *added, cudaGraph_t handle,
                                const cudaGraphNode_t *dependencies, const vgpu_edge_data *data,
                                size_t count, vgpu_node_params *params) {
    DEVICE_CALL();
    REQUIRE(added != NULL && params != NULL);
    const vgpu_dependencies after = {dependencies, data, count};
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    TRY(vgpu_check_dependencies(graph, after));
    for (size_t i = 0; data && i < count; i++) {
        const vgpu_graph_node *earlier = vgpu_peek_object(OBJECT_NODE, dependencies[i]);
        TRY(vgpu_check_edge_data(earlier->content.type, params->type, data[i]));
    }
    vgpu_node_content content;
    TRY(vgpu_make_content(graph, params, &content));
    vgpu_graph_node *node = vgpu_add_node(graph, content, after);
    *added = node->handle;
    if (params->type == NODE_TYPE_CONDITIONAL) {
        cudaGraph_t *bodies = vgpu_arena_take(&node->lent, content.bodies.count, sizeof(void *));
        for (size_t i = 0; i < content.bodies.count; i++)
            bodies[i] = content.bodies.items[i]->handle;
        params->conditional.bodies = bodies;
    }
    return cudaSuccess;
}

// In CUDA 12, it does not take the edges' data.
cudaError_t cudaGraphAddNode(cudaGraphNode_t *added, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies, void *fourth, void *fifth,
                             vgpu_node_params *params) {
    CALL();
    if (vgpu_toolkit_major() < 13)
        return cudaGraphAddNode_v2(added, graph, dependencies, NULL, (size_t)fourth, fifth);
    return cudaGraphAddNode_v2(added, graph, dependencies, fourth, (size_t)fifth, params);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t handle, const vgpu_node_params *params) {
    DEVICE_CALL();
    REQUIRE(params != NULL);
    vgpu_graph_node *node;
    vgpu_node_content content;
    TRY(vgpu_find_node(handle, &node));
    TRY(vgpu_remake_content(node, params, &content));
    vgpu_replace_content(node, content);
    return cudaSuccess;
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t handle, cudaGraphNode_t original,
                                       const vgpu_node_params *params) {
    DEVICE_CALL();
    REQUIRE(params != NULL);
    vgpu_executable *executable;
    vgpu_graph_node *node;
    vgpu_node_content content;
    TRY(vgpu_find_executable(handle, &executable));
    TRY(vgpu_find_executable_node(executable, original, &node));
    TRY(vgpu_remake_content(node, params, &content));
    return vgpu_update_node(executable, node, content);
}

static cudaError_t get_params(cudaGraphNode_t handle, int type, vgpu_node_params *params) {
    vgpu_graph_node *node;
    TRY(vgpu_find_node(handle, &node));
    TRY(vgpu_check_node_type(node, type));
    *params = vgpu_params_of(node);
    return cudaSuccess;
}

// In these, the last argument is a statement that sets `params` from the call's own parameters, or
// fails.
#define ADDER(name, parameters, ...)                                                               \
    cudaError_t name(cudaGraphNode_t *added, cudaGraph_t graph,                                    \
                     const cudaGraphNode_t *dependencies, size_t count, UNPACK parameters) {       \
        DEVICE_CALL();                                                                             \
        vgpu_node_params params;                                                                   \
        __VA_ARGS__;                                                                               \
        return cudaGraphAddNode_v2(added, graph, dependencies, NULL, count, &params);              \
    }

#define SETTER(name, parameters, ...)                                                              \
    cudaError_t name(cudaGraphNode_t node, UNPACK parameters) {                                    \
        DEVICE_CALL();                                                                             \
        vgpu_node_params params;                                                                   \
        __VA_ARGS__;                                                                               \
        return cudaGraphNodeSetParams(node, &params);                                              \
    }

#define EXEC_SETTER(name, parameters, ...)                                                         \
    cudaError_t name(cudaGraphExec_t executable, cudaGraphNode_t node, UNPACK parameters) {        \
        DEVICE_CALL();                                                                             \
        vgpu_node_params params;                                                                   \
        __VA_ARGS__;                                                                               \
        return cudaGraphExecNodeSetParams(executable, node, &params);                              \
    }

#define GETTER(name, node_type, result_type, member)                                               \
    cudaError_t name(cudaGraphNode_t node, result_type *result) {                                  \
        DEVICE_CALL();                                                                             \
        REQUIRE(result != NULL);                                                                   \
        vgpu_node_params params;                                                                   \
        TRY(get_params(node, node_type, &params));                                                 \
        *result = params.member;                                                                   \
        return cudaSuccess;                                                                        \
    }

#define WRITERS(kind, adder_suffix, setter_suffix, parameters, ...)                                \
    ADDER(cudaGraphAdd##kind##Node##adder_suffix, parameters, __VA_ARGS__)                         \
    SETTER(cudaGraph##kind##NodeSet##setter_suffix, parameters, __VA_ARGS__)                       \
    EXEC_SETTER(cudaGraphExec##kind##NodeSet##setter_suffix, parameters, __VA_ARGS__)

#define WITH(node_type, member, value)                                                             \
    params = (vgpu_node_params) {                                                                  \
        node_type, .member = (value)                                                               \
    }

// For a kind whose parameters are one structure.
#define FROM_STRUCTURE(node_type, member)                                                          \
    REQUIRE(given != NULL);                                                                        \
    WITH(node_type, member, *given)
#define STRUCTURED(kind, type, member)                                                             \
    WRITERS(kind, , Params, (const type *given), FROM_STRUCTURE(cudaGraphNodeType##kind, member))  \
    GETTER(cudaGraph##kind##NodeGetParams, cudaGraphNodeType##kind, type, member)

STRUCTURED(Kernel, struct cudaKernelNodeParams, kernel)
STRUCTURED(Memcpy, struct cudaMemcpy3DParms, copy.box)
STRUCTURED(Memset, struct cudaMemsetParams, fill)
STRUCTURED(Host, struct cudaHostNodeParams, host)

static vgpu_node_params row_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind way) {
    return (vgpu_node_params){cudaGraphNodeTypeMemcpy,
                              .copy.box = {.srcPtr = {(void *)from, size, size, 1},
                                           .dstPtr = {to, size, size, 1},
                                           .extent = {size, 1, 1},
                                           .kind = way}};
}

// One of the two pointers is the symbol, as `usual` says.
static cudaError_t symbol_copy(const void *to, const void *from, vgpu_range bytes,
                               enum cudaMemcpyKind way, enum cudaMemcpyKind usual,
                               vgpu_node_params *params) {
    const bool to_symbol = usual == cudaMemcpyHostToDevice;
    vgpu_range located;
    TRY(vgpu_locate_symbol(to_symbol ? to : from, bytes, &located));
    TRY(vgpu_check_symbol_direction(way, usual));
    void *address = (void *)located.address;
    *params =
        row_copy(to_symbol ? address : (void *)to, to_symbol ? from : address, bytes.size, way);
    return cudaSuccess;
}

WRITERS(Memcpy, 1D, Params1D, (void *to, const void *from, size_t size, enum cudaMemcpyKind way),
        params = row_copy(to, from, size, way))
WRITERS(Memcpy, ToSymbol, ParamsToSymbol,
        (const void *to, const void *from, size_t size, size_t offset, enum cudaMemcpyKind way),
        TRY(symbol_copy(to, from, (vgpu_range){offset, size}, way, cudaMemcpyHostToDevice,
                        &params)))
WRITERS(Memcpy, FromSymbol, ParamsFromSymbol,
        (void *to, const void *from, size_t size, size_t offset, enum cudaMemcpyKind way),
        TRY(symbol_copy(to, from, (vgpu_range){offset, size}, way, cudaMemcpyDeviceToHost,
                        &params)))

WRITERS(EventRecord, , Event, (cudaEvent_t event), WITH(cudaGraphNodeTypeEventRecord, event, event))
WRITERS(EventWait, , Event, (cudaEvent_t event), WITH(cudaGraphNodeTypeWaitEvent, event, event))
GETTER(cudaGraphEventRecordNodeGetEvent, cudaGraphNodeTypeEventRecord, cudaEvent_t, event)
GETTER(cudaGraphEventWaitNodeGetEvent, cudaGraphNodeTypeWaitEvent, cudaEvent_t, event)

ADDER(cudaGraphAddChildGraphNode, (cudaGraph_t inner),
      WITH(cudaGraphNodeTypeGraph, child.graph, inner))
EXEC_SETTER(cudaGraphExecChildGraphNodeSetParams, (cudaGraph_t inner),
            WITH(cudaGraphNodeTypeGraph, child.graph, inner))
GETTER(cudaGraphChildGraphNodeGetGraph, cudaGraphNodeTypeGraph, cudaGraph_t, child.graph)

ADDER(cudaGraphAddMemFreeNode, (void *pointer), WITH(cudaGraphNodeTypeMemFree, freed, pointer))
GETTER(cudaGraphMemFreeNodeGetParams, cudaGraphNodeTypeMemFree, void *, freed)
GETTER(cudaGraphMemAllocNodeGetParams, cudaGraphNodeTypeMemAlloc, struct cudaMemAllocNodeParams,
       allocation)

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     struct cudaMemAllocNodeParams *given) {
    DEVICE_CALL();
    REQUIRE(given != NULL);
    vgpu_node_params params = {cudaGraphNodeTypeMemAlloc, .allocation = *given};
    TRY(cudaGraphAddNode_v2(added, graph, dependencies, NULL, count, &params));
    given->dptr = params.allocation.dptr;
    return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count) {
    CALL();
    return cudaGraphAddNode_v2(added, graph, dependencies, NULL, count,
                               &(vgpu_node_params){.type = cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, int *type) {
    DEVICE_CALL();
    REQUIRE(type != NULL);
    vgpu_graph_node *node;
    TRY(vgpu_find_node(handle, &node));
    *type = node->content.type;
    return cudaSuccess;
}

cudaError_t cudaGraphConditionalHandleCreate(uint64_t *created, cudaGraph_t handle,
                                             unsigned default_value, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(created != NULL && flags <= CONDITION_ASSIGNS_DEFAULT);
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    return vgpu_create_condition(graph, default_value, flags != 0, created);
}
