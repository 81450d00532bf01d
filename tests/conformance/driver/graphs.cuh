// Graphs that are captured or built by hand, and memory pools.
#include "modules.cuh"

static void captured(CUfunction store, void **arguments, CUdeviceptr out, CUstream stream) {
    CUgraph graph;
    CUgraphExec executable;
    CUstreamCaptureStatus status;
    size_t count;
    SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    SHOW(cuStreamIsCapturing(stream, &status));
    VALUE(status);
    SHOW(cuMemsetD32Async(out, 7, 4, stream));
    SHOW(launch(store, 2, arguments, nullptr, 0, stream));
    SHOW(cuStreamEndCapture(stream, &graph));
    SHOW(cuGraphGetNodes(graph, nullptr, &count));
    VALUE(count);
    print_ints("captured", out, 4);
    SHOW(cuGraphInstantiate(&executable, graph, 0));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuStreamSynchronize(stream));
    print_ints("launched", out, 4);
    SHOW(cuStreamEndCapture(stream, &graph));
    SHOW(cuGraphExecDestroy(executable));
}

static void built(CUfunction store, void **arguments, CUdeviceptr out, CUstream stream) {
    CUcontext context;
    CUgraph graph;
    CUgraphExec executable;
    CUgraphNode filling, storing, copying;
    int results[4] = {};
    const CUDA_MEMSET_NODE_PARAMS fill = {out, 0, 9, 4, 4, 1};
    CUDA_KERNEL_NODE_PARAMS kernel = {store, 1, 1, 1, 2, 1, 1, 0, arguments, nullptr, {}, {}};
    CUDA_MEMCPY3D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = out;
    copy.srcXInBytes = 4;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = results;
    copy.WidthInBytes = 12;
    copy.Height = copy.Depth = 1;
    cuCtxGetCurrent(&context);
    SHOW(cuGraphCreate(&graph, 0));
    SHOW(cuGraphAddMemsetNode(&filling, graph, nullptr, 0, &fill, context));
    SHOW(cuGraphAddKernelNode(&storing, graph, &filling, 1, &kernel));
    SHOW(cuGraphAddMemcpyNode(&copying, graph, &storing, 1, &copy, context));
    SHOW(cuGraphInstantiate(&executable, graph, 0));
    for (int round = 0; round < 2; round++) {
        SHOW(cuGraphLaunch(executable, stream));
        SHOW(cuStreamSynchronize(stream));
        printf("copied: %d %d %d\n", results[0], results[1], results[2]);
        SHOW(cuGraphKernelNodeGetParams(storing, &kernel));
        VALUE(kernel.func == store && kernel.blockDimX++ == 2);
        SHOW(cuGraphExecKernelNodeSetParams(executable, storing, &kernel));
    }
    SHOW(cuGraphKernelNodeGetParams(filling, &kernel));
    SHOW(cuGraphExecDestroy(executable));
    SHOW(cuGraphDestroy(graph));
}

static void pools(CUstream stream) {
    CUmemoryPool pool;
    CUdeviceptr memory;
    cuuint64_t used;
    CUmemPoolProps properties = {};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    SHOW(cuMemPoolCreate(&pool, &properties));
    SHOW(cuMemAllocFromPoolAsync(&memory, 1024, pool, stream));
    SHOW(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
    VALUE(used);
    SHOW(cuMemFreeAsync(memory, stream));
    SHOW(cuStreamSynchronize(stream));
    SHOW(cuMemPoolDestroy(pool));
    SHOW(cuDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cuMemPoolDestroy(pool));
}

static void graphs() {
    CUmodule module;
    CUfunction store;
    CUstream stream;
    CUdeviceptr out;
    char a = 1;
    short b = 20;
    void *arguments[] = {&a, &out, &b};
    cuModuleLoadData(&module, STORE);
    cuModuleGetFunction(&store, module, "store");
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    cuMemAlloc(&out, 16);
    cuMemsetD32(out, 0, 4);
    cuCtxSynchronize();
    captured(store, arguments, out, stream);
    built(store, arguments, out, stream);
    pools(stream);
    cuMemFree(out);
}
