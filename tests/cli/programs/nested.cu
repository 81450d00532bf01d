// Should double a vector of 128. Its first value chooses the way, of which one is wrong.
#include <wb.h>

#include <cuda_pipeline_primitives.h>

enum Way { PLAIN = 1, FROM_DEVICE, DECOY, WRONG };
enum { THREADS = 64 };

#define SHARED(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))

// Each block fetches the other's values, which reach the answer through both kinds of copy.
__global__ void __cluster_dims__(2, 1, 1) twice(const float *in, float *out, int bad) {
    __shared__ alignas(16) float fetched[THREADS], result[THREADS];
    const int other = 1 - blockIdx.x, t = threadIdx.x;
    __pipeline_memcpy_async(&fetched[t], &in[other * THREADS + t], sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
    const float *own = static_cast<float *>(__cluster_map_shared_rank(fetched, other));
    result[t] = own[t] + own[t == bad ? t + 2 : t];
    asm volatile("fence.proxy.async;" ::: "memory");
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
    if (t == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(
                         out + blockIdx.x * THREADS),
                     SHARED(result)
                     : "memory");
}

__global__ void parent(const float *in, float *out, int bad) {
    twice<<<2, THREADS>>>(in, out, bad);
}

__global__ void plain(const float *in, float *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length), *in, *out;
    const int way = host[0];
    cudaMalloc(&in, length * sizeof(float));
    cudaMalloc(&out, length * sizeof(float));
    cudaMemcpy(in, host, length * sizeof(float), cudaMemcpyHostToDevice);
    if (way != PLAIN)
        parent<<<1, 1>>>(in, out, way == WRONG ? 5 : -1);
    if (way == PLAIN || way == DECOY)
        plain<<<1, length>>>(in, out);
    cudaMemcpy(host, out, length * sizeof(float), cudaMemcpyDeviceToHost);
    wbSolution(args, host, length);
    cudaFree(in);
    cudaFree(out);
}
