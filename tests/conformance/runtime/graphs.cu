// Graphs that are built node by node: what they compute, what they say of themselves, and updates.
// cases: kinds structure refusals parameters executables updates events pageable user_objects
// may find: api
#include "graphs.cuh"
#include <atomic>
#include <unistd.h>

__device__ int table[4];

__global__ void negate(int *values, int) {
    values[threadIdx.x] = -values[threadIdx.x];
}

static void CUDART_CB twice(void *value) {
    *(int *)value *= 2;
}

static void kinds() {
    int *data = on_device<int>(16), *pinned;
    cudaMallocHost(&pinned, 64);
    cudaGraph_t graph = new_graph(), child = new_graph();
    cudaGraphNode_t words, halves, join, inner, to, from, back, host;
    cudaMemsetParams fill = {data, 0, 7, 4, 4, 1}, rows = {data + 4, 16, 0x10002, 2, 2, 3};
    SHOW(cudaGraphAddMemsetNode(&words, graph, nullptr, 0, &fill));
    SHOW(cudaGraphAddMemsetNode(&halves, graph, nullptr, 0, &rows));
    Nodes sides = {add_append(graph, {words}, data, 1), add_append(graph, {words}, data + 2, 2),
                   halves};
    SHOW(cudaGraphAddEmptyNode(&join, graph, sides.data(), 3));
    add_append(child, {add_append(child, {}, data, 3)}, data, 4);
    SHOW(cudaGraphAddChildGraphNode(&inner, graph, &join, 1, child));
    add_append(child, {}, data, 9);
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&to, graph, &inner, 1, table, data, 8, 4,
                                        cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, data + 14, table, 8, 0,
                                          cudaMemcpyDefault));
    SHOW(
        cudaGraphAddMemcpyNode1D(&back, graph, &from, 1, pinned, data, 64, cudaMemcpyDeviceToHost));
    cudaHostNodeParams function = {twice, pinned};
    SHOW(cudaGraphAddHostNode(&host, graph, &back, 1, &function));
    print_graph("graph", graph);
    cudaGraph_t embedded;
    SHOW(cudaGraphChildGraphNodeGetGraph(inner, &embedded));
    print_graph("child", embedded);
    add_append(embedded, nodes_of(embedded), data, 5);
    SHOW(cudaGraphDestroy(embedded));
    cudaGraphExec_t exec = instantiated(graph);
    SHOW(cudaGraphDestroy(graph));
    SHOW(cudaGraphUpload(exec, 0));
    run(exec);
    print_ints("result", pinned, 16);
    SHOW(cudaGraphLaunch(exec, new_stream()));
    SHOW(cudaGraphLaunch(exec, new_stream()));
    SHOW(cudaGraphExecDestroy(exec));
    SHOW(cudaDeviceSynchronize());
    print_ints("again", pinned, 16);
    run(instantiated(new_graph()));
}

