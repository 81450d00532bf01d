// Stream capture: the graphs that it makes, and what each call does while it goes on.
// cases: forks endings calls threads library
// may find: api
#include "graphs.cuh"
#include <cublas_v2.h>
#include <functional>
#include <thread>

static void CUDART_CB nothing(void *) {}
static void CUDART_CB callback(cudaStream_t, cudaError_t, void *) {}

static int status_of(cudaStream_t stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatus(9);
    cudaStreamIsCapturing(stream, &status);
    cudaGetLastError();
    return status;
}

static void forks() {
    int *data = on_device<int>(4), *pinned;
    cudaMallocHost(&pinned, 16);
    cudaStream_t a = new_stream(), b = new_stream();
    cudaEvent_t event = new_event(), outside = new_event();
    cudaGraph_t graph, growing;
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    SHOW(cudaMemsetAsync(data, 0, 16, a));
    SHOW(cudaMemsetAsync(data, 0, 0, a));
    SHOW(cudaMemcpyAsync(data, pinned, 0, cudaMemcpyDefault, a));
    cudaEventRecord(event, a);
    VALUE(status_of(b));
    cudaStreamWaitEvent(b, event);
    VALUE(status_of(b));
    for (int digit = 1; digit < 3; digit++) {
        append<<<1, 2, 0, a>>>(data, digit);
        append<<<1, 2, 0, b>>>(data + 2, digit + 4);
    }
    cudaEventRecord(event, b);
    cudaStreamWaitEvent(a, event);
    cudaStreamWaitEvent(a, event);
    cudaStreamCaptureStatus status;
    unsigned long long id, same_id;
    const cudaGraphNode_t *last;
    size_t count;
    SHOW(cudaStreamGetCaptureInfo(a, &status, &id, &growing, &last, NO_EDGE_DATA & count));
    SHOW(cudaStreamGetCaptureInfo(b, &status, &same_id));
    VALUE(id == same_id);
    VALUE(count);
    cudaGraphNode_t added = add_append(growing, Nodes(last, last + count), data, 3);
    SHOW(cudaStreamUpdateCaptureDependencies(a, &added, NO_EDGE_DATA 1,
                                             cudaStreamSetCaptureDependencies));
    SHOW(cudaStreamUpdateCaptureDependencies(a, nodes_of(growing).data(), NO_EDGE_DATA 1,
                                             cudaStreamAddCaptureDependencies));
    cudaMemcpyAsync(pinned, data, 16, cudaMemcpyDeviceToHost, a);
    cudaLaunchHostFunc(a, nothing, nullptr);
    SHOW(cudaEventRecordWithFlags(outside, a, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(a, new_event(), cudaEventWaitExternal));
    SHOW(cudaStreamEndCapture(a, &graph));
    VALUE(graph == growing);
    VALUE(status_of(a) + status_of(b));
    print_graph("graph", graph);
    print_ints("before", data, 4);
    cudaGraphLaunch(instantiated(graph), b);
    SHOW(cudaEventSynchronize(outside));
    printf("after: %d %d\n", pinned[0], pinned[3]);
    cudaKernelNodeParams launch;
    SHOW(cudaGraphKernelNodeGetParams(nodes_of(graph)[1], &launch));
    VALUE(launch.func == (void *)append && *(int *)launch.kernelParams[1] == 1);
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaStreamWaitEvent(a, event));
    SHOW(cudaEventRecord(event, a));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventRecordWithFlags(outside, a, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(a, outside, cudaEventWaitExternal));
    SHOW(cudaStreamUpdateCaptureDependencies(a, &added, NO_EDGE_DATA 1, 0));
}

