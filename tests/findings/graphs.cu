// Graphs, captures and pools: missing edges, memory used outside its life, and calls out of place.
#include <cassert>

#include "cases.cuh"

// A graph that is launched twice when the case ends.
struct Graph {
    cudaGraph_t graph;
    cudaStream_t stream, side;
    cudaEvent_t event;

    Graph() {
        cudaGraphCreate(&graph, 0);
        cudaStreamCreate(&stream);
        cudaStreamCreate(&side);
        cudaEventCreate(&event);
    }
    void begin() const {
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    }
    void order(cudaStream_t first, cudaStream_t second) const {
        cudaEventRecord(event, first);
        cudaStreamWaitEvent(second, event);
    }
    void launch(int times = 2) const {
        cudaGraphExec_t executable;
        cudaGraphInstantiate(&executable, graph, 0);
        for (int i = 0; i < times; i++)
            cudaGraphLaunch(executable, stream);
        cudaGraphExecDestroy(executable);
        cudaStreamSynchronize(stream);
    }
    void end_and_launch() {
        if (cudaStreamEndCapture(stream, &graph) == cudaSuccess)
            launch();
    }
    ~Graph() {
        cudaStreamDestroy(stream);
        cudaStreamDestroy(side);
    }
};

struct Launch {
    int *data;
    void *arguments[1] = {&data};
    cudaKernelNodeParams params;

    Launch(void (*kernel)(int *), int *data)
        : data(data), params{(void *)kernel, dim3(1), dim3(32), 0, arguments, nullptr} {}
};

__global__ void increment(int *data) {
    data[threadIdx.x]++;
}

__global__ void first_step(int *data) {
    data[threadIdx.x] = 1; // error: race "An edge is missing" "in another node"
}

__global__ void second_step(int *data) {
    data[32 + threadIdx.x] = data[threadIdx.x]; // error: race "dependencies"
}

CASE(kernels_with_no_edge) {
    Array<int> data(64);
    Graph g;
    Launch one(first_step, data), two(second_step, data);
    cudaGraphNode_t first, second;
    cudaGraphAddKernelNode(&first, g.graph, nullptr, 0, &one.params);
    cudaGraphAddKernelNode(&second, g.graph, &first, MISTAKE(0, 1), &two.params);
    g.launch();
}

// The path from the memset leads through an empty node and a child graph.
CASE(copy_with_no_path_from_a_memset) {
    Array<int> data(32), other(32), copy(32);
    Graph g, child;
    Launch call(increment, other);
    cudaMemsetParams zeros = {data, 0, 0, 4, 32, 1};
    cudaGraphNode_t fill, empty, inner, node;
    cudaGraphAddMemsetNode(&fill, g.graph, nullptr, 0, &zeros); // error: race "An edge is missing"
    cudaGraphAddEmptyNode(&empty, g.graph, &fill, MISTAKE(0, 1));
    cudaGraphAddKernelNode(&node, child.graph, nullptr, 0, &call.params);
    cudaGraphAddChildGraphNode(&inner, g.graph, &empty, 1, child.graph);
    const auto way = cudaMemcpyDefault;
    cudaGraphAddMemcpyNode1D(&node, g.graph, &inner, 1, copy, data, 128, way); // error: race
    g.launch();
}

__global__ void on_the_side(int *data) {
    data[threadIdx.x] = 2; // error: race "An edge is missing" "cudaStreamWaitEvent"
}

CASE(captured_stream_joined_too_late) {
    Array<int> data(32), copy(32);
    Graph g;
    g.begin();
    g.order(g.stream, g.side);
    on_the_side<<<1, 32, 0, g.side>>>(data);
    FORGOTTEN(g.order(g.side, g.stream));
    cudaMemcpyAsync(copy, data, 128, cudaMemcpyDefault, g.stream); // error: race
    g.order(g.side, g.stream);
    g.end_and_launch();
}

// More forks than the checkers have timelines.
CASE(last_of_many_forks_shares_its_data) {
    Array<int> a(1), b(1);
    Graph g;
    g.begin();
    for (int i = 1; i <= 128; i++) {
        g.order(g.stream, g.side);
        cudaMemsetAsync(a, 0, 4, g.stream); // error: race "An edge is missing"
        cudaMemsetAsync(MISTAKE(i == 128, false) ? a : b, 0, 4, g.side); // error: race
        g.order(g.side, g.stream);
    }
    g.end_and_launch();
}

static void CUDART_CB use_result(void *result) {
    printf("%d\n", *(int *)result); // error: race "An edge is missing"
}

