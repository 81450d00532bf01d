// Memory pools, and the memory that graphs allocate.
// cases: attributes created graph_memory graph_rules footprint
// may find: api
#include "graphs.cuh"

const size_t MIB = 1 << 20;

static void print_pool(const char *when, cudaMemPool_t pool) {
    printf("%s:", when);
    for (auto which : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                       cudaMemPoolAttrReservedMemCurrent, cudaMemPoolAttrReservedMemHigh}) {
        unsigned long long bytes = 1;
        cudaMemPoolGetAttribute(pool, which, &bytes);
        printf(" %llu", bytes);
    }
    printf("\n");
}

static void attributes() {
    cudaMemPool_t pool, current;
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 99));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaDeviceGetMemPool(&current, 0));
    VALUE(pool == current);
    for (int which = 1; which <= 4; which++) {
        unsigned long long value = 0;
        cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(which), &value);
        VALUE(value);
    }
    unsigned long long zero = 0, keep = 40 * MIB, all = ~0ULL;
    SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(99), &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &keep));
    void *small, *large;
    print_pool("at first", pool);
    cudaMallocAsync(&small, 100, 0);
    print_pool("100 bytes", pool);
    cudaMallocAsync(&large, 100 * MIB, 0);
    print_pool("100 MiB more", pool);
    cudaFreeAsync(large, 0);
    print_pool("freed", pool);
    cudaStreamSynchronize(0);
    print_pool("waited", pool);
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &zero));
    print_pool("marks reset", pool);
    SHOW(cudaFreeAsync(small, 0));
    cudaDeviceSynchronize();
    print_pool("empty", pool);
    for (unsigned long long *threshold : {&keep, &all}) {
        SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, threshold));
        cudaMallocAsync(&large, 100 * MIB, 0);
        cudaFreeAsync(large, 0);
        cudaDeviceSynchronize();
        print_pool("kept", pool);
    }
    SHOW(cudaMemPoolTrimTo(pool, 70 * MIB));
    print_pool("trimmed", pool);
    SHOW(cudaMemPoolTrimTo(pool, 0));
    print_pool("trimmed", pool);
    SHOW(cudaMemPoolDestroy(pool));
}

static void created() {
    cudaMemPoolProps props = {};
    cudaMemPool_t pool, current, usual;
    SHOW(cudaMemPoolCreate(&pool, &props));
    props.allocType = cudaMemAllocationTypePinned;
    SHOW(cudaMemPoolCreate(&pool, &props));
    props.location = {cudaMemLocationTypeDevice, 99};
    SHOW(cudaMemPoolCreate(&pool, &props));
    props.location.id = 0;
    SHOW(cudaMemPoolCreate(&pool, &props));
    int *data, *more;
    SHOW(cudaMallocFromPoolAsync(&data, 8, nullptr, 0));
    SHOW(cudaMallocFromPoolAsync(&data, 0, pool, 0));
    SHOW(cudaMallocFromPoolAsync(&data, 8, pool, 0));
    SHOW(cudaMallocFromPoolAsync(&more, 1ULL << 50, pool, 0));
    SHOW(cudaDeviceSetMemPool(0, pool));
    cudaMallocAsync(&more, 1000, 0);
    cudaDeviceGetDefaultMemPool(&usual, 0);
    print_pool("created", pool);
    print_pool("default", usual);
    cudaMemAccessFlags flags;
    SHOW(cudaMemPoolGetAccess(&flags, pool, &props.location));
    VALUE(flags);
    for (auto wanted : {cudaMemAccessFlagsProtReadWrite, cudaMemAccessFlagsProtRead,
                        cudaMemAccessFlagsProtNone}) {
        cudaMemAccessDesc access = {props.location, wanted};
        SHOW(cudaMemPoolSetAccess(pool, &access, 1));
    }
    cudaMemAccessDesc absent = {{cudaMemLocationTypeDevice, 99}, cudaMemAccessFlagsProtReadWrite};
    SHOW(cudaMemPoolSetAccess(pool, &absent, 1));
    SHOW(cudaMemPoolGetAccess(&flags, pool, &absent.location));
    SHOW(cudaMemPoolDestroy(pool));
    cudaDeviceGetMemPool(&current, 0);
    VALUE(current == usual);
    cudaMemsetAsync(data, 0, 8);
    append<<<1, 2>>>(data, 4);
    print_ints("outlives its pool", data, 2);
    SHOW(cudaFreeAsync(data, 0));
    SHOW(cudaFree(more));
#if CUDART_VERSION >= 12020
    props.maxSize = 64 * MIB;
    cudaMemPoolCreate(&pool, &props);
    const cudaError_t fits = cudaMallocFromPoolAsync(&data, 60 * MIB, pool, 0);
    const cudaError_t too_much = cudaMallocFromPoolAsync(&more, 8 * MIB, pool, 0);
    if (fits != cudaSuccess || too_much != cudaErrorMemoryAllocation)
        printf("with maxSize: %d, %d\n", fits, too_much);
#endif
}

struct Allocation {
    cudaMemAllocNodeParams params = {};
    cudaGraphNode_t node;
    cudaError_t status;

