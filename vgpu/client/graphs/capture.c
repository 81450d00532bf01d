#include "client/graphs/capture.h"

#include "client/core/launch.h"
#include "client/core/requests.h"

static LIST_OF(vgpu_captured_stream *) streams;
static uint64_t captures_begun;

// cudaStreamPerThread is another stream for each thread and device.
static uint64_t key_of(const vgpu_command *command) {
    if (command->stream != (uintptr_t)cudaStreamPerThread)
        return command->stream;
    return (uint64_t)command->thread * VGPU_MOST_GPUS + command->ordinal;
}

vgpu_captured_stream *vgpu_captured_stream_of(const vgpu_command *command) {
    for (size_t i = 0; i < streams.count; i++)
        if (streams.items[i]->key == key_of(command))
            return streams.items[i];
    return NULL;
}

bool vgpu_is_any_stream_captured(void) {
    return streams.count > 0;
}

vgpu_captured_stream *const *vgpu_captured_streams(size_t *count) {
    *count = streams.count;
    return streams.items;
}

vgpu_capture *vgpu_capture_numbered(uint64_t id) {
    for (size_t i = 0; i < streams.count; i++)
        if (streams.items[i]->capture->id == id)
            return streams.items[i]->capture;
    return NULL;
}

cudaError_t vgpu_join_capture(const vgpu_command *command, vgpu_capture *capture,
                              vgpu_captured_stream **joined) {
    const vgpu_reply facts = vgpu_request_handle_facts(HANDLE_STREAM, (void *)command->stream);
    TRY(facts.status);
    *joined = NEW(vgpu_captured_stream, key_of(command), capture, .ordinal = facts.values[3],
                  .is_blocking = !(facts.values[0] & cudaStreamNonBlocking));
    APPEND(streams, *joined);
    return cudaSuccess;
}

void vgpu_add_last_nodes(vgpu_captured_stream *stream, vgpu_dependencies nodes) {
    for (size_t i = 0; i < nodes.count; i++) {
        bool is_new = vgpu_peek_object(OBJECT_NODE, nodes.nodes[i]) != NULL;
        for (size_t k = 0; k < stream->last_nodes.count && is_new; k++)
            is_new = stream->last_nodes.items[k] != nodes.nodes[i];
        if (is_new) {
            APPEND(stream->last_nodes, nodes.nodes[i]);
            APPEND(stream->edge_data, nodes.data ? nodes.data[i] : (vgpu_edge_data){0});
        }
    }
}

void vgpu_update_last_nodes(vgpu_captured_stream *stream, vgpu_dependencies nodes, bool replaces) {
    vgpu_captured_stream old = *stream;
    memset(&stream->last_nodes, 0, sizeof stream->last_nodes);
    memset(&stream->edge_data, 0, sizeof stream->edge_data);
    if (!replaces)
        vgpu_add_last_nodes(stream, (vgpu_dependencies){old.last_nodes.items, old.edge_data.items,
                                                        old.last_nodes.count});
    vgpu_add_last_nodes(stream, nodes);
    free(old.last_nodes.items);
    free(old.edge_data.items);
}

// Without any that the program has destroyed meanwhile.
static vgpu_dependencies last_nodes_of(vgpu_captured_stream *stream) {
    size_t kept = 0;
    for (size_t i = 0; i < stream->last_nodes.count; i++) {
        if (vgpu_peek_object(OBJECT_NODE, stream->last_nodes.items[i])) {
            stream->last_nodes.items[kept] = stream->last_nodes.items[i];
            stream->edge_data.items[kept++] = stream->edge_data.items[i];
        }
    }
    stream->last_nodes.count = stream->edge_data.count = kept;
    return (vgpu_dependencies){stream->last_nodes.items, stream->edge_data.items, kept};
}

void vgpu_capture_node(vgpu_captured_stream *stream, vgpu_node_content content) {
    cudaGraphNode_t added =
        vgpu_add_node(stream->capture->graph, content, last_nodes_of(stream))->handle;
    stream->last_nodes.count = stream->edge_data.count = 0;
    vgpu_add_last_nodes(stream, (vgpu_dependencies){&added, NULL, 1});
}

cudaError_t vgpu_begin_capture(cudaStream_t stream, enum cudaStreamCaptureMode mode,
                               vgpu_graph *graph, vgpu_dependencies after) {
    static const vgpu_failure legacy = {
        cudaErrorStreamCaptureUnsupported, SEVERITY_ERROR,
        "Capture a stream from cudaStreamCreate, and give it to every launch and copy."};
    static const vgpu_failure nested = {cudaErrorIllegalState, SEVERITY_ERROR,
                                        "Call cudaStreamEndCapture before beginning again."};
    REQUIRE(mode <= cudaStreamCaptureModeRelaxed);
    if (!stream || stream == cudaStreamLegacy)
        return vgpu_fail(&legacy, "the default stream cannot be captured");
    const vgpu_command command = vgpu_stream_command(COMMAND_DESCRIBE_HANDLE, stream);
    vgpu_captured_stream *origin = vgpu_captured_stream_of(&command);
    if (origin)
        return vgpu_fail(&nested, "the stream is in the capture that began at line %d",
                         origin->capture->line);
    if (graph && graph->is_being_captured)
        return vgpu_fail(&nested, "another stream is being captured into the graph");
    TRY(vgpu_join_capture(&command, NULL, &origin));
    origin->capture = NEW(vgpu_capture, ++captures_begun, mode, command.thread, command.at.line,
                          graph ?: vgpu_create_graph(), .owns_graph = !graph, .origin = origin);
    origin->capture->graph->is_being_captured = true;
    vgpu_add_last_nodes(origin, after);
    return cudaSuccess;
}