CASE(host_node_with_no_edge_from_its_copy) {
    Array<int> data(1);
    int *pinned;
    cudaMallocHost(&pinned, 4);
    Graph g;
    cudaGraphNode_t copy, host;
    cudaHostNodeParams call = {use_result, pinned};
    const auto way = cudaMemcpyDefault;
    cudaGraphAddMemcpyNode1D(&copy, g.graph, nullptr, 0, pinned, data, 4, way); // error: race
    cudaGraphAddHostNode(&host, g.graph, &copy, MISTAKE(0, 1), &call);
    g.launch();
    cudaFreeHost(pinned);
}

CASE(graph_beside_another_stream) {
    Array<int> data(1);
    Graph g;
    g.begin();
    cudaMemsetAsync(data, 0, 4, g.stream); // error: race "in another stream"
    cudaStreamEndCapture(g.stream, &g.graph);
    cudaMemsetAsync(data, 1, 4, g.side); // error: race
    FORGOTTEN(g.order(g.side, g.stream));
    g.launch();
}

CASE(result_read_before_the_graph_is_awaited) {
    Array<int> data(1);
    int *pinned;
    cudaMallocHost(&pinned, 4);
    Graph g;
    cudaGraphExec_t executable;
    g.begin();
    cudaMemcpyAsync(pinned, data, 4, cudaMemcpyDefault, g.stream); // error: race "waited"
    cudaStreamEndCapture(g.stream, &g.graph);
    cudaGraphInstantiate(&executable, g.graph, 0);
    cudaGraphLaunch(executable, g.stream);
    FORGOTTEN(cudaStreamSynchronize(g.stream));
    printf("%d\n", *pinned); // error: race
    cudaFreeHost(pinned);
}

__global__ void past_the_end(int *data) {
    data[threadIdx.x + MISTAKE(1, 0)] = 0; // error: out-of-bounds "`scratch`"
}

CASE(kernel_overruns_what_its_graph_allocates) {
    Graph g;
    int *scratch;
    g.begin();
    cudaMallocAsync(&scratch, 128, g.stream);
    past_the_end<<<1, 32, 0, g.stream>>>(scratch);
    cudaFreeAsync(scratch, g.stream);
    g.end_and_launch();
}

CASE(free_node_beside_a_use) {
    Graph g;
    int *scratch;
    g.begin();
    cudaMallocAsync(&scratch, 128, g.stream);
    g.order(g.stream, g.side);
    cudaMemsetAsync(scratch, 0, 128, g.side); // error: race "An edge is missing"
    FORGOTTEN(g.order(g.side, g.stream));
    cudaFreeAsync(scratch, g.stream); // error: race "frees"
    g.order(g.side, g.stream);
    g.end_and_launch();
}

__global__ void accumulate(int *sums) {
    atomicAdd(sums, 1); // error: uninitialized
}

// Each launch gets fresh memory, although at the same address.
CASE(graphs_memory_is_not_cleared) {
    Graph g;
    int *sums;
    g.begin();
    cudaMallocAsync(&sums, 4, g.stream);
    FORGOTTEN(cudaMemsetAsync(sums, 0, 4, g.stream));
    accumulate<<<1, 32, 0, g.stream>>>(sums);
    cudaMemsetAsync(sums, 0, 4, g.stream);
    cudaFreeAsync(sums, g.stream);
    g.end_and_launch();
}

CASE(graph_launched_again_without_a_free) {
    Graph g;
    int *kept;
    g.begin();
    cudaMallocAsync(&kept, 4, g.stream); // error: api "has not been freed"
    cudaStreamEndCapture(g.stream, &g.graph);
    g.launch(MISTAKE(2, 1));
    cudaFree(kept);
}

CASE(launch_in_the_default_stream_during_a_capture) {
    Array<int> data(32);
    Graph g;
    g.begin();
    increment<<<1, 32, 0, g.stream>>>(data);
    increment<<<1, 32, 0, MISTAKE(0, g.stream)>>>(data); // error: api "default stream"
    g.end_and_launch();
}

CASE(wait_during_a_capture) {
    Graph g;
    g.begin();
    FORGOTTEN(cudaStreamEndCapture(g.stream, &g.graph));
    cudaStreamSynchronize(g.stream); // error: api "gives no graph"
}

CASE(fork_that_is_never_joined) {
    Array<int> data(32);
    Graph g;
    g.begin();
    g.order(g.stream, g.side);
    increment<<<1, 32, 0, g.side>>>(data);
    FORGOTTEN(g.order(g.side, g.stream));
    cudaStreamEndCapture(g.stream, &g.graph); // error: api "does not wait for the work from line"
}

CASE(executable_launched_after_its_end) {
    Graph g;
    cudaGraphExec_t executable;
    cudaGraphInstantiate(&executable, g.graph, 0);
    MISTAKE(cudaGraphExecDestroy(executable), cudaGraphDestroy(g.graph));
    cudaGraphLaunch(executable, g.stream); // error: api "has been destroyed"
}