static void endings() {
    int *data = on_device<int>(4);
    cudaStream_t a = new_stream(), b = new_stream();
    cudaEvent_t event = new_event();
    cudaGraph_t graph;
    const cudaStreamCaptureMode global = cudaStreamCaptureModeGlobal;
    SHOW(cudaStreamBeginCapture(0, global));
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureMode(7)));
    SHOW(cudaStreamEndCapture(a, &graph));
    auto fork = [&] {
        cudaStreamBeginCapture(a, global);
        append<<<1, 2, 0, a>>>(data, 1);
        cudaEventRecord(event, a);
        cudaStreamWaitEvent(b, event);
    };
    fork();
    SHOW(cudaStreamEndCapture(a, &graph));
    fork();
    append<<<1, 2, 0, b>>>(data, 1);
    SHOW(cudaStreamEndCapture(a, &graph));
    VALUE(graph == nullptr);
    VALUE(status_of(a) * 10 + status_of(b));
    fork();
    SHOW(cudaStreamEndCapture(b, &graph));
    VALUE(status_of(a) * 10 + status_of(b));
    SHOW(cudaStreamEndCapture(a, &graph));
    fork();
    SHOW(cudaStreamSynchronize(a));
    VALUE(status_of(a) * 10 + status_of(b));
    SHOW((append<<<1, 2, 0, b>>>(data, 1), cudaPeekAtLastError()));
    SHOW(cudaMemsetAsync(data, 0, 4, a));
    SHOW(cudaEventRecord(event, a));
    SHOW(cudaStreamSynchronize(a));
    SHOW(cudaStreamBeginCapture(a, global));
    SHOW(cudaStreamEndCapture(a, &graph));
    cudaStreamBeginCapture(a, global);
    cudaStreamBeginCapture(b, global);
    cudaEventRecord(event, a);
    SHOW(cudaStreamWaitEvent(b, event));
    SHOW(cudaStreamEndCapture(b, &graph));
    SHOW(cudaStreamEndCapture(a, &graph));
    SHOW(cudaStreamBeginCapture(cudaStreamPerThread, global));
    append<<<1, 2, 0, cudaStreamPerThread>>>(data, 1);
    SHOW(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    print_graph("per thread", graph);
    cudaStreamBeginCapture(a, global);
    SHOW(cudaStreamEndCapture(a, nullptr));
    VALUE(status_of(a));
    cudaStreamBeginCapture(b, global);
    SHOW(cudaStreamDestroy(b));
    SHOW(cudaDeviceSynchronize());
}

// What a call returns, and then the capture's end: in a blocking stream and in another that does
// not block, both in the global mode, and in the relaxed mode.
static void during_capture(const char *text, const std::function<cudaError_t(cudaStream_t)> &call) {
    printf("%s:", text);
    for (int way = 0; way < 3; way++) {
        cudaStream_t stream = new_stream(way ? cudaStreamNonBlocking : cudaStreamDefault);
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream, way == 2 ? cudaStreamCaptureModeRelaxed
                                                : cudaStreamCaptureModeGlobal);
        const int returned = call(stream), ended = cudaStreamEndCapture(stream, &graph);
        printf(" %d/%d", returned, ended);
        cudaStreamDestroy(stream);
        cudaDeviceSynchronize();
        cudaGetLastError();
    }
    printf("\n");
    fflush(stdout);
}

#define DURING(...)                                                                                \
    during_capture(#__VA_ARGS__, [&]([[maybe_unused]] cudaStream_t s) { return __VA_ARGS__; })

static cudaGraph_t graph_of(cudaStream_t stream) {
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph);
    return graph;
}

