// Launches of graphs (protocol/graphs.h). Each node's command goes to its usual handler, so its
// work is checked and counted like any other. It waits only for the nodes that have an edge to it.
#ifndef VGPU_DEVICE_GRAPHS_GRAPHS_H
#define VGPU_DEVICE_GRAPHS_GRAPHS_H

#include "device/queue.h"
#include "protocol/graphs.h"

typedef struct {
    vgpu_map latest_launches; // a vgpu_point for each executable graph
    vgpu_map branches;        // the stream number that each parallel branch has been given
    uint32_t launch_count;

    // About the node that is being queued.
    uint32_t depth;
    bool in_body;
    bool only_checks; // its work will be dropped
} vgpu_graphs;

void vgpu_close_graphs(vgpu_graphs *graphs);

// Steps that have not been read yet.
typedef struct {
    const uint8_t *at, *end;
} vgpu_steps;

typedef struct {
    vgpu_command command;
    uint64_t predecessor_count;
    const uint8_t *predecessors, *payload;
} vgpu_parsed_step;

// False at the end, and if what is left is no whole step.
bool vgpu_read_step(vgpu_steps *steps, vgpu_parsed_step *step);

// Queues the body's work ahead of the running work, which waits for it and then has another turn.
void vgpu_enqueue_body(vgpu_device *device, const vgpu_parsed_step *body, uint32_t depth);

// The PTX and a definition of cudaGraphSetConditional, for the caller to free; NULL if it does not
// call that function.
char *vgpu_define_conditional_setter(const char *text, size_t *length);

#endif
