#include "client/graphs/graph.h"

vgpu_graph *vgpu_create_graph(void) {
    vgpu_graph *graph = NEW(vgpu_graph, 0);
    graph->handle = vgpu_open_object(OBJECT_GRAPH, graph);
    return graph;
}

void vgpu_free_content(vgpu_node_content *content) {
    for (size_t i = 0; i < content->bodies.count; i++)
        vgpu_destroy_graph(content->bodies.items[i]);
    free(content->bodies.items);
    free(content->payload);
    free(content->hints);
}

static void free_node(vgpu_graph_node *node) {
    vgpu_close_object(node->handle);
    vgpu_map_remove(&node->graph->by_original, (uintptr_t)node->original);
    vgpu_free_content(&node->content);
    vgpu_arena_free(&node->lent);
    free(node->before.items);
    free(node->after.items);
    free(node);
}

void vgpu_destroy_graph(vgpu_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        free_node(graph->nodes.items[i]);
    free(graph->nodes.items);
    vgpu_drop_all_references(&graph->references);
    vgpu_close_object(graph->handle);
    free(graph);
}

static vgpu_node_content clone_content(const vgpu_node_content *content) {
    vgpu_node_content clone = *content;
    if (content->payload)
        clone.payload = vgpu_clone(content->payload, content->command.payload_size);
    if (content->hints)
        clone.hints = vgpu_clone(content->hints, VGPU_MOST_HINTS * sizeof *content->hints);
    memset(&clone.bodies, 0, sizeof clone.bodies);
    for (size_t i = 0; i < content->bodies.count; i++)
        APPEND(clone.bodies, vgpu_clone_graph(content->bodies.items[i]));
    return clone;
}

vgpu_graph *vgpu_clone_graph(const vgpu_graph *graph) {
    vgpu_graph *clone = vgpu_create_graph();
    for (size_t i = 0; i < graph->nodes.count; i++) {
        vgpu_graph_node *node = graph->nodes.items[i];
        vgpu_graph_node *twin =
            vgpu_add_node(clone, clone_content(&node->content), (vgpu_dependencies){0});
        twin->original = node->handle;
        vgpu_map_put(&clone->by_original, (uintptr_t)node->handle, twin);
        node->scratch = i;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_edges *before = &graph->nodes.items[i]->before;
        for (size_t k = 0; k < before->count; k++)
            vgpu_add_edge(clone->nodes.items[before->items[k].node->scratch], clone->nodes.items[i],
                          before->items[k].data);
    }
    for (vgpu_references held = graph->references; held; held = held->next)
        vgpu_add_references(&clone->references, held->object, held->count);
    return clone;
}

cudaError_t vgpu_check_content_destructible(const vgpu_node_content *content) {
    for (size_t i = 0; i < content->bodies.count; i++)
        TRY(vgpu_check_destructible(content->bodies.items[i]));
    return cudaSuccess;
}

cudaError_t vgpu_check_destructible(const vgpu_graph *graph) {
    static const vgpu_failure growing = {cudaErrorIllegalState, SEVERITY_ERROR,
                                         "Call cudaStreamEndCapture first."};
    if (graph->is_being_captured)
        return vgpu_fail(&growing, "a stream is being captured into the graph");
    for (size_t i = 0; i < graph->nodes.count; i++)
        TRY(vgpu_check_content_destructible(&graph->nodes.items[i]->content));
    return cudaSuccess;
}

