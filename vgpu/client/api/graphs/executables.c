// Executable graphs. The calls that take a stream are in ordered/graphs.c.
#include "client/graphs/executable.h"

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
    DEVICE_CALL();
    REQUIRE((flags & cudaGraphInstantiateFlagUpload) == 0);
    return vgpu_instantiate(executable, graph, &(cudaGraphInstantiateParams){.flags = flags});
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
    CALL();
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t handle, unsigned long long *flags) {
    DEVICE_CALL();
    REQUIRE(flags != NULL);
    vgpu_executable *executable;
    TRY(vgpu_find_executable(handle, &executable));
    // A card gives back neither the flag for uploading nor the one for priorities.
    *flags = executable->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
    DEVICE_CALL();
    vgpu_executable *executable;
    TRY(vgpu_find_executable(handle, &executable));
    vgpu_destroy_executable(executable);
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t source,
                                cudaGraphExecUpdateResultInfo *result) {
    DEVICE_CALL();
    REQUIRE(result != NULL);
    *result = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
    vgpu_executable *executable;
    vgpu_graph *graph;
    TRY(vgpu_find_executable(handle, &executable));
    TRY(vgpu_find_graph(source, &graph));
    return vgpu_update_executable(executable, graph, result);
}

static cudaError_t find_switchable(cudaGraphExec_t handle, cudaGraphNode_t original,
                                   vgpu_executable **executable, vgpu_graph_node **node) {
    static const vgpu_failure always_on = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Only kernel, memcpy and memset nodes can be disabled."};
    TRY(vgpu_find_executable(handle, executable));
    TRY(vgpu_find_executable_node(*executable, original, node));
    const vgpu_node_content *content = &(*node)->content;
    if (!vgpu_is_device_work(content->command.kind))
        return vgpu_fail(&always_on, "it is given the %s node from line %d",
                         vgpu_node_type_name(content->type), content->command.at.line);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t handle, cudaGraphNode_t original,
                                    unsigned is_enabled) {
    DEVICE_CALL();
    vgpu_executable *executable;
    vgpu_graph_node *node;
    TRY(find_switchable(handle, original, &executable, &node));
    node->is_disabled = !is_enabled;
    vgpu_refresh_executable(executable, NULL);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t handle, cudaGraphNode_t original,
                                    unsigned *is_enabled) {
    DEVICE_CALL();
    REQUIRE(is_enabled != NULL);
    vgpu_executable *executable;
    vgpu_graph_node *node;
    TRY(find_switchable(handle, original, &executable, &node));
    *is_enabled = !node->is_disabled;
    return cudaSuccess;
}
