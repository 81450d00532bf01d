// Gives an executable graph the parameters of another graph that has the same shape.
#include "client/graphs/executable.h"

typedef struct {
    vgpu_graph_node *old, *fresh;
} pair;

typedef LIST_OF(pair) pair_list;

static bool is_one_row(vgpu_box_size size) {
    return size.height == 1 && size.depth == 1;
}

// Only a copy or a fill of one row may change its size.
static bool may_replace(const vgpu_node_content *old, const vgpu_node_content *fresh) {
    if (old->type != cudaGraphNodeTypeMemcpy && old->type != cudaGraphNodeTypeMemset)
        return true;
    const vgpu_box_size before = old->command.copy.size, after = fresh->command.copy.size;
    return (is_one_row(before) && is_one_row(after)) || memcmp(&before, &after, sizeof after) == 0;
}

// `node` is the new graph's, or NULL.
static cudaError_t refuse(cudaGraphExecUpdateResultInfo *result,
                          enum cudaGraphExecUpdateResult reason, const vgpu_graph_node *node,
                          const char *what) {
    static const vgpu_failure different = {
        cudaErrorGraphExecUpdateFailure, SEVERITY_WARNING,
        "An update changes only parameters, and the executable graph stays as it was. Instantiate "
        "the new graph instead."};
    result->result = reason;
    result->errorNode = node ? node->original : NULL;
    if (!node)
        return vgpu_fail(&different, "the graphs have different %s", what);
    return vgpu_fail(&different, "the node from line %d and its counterpart have different %s",
                     node->content.command.at.line, what);
}

// A paired node's `scratch` is its pair's position, from 1.
static void add_pair(pair_list *pairs, vgpu_graph_node *old, vgpu_graph_node *fresh) {
    APPEND(*pairs, (pair){old, fresh});
    old->scratch = fresh->scratch = pairs->count;
}

// Nodes that nothing depends on are paired in the order of their creation.
static void pair_last_nodes(const vgpu_graph *old, const vgpu_graph *fresh, pair_list *pairs) {
    size_t next = 0;
    for (size_t i = 0; i < old->nodes.count; i++) {
        if (old->nodes.items[i]->after.count > 0)
            continue;
        while (next < fresh->nodes.count && fresh->nodes.items[next]->after.count > 0)
            next++;
        if (next < fresh->nodes.count)
            add_pair(pairs, old->nodes.items[i], fresh->nodes.items[next++]);
    }
}

// A pair's dependencies are paired in the order of their edges.
static cudaError_t pair_dependencies(pair_list *pairs, pair known,
                                     cudaGraphExecUpdateResultInfo *result) {
    if (known.old->before.count != known.fresh->before.count)
        return refuse(result, cudaGraphExecUpdateErrorTopologyChanged, known.fresh, "dependencies");
    for (size_t i = 0; i < known.old->before.count; i++) {
        vgpu_graph_node *old = known.old->before.items[i].node;
        vgpu_graph_node *fresh = known.fresh->before.items[i].node;
        if (old->scratch != fresh->scratch) {
            result->errorFromNode = fresh->original;
            return refuse(result, cudaGraphExecUpdateErrorTopologyChanged, known.fresh,
                          "dependencies");
        }
        if (old->scratch == 0)
            add_pair(pairs, old, fresh);
    }
    return cudaSuccess;
}

static cudaError_t compare_contents(pair nodes, cudaGraphExecUpdateResultInfo *result) {
    const vgpu_node_content *old = &nodes.old->content, *fresh = &nodes.fresh->content;
    if (old->type != fresh->type)
        return refuse(result, cudaGraphExecUpdateErrorNodeTypeChanged, nodes.fresh, "kinds");
    if (!may_replace(old, fresh) || old->bodies.count != fresh->bodies.count ||
        (old->type == NODE_TYPE_CONDITIONAL &&
         old->command.conditional.kind != fresh->command.conditional.kind))
        return refuse(result, cudaGraphExecUpdateErrorParametersChanged, nodes.fresh, "shapes");
    return cudaSuccess;
}

