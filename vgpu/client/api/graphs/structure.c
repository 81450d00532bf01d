// Graphs and their edges.
//
// CUDA 13 gave the names of several calls to what CUDA 12 has as NAME_v2, which also takes the
// edges' data. So their last arguments are read according to the toolkit.
#include "client/graphs/graph.h"

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(graph != NULL && flags == 0);
    *graph = vgpu_create_graph()->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
    static const vgpu_failure owned = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                       "It is destroyed with the graph that holds it."};
    DEVICE_CALL();
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    if (graph->owner)
        return vgpu_fail(&owned, "the graph belongs to the node from line %d",
                         graph->owner->content.command.at.line);
    TRY(vgpu_check_destructible(graph));
    vgpu_destroy_graph(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t handle) {
    static const vgpu_failure unique = {cudaErrorNotSupported, SEVERITY_ERROR,
                                        "Build a second graph in the same way."};
    DEVICE_CALL();
    REQUIRE(clone != NULL);
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    if (vgpu_has_memory_nodes(graph) || vgpu_has_conditional_nodes(graph))
        return vgpu_fail(&unique, "allocation, free and conditional nodes cannot be cloned");
    *clone = vgpu_clone_graph(graph)->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original,
                                     cudaGraph_t handle) {
    static const vgpu_failure absent = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                        "Pass a node that the original had when it was cloned."};
    DEVICE_CALL();
    REQUIRE(found != NULL);
    vgpu_graph *clone;
    TRY(vgpu_find_graph(handle, &clone));
    const vgpu_graph_node *node = vgpu_clone_of_node(clone, original);
    if (!node)
        return vgpu_fail(&absent, "the graph has no clone of the node");
    *found = node->handle;
    return cudaSuccess;
}

// The arrays that a query fills in. With none, it only counts.
typedef struct {
    cudaGraphNode_t *nodes, *others;
    vgpu_edge_data *data;
    size_t *count;
    size_t found;
    bool loses_data;
} listing;

static cudaError_t begin_listing(const listing *list) {
    REQUIRE(list->count != NULL && (list->nodes == NULL || *list->count > 0));
    return cudaSuccess;
}

static void list_node(listing *list, const vgpu_graph_node *node, vgpu_edge edge) {
    const size_t index = list->found++;
    if (!list->nodes || index >= *list->count)
        return;
    list->nodes[index] = node->handle;
    if (list->others)
        list->others[index] = edge.node->handle;
    if (list->data)
        list->data[index] = edge.data;
    else
        list->loses_data |= !vgpu_is_ordinary_edge(edge.data);
}

static cudaError_t end_listing(const listing *list) {
    static const vgpu_failure lossy = {VGPU_LOSSY_QUERY, SEVERITY_WARNING,
                                       "Pass an array for the edges' data."};
    if (list->loses_data)
        return vgpu_fail(&lossy, "an edge is not an ordinary one");
    for (size_t i = list->found; list->nodes && i < *list->count; i++) {
        list->nodes[i] = NULL;
        if (list->others)
            list->others[i] = NULL;
    }
    if (!list->nodes || list->found < *list->count)
        *list->count = list->found;
    return cudaSuccess;
}

static cudaError_t list_nodes(cudaGraph_t handle, listing list, bool only_roots) {
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    TRY(begin_listing(&list));
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!only_roots || graph->nodes.items[i]->before.count == 0)
            list_node(&list, graph->nodes.items[i], (vgpu_edge){0});
    return end_listing(&list);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    DEVICE_CALL();
    return list_nodes(graph, (listing){nodes, .count = count}, false);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    DEVICE_CALL();
    return list_nodes(graph, (listing){nodes, .count = count}, true);
}

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t handle, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                 vgpu_edge_data *data, size_t *count) {
    DEVICE_CALL();
    REQUIRE((from == NULL) == (to == NULL));
    vgpu_graph *graph;
    listing list = {from, to, data, .count = count};
    TRY(vgpu_find_graph(handle, &graph));
    TRY(begin_listing(&list));
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_graph_node *node = graph->nodes.items[i];
        for (size_t k = 0; k < node->after.count; k++)
            list_node(&list, node, node->after.items[k]);
    }
    return end_listing(&list);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              void *data_or_count, size_t *count) {
    CALL();
    if (vgpu_toolkit_major() < 13)
        return cudaGraphGetEdges_v2(graph, from, to, NULL, data_or_count);
    return cudaGraphGetEdges_v2(graph, from, to, data_or_count, count);
}

