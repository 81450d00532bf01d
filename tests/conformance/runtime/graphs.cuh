// What the programs on graphs share.
#pragma once

#include "show.cuh"
#include <algorithm>
#include <vector>

// CUDA 13 gave several calls an argument for the edges' data, before the count.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

using Nodes = std::vector<cudaGraphNode_t>;

// Appends a digit, so that the result shows the order.
__global__ void append(int *values, int digit) {
    values[threadIdx.x] = values[threadIdx.x] * 10 + digit;
}

struct Append {
    int *values, digit;
    void *arguments[2] = {&values, &digit};
    cudaKernelNodeParams params = {(void *)append, dim3(1), dim3(2), 0, arguments, nullptr};
};

inline cudaGraphNode_t add_append(cudaGraph_t graph, const Nodes &after, int *values, int digit) {
    cudaGraphNode_t node;
    Append call{values, digit};
    cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &call.params);
    return node;
}

inline cudaGraph_t new_graph() {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    return graph;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

inline cudaEvent_t new_event() {
    cudaEvent_t event;
    cudaEventCreate(&event);
    return event;
}

inline cudaGraphExec_t instantiated(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t exec = nullptr;
    if (cudaError_t status = cudaGraphInstantiate(&exec, graph, flags))
        show("instantiate", status);
    return exec;
}

inline void run(cudaGraphExec_t exec) {
    if (cudaError_t status = cudaGraphLaunch(exec, 0) ?: cudaDeviceSynchronize())
        show("run", status);
}

inline Nodes nodes_of(cudaGraph_t graph) {
    size_t count = 0;
    cudaGraphGetNodes(graph, nullptr, &count);
    Nodes nodes(count);
    if (count)
        cudaGraphGetNodes(graph, nodes.data(), &count);
    return nodes;
}

inline int index_in(const Nodes &nodes, cudaGraphNode_t node) {
    return node ? int(std::find(nodes.begin(), nodes.end(), node) - nodes.begin()) : -1;
}

// Each node's type, then the nodes that it depends on.
inline void print_graph(const char *name, cudaGraph_t graph) {
    const Nodes nodes = nodes_of(graph);
    printf("%s:", name);
    for (cudaGraphNode_t node : nodes) {
        cudaGraphNodeType type = cudaGraphNodeTypeCount;
        cudaGraphNode_t before[16];
        size_t count = 16;
        cudaGraphNodeGetType(node, &type);
        cudaGraphNodeGetDependencies(node, before, NO_EDGE_DATA & count);
        printf(" %d(", type);
        for (size_t i = 0; i < count; i++)
            printf(i ? " %d" : "%d", index_in(nodes, before[i]));
        printf(")");
    }
    printf("\n");
}

#define RUN_CASE(name)                                                                             \
    if (argc == 2 && !strcmp(argv[1], #name))                                                      \
    name()