    Allocation(cudaGraph_t graph, size_t size, const Nodes &after = {}) {
        params.poolProps.allocType = cudaMemAllocationTypePinned;
        params.poolProps.location = {cudaMemLocationTypeDevice, 0};
        params.bytesize = size;
        status = cudaGraphAddMemAllocNode(&node, graph, after.data(), after.size(), &params);
    }
    int *data() const {
        return (int *)params.dptr;
    }
};

static void graph_memory() {
    int *result = on_device<int>(2), *scratch, *kept;
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaMallocAsync(&scratch, 8, stream));
    cudaMemcpyAsync(scratch, result, 8, cudaMemcpyDefault, stream);
    append<<<1, 2, 0, stream>>>(scratch, 1);
    cudaMemcpyAsync(result, scratch, 8, cudaMemcpyDefault, stream);
    SHOW(cudaFreeAsync(scratch, stream));
    cudaStreamEndCapture(stream, &graph);
    print_graph("captured", graph);
    cudaMemAllocNodeParams params;
    SHOW(cudaGraphMemAllocNodeGetParams(nodes_of(graph)[0], &params));
    SHOW(cudaGraphMemFreeNodeGetParams(nodes_of(graph)[4], &kept));
    VALUE(params.dptr == scratch && kept == scratch && params.bytesize == 8);
    cudaGraphExec_t exec = instantiated(graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    print_ints("result", result, 2);

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&kept, 8, stream);
    cudaMemsetAsync(kept, 0, 8, stream);
    append<<<1, 2, 0, stream>>>(kept, 7);
    cudaStreamEndCapture(stream, &graph);
    SHOW(cudaFree(kept));
    exec = instantiated(graph);
    run(exec);
    print_ints("kept", kept, 2);
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaFreeAsync(kept, 0));
    SHOW(cudaGraphLaunch(exec, 0));
    cudaDeviceSynchronize();
    SHOW(cudaFree(kept));
    cudaGraph_t freeing = new_graph();
    cudaGraphNode_t node;
    SHOW(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, kept));
    cudaGraphExec_t freer = instantiated(freeing);
    for (int i = 0; i < 2; i++) {
        SHOW(cudaGraphLaunch(exec, 0));
        SHOW(cudaGraphLaunch(freer, 0));
    }
    SHOW(cudaGraphLaunch(freer, 0));
    cudaGraphExecDestroy(exec);
    exec = instantiated(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    run(exec);
    run(exec);
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
    print_ints("outlives its graph", kept, 2);
    SHOW(cudaFree(kept));
}

static void graph_rules() {
    cudaGraph_t graph = new_graph(), other = new_graph(), clone;
    cudaGraphNode_t node, freeing;
    cudaGraphExec_t exec, second;
    SHOW(Allocation(new_graph(), 0).status);
    Allocation memory(graph, 8);
    cudaGraphNode_t kernel = add_append(graph, {memory.node}, memory.data(), 1);
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &kernel, 1, on_device<int>(1)));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &kernel, 1, memory.data() + 1));
    SHOW(cudaGraphAddMemFreeNode(&freeing, graph, &kernel, 1, memory.data()));
    SHOW(cudaGraphAddMemFreeNode(&node, graph, &freeing, 1, memory.data()));
    SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, memory.data()));
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
    SHOW(cudaGraphDestroyNode(kernel));
    SHOW(cudaGraphRemoveDependencies(graph, &kernel, &freeing, NO_EDGE_DATA 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphInstantiate(&second, graph, 0));
    cudaGraphExecUpdateResultInfo info;
    SHOW(cudaGraphExecUpdate(exec, graph, &info));
    cudaGraphExecDestroy(exec);
    SHOW(cudaGraphInstantiate(&second, graph, 0));
    Allocation loose(other, 8);
    SHOW(cudaGraphAddMemFreeNode(&node, other, nullptr, 0, loose.data()));
}

static void print_footprint(const char *when) {
    printf("%s:", when);
    for (int which = 0; which < 4; which++) {
        unsigned long long bytes = 1;
        cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttributeType(which), &bytes);
        printf(" %llu", bytes / MIB);
    }
    printf("\n");
}

static void footprint() {
    auto make = [](size_t size, bool frees, int **data) {
        cudaGraph_t graph = new_graph();
        cudaGraphNode_t node;
        Allocation memory(graph, size);
        if (frees)
            cudaGraphAddMemFreeNode(&node, graph, &memory.node, 1, memory.data());
        *data = memory.data();
        return instantiated(graph);
    };
    int *data;
    unsigned long long zero = 0, one = 1;
    cudaGraphExec_t exec = make(64 * MIB, true, &data);
    print_footprint("instantiated");
    run(exec);
    print_footprint("ran");
    run(make(64 * MIB, true, &data));
    print_footprint("another ran");
    SHOW(cudaDeviceGraphMemTrim(0));
    print_footprint("trimmed");
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &zero));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &one));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &zero));
    SHOW(cudaDeviceGraphMemTrim(99));
    run(make(100, false, &data));
    print_footprint("100 bytes kept");
    cudaDeviceGraphMemTrim(0);
    print_footprint("trimmed");
    cudaFree(data);
    print_footprint("freed");
    cudaDeviceGraphMemTrim(0);
    print_footprint("trimmed");
}

int main(int argc, char **argv) {
    RUN_CASE(attributes);
    RUN_CASE(created);
    RUN_CASE(graph_memory);
    RUN_CASE(graph_rules);
    RUN_CASE(footprint);
}
