// One level of a breadth-first search: visit the frontier's neighbours, and queue the new ones.
#include <wb.h>

#define BLOCK_SIZE 256
#define BLOCK_QUEUE_CAPACITY 1024

enum { USE_GLOBAL_QUEUE = 2, USE_BLOCK_QUEUES = 3 };

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// The neighbours of node n are neighbours[edgeStart[n]] up to, but not including,
// neighbours[edgeStart[n + 1]].
struct Graph {
    int *edgeStart;
    int *neighbours;
    int *visited; // 0 or 1 for each node
};

struct Queue {
    int *nodes;
    int *length;
};

__global__ void expandToGlobalQueue(Graph graph, const int *frontier, int frontierLength,
                                    Queue next) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= frontierLength)
        return;
    int node = frontier[i];
    for (int edge = graph.edgeStart[node]; edge < graph.edgeStart[node + 1]; edge++) {
        int neighbour = graph.neighbours[edge];
        if (atomicExch(&graph.visited[neighbour], 1) == 0)
            next.nodes[atomicAdd(next.length, 1)] = neighbour;
    }
}

__global__ void expandToBlockQueues(Graph graph, const int *frontier, int frontierLength,
                                    Queue next) {
    __shared__ int queue[BLOCK_QUEUE_CAPACITY];
    __shared__ int claimed, reservedStart;
    if (threadIdx.x == 0)
        claimed = 0;
    __syncthreads();

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int first = i < frontierLength ? graph.edgeStart[frontier[i]] : 0;
    int end = i < frontierLength ? graph.edgeStart[frontier[i] + 1] : 0;
    for (int edge = first; edge < end; edge++) {
        int neighbour = graph.neighbours[edge];
        if (atomicExch(&graph.visited[neighbour], 1) != 0)
            continue;
        int place = atomicAdd(&claimed, 1);
        if (place < BLOCK_QUEUE_CAPACITY)
            queue[place] = neighbour;
        else
            next.nodes[atomicAdd(next.length, 1)] = neighbour;
    }
    __syncthreads(); // the block's queue is final

    int queued = min(claimed, BLOCK_QUEUE_CAPACITY);
    if (threadIdx.x == 0)
        reservedStart = atomicAdd(next.length, queued);
    __syncthreads();
    for (int place = threadIdx.x; place < queued; place += blockDim.x)
        next.nodes[reservedStart + place] = queue[place];
}

// Reads one of the input files into device memory.
static int *importToDevice(wbArg_t args, int input, int *count) {
    int *host = (int *)wbImport(wbArg_getInputFile(args, input), count, "Integer");
    int *device;
    check(cudaMalloc(&device, *count * sizeof(int)));
    check(cudaMemcpy(device, host, *count * sizeof(int), cudaMemcpyHostToDevice));
    free(host);
    return device;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int mode = wbImport_flag(wbArg_getInputFile(args, 0));
    int edgeStartCount, edges, nodes, frontierLength;
    Graph graph;
    graph.edgeStart = importToDevice(args, 1, &edgeStartCount);
    graph.neighbours = importToDevice(args, 2, &edges);
    graph.visited = importToDevice(args, 3, &nodes);
    int *frontier = importToDevice(args, 4, &frontierLength);
    wbLog(TRACE, nodes, " nodes, ", edges, " edges, and a frontier of ", frontierLength);

    Queue next;
    check(cudaMalloc(&next.nodes, nodes * sizeof(int)));
    check(cudaMalloc(&next.length, sizeof(int)));
    check(cudaMemset(next.length, 0, sizeof(int)));

    wbTime_start(Compute, "Expanding the frontier");
    int blocks = (frontierLength + BLOCK_SIZE - 1) / BLOCK_SIZE;
    if (mode == USE_GLOBAL_QUEUE)
        expandToGlobalQueue<<<blocks, BLOCK_SIZE>>>(graph, frontier, frontierLength, next);
    else
        expandToBlockQueues<<<blocks, BLOCK_SIZE>>>(graph, frontier, frontierLength, next);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Expanding the frontier");

    int nextLength;
    check(cudaMemcpy(&nextLength, next.length, sizeof(int), cudaMemcpyDeviceToHost));
    wbLog(TRACE, "The next frontier's length is ", nextLength);
    int *hostVisited = (int *)malloc(nodes * sizeof(int));
    check(cudaMemcpy(hostVisited, graph.visited, nodes * sizeof(int), cudaMemcpyDeviceToHost));
    wbSolution(args, hostVisited, nodes);

    int *arrays[] = {graph.edgeStart, graph.neighbours, graph.visited,
                     frontier,        next.nodes,       next.length};
    for (int *array : arrays)
        check(cudaFree(array));
    free(hostVisited);
    return 0;
}
