// Launching graphs, and capturing streams.
#include "client/api/ordered/ordered.h"
#include "client/graphs/capture.h"
#include "client/graphs/executable.h"

cudaError_t PTSZ(cudaGraphLaunch)(cudaGraphExec_t handle, cudaStream_t stream) {
    DEVICE_CALL();
    vgpu_executable *executable;
    TRY(vgpu_find_executable(handle, &executable));
    return vgpu_launch_executable(executable, or_default(stream));
}

// On a card, this only makes the first launch faster.
cudaError_t PTSZ(cudaGraphUpload)(cudaGraphExec_t handle, cudaStream_t stream) {
    DEVICE_CALL();
    vgpu_executable *executable;
    TRY(vgpu_find_executable(handle, &executable));
    TRY(vgpu_refuse_if_captured(or_default(stream)));
    return vgpu_request_handle_facts(HANDLE_STREAM, or_default(stream)).status;
}

cudaError_t PTSZ(cudaGraphInstantiateWithParams)(cudaGraphExec_t *executable, cudaGraph_t graph,
                                                 cudaGraphInstantiateParams *params) {
    DEVICE_CALL();
    REQUIRE(params != NULL);
    TRY(vgpu_instantiate(executable, graph, params));
    if (params->flags & cudaGraphInstantiateFlagUpload)
        return PTSZ(cudaGraphUpload)(*executable, params->uploadStream);
    return cudaSuccess;
}

cudaError_t PTSZ(cudaStreamBeginCapture)(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    DEVICE_CALL();
    return vgpu_begin_capture(or_default(stream), mode, NULL, (vgpu_dependencies){0});
}

cudaError_t PTSZ(cudaStreamBeginCaptureToGraph)(cudaStream_t stream, cudaGraph_t handle,
                                                const cudaGraphNode_t *dependencies,
                                                const vgpu_edge_data *data, size_t count,
                                                enum cudaStreamCaptureMode mode) {
    DEVICE_CALL();
    const vgpu_dependencies after = {dependencies, data, count};
    vgpu_graph *graph;
    TRY(vgpu_find_graph(handle, &graph));
    TRY(vgpu_check_dependencies(graph, after));
    return vgpu_begin_capture(or_default(stream), mode, graph, after);
}

cudaError_t PTSZ(cudaStreamEndCapture)(cudaStream_t stream, cudaGraph_t *graph) {
    DEVICE_CALL();
    return vgpu_end_capture(or_default(stream), graph);
}

// Every result but the first is optional.
cudaError_t PTSZ(cudaStreamGetCaptureInfo_v3)(cudaStream_t handle,
                                              enum cudaStreamCaptureStatus *status,
                                              unsigned long long *id, cudaGraph_t *graph,
                                              const cudaGraphNode_t **nodes,
                                              const vgpu_edge_data **data, size_t *count) {
    DEVICE_CALL();
    REQUIRE(status != NULL);
    vgpu_captured_stream *stream;
    TRY(vgpu_find_captured_stream(or_default(handle), &stream));
    *status = !stream                           ? cudaStreamCaptureStatusNone
              : stream->capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                : cudaStreamCaptureStatusActive;
    if (*status != cudaStreamCaptureStatusActive)
        return cudaSuccess;
    if (id)
        *id = stream->capture->id;
    if (graph)
        *graph = stream->capture->graph->handle;
    if (nodes)
        *nodes = stream->last_nodes.items;
    if (data)
        *data = stream->edge_data.items;
    if (count)
        *count = stream->last_nodes.count;
    return cudaSuccess;
}

cudaError_t PTSZ(cudaStreamGetCaptureInfo_v2)(cudaStream_t stream,
                                              enum cudaStreamCaptureStatus *status,
                                              unsigned long long *id, cudaGraph_t *graph,
                                              const cudaGraphNode_t **nodes, size_t *count) {
    CALL();
    return PTSZ(cudaStreamGetCaptureInfo_v3)(stream, status, id, graph, nodes, NULL, count);
}

// In CUDA 12, it has only the first three parameters.
cudaError_t PTSZ(cudaStreamGetCaptureInfo)(cudaStream_t stream,
                                           enum cudaStreamCaptureStatus *status,
                                           unsigned long long *id, cudaGraph_t *graph,
                                           const cudaGraphNode_t **nodes,
                                           const vgpu_edge_data **data, size_t *count) {
    CALL();
    if (vgpu_toolkit_major() < 13)
        return PTSZ(cudaStreamGetCaptureInfo_v2)(stream, status, id, NULL, NULL, NULL);
    return PTSZ(cudaStreamGetCaptureInfo_v3)(stream, status, id, graph, nodes, data, count);
}

cudaError_t PTSZ(cudaStreamIsCapturing)(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    CALL();
    return PTSZ(cudaStreamGetCaptureInfo_v2)(stream, status, NULL, NULL, NULL, NULL);
}

cudaError_t PTSZ(cudaStreamUpdateCaptureDependencies_v2)(cudaStream_t handle,
                                                         const cudaGraphNode_t *nodes,
                                                         const vgpu_edge_data *data, size_t count,
                                                         unsigned flags) {
    static const vgpu_failure not_captured = {cudaErrorIllegalState, SEVERITY_ERROR,
                                              "Call cudaStreamBeginCapture first."};
    DEVICE_CALL();
    REQUIRE(flags <= cudaStreamSetCaptureDependencies);
    vgpu_captured_stream *stream;
    TRY(vgpu_find_captured_stream(or_default(handle), &stream));
    if (!stream)
        return vgpu_fail(&not_captured, "the stream is not being captured");
    const vgpu_dependencies after = {nodes, data, count};
    TRY(vgpu_check_dependencies(stream->capture->graph, after));
    vgpu_update_last_nodes(stream, after, flags == cudaStreamSetCaptureDependencies);
    return cudaSuccess;
}

// In CUDA 12, it does not take the edges' data.
cudaError_t PTSZ(cudaStreamUpdateCaptureDependencies)(cudaStream_t stream,
                                                      const cudaGraphNode_t *nodes,
                                                      const void *third, size_t fourth,
                                                      unsigned flags) {
    CALL();
    if (vgpu_toolkit_major() < 13)
        return PTSZ(cudaStreamUpdateCaptureDependencies_v2)(stream, nodes, NULL, (size_t)third,
                                                            (unsigned)fourth);
    return PTSZ(cudaStreamUpdateCaptureDependencies_v2)(stream, nodes, third, fourth, flags);
}