static void structure() {
    int *data = on_device<int>(2);
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphNode_t a = add_append(graph, {}, data, 1), b = add_append(graph, {}, data, 2);
    cudaGraphNode_t c = add_append(graph, {b, a}, data, 3), found, from[5], to[5];
    const Nodes all = {a, b, c};
    SHOW(cudaGraphAddDependencies(graph, &b, &a, NO_EDGE_DATA 1));
    print_graph("graph", graph);
    size_t count = 5;
    SHOW(cudaGraphGetEdges(graph, from, to, NO_EDGE_DATA & count));
    VALUE(count);
    for (int i = 0; i < 5; i++)
        printf("%d -> %d\n", index_in(all, from[i]), index_in(all, to[i]));
    count = 1;
    SHOW(cudaGraphGetNodes(graph, from, &count));
    VALUE(count);
    count = 0;
    SHOW(cudaGraphGetNodes(graph, from, &count));
    VALUE(count);
    count = 5;
    SHOW(cudaGraphGetRootNodes(graph, from, &count));
    VALUE(count * 10 + index_in(all, from[0]));
    count = 5;
    SHOW(cudaGraphNodeGetDependentNodes(b, from, NO_EDGE_DATA & count));
    VALUE(count * 100 + index_in(all, from[0]) * 10 + index_in(all, from[1]));
    SHOW(cudaGraphClone(&clone, graph));
    print_graph("clone", clone);
    SHOW(cudaGraphNodeFindInClone(&found, c, clone));
    VALUE(index_in(nodes_of(clone), found));
    SHOW(cudaGraphNodeFindInClone(&found, c, graph));
    SHOW(cudaGraphRemoveDependencies(graph, &b, &c, NO_EDGE_DATA 1));
    SHOW(cudaGraphRemoveDependencies(graph, &b, &c, NO_EDGE_DATA 1));
    SHOW(cudaGraphDestroyNode(b));
    print_graph("graph", graph);
    run(instantiated(clone));
    run(instantiated(graph));
    print_ints("result", data, 2);
    SHOW(cudaGraphDebugDotPrint(graph, "/dev/null", cudaGraphDebugDotFlagsVerbose));
    SHOW(cudaGraphDebugDotPrint(graph, "/dev/null/graph.dot", 0));
}

static void refusals() {
    int *data = on_device<int>(4), host[4];
    cudaGraph_t graph = new_graph(), other = new_graph();
    cudaGraphNode_t a = add_append(graph, {}, data, 1), b = add_append(graph, {a}, data, 2);
    cudaGraphNode_t foreign = add_append(other, {}, data, 1), node, repeated[] = {a, a},
                    null = nullptr;
    cudaGraphExec_t exec;
    SHOW(cudaGraphCreate(&other, 1));
    SHOW(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &null, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
    SHOW(cudaGraphAddEmptyNode(&node, graph, repeated, 2));
    SHOW(cudaGraphAddDependencies(graph, &a, &b, NO_EDGE_DATA 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &a, NO_EDGE_DATA 1));
    SHOW(cudaGraphAddDependencies(graph, &a, &foreign, NO_EDGE_DATA 1));
    Append call{data, 1};
    call.params.blockDim.x = 2000;
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call.params));
    call.params.blockDim.x = 1;
    call.params.gridDim.y = 0;
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call.params));
    call.params.gridDim.y = 1;
    call.params.kernelParams = nullptr;
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call.params));
    call.params.func = nullptr;
    SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &call.params));
    for (cudaMemsetParams fill : {cudaMemsetParams{data, 0, 0, 3, 1, 1},
                                  {data, 0, 0, 4, 5, 1},
                                  {host, 0, 0, 4, 1, 1},
                                  {data, 0, 0, 4, 0, 1},
                                  {data, 0, 0, 4, 1, 0},
                                  {data, 4, 0, 4, 2, 2},
                                  {(char *)data + 1, 0, 0, 4, 1, 1},
                                  {data, 0, 256, 1, 1, 1}})
        SHOW(cudaGraphAddMemsetNode(&node, other, nullptr, 0, &fill));
    SHOW(
        cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, data, host, 20, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, host, data, 4, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, data, host, 0, cudaMemcpyHostToDevice));
    cudaHostNodeParams function = {};
    SHOW(cudaGraphAddHostNode(&node, graph, nullptr, 0, &function));
    SHOW(cudaGraphHostNodeGetParams(a, &function));
    SHOW(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
    print_graph("graph", graph);
    SHOW(cudaGraphInstantiate(&exec, graph, 64));
    SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUpload));
    SHOW(cudaGraphAddDependencies(graph, &b, &a, NO_EDGE_DATA 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    cudaGraphInstantiateParams params = {};
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &params));
    VALUE(params.result_out);
    SHOW(cudaGraphLaunch(nullptr, 0));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphDestroy(nullptr));
}