static void calls() {
    int *data = on_device<int>(4), *pinned, *more, *managed, host[4] = {}, next = 0;
    int *spare[3] = {on_device<int>(1), on_device<int>(1), on_device<int>(1)};
    cudaMallocHost(&pinned, 16);
    cudaMallocManaged(&managed, 16);
    cudaStream_t other = new_stream(), blocking = new_stream(cudaStreamDefault);
    cudaEvent_t event = new_event(), earlier = new_event(), fresh = new_event();
    cudaGraph_t graph = new_graph(), clone;
    cudaStreamCaptureStatus status;
    add_append(graph, {}, data, 1);
    cudaGraphExec_t exec = instantiated(graph), made;
    size_t size;
    unsigned flags;
    float time;
    int priority;
    unsigned long long id;
    append<<<1, 1, 0, other>>>(data, 1);
    cudaEventRecord(earlier, other);
    cudaDeviceSynchronize();
    DURING(cudaMalloc(&more, 4));
    DURING(cudaMallocHost(&more, 4));
    DURING(cudaMallocManaged(&more, 4));
    DURING(cudaFree(spare[next++]));
    DURING(cudaFree(nullptr));
    DURING(cudaMallocAsync(&more, 4, other));
    DURING(cudaFreeAsync(data, s));
    DURING(cudaMemGetInfo(&size, &size));
    DURING(cudaDeviceSynchronize());
    DURING(cudaStreamSynchronize(s));
    DURING(cudaStreamQuery(s));
    DURING(cudaStreamSynchronize(other));
    DURING(cudaStreamQuery(other));
    DURING(cudaStreamSynchronize(0));
    DURING(cudaStreamIsCapturing(0, &status));
    DURING(cudaStreamGetFlags(s, &flags));
    DURING(cudaEventSynchronize(earlier));
    DURING(cudaEventQuery(earlier));
    DURING(cudaEventElapsedTime(&time, earlier, earlier));
    DURING(cudaStreamWaitEvent(s, earlier));
    DURING(cudaStreamWaitEvent(s, fresh));
    DURING(cudaEventRecord(event, 0));
    DURING(cudaEventRecord(event, s), cudaEventQuery(event));
    DURING(cudaEventRecord(event, s), cudaEventSynchronize(event));
    DURING(cudaEventRecord(event, s), cudaEventElapsedTime(&time, earlier, event));
    DURING(cudaEventRecord(event, s), cudaStreamWaitEvent(0, event));
    DURING(cudaStreamWaitEvent(s, event));
    DURING(cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost));
    DURING(cudaMemcpy(data, pinned, 4, cudaMemcpyHostToDevice));
    DURING(cudaMemset(data, 0, 4));
    DURING(cudaMemcpyAsync(host, data, 4, cudaMemcpyDeviceToHost, s));
    DURING(cudaMemcpyAsync(host, data, 4, cudaMemcpyDeviceToHost, other));
    DURING(cudaMemcpyAsync(host, host + 1, 4, cudaMemcpyHostToHost, s));
    DURING(cudaMemcpyAsync(pinned, data, 400, cudaMemcpyDeviceToHost, s));
    DURING(cudaFreeAsync(nullptr, other));
    DURING(cudaStreamGetPriority(s, &priority));
    DURING(cudaStreamGetId(s, &id));
    DURING(append<<<1, 1>>>(data, 1), cudaGetLastError());
    DURING(append<<<1, 1, 0, blocking>>>(data, 1), cudaGetLastError());
    DURING(append<<<1, 2000, 0, s>>>(data, 1), cudaGetLastError());
    DURING(cudaStreamAddCallback(s, callback, nullptr, 0));
    DURING(cudaStreamAttachMemAsync(s, managed));
    DURING(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    DURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    DURING(cudaGraphLaunch(exec, s));
    DURING(cudaGraphLaunch(exec, other));
    DURING(cudaGraphUpload(exec, s));
    DURING(cudaGraphInstantiate(&made, graph, 0));
    DURING(cudaGraphInstantiate(&made, graph_of(s), 0));
    DURING(cudaGraphClone(&clone, graph_of(s)));
    DURING(cudaGraphDestroy(graph_of(s)));
}

static void threads() {
    cudaFree(nullptr);
    for (int mode = 0; mode < 3; mode++) {
        for (int way = 0; way < 8; way++) {
            cudaStream_t stream = new_stream();
            cudaGraph_t graph;
            int returned;
            auto act = [&] {
                cudaStreamCaptureMode own = cudaStreamCaptureMode(way % 3);
                void *memory;
                cudaThreadExchangeStreamCaptureMode(&own);
                returned = way == 6   ? cudaStreamEndCapture(stream, &graph)
                           : way == 7 ? cudaDeviceSynchronize()
                                      : cudaMalloc(&memory, 4);
                cudaThreadExchangeStreamCaptureMode(&own);
            };
            cudaStreamBeginCapture(stream, cudaStreamCaptureMode(mode));
            if (way < 3)
                act();
            else
                std::thread(act).join();
            const int status = status_of(stream), ended = cudaStreamEndCapture(stream, &graph);
            printf("mode %d, way %d: %d, status %d, end %d\n", mode, way, returned, status, ended);
        }
    }
}

static void library() {
    float *x = on_device<float>(4), *y = on_device<float>(4), *sum = on_device<float>(1);
    float values[4] = {1, 2, 3, 4}, alpha = 2, result;
    cudaMemcpy(x, values, 16, cudaMemcpyDefault);
    cudaDeviceSynchronize();
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetStream(handle, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    VALUE(cublasSaxpy(handle, 4, &alpha, x, 1, y, 1));
    VALUE(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &alpha, x, 2, x, 2, &alpha, y, 2));
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    VALUE(cublasSdot(handle, 4, x, 1, y, 1, sum));
    SHOW(cudaMemcpyAsync(&result, sum, 4, cudaMemcpyDeviceToHost, stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    alpha = 100;
    cudaGraphExec_t exec = instantiated(graph);
    for (int i = 0; i < 2; i++) {
        run(exec);
        VALUE(result);
    }
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    VALUE(cublasSdot(handle, 4, x, 1, y, 1, &result));
    VALUE(cudaStreamEndCapture(stream, &graph));
}

int main(int argc, char **argv) {
    RUN_CASE(forks);
    RUN_CASE(endings);
    RUN_CASE(calls);
    RUN_CASE(threads);
    RUN_CASE(library);
}
