// One level of a breadth-first search: visit the frontier's neighbours, and queue the new ones.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Give each thread a node of the frontier. Claim each neighbour that is not yet visited,
    //@@ and append it to next.
}

__global__ void expandToBlockQueues(Graph graph, const int *frontier, int frontierLength,
                                    Queue next) {
    //@@ The same, but append to a queue in shared memory, and to next only when that is full.
    //@@ At the end, reserve room in next once for the whole block, and copy the queue there.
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
