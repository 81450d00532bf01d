// Stream capture. While a stream is being captured, the commands that name it become nodes.
#ifndef VGPU_CLIENT_GRAPHS_CAPTURE_H
#define VGPU_CLIENT_GRAPHS_CAPTURE_H

#include "client/graphs/graph.h"

typedef LIST_OF(cudaGraphNode_t) vgpu_node_handles;

typedef struct vgpu_capture {
    uint64_t id;
    enum cudaStreamCaptureMode mode;
    uint32_t thread;
    int line; // where it began
    vgpu_graph *graph;
    bool owns_graph, is_invalidated;
    struct vgpu_captured_stream *origin;
} vgpu_capture;

typedef struct vgpu_captured_stream {
    uint64_t key;
    vgpu_capture *capture;
    uint32_t ordinal;
    bool is_blocking;
    vgpu_node_handles last_nodes; // that its next node will depend on
    LIST_OF(vgpu_edge_data) edge_data;
} vgpu_captured_stream;

// `graph` is NULL for a new one.
cudaError_t vgpu_begin_capture(cudaStream_t stream, enum cudaStreamCaptureMode mode,
                               vgpu_graph *graph, vgpu_dependencies after);
cudaError_t vgpu_end_capture(cudaStream_t handle, cudaGraph_t *graph);

// Ends the capture, if any, that began in the command's stream, which is about to be destroyed.
void vgpu_leave_capture(const vgpu_command *command);
void vgpu_abandon_captures(uint32_t ordinal);

// Of the stream that the command names, or NULL.
vgpu_captured_stream *vgpu_captured_stream_of(const vgpu_command *command);

bool vgpu_is_any_stream_captured(void);

// Every one, in no order.
vgpu_captured_stream *const *vgpu_captured_streams(size_t *count);

// NULL once it has ended.
vgpu_capture *vgpu_capture_numbered(uint64_t id);

// Brings the command's stream into the capture.
cudaError_t vgpu_join_capture(const vgpu_command *command, vgpu_capture *capture,
                              vgpu_captured_stream **joined);

// Leaves out those that it has, and those that have been destroyed.
void vgpu_add_last_nodes(vgpu_captured_stream *stream, vgpu_dependencies nodes);

// The nodes may be the stream's own array, which cudaStreamGetCaptureInfo gave.
void vgpu_update_last_nodes(vgpu_captured_stream *stream, vgpu_dependencies nodes, bool replaces);

void vgpu_capture_node(vgpu_captured_stream *stream, vgpu_node_content content);

// capture_rules.c

// Returns true, with the reply, if a capture takes the command or forbids it.
bool vgpu_intercept(const vgpu_command *command, const void *payload, vgpu_reply *reply);

// For a call that sends no command, but which a capture forbids: in this stream, or because it may
// wait for the device.
cudaError_t vgpu_refuse_if_captured(cudaStream_t handle);
cudaError_t vgpu_refuse_if_unsafe(void);

// Fails if this is the legacy default stream, and a stream that it waits for is being captured.
cudaError_t vgpu_find_captured_stream(cudaStream_t handle, vgpu_captured_stream **found);

// cudaEventRecordExternal and cudaEventWaitExternal: the command becomes a node of its own.
cudaError_t vgpu_capture_external_event(const vgpu_command *command);

#endif
