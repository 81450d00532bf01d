// Conditional nodes, cudaGraphAddNode, edges with data, and capture into a graph that exists.
// cases: branches loops rules generic
// may find: api
// needs CUDA: 12080
#include "graphs.cuh"

#if CUDART_VERSION < 13000
#define cudaGraphAddNode cudaGraphAddNode_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#endif

__global__ void choose(cudaGraphConditionalHandle handle, const int *value) {
    cudaGraphSetConditional(handle, *value);
}

__global__ void count_down(cudaGraphConditionalHandle handle, int *left) {
    cudaGraphSetConditional(handle, --*left > 0);
}

static cudaGraphConditionalHandle new_handle(cudaGraph_t graph, unsigned value = 0,
                                             unsigned flags = cudaGraphCondAssignDefault) {
    cudaGraphConditionalHandle handle = 0;
    cudaGraphConditionalHandleCreate(&handle, graph, value, flags);
    return handle;
}

struct Conditional {
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    cudaGraphNode_t node;
    cudaError_t status;

    Conditional(cudaGraph_t graph, const Nodes &after, cudaGraphConditionalHandle handle,
                cudaGraphConditionalNodeType type, unsigned size) {
        params.conditional = {handle, type, size};
        status = cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &params);
    }
    cudaGraph_t body(int number = 0) const {
        return params.conditional.phGraph_out[number];
    }
};

template <class Work> static Nodes capture_into(cudaGraph_t graph, const Nodes &after, Work work) {
    cudaStream_t stream = new_stream();
    cudaStreamBeginCaptureToGraph(stream, graph, after.data(), nullptr, after.size(),
                                  cudaStreamCaptureModeGlobal);
    work(stream);
    if (cudaError_t status = cudaStreamEndCapture(stream, &graph))
        show("capture", status);
    return {nodes_of(graph).back()};
}

static void branches() {
    int *data = on_device<int>(2), *value = on_device<int>(1);
    for (int kind = 0; kind < 3; kind++) {
        cudaGraph_t graph = new_graph();
        auto handle = new_handle(graph, 0, 0);
        Nodes first =
            capture_into(graph, {}, [&](auto s) { choose<<<1, 1, 0, s>>>(handle, value); });
        Conditional branch(graph, first, handle,
                           kind == 2 ? cudaGraphCondTypeSwitch : cudaGraphCondTypeIf, kind + 1);
        for (int i = 0; i <= kind; i++)
            add_append(branch.body(i), {}, data, i + 1);
        add_append(graph, {branch.node}, data, 9);
        cudaGraphExec_t exec = instantiated(graph);
        cudaMemset(data, 0, 8);
        for (int i = 0; i < 4; i++) {
            cudaMemcpy(value, &i, 4, cudaMemcpyHostToDevice);
            run(exec);
        }
        print_ints("taken", data, 1);
    }
}

static void loops() {
    int *data = on_device<int>(4), *left = on_device<int>(2);
    cudaGraph_t graph = new_graph();
    auto outer_handle = new_handle(graph, 1);
    Conditional outer(graph, {}, outer_handle, cudaGraphCondTypeWhile, 1);
    auto inner_handle = new_handle(outer.body(), 1, 0);
    Nodes start = capture_into(outer.body(), {}, [&](auto s) {
        cudaMemcpyAsync(left + 1, left, 4, cudaMemcpyDefault, s);
        choose<<<1, 1, 0, s>>>(inner_handle, left + 1);
    });
    Conditional inner(outer.body(), start, inner_handle, cudaGraphCondTypeWhile, 1);
    add_append(inner.body(), {}, data, 1);
    capture_into(inner.body(), {},
                 [&](auto s) { count_down<<<1, 1, 0, s>>>(inner_handle, left + 1); });
    capture_into(outer.body(), {inner.node}, [&](auto s) {
        append<<<1, 2, 0, s>>>(data, 2);
        count_down<<<1, 1, 0, s>>>(outer_handle, left);
    });
    cudaGraphExec_t exec = instantiated(graph);
    for (int laps = 3; laps > 0; laps--) {
        cudaMemset(data, 0, 8);
        cudaMemcpy(left, &laps, 4, cudaMemcpyHostToDevice);
        run(exec);
        print_ints("laps", data, 1);
    }

    // A default is assigned once for each launch, even to a handle of a loop's body.
    graph = new_graph();
    outer_handle = new_handle(graph, 1);
    Conditional loop(graph, {}, outer_handle, cudaGraphCondTypeWhile, 1);
    inner_handle = new_handle(loop.body(), 1);
    Conditional once(loop.body(), {}, inner_handle, cudaGraphCondTypeIf, 1);
    capture_into(once.body(), {}, [&](auto s) {
        append<<<1, 1, 0, s>>>(data + 2, 1);
        choose<<<1, 1, 0, s>>>(inner_handle, data + 3);
    });
    capture_into(loop.body(), {}, [&](auto s) { count_down<<<1, 1, 0, s>>>(outer_handle, left); });
    exec = instantiated(graph);
    for (int laps : {3, 2}) {
        cudaMemcpy(left, &laps, 4, cudaMemcpyHostToDevice);
        run(exec);
        print_ints("once", data + 2, 1);
    }
}