// Those of the capture, or the one stream.
static void remove_streams(const vgpu_capture *capture, const vgpu_captured_stream *only) {
    size_t kept = 0;
    for (size_t i = 0; i < streams.count; i++) {
        vgpu_captured_stream *stream = streams.items[i];
        if (stream->capture != capture && stream != only) {
            streams.items[kept++] = stream;
            continue;
        }
        free(stream->last_nodes.items);
        free(stream->edge_data.items);
        free(stream);
    }
    streams.count = kept;
}

static void close_capture(vgpu_capture *capture, bool keeps_graph) {
    remove_streams(capture, NULL);
    capture->graph->is_being_captured = false;
    if (capture->owns_graph && !keeps_graph)
        vgpu_destroy_graph(capture->graph);
    free(capture);
    vgpu_forget_accepted_launches();
}

static cudaError_t check_joined(vgpu_capture *capture) {
    static const vgpu_failure unjoined = {
        cudaErrorStreamCaptureUnjoined, SEVERITY_ERROR,
        "Each stream that joined the capture must lead back to the first. Record an event in it "
        "after its last work, and have the first stream wait for that."};
    vgpu_mark_ancestors(capture->graph, last_nodes_of(capture->origin));
    for (size_t i = 0; i < streams.count; i++) {
        if (streams.items[i]->capture != capture)
            continue;
        const vgpu_dependencies last = last_nodes_of(streams.items[i]);
        for (size_t k = 0; k < last.count; k++) {
            const vgpu_graph_node *node = vgpu_peek_object(OBJECT_NODE, last.nodes[k]);
            if (!node->scratch)
                return vgpu_fail(&unjoined,
                                 "this stream does not wait for the work from line %d, in another",
                                 node->content.command.at.line);
        }
    }
    return cudaSuccess;
}

cudaError_t vgpu_end_capture(cudaStream_t handle, cudaGraph_t *graph) {
    static const vgpu_failure not_begun = {cudaErrorIllegalState, SEVERITY_ERROR,
                                           "Call cudaStreamBeginCapture on this stream first, and "
                                           "check that it succeeds."};
    static const vgpu_failure unmatched = {cudaErrorStreamCaptureUnmatched, SEVERITY_ERROR,
                                           "End a capture in the stream that began it."};
    static const vgpu_failure wrong_thread = {
        cudaErrorStreamCaptureWrongThread, SEVERITY_ERROR,
        "End a capture in the thread that began it, or use cudaStreamCaptureModeRelaxed."};
    if (graph)
        *graph = NULL;
    const vgpu_command command = vgpu_stream_command(COMMAND_DESCRIBE_HANDLE, handle);
    const vgpu_captured_stream *stream = vgpu_captured_stream_of(&command);
    if (!stream)
        return vgpu_fail(&not_begun, "the stream is not being captured");
    vgpu_capture *capture = stream->capture;
    if (stream != capture->origin) {
        capture->is_invalidated = true;
        return vgpu_fail(&unmatched, "the capture began in another stream, at line %d",
                         capture->line);
    }
    cudaError_t status;
    if (capture->mode != cudaStreamCaptureModeRelaxed && capture->thread != command.thread)
        status = vgpu_fail(&wrong_thread, "the capture began in another thread, at line %d",
                           capture->line);
    else if (capture->is_invalidated) // the call that did that has been reported
        status = vgpu_note_status(cudaErrorStreamCaptureInvalidated);
    else
        status = check_joined(capture);
    const bool gives_graph = status == cudaSuccess && graph;
    if (gives_graph)
        *graph = capture->graph->handle;
    close_capture(capture, gives_graph);
    return status;
}

void vgpu_leave_capture(const vgpu_command *command) {
    const vgpu_captured_stream *stream = vgpu_captured_stream_of(command);
    if (stream && stream == stream->capture->origin)
        close_capture(stream->capture, false);
    else if (stream)
        remove_streams(NULL, stream);
}

void vgpu_abandon_captures(uint32_t ordinal) {
    for (size_t i = 0; i < streams.count;) {
        if (streams.items[i]->ordinal == ordinal) {
            close_capture(streams.items[i]->capture, false);
            i = 0;
        } else {
            i++;
        }
    }
}