CASE(pools_memory_used_before_its_stream_allocates) {
    Graph g;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location.type = cudaMemLocationTypeDevice;
    cudaMemPool_t pool;
    cudaMemPoolCreate(&pool, &properties);
    int *data;
    cudaMallocFromPoolAsync(&data, 4, pool, g.stream); // error: race
    FORGOTTEN(g.order(g.stream, g.side));
    cudaMemsetAsync(data, 0, 4, g.side); // error: race
    cudaFreeAsync(data, g.side);
    cudaMemPoolDestroy(pool);
}

__global__ void from_a_peer(int *data) {
    *data = 1; // error: out-of-bounds "cudaMemPoolSetAccess"
}

CASE(peer_access_does_not_cover_a_pool) {
    setenv("WB_VGPU_GPUS", "2", true);
    int *data;
    cudaMemPool_t pool;
    cudaMallocAsync(&data, 4, 0);
    cudaDeviceSynchronize();
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaSetDevice(1);
    [[maybe_unused]] cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1},
                                                 cudaMemAccessFlagsProtReadWrite};
    MISTAKE(cudaDeviceEnablePeerAccess(0, 0), cudaMemPoolSetAccess(pool, &access, 1));
    from_a_peer<<<1, 1>>>(data);
    cudaFreeAsync(data, 0);
}

CASE(one_capture_on_two_devices) {
    setenv("WB_VGPU_GPUS", "2", true);
    Array<int> near(32);
    Graph g;
    cudaSetDevice(1);
    Array<int> far(32);
    Graph other;
    g.begin();
    g.order(g.stream, other.stream);
    cudaMemcpyAsync(far, near, 128, cudaMemcpyDefault, other.stream);
    increment<<<1, 32, 0, other.stream>>>(far);
    other.order(other.stream, g.stream);
    cudaSetDevice(0);
    cudaMemcpyAsync(near, far, 128, cudaMemcpyDefault, g.stream);
    g.end_and_launch();
    int first;
    cudaMemcpy(&first, near, 4, cudaMemcpyDefault);
    assert(first == 2);
}

#if CUDART_VERSION >= 12080
#if CUDART_VERSION < 13000
#define cudaGraphAddNode cudaGraphAddNode_v2
#endif

// An IF node, after the graph's first node or beside it.
static void add_branch(const Graph &g, cudaGraphConditionalHandle handle, size_t edges) {
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    params.conditional = {handle, cudaGraphCondTypeIf, 1};
    cudaGraphNode_t first, node;
    size_t count = 1;
    cudaGraphGetNodes(g.graph, &first, &count);
    cudaGraphAddNode(&node, g.graph, &first, nullptr, edges, &params); // error: race
}

__global__ void decide(cudaGraphConditionalHandle handle) {
    cudaGraphSetConditional(handle, 1); // error: race "An edge is missing" "conditional node"
}

CASE(condition_set_beside_its_node) {
    Graph g;
    cudaGraphConditionalHandle handle;
    cudaGraphConditionalHandleCreate(&handle, g.graph, 0, cudaGraphCondAssignDefault);
    cudaStreamBeginCaptureToGraph(g.stream, g.graph, nullptr, nullptr, 0,
                                  cudaStreamCaptureModeGlobal);
    decide<<<1, 1, 0, g.stream>>>(handle);
    cudaStreamEndCapture(g.stream, &g.graph);
    add_branch(g, handle, MISTAKE(0, 1));
    g.launch();
}

__global__ void until_told(cudaGraphConditionalHandle handle, volatile int *stop) {
    cudaGraphSetConditional(handle, !*stop);
}

// The loop must let cudaGraphLaunch return.
CASE(loop_that_the_host_ends) {
    volatile int *stop;
    cudaMallocHost((void **)&stop, 4);
    *stop = 0;
    Graph g;
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    loop.conditional = {0, cudaGraphCondTypeWhile, 1};
    cudaGraphConditionalHandleCreate(&loop.conditional.handle, g.graph, 1,
                                     cudaGraphCondAssignDefault);
    cudaGraphNode_t node;
    cudaGraphAddNode(&node, g.graph, nullptr, nullptr, 0, &loop);
    cudaGraph_t body = loop.conditional.phGraph_out[0];
    cudaStreamBeginCaptureToGraph(g.stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
    until_told<<<1, 1, 0, g.stream>>>(loop.conditional.handle, stop);
    cudaStreamEndCapture(g.stream, &body);
    cudaGraphExec_t executable;
    cudaGraphInstantiate(&executable, g.graph, 0);
    cudaGraphLaunch(executable, g.stream);
    for (int i = 0; i < 3; i++)
        assert(cudaStreamQuery(g.stream) == cudaErrorNotReady);
    *stop = 1;
    cudaStreamSynchronize(g.stream);
    cudaFreeHost((void *)stop);
}
#endif
