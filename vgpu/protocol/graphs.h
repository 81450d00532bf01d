// How a graph is sent. The client keeps graphs and captures, and the device sees only their
// launches: each is a list of steps, and each step the command that a direct call would have sent.
#ifndef VGPU_PROTOCOL_GRAPHS_H
#define VGPU_PROTOCOL_GRAPHS_H

#include <stdbool.h>

#include "protocol/commands.h"

// After it come the numbers of the earlier steps that it waits for, as uint32_t, and then the
// command's payload. Nothing is aligned. The command's `stream` is not used.
//
// A child graph is a COMMAND_LAUNCH_GRAPH, whose payload is steps again. So is an empty node. The
// payload of a COMMAND_CONDITIONAL is one such step for each of its bodies.
typedef struct {
    vgpu_command command;
    uint64_t predecessor_count;
} vgpu_graph_step;

enum { VGPU_DEEPEST_GRAPH = 64 };

// As cudaGraphConditionalNodeType, which older toolkits lack.
typedef enum { CONDITIONAL_IF, CONDITIONAL_WHILE, CONDITIONAL_SWITCH } vgpu_conditional_kind;

// Whether the command only queues work on device data. It can then be captured, checked ahead with
// COMMAND_CHECK_NODE, and repeated in a conditional node's body.
static inline bool vgpu_is_device_work(vgpu_command_kind kind) {
    switch (kind) {
    case COMMAND_LAUNCH:
    case COMMAND_COPY:
    case COMMAND_FILL:
    case COMMAND_BLAS:
    case COMMAND_FFT:
        return true;
    default:
        return false;
    }
}

#endif