static cudaError_t pair_graphs(const vgpu_graph *old, const vgpu_graph *fresh, pair_list *pairs,
                               cudaGraphExecUpdateResultInfo *result) {
    if (old->nodes.count != fresh->nodes.count)
        return refuse(result, cudaGraphExecUpdateErrorTopologyChanged, NULL, "numbers of nodes");
    for (size_t i = 0; i < old->nodes.count; i++)
        old->nodes.items[i]->scratch = fresh->nodes.items[i]->scratch = 0;
    const size_t first = pairs->count;
    pair_last_nodes(old, fresh, pairs);
    for (size_t i = first; i < pairs->count; i++)
        TRY(pair_dependencies(pairs, pairs->items[i], result));
    const size_t end = pairs->count;
    if (end - first < old->nodes.count)
        return refuse(result, cudaGraphExecUpdateErrorTopologyChanged, NULL, "edges");
    for (size_t i = first; i < end; i++) {
        const pair nodes = pairs->items[i];
        TRY(compare_contents(nodes, result));
        for (size_t k = 0; k < nodes.old->content.bodies.count; k++)
            TRY(pair_graphs(nodes.old->content.bodies.items[k],
                            nodes.fresh->content.bodies.items[k], pairs, result));
    }
    return cudaSuccess;
}

// The program goes on naming nodes by those of the graph that it instantiated.
static cudaError_t inherit_nodes(const vgpu_graph *old, vgpu_graph *fresh,
                                 cudaGraphExecUpdateResultInfo *result) {
    pair_list pairs = {0};
    const cudaError_t status = pair_graphs(old, fresh, &pairs, result);
    const size_t count = status == cudaSuccess ? pairs.count : 0;
    for (size_t i = 0; i < count; i++)
        vgpu_map_remove(&pairs.items[i].fresh->graph->by_original,
                        (uintptr_t)pairs.items[i].fresh->original);
    for (size_t i = 0; i < count; i++) {
        vgpu_graph_node *heir = pairs.items[i].fresh;
        heir->original = pairs.items[i].old->original;
        heir->is_disabled = pairs.items[i].old->is_disabled;
        vgpu_map_put(&heir->graph->by_original, (uintptr_t)heir->original, heir);
    }
    free(pairs.items);
    return status;
}

cudaError_t vgpu_update_executable(vgpu_executable *executable, const vgpu_graph *graph,
                                   cudaGraphExecUpdateResultInfo *result) {
    *result = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
    vgpu_graph *clone = vgpu_clone_graph(graph);
    const cudaError_t status = inherit_nodes(executable->graph, clone, result);
    if (status != cudaSuccess) {
        vgpu_destroy_graph(clone);
        return status;
    }
    vgpu_destroy_graph(executable->graph);
    executable->graph = clone;
    vgpu_refresh_executable(executable, clone);
    return cudaSuccess;
}

cudaError_t vgpu_update_node(vgpu_executable *executable, vgpu_graph_node *node,
                             vgpu_node_content content) {
    static const vgpu_failure reshaped = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Change the node in its graph, and instantiate that again."};
    vgpu_graph *child = content.bodies.count > 0 ? content.bodies.items[0] : NULL;
    cudaError_t status = cudaSuccess;
    if (!may_replace(&node->content, &content))
        status = vgpu_fail(&reshaped, "a copy or a memset of several rows cannot change its size");
    else if (child)
        status = inherit_nodes(node->content.bodies.items[0], child,
                               &(cudaGraphExecUpdateResultInfo){0});
    if (status != cudaSuccess) {
        vgpu_free_content(&content);
        return status;
    }
    vgpu_replace_content(node, content);
    vgpu_refresh_executable(executable, child);
    return cudaSuccess;
}
