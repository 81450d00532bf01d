// Doubles its input, in the way that the first value chooses (test_lineage.py).
#include <unistd.h>
#include <wb.h>

enum {
    PLAIN = 1,
    REPEATED,
    ON_HOST,
    WRONG,
    JUNK_USED,
    JUNK_UNUSED,
    ATOMIC_UNUSED,
    COUNTED,
    SLOW_HOST,
    IN_GRAPH
};
enum { THREADS = 64 };

__global__ void scale(const float *in, float *out, int length, float factor) {
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        out[i] = factor * in[i];
}

__global__ void addNothing(const float *junk, float *out, float zero) {
    out[0] += zero * junk[0];
}

__global__ void bump(float *junk) {
    atomicAdd(junk, 1);
}

// Each count for rules has a known value here. The values end as they began.
__global__ void counted(float *values, const float *one) {
    __shared__ float tile[THREADS];
    int i = blockIdx.x * THREADS + threadIdx.x;
    tile[threadIdx.x ^ 1] = values[i];
    __syncthreads();
    float value = __shfl_xor_sync(~0U, tile[threadIdx.x], 1), factor = *one;
    for (int step = 0; step < (threadIdx.x == 0 ? 5 + blockIdx.x : 1); step++)
        value *= factor;
    values[i] = value;
}

// Two branches, of which the answer uses one. Every launch but the last is overwritten.
static void scaleInGraph(const float *in, float *out, float *unused, int length) {
    cudaStream_t side, stream = cudaStreamPerThread;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&side);
    cudaEventCreate(&event);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(side, event);
    scale<<<1, THREADS, 0, stream>>>(in, out, length, 2);
    scale<<<1, THREADS, 0, side>>>(in, unused, length, 3);
    cudaEventRecord(event, side);
    cudaStreamWaitEvent(stream, event);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    for (int run = 0; run < 3; run++)
        cudaGraphLaunch(executable, stream);
    cudaStreamDestroy(side);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    int way = host[0];
    float *in, *out, *junk;
    size_t bytes = length * sizeof(float);
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMalloc(&junk, bytes);
    cudaMemcpy(in, host, bytes, cudaMemcpyHostToDevice);
    if (way == JUNK_UNUSED)
        scale<<<1, THREADS>>>(junk, out, length, 2);
    for (int run = 0; run < (way == REPEATED ? 3 : 1); run++)
        scale<<<1, THREADS>>>(in, out, length, way == WRONG ? 3 : 2);
    if (way == IN_GRAPH)
        scaleInGraph(in, out, junk, length);
    if (way == JUNK_USED)
        addNothing<<<1, 1>>>(junk, out, 0);
    if (way == ATOMIC_UNUSED)
        bump<<<1, 1>>>(junk);
    if (way == COUNTED)
        counted<<<length / THREADS, THREADS>>>(out, in + 1);
    const bool onHost = way == ON_HOST || way == SLOW_HOST;
    float unused[1];
    cudaMemcpy(onHost ? unused : host, out, onHost ? sizeof(float) : bytes, cudaMemcpyDeviceToHost);
    if (way == SLOW_HOST)
        sleep(3); // longer than a rerun would get, were that a multiple of the CPU time
    for (int i = 0; onHost && i < length; i++)
        host[i] *= 2;
    wbSolution(args, host, length);
    cudaFree(in);
    cudaFree(out);
    cudaFree(junk);
}
