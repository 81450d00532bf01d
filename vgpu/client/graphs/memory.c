// Nodes that allocate and free. An allocation has its address as soon as its node exists.
#include "client/graphs/contents.h"
#include "client/report/source.h"

typedef struct {
    void *owner; // the handles of the graph that allocates it,
    void *freer; // and of the latest that was given a node to free it
} allocation;

static vgpu_map allocations; // by address

cudaError_t vgpu_make_allocation(const vgpu_graph *graph, vgpu_command command,
                                 vgpu_node_content *content) {
    REQUIRE(command.memory.size > 0);
    command.memory.kind = MEMORY_DEVICE;
    command.memory.in_stream = true;
    command.memory.name = vgpu_number_text(vgpu_allocated_name(vgpu_call_place()));
    vgpu_command reservation = command;
    reservation.kind = COMMAND_RESERVE;
    reservation.stream = 0;
    const vgpu_reply reply = vgpu_ask(&reservation, NULL);
    TRY(reply.status);
    command.memory.address = reply.values[0];
    vgpu_map_put(&allocations, command.memory.address, NEW(allocation, graph->handle, NULL));
    *content = (vgpu_node_content){cudaGraphNodeTypeMemAlloc, .command = command};
    return cudaSuccess;
}

cudaError_t vgpu_make_free(const vgpu_graph *graph, vgpu_command command,
                           vgpu_node_content *content) {
    static const vgpu_failure foreign = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A graph frees only what a graph allocated. Free other memory outside it."};
    static const vgpu_failure twice = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "Free an allocation once: in its own graph, or elsewhere."};
    allocation *freed = vgpu_map_get(&allocations, command.memory.address);
    if (!freed)
        return vgpu_fail(&foreign, "the pointer is not one that an allocation node gave");
    if (freed->freer == freed->owner || freed->freer == graph->handle ||
        (freed->freer && freed->owner == graph->handle))
        return vgpu_fail(&twice, "another node frees this memory already");
    freed->freer = graph->handle;
    command.memory.kind = MEMORY_DEVICE;
    command.memory.in_stream = true;
    *content = (vgpu_node_content){cudaGraphNodeTypeMemFree, .command = command};
    return cudaSuccess;
}