static void parameters() {
    int *data = on_device<int>(16);
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t kernel = add_append(graph, {}, data, 1),
                    other = add_append(graph, {}, data + 14, 1), copy, fill;
    cudaKernelNodeParams launch;
    SHOW(cudaGraphKernelNodeGetParams(kernel, &launch));
    VALUE(launch.func == (void *)append && *(int **)launch.kernelParams[0] == data &&
          !launch.extra);
    VALUE(launch.blockDim.x * 10 + *(int *)launch.kernelParams[1]);
    launch.blockDim.x = 3;
    SHOW(cudaGraphKernelNodeSetParams(kernel, &launch));
    cudaKernelNodeAttrValue value = {};
    value.priority = -1;
    SHOW(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
    SHOW(cudaGraphKernelNodeGetAttribute(other, cudaKernelNodeAttributePriority, &value));
    VALUE(value.priority);
    value.cooperative = 1;
    SHOW(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributeCooperative, &value));
    SHOW(cudaGraphKernelNodeCopyAttributes(other, kernel));
    for (cudaGraphNode_t node : {kernel, other}) {
        cudaGraphKernelNodeGetAttribute(node, cudaKernelNodeAttributeCooperative, &value);
        VALUE(value.cooperative);
    }
    cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, data + 4, data, 8, cudaMemcpyDefault);
    cudaMemcpy3DParms box;
    SHOW(cudaGraphMemcpyNodeGetParams(copy, &box));
    VALUE(box.dstPtr.ptr == data + 4 && box.srcPtr.ptr == data);
    VALUE(box.extent.width * 100 + box.extent.height * 10 + box.extent.depth);
    VALUE(box.kind);
    box.srcPtr = make_cudaPitchedPtr(data, 8, 8, 2);
    box.dstPtr = make_cudaPitchedPtr(data + 4, 12, 12, 2);
    box.dstPos.x = 4;
    box.extent = make_cudaExtent(8, 2, 1);
    SHOW(cudaGraphMemcpyNodeSetParams(copy, &box));
    SHOW(cudaGraphMemcpyNodeGetParams(copy, &box));
    VALUE(box.dstPos.x * 100 + box.dstPtr.pitch);
    cudaMemsetParams set = {data + 12, 0, 5, 4, 1, 1};
    cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set);
    SHOW(cudaGraphMemsetNodeGetParams(fill, &set));
    VALUE(set.value * 1000 + set.elementSize * 100 + set.width * 10 + set.pitch);
    set.width = 2;
    SHOW(cudaGraphMemsetNodeSetParams(fill, &set));
    SHOW(cudaGraphMemsetNodeSetParams(copy, &set));
    run(instantiated(graph));
    print_ints("result", data, 16);
}

static void executables() {
    int *data = on_device<int>(8), *pinned;
    cudaMallocHost(&pinned, 32);
    memset(pinned, 0, 32);
    cudaGraph_t graph = new_graph(), child = new_graph(), next_child = new_graph(), embedded;
    cudaGraphNode_t kernel = add_append(graph, {}, data, 1), copy, fill, host, inner;
    cudaMemsetParams set = {data + 6, 0, 5, 4, 1, 1};
    cudaHostNodeParams function = {twice, pinned};
    add_append(child, {}, data + 4, 1);
    add_append(next_child, {}, data + 4, 2);
    cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, pinned, data, 8, cudaMemcpyDefault);
    cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set);
    cudaGraphAddHostNode(&host, graph, &copy, 1, &function);
    cudaGraphAddChildGraphNode(&inner, graph, nullptr, 0, child);
    cudaGraphExec_t exec = instantiated(graph, cudaGraphInstantiateFlagUseNodePriority);
    unsigned long long flags;
    SHOW(cudaGraphExecGetFlags(exec, &flags));
    VALUE(flags);
    cudaGraphLaunch(exec, 0);
    Append call{data, 2};
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &call.params));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, copy, &call.params));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, add_append(graph, {}, data, 1), &call.params));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, pinned + 2, data, 4, cudaMemcpyDefault));
    set.value = 6;
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, fill, &set));
    function.userData = pinned + 2;
    SHOW(cudaGraphExecHostNodeSetParams(exec, host, &function));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, inner, next_child));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, inner, new_graph()));
    run(exec);
    print_ints("device", data, 8);
    print_ints("host", pinned, 4);
    unsigned enabled;
    SHOW(cudaGraphNodeSetEnabled(exec, kernel, 0));
    SHOW(cudaGraphNodeSetEnabled(exec, host, 0));
    SHOW(cudaGraphNodeGetEnabled(exec, host, &enabled));
    call.params.func = (void *)negate;
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &call.params));
    SHOW(cudaGraphNodeGetEnabled(exec, kernel, &enabled));
    VALUE(enabled);
    cudaGraphChildGraphNodeGetGraph(inner, &embedded);
    Append deep{data + 4, 7};
    SHOW(cudaGraphExecKernelNodeSetParams(exec, nodes_of(embedded)[0], &deep.params));
    run(exec);
    print_ints("disabled", data, 8);
    SHOW(cudaGraphNodeSetEnabled(exec, kernel, 1));
    run(exec);
    print_ints("enabled", data, 8);
    set.width = 2;
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, fill, &set));
    set = {data, 8, 0, 4, 1, 2};
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, fill, &set));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, data + 2, data, 4, cudaMemcpyDefault));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, pinned, data, 0, cudaMemcpyDefault));
    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(data, 8, 8, 2);
    box.dstPtr = make_cudaPitchedPtr(pinned, 8, 8, 2);
    box.extent = make_cudaExtent(4, 2, 1);
    box.kind = cudaMemcpyDefault;
    SHOW(cudaGraphExecMemcpyNodeSetParams(exec, copy, &box));
}