static cudaError_t list_neighbours(const vgpu_edges *edges, listing list) {
    TRY(begin_listing(&list));
    for (size_t i = 0; i < edges->count; i++)
        list_node(&list, edges->items[i].node, edges->items[i]);
    return end_listing(&list);
}

#define NEIGHBOURS(name, side)                                                                     \
    cudaError_t name##_v2(cudaGraphNode_t handle, cudaGraphNode_t *nodes, vgpu_edge_data *data,    \
                          size_t *count) {                                                         \
        DEVICE_CALL();                                                                             \
        vgpu_graph_node *node;                                                                     \
        TRY(vgpu_find_node(handle, &node));                                                        \
        return list_neighbours(&node->side, (listing){nodes, .data = data, .count = count});       \
    }                                                                                              \
    cudaError_t name(cudaGraphNode_t node, cudaGraphNode_t *nodes, void *data_or_count,            \
                     size_t *count) {                                                              \
        CALL();                                                                                    \
        if (vgpu_toolkit_major() < 13)                                                             \
            return name##_v2(node, nodes, NULL, data_or_count);                                    \
        return name##_v2(node, nodes, data_or_count, count);                                       \
    }

NEIGHBOURS(cudaGraphNodeGetDependencies, before)
NEIGHBOURS(cudaGraphNodeGetDependentNodes, after)

static cudaError_t check_removable(const vgpu_graph *graph) {
    static const vgpu_failure fixed = {
        cudaErrorNotSupported, SEVERITY_ERROR,
        "Nothing can be removed from a graph that allocates or frees. Build another."};
    if (vgpu_has_memory_nodes(graph))
        return vgpu_fail(&fixed, "the graph has an allocation or a free node");
    return cudaSuccess;
}

static cudaError_t change_edge(vgpu_graph_node *from, vgpu_graph_node *to, vgpu_edge_data data,
                               bool adds) {
    static const vgpu_failure wrong_edge = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Two different nodes have at most one edge. It goes from the one that runs first."};
    REQUIRE(from != to);
    if (vgpu_has_edge(from, to) == adds)
        return vgpu_fail(
            &wrong_edge, "there is %s edge from the node of line %d to that of line %d",
            adds ? "already an" : "no", from->content.command.at.line, to->content.command.at.line);
    if (!adds) {
        vgpu_remove_edge(from, to);
        return cudaSuccess;
    }
    TRY(vgpu_check_edge_data(from->content.type, to->content.type, data));
    vgpu_add_edge(from, to, data);
    return cudaSuccess;
}

static cudaError_t change_edges(cudaGraph_t handle, const cudaGraphNode_t *from,
                                vgpu_dependencies to, bool adds) {
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    REQUIRE(to.count == 0 || (from != NULL && to.nodes != NULL));
    if (!adds)
        TRY(check_removable(graph));
    for (size_t i = 0; i < to.count; i++) {
        vgpu_graph_node *first, *second;
        TRY(vgpu_find_node_in(graph, from[i], &first));
        TRY(vgpu_find_node_in(graph, to.nodes[i], &second));
        TRY(change_edge(first, second, to.data ? to.data[i] : (vgpu_edge_data){0}, adds));
    }
    return cudaSuccess;
}

#define EDGE_CHANGER(name, adds)                                                                   \
    cudaError_t name##_v2(cudaGraph_t graph, const cudaGraphNode_t *from,                          \
                          const cudaGraphNode_t *to, const vgpu_edge_data *data, size_t count) {   \
        DEVICE_CALL();                                                                             \
        return change_edges(graph, from, (vgpu_dependencies){to, data, count}, adds);              \
    }                                                                                              \
    cudaError_t name(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,    \
                     const void *data_or_count, size_t count) {                                    \
        CALL();                                                                                    \
        if (vgpu_toolkit_major() < 13)                                                             \
            return name##_v2(graph, from, to, NULL, (size_t)data_or_count);                        \
        return name##_v2(graph, from, to, data_or_count, count);                                   \
    }

EDGE_CHANGER(cudaGraphAddDependencies, true)
EDGE_CHANGER(cudaGraphRemoveDependencies, false)

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
    DEVICE_CALL();
    vgpu_graph_node *node;
    TRY(vgpu_find_node(handle, &node));
    TRY(check_removable(node->graph));
    TRY(vgpu_check_content_destructible(&node->content));
    vgpu_destroy_node(node);
    return cudaSuccess;
}
