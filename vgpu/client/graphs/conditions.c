// Conditional handles, each of which belongs to a graph and steers one node.
#include "client/graphs/contents.h"
#include "client/report/process.h"

enum { MOST_BODIES = 1 << 16 };

typedef struct {
    void *graph; // its handle
    uint32_t default_value;
    bool has_default, is_used;
} condition;

static vgpu_map conditions;

cudaError_t vgpu_create_condition(vgpu_graph *graph, uint32_t default_value, bool has_default,
                                  uint64_t *handle) {
    vgpu_command command = vgpu_new_command(COMMAND_CREATE_CONDITION);
    const vgpu_reply reply = vgpu_ask(&command, NULL);
    TRY(reply.status);
    *handle = reply.values[0];
    vgpu_map_put(&conditions, *handle,
                 NEW(condition, graph->handle, default_value, has_default, false));
    graph->unused_conditions++;
    return cudaSuccess;
}

// The graph with that handle, if it is this one or holds it.
static vgpu_graph *enclosing(const vgpu_graph *graph, const void *handle) {
    while (graph && graph->handle != handle)
        graph = graph->owner ? graph->owner->graph : NULL;
    return (vgpu_graph *)graph;
}

cudaError_t vgpu_make_conditional(const vgpu_graph *graph, const vgpu_conditional_params *params,
                                  vgpu_node_content *content) {
    static const vgpu_failure wrong_handle = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Each conditional node needs a handle of its own, from cudaGraphConditionalHandleCreate on "
        "the graph that it is added to."};
    static const vgpu_failure wrong_size = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "`size` is the number of bodies: 1 or 2 for an IF, 1 for a WHILE, and at least 1 for a "
        "SWITCH."};
    REQUIRE(params->kind <= CONDITIONAL_SWITCH);
    if (params->size == 0 || (params->kind == CONDITIONAL_IF && params->size > 2) ||
        (params->kind == CONDITIONAL_WHILE && params->size > 1))
        return vgpu_fail(&wrong_size, "this kind of node cannot have %u bodies", params->size);
    if (params->size > MOST_BODIES)
        vgpu_stop_unsupported("a SWITCH node with more than 65,536 bodies");
    condition *steering = vgpu_map_get(&conditions, params->handle);
    vgpu_graph *home = steering ? enclosing(graph, steering->graph) : NULL;
    if (!home || steering->is_used)
        return vgpu_fail(&wrong_handle, "the handle %s",
                         home ? "steers another node already" : "is not one of this graph's");
    steering->is_used = true;
    home->unused_conditions--;
    content->command.conditional.handle = params->handle;
    content->command.conditional.kind = params->kind;
    content->condition.default_value = steering->default_value;
    content->condition.has_default = steering->has_default;
    for (unsigned i = 0; i < params->size; i++)
        APPEND(content->bodies, vgpu_create_graph());
    return cudaSuccess;
}