cudaError_t vgpu_find_graph(cudaGraph_t handle, vgpu_graph **graph) {
    *graph = vgpu_find_object(OBJECT_GRAPH, handle);
    return *graph ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t vgpu_find_node(cudaGraphNode_t handle, vgpu_graph_node **node) {
    *node = vgpu_find_object(OBJECT_NODE, handle);
    return *node ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t vgpu_find_node_in(const vgpu_graph *graph, cudaGraphNode_t handle,
                              vgpu_graph_node **node) {
    static const vgpu_failure foreign = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "An edge joins two nodes of one graph. A child graph is ordered through its own node, and "
        "cudaGraphNodeFindInClone gives a clone's nodes."};
    TRY(vgpu_find_node(handle, node));
    if ((*node)->graph != graph)
        return vgpu_fail(&foreign, "the node from line %d belongs to another graph",
                         (*node)->content.command.at.line);
    return cudaSuccess;
}

cudaError_t vgpu_check_node_type(const vgpu_graph_node *node, int type) {
    static const vgpu_failure mismatch = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                          "cudaGraphNodeGetType says what kind a node is."};
    if (node->content.type != type)
        return vgpu_fail(&mismatch, "the node from line %d is of the kind \"%s\", not \"%s\"",
                         node->content.command.at.line, vgpu_node_type_name(node->content.type),
                         vgpu_node_type_name(type));
    return cudaSuccess;
}

vgpu_graph_node *vgpu_clone_of_node(const vgpu_graph *clone, cudaGraphNode_t original) {
    vgpu_graph_node *found = vgpu_map_get(&clone->by_original, (uintptr_t)original);
    for (size_t i = 0; i < clone->nodes.count && !found; i++) {
        const vgpu_node_content *content = &clone->nodes.items[i]->content;
        for (size_t k = 0; k < content->bodies.count && !found; k++)
            found = vgpu_clone_of_node(content->bodies.items[k], original);
    }
    return found;
}

cudaError_t vgpu_check_dependencies(const vgpu_graph *graph, vgpu_dependencies after) {
    static const vgpu_failure twice = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "List each dependency once."};
    REQUIRE(after.nodes != NULL || after.count == 0);
    vgpu_graph_node *node;
    for (size_t i = 0; i < after.count; i++) {
        TRY(vgpu_find_node_in(graph, after.nodes[i], &node));
        node->scratch = i;
    }
    for (size_t i = 0; i < after.count; i++) {
        node = vgpu_peek_object(OBJECT_NODE, after.nodes[i]);
        if (node->scratch != i)
            return vgpu_fail(&twice, "it is given the node from line %d twice",
                             node->content.command.at.line);
    }
    return cudaSuccess;
}

static void take_content(vgpu_graph_node *node, vgpu_node_content content) {
    node->content = content;
    for (size_t i = 0; i < content.bodies.count; i++)
        content.bodies.items[i]->owner = node;
}

vgpu_graph_node *vgpu_add_node(vgpu_graph *graph, vgpu_node_content content,
                               vgpu_dependencies after) {
    vgpu_graph_node *node = NEW(vgpu_graph_node, .graph = graph);
    node->handle = vgpu_open_object(OBJECT_NODE, node);
    take_content(node, content);
    APPEND(graph->nodes, node);
    for (size_t i = 0; i < after.count; i++)
        vgpu_add_edge(vgpu_peek_object(OBJECT_NODE, after.nodes[i]), node,
                      after.data ? after.data[i] : (vgpu_edge_data){0});
    return node;
}

void vgpu_replace_content(vgpu_graph_node *node, vgpu_node_content content) {
    content.command.at = node->content.command.at;
    content.command.call = node->content.command.call;
    vgpu_free_content(&node->content);
    take_content(node, content);
}

static void remove_end(vgpu_edges *edges, const vgpu_graph_node *node) {
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].node != node)
            edges->items[kept++] = edges->items[i];
    edges->count = kept;
}

void vgpu_destroy_node(vgpu_graph_node *node) {
    for (size_t i = 0; i < node->before.count; i++)
        remove_end(&node->before.items[i].node->after, node);
    for (size_t i = 0; i < node->after.count; i++)
        remove_end(&node->after.items[i].node->before, node);
    vgpu_graph *graph = node->graph;
    size_t kept = 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i] != node)
            graph->nodes.items[kept++] = graph->nodes.items[i];
    graph->nodes.count = kept;
    free_node(node);
}