static void try_update(const char *change, cudaGraphExec_t exec, cudaGraph_t graph) {
    cudaGraphExecUpdateResultInfo info = {};
    show(change, cudaGraphExecUpdate(exec, graph, &info));
    printf("  result %d, node %d, from %d\n", info.result,
           index_in(nodes_of(graph), info.errorNode),
           index_in(nodes_of(graph), info.errorFromNode));
}

static void updates() {
    int *data = on_device<int>(8), *pinned;
    cudaMallocHost(&pinned, 32);
    auto make = [&](int digit, int change) {
        cudaGraph_t graph = new_graph();
        cudaGraphNode_t a = add_append(graph, {}, data, digit),
                        b = add_append(graph, {}, data + 2, digit), c;
        Nodes after = change == 1 ? Nodes{a} : change == 2 ? Nodes{b, a} : Nodes{a, b};
        if (change == 3)
            cudaGraphAddEmptyNode(&c, graph, after.data(), after.size());
        else
            cudaGraphAddMemcpyNode1D(&c, graph, after.data(), after.size(),
                                     change == 4 ? pinned : data + 4, data, change == 5 ? 8 : 16,
                                     cudaMemcpyDefault);
        if (change == 6)
            add_append(graph, {c}, data, digit);
        Append call{data, 0};
        call.params.func = (void *)negate;
        if (change == 7)
            cudaGraphKernelNodeSetParams(a, &call.params);
        return graph;
    };
    cudaGraph_t first = make(1, 0);
    const char *changes[] = {"arguments", "an edge fewer", "edges swapped", "type",
                             "memory",    "size",          "a node more",   "function"};
    for (int change = 0; change < 8; change++) {
        cudaGraphExec_t exec = instantiated(first);
        cudaMemset(data, 0, 32);
        run(exec);
        try_update(changes[change], exec, make(2, change));
        run(exec);
        print_ints("  values", data, 8);
    }
    cudaGraphExec_t exec = instantiated(first);
    cudaGraph_t second = make(2, 0);
    unsigned enabled;
    cudaGraphNodeSetEnabled(exec, nodes_of(first)[0], 0);
    try_update("disabled", exec, second);
    SHOW(cudaGraphNodeGetEnabled(exec, nodes_of(first)[0], &enabled));
    VALUE(enabled);
    SHOW(cudaGraphNodeGetEnabled(exec, nodes_of(second)[0], &enabled));
}