static void rules() {
    int *data = on_device<int>(2);
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t node;
    cudaGraphExec_t exec, second;
    cudaGraphConditionalHandle handle;
    cudaGraphInstantiateParams outcome = {};
    SHOW(cudaGraphConditionalHandleCreate(&handle, graph, 0, 2));
    handle = new_handle(graph, 1);
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &outcome));
    VALUE(outcome.result_out);
    SHOW(Conditional(graph, {}, 0, cudaGraphCondTypeIf, 1).status);
    SHOW(Conditional(graph, {}, handle, cudaGraphCondTypeIf, 3).status);
    SHOW(Conditional(graph, {}, handle, cudaGraphCondTypeWhile, 2).status);
    SHOW(Conditional(graph, {}, handle, cudaGraphCondTypeSwitch, 0).status);
    Conditional branch(graph, {}, handle, cudaGraphCondTypeIf, 1);
    SHOW(Conditional(graph, {}, handle, cudaGraphCondTypeIf, 1).status);
    cudaGraphNode_t kernel = add_append(branch.body(), {}, data, 1);
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphInstantiate(&second, graph, 0));
    SHOW(cudaGraphInstantiate(&second, branch.body(), 0));
    Append call{data, 2};
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &call.params));
    run(exec);
    cudaGraphExecUpdateResultInfo info;
    SHOW(cudaGraphExecUpdate(exec, graph, &info));
    run(exec);
    print_ints("result", data, 1);
    for (int kind = 0; kind < 4; kind++) {
        graph = new_graph();
        cudaGraph_t body = Conditional(graph, {}, new_handle(graph), cudaGraphCondTypeIf, 1).body();
        cudaHostNodeParams function = {[](void *) {}, nullptr};
        cudaMemAllocNodeParams memory = {
            {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}}};
        memory.bytesize = 4;
        show("in a body", kind == 0 ? cudaGraphAddHostNode(&node, body, nullptr, 0, &function)
                          : kind == 1
                              ? cudaGraphAddEventRecordNode(&node, body, nullptr, 0, new_event())
                          : kind == 2 ? cudaGraphAddMemAllocNode(&node, body, nullptr, 0, &memory)
                                      : cudaGraphAddMemcpyNode1D(&node, body, nullptr, 0, &info,
                                                                 data, 4, cudaMemcpyDefault));
        SHOW(cudaGraphInstantiateWithParams(&exec, graph, &outcome));
        VALUE(outcome.result_out);
    }
    graph = new_graph();
    cudaGraph_t body = Conditional(graph, {}, new_handle(graph), cudaGraphCondTypeIf, 1).body();
    SHOW(Conditional(body, {}, new_handle(graph), cudaGraphCondTypeIf, 1).status);
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(Conditional(new_graph(), {}, new_handle(graph), cudaGraphCondTypeIf, 1).status);
}

static void generic() {
    int *data = on_device<int>(4), digit = 3;
    void *arguments[] = {&data, &digit};
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t fill, kernel, next, copy, from[4], to[4];
    cudaGraphNodeParams set = {cudaGraphNodeTypeMemset}, launch = {cudaGraphNodeTypeKernel};
    cudaGraphNodeParams move = {cudaGraphNodeTypeMemcpy}, odd = {cudaGraphNodeType(99)};
    set.memset = {data, 0, 1, 4, 2, 1};
    launch.kernel = {(void *)append, dim3(1), dim3(2), 0, arguments};
    move.memcpy.copyParams.srcPtr = make_cudaPitchedPtr(data, 8, 8, 1);
    move.memcpy.copyParams.dstPtr = make_cudaPitchedPtr(data + 2, 8, 8, 1);
    move.memcpy.copyParams.extent = make_cudaExtent(8, 1, 1);
    move.memcpy.copyParams.kind = cudaMemcpyDefault;
    cudaGraphEdgeData early = {cudaGraphKernelNodePortProgrammatic, 0,
                               cudaGraphDependencyTypeProgrammatic},
                      edges[4];
    SHOW(cudaGraphAddNode(&fill, graph, nullptr, nullptr, 0, &odd));
    SHOW(cudaGraphAddNode(&fill, graph, nullptr, nullptr, 0, &set));
    SHOW(cudaGraphAddNode(&kernel, graph, &fill, &early, 1, &launch));
    SHOW(cudaGraphAddNode(&kernel, graph, &fill, nullptr, 1, &launch));
    SHOW(cudaGraphAddNode(&copy, graph, &kernel, nullptr, 1, &move));
    digit = 4;
    SHOW(cudaGraphNodeSetParams(kernel, &launch));
    SHOW(cudaGraphNodeSetParams(kernel, &set));
    cudaGraphExec_t exec = instantiated(graph);
    set.memset.value = 2;
    SHOW(cudaGraphExecNodeSetParams(exec, fill, &set));
    run(exec);
    print_ints("result", data, 4);
    SHOW(cudaGraphAddNode(&next, graph, &kernel, &early, 1, &launch));
    size_t count = 4;
    SHOW(cudaGraphGetEdges(graph, from, to, nullptr, &count));
    count = 4;
    SHOW(cudaGraphGetEdges(graph, from, to, edges, &count));
    VALUE(count * 100 + edges[2].from_port * 10 + edges[2].type);
}

int main(int argc, char **argv) {
    RUN_CASE(branches);
    RUN_CASE(loops);
    RUN_CASE(rules);
    RUN_CASE(generic);
}