bool vgpu_is_ordinary_edge(vgpu_edge_data data) {
    return memcmp(&data, &(vgpu_edge_data){0}, sizeof data) == 0;
}

cudaError_t vgpu_check_edge_data(int from, int to, vgpu_edge_data data) {
    static const vgpu_failure not_kernels = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Ports and programmatic dependencies are for an edge between two kernels. Pass NULL for "
        "ordinary edges."};
    if (!vgpu_is_ordinary_edge(data) &&
        (from != cudaGraphNodeTypeKernel || to != cudaGraphNodeTypeKernel))
        return vgpu_fail(&not_kernels, "the edge cannot have that data");
    return cudaSuccess;
}

// The shorter list is searched, since one node may fork or join thousands.
bool vgpu_has_edge(const vgpu_graph_node *from, const vgpu_graph_node *to) {
    const bool forwards = from->after.count < to->before.count;
    const vgpu_edges *edges = forwards ? &from->after : &to->before;
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].node == (forwards ? to : from))
            return true;
    return false;
}

void vgpu_add_edge(vgpu_graph_node *from, vgpu_graph_node *to, vgpu_edge_data data) {
    APPEND(from->after, (vgpu_edge){to, data});
    APPEND(to->before, (vgpu_edge){from, data});
}

void vgpu_remove_edge(vgpu_graph_node *from, vgpu_graph_node *to) {
    remove_end(&from->after, to);
    remove_end(&to->before, from);
}

void vgpu_mark_ancestors(const vgpu_graph *graph, vgpu_dependencies of) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        graph->nodes.items[i]->scratch = 0;
    LIST_OF(vgpu_graph_node *) waiting = {0};
    for (size_t i = 0; i < of.count; i++)
        APPEND(waiting, vgpu_peek_object(OBJECT_NODE, of.nodes[i]));
    for (size_t next = 0; next < waiting.count; next++) {
        vgpu_graph_node *node = waiting.items[next];
        for (size_t i = 0; !node->scratch && i < node->before.count; i++)
            APPEND(waiting, node->before.items[i].node);
        node->scratch = 1;
    }
    free(waiting.items);
}

static bool has_node_of_type(const vgpu_graph *graph, int type) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const vgpu_node_content *content = &graph->nodes.items[i]->content;
        if (content->type == type)
            return true;
        for (size_t k = 0; k < content->bodies.count; k++)
            if (has_node_of_type(content->bodies.items[k], type))
                return true;
    }
    return false;
}

bool vgpu_has_memory_nodes(const vgpu_graph *graph) {
    return has_node_of_type(graph, cudaGraphNodeTypeMemAlloc) ||
           has_node_of_type(graph, cudaGraphNodeTypeMemFree);
}

bool vgpu_has_conditional_nodes(const vgpu_graph *graph) {
    return has_node_of_type(graph, NODE_TYPE_CONDITIONAL);
}

const char *vgpu_node_type_name(int type) {
    static const char *const NAMES[] = {[cudaGraphNodeTypeKernel] = "kernel",
                                        [cudaGraphNodeTypeMemcpy] = "memcpy",
                                        [cudaGraphNodeTypeMemset] = "memset",
                                        [cudaGraphNodeTypeHost] = "host",
                                        [cudaGraphNodeTypeGraph] = "child graph",
                                        [cudaGraphNodeTypeEmpty] = "empty",
                                        [cudaGraphNodeTypeWaitEvent] = "event wait",
                                        [cudaGraphNodeTypeEventRecord] = "event record",
                                        [cudaGraphNodeTypeMemAlloc] = "allocation",
                                        [cudaGraphNodeTypeMemFree] = "free",
                                        [NODE_TYPE_CONDITIONAL] = "conditional"};
    return (unsigned)type < COUNT_OF(NAMES) && NAMES[type] ? NAMES[type] : "unknown";
}