static void events() {
    int *data = on_device<int>(2);
    cudaEvent_t before = new_event(), start = new_event(), after = new_event(), got;
    cudaStream_t a = new_stream(), b = new_stream();
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t wait, begin, record;
    SHOW(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, after));
    SHOW(cudaGraphEventWaitNodeSetEvent(wait, before));
    SHOW(cudaGraphAddEventRecordNode(&begin, graph, &wait, 1, start));
    cudaGraphNode_t kernel = add_append(graph, {begin}, data, 2);
    SHOW(cudaGraphAddEventRecordNode(&record, graph, &kernel, 1, before));
    SHOW(cudaGraphEventRecordNodeGetEvent(record, &got));
    VALUE(got == before);
    SHOW(cudaGraphEventWaitNodeGetEvent(record, &got));
    cudaGraphExec_t exec = instantiated(graph);
    SHOW(cudaGraphExecEventRecordNodeSetEvent(exec, record, after));
    append<<<1, 2, 0, a>>>(data, 1);
    cudaEventRecord(before, a);
    cudaGraphLaunch(exec, b);
    cudaStreamWaitEvent(a, after);
    append<<<1, 2, 0, a>>>(data, 3);
    SHOW(cudaStreamSynchronize(a));
    print_ints("result", data, 2);
    float milliseconds;
    SHOW(cudaEventElapsedTime(&milliseconds, start, after));
}

// Ordinary host memory is read and written when the node runs.
static void pageable() {
    int *data = on_device<int>(2), in[2] = {1, 2}, middle[2], last[2], out[2];
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    cudaHostNodeParams function = {twice, middle};
    auto copy = [&](void *to, void *from) {
        Nodes all = nodes_of(graph);
        SHOW(cudaGraphAddMemcpyNode1D(&node, graph, all.data(), all.size(), to, from, 8,
                                      cudaMemcpyDefault));
    };
    copy(data, in);
    add_append(graph, {node}, data, 5);
    copy(middle, data);
    cudaGraphAddHostNode(&node, graph, nodes_of(graph).data(), 3, &function);
    copy(last, middle);
    copy(data, last);
    copy(out, data);
    cudaGraphExec_t exec = instantiated(graph);
    for (in[0] = 3; in[0] < 5; in[0]++) {
        run(exec);
        print_ints("out", out, 2);
    }
}

static std::atomic<int> destroyed;

static int destroyed_soon(int wanted) {
    for (int i = 0; i < 2000 && destroyed < wanted; i++)
        usleep(1000);
    return destroyed;
}

static void user_objects() {
    auto destroy = [](void *) { destroyed++; };
    cudaUserObject_t object;
    cudaGraph_t graph = new_graph(), clone;
    add_append(graph, {}, on_device<int>(2), 1);
    SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 1, 0));
    SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 0, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync));
    SHOW(cudaUserObjectRetain(object, 2));
    SHOW(cudaUserObjectRelease(object, 0));
    SHOW(cudaUserObjectRelease(object, 3));
    VALUE(destroyed_soon(1));
    cudaUserObjectCreate(&object, nullptr, destroy, 1, cudaUserObjectNoDestructorSync);
    SHOW(cudaGraphRetainUserObject(graph, object, 2, 0));
    SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaGraphReleaseUserObject(graph, object, 2));
    cudaGraphClone(&clone, graph);
    cudaGraphDestroy(graph);
    cudaGraphExec_t exec = instantiated(clone);
    cudaGraphDestroy(clone);
    run(exec);
    VALUE(destroyed);
    cudaGraphLaunch(exec, 0);
    cudaGraphExecDestroy(exec);
    cudaDeviceSynchronize();
    VALUE(destroyed_soon(2));
}

int main(int argc, char **argv) {
    RUN_CASE(kinds);
    RUN_CASE(structure);
    RUN_CASE(refusals);
    RUN_CASE(parameters);
    RUN_CASE(executables);
    RUN_CASE(updates);
    RUN_CASE(events);
    RUN_CASE(pageable);
    RUN_CASE(user_objects);
}
