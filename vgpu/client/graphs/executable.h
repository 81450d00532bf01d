// Executable graphs. Each has a clone of its graph, which is what updates change.
#ifndef VGPU_CLIENT_GRAPHS_EXECUTABLE_H
#define VGPU_CLIENT_GRAPHS_EXECUTABLE_H

#include "client/graphs/graph.h"

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} vgpu_step_buffer;

typedef struct {
    void *handle;
    vgpu_graph *graph;
    unsigned long long flags;
    vgpu_step_buffer steps; // empty until its next launch, once the graph has changed
    vgpu_references references;
} vgpu_executable;

cudaError_t vgpu_find_executable(cudaGraphExec_t handle, vgpu_executable **executable);

// Its clone of a node of the graph that it was made from.
cudaError_t vgpu_find_executable_node(const vgpu_executable *executable, cudaGraphNode_t original,
                                      vgpu_graph_node **node);

// Fills in the parameters' results.
cudaError_t vgpu_instantiate(cudaGraphExec_t *handle, cudaGraph_t source,
                             cudaGraphInstantiateParams *params);
void vgpu_destroy_executable(vgpu_executable *executable);
cudaError_t vgpu_launch_executable(vgpu_executable *executable, cudaStream_t stream);

// To be called after its graph has changed. `added` is a graph that is new to it, or NULL.
void vgpu_refresh_executable(vgpu_executable *executable, vgpu_graph *added);

// update.c
cudaError_t vgpu_update_executable(vgpu_executable *executable, const vgpu_graph *graph,
                                   cudaGraphExecUpdateResultInfo *result);
// Takes over the content.
cudaError_t vgpu_update_node(vgpu_executable *executable, vgpu_graph_node *node,
                             vgpu_node_content content);

#endif
