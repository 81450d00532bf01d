// Thread block clusters: their registers, barrier, distributed shared memory and launches.
// arch: 90
// may find: api
#include "../runtime/show.cuh"

enum { THREADS = 64 };

#define REGISTER(name)                                                                             \
    [] {                                                                                           \
        uint32_t value;                                                                            \
        asm("mov.u32 %0, %%" name ";" : "=r"(value));                                              \
        return value;                                                                              \
    }()

__device__ void sync_cluster() {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

template <class T> __device__ T *in_block(T *own, unsigned rank) {
    return static_cast<T *>(__cluster_map_shared_rank(own, rank));
}

__device__ uint32_t address_in_block(const void *own, unsigned rank) {
    uint32_t address = __cvta_generic_to_shared(own);
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

__global__ void registers(uint32_t *out) {
    const uint32_t values[] = {
        REGISTER("clusterid.x"),      REGISTER("clusterid.y"),      REGISTER("clusterid.z"),
        REGISTER("nclusterid.x"),     REGISTER("nclusterid.y"),     REGISTER("nclusterid.z"),
        REGISTER("cluster_ctaid.x"),  REGISTER("cluster_ctaid.y"),  REGISTER("cluster_ctaid.z"),
        REGISTER("cluster_nctaid.x"), REGISTER("cluster_nctaid.y"), REGISTER("cluster_nctaid.z"),
        REGISTER("cluster_ctarank"),  REGISTER("cluster_nctarank"), __clusterDimIsSpecified()};
    out += 16 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
    for (uint32_t value : values)
        *out++ = value;
    sync_cluster();
}

__global__ void __cluster_dims__(4, 1, 1) exchange(uint32_t *out) {
    __shared__ uint32_t mine[THREADS], given[THREADS], total;
    extern __shared__ uint32_t sized[];
    const unsigned t = threadIdx.x, rank = __clusterRelativeBlockRank();
    mine[t] = sized[t] = 1000 * blockIdx.x + t;
    if (t == 0)
        total = 0;
    sync_cluster();
    in_block(given, (rank + 1) % 4)[t] = in_block(mine, t % 4)[THREADS - 1 - t];
    atomicAdd(in_block(&total, t % 4), rank + t);
    uint32_t sum;
    asm volatile("ld.shared::cluster.u32 %0, [%1];"
                 : "=r"(sum)
                 : "r"(address_in_block(sized + t, 3 - rank)));
    const uint32_t *some = in_block(mine, t % 4);
    sum += __cluster_query_shared_rank(some) << 16 | __cluster_query_shared_rank(mine) << 18 |
           __isCtaShared(some) << 20 | __isClusterShared(some) << 21 | (some == mine) << 22 |
           __isClusterShared(out) << 23 | __isShared(some) << 24;
    sync_cluster();
    out[blockIdx.x * THREADS + t] = sum + 3 * given[t] + 7 * total;
}

__device__ void await_phase(const uint64_t *barrier, uint32_t parity) {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 "
                 "p, [%0], %1; @!p bra again; }" ::"r"(uint32_t(__cvta_generic_to_shared(barrier))),
                 "r"(parity)
                 : "memory");
}

// Each block sends to the next in every way there is, and block 0 has a copy made for all.
__global__ void __cluster_dims__(4, 1, 1) messages(const uint32_t *in, uint32_t *out) {
    __shared__ uint64_t full, told;
    __shared__ alignas(16) uint32_t source[THREADS], got[6][THREADS];
    const unsigned t = threadIdx.x, rank = __clusterRelativeBlockRank(), next = (rank + 1) % 4;
    source[t] = 1000 * blockIdx.x + t;
    got[1][t] = got[3][t] = 5;
    if (t == 0) {
        asm volatile("mbarrier.init.b64 [%0], 1; mbarrier.init.b64 [%1], 64;" ::"l"(&full),
                     "l"(&told));
        asm volatile("mbarrier.arrive.expect_tx.b64 _, [%0], 1280;" ::"l"(&full) : "memory");
    }
    asm volatile("fence.proxy.async; fence.acq_rel.cluster;"
                 "barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::
                     : "memory");
    const uint32_t barrier = address_in_block(&full, next), own = address_in_block(source, rank);
#define COMPLETE ".mbarrier::complete_tx::bytes"
    if (t % 2)
        asm volatile("st.async.weak.shared::cluster" COMPLETE
                     ".v2.b32 [%0], {%1, %2}, [%3];" ::"r"(address_in_block(&got[0][t - 1], next)),
                     "r"(t), "r"(rank), "r"(barrier));
    asm volatile("red.async.relaxed.cluster.shared::cluster" COMPLETE
                 ".add.u32 [%0], %1, [%2];" ::"r"(address_in_block(&got[1][t / 2], next)),
                 "r"(t), "r"(barrier));
    if (t == 0) {
        asm volatile("cp.async.bulk.shared::cluster.shared::cta" COMPLETE
                     " [%0], [%1], 256, [%2];" ::"r"(address_in_block(got[2], next)),
                     "r"(own), "r"(barrier));
        asm volatile("cp.reduce.async.bulk.shared::cluster.shared::cta" COMPLETE
                     ".add.u32 [%0], [%1], 256, [%2];" ::"r"(address_in_block(got[3], next)),
                     "r"(own), "r"(barrier));
    }
    if (t == 0 && rank == 0)
        asm volatile(
            "cp.async.bulk.shared::cluster.global" COMPLETE
            ".multicast::cluster [%0], [%1], 256, [%2], %3;" ::"r"(address_in_block(got[4], 0)),
            "l"(in), "r"(address_in_block(&full, 0)), "h"(uint16_t(15)));
    *in_block(&got[5][t], next) = rank * t;
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(
                     address_in_block(&told, next))
                 : "memory");
    await_phase(&full, 0);
    await_phase(&told, 0);
    uint32_t sum = 0;
    for (const auto &row : got)
        sum = 31 * sum + row[THREADS - 1 - t];
    out[blockIdx.x * THREADS + t] = sum;
    sync_cluster();
}

// Threads that have returned count as having arrived, and a flag may have the cluster's scope.
__global__ void __cluster_dims__(2, 1, 1) hand_over(uint32_t *out) {
    uint32_t *own = out + 4 * (blockIdx.x / 2), seen = 0;
    if (threadIdx.x >= 40)
        return;
    sync_cluster();
    if (threadIdx.x == 0 && blockIdx.x % 2) {
        own[1] = blockIdx.x;
        asm volatile("st.release.cluster.u32 [%0], 1;" ::"l"(own) : "memory");
    } else if (threadIdx.x == 0) {
        while (!seen)
            asm volatile("ld.acquire.cluster.u32 %0, [%1];" : "=r"(seen) : "l"(own) : "memory");
        own[2] = own[1] + 10;
    }
}

__global__ void __cluster_dims__(2, 1, 1) pairs() {}
__global__ void plain() {}
__global__ void __launch_bounds__(THREADS, 1, 4) at_most_four() {}

struct Launch : cudaLaunchConfig_t {
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    Launch(dim3 grid, dim3 cluster, unsigned threads = 1) : cudaLaunchConfig_t{grid, threads} {
        attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
        attrs = &attribute;
        numAttrs = 1;
    }
};

static cudaError_t launch(void (*kernel)(), const Launch &how) {
    return cudaLaunchKernelEx(&how, kernel);
}

static void print_cluster_attributes(const char *name, void (*kernel)()) {
    cudaFuncAttributes a;
    cudaFuncGetAttributes(&a, kernel);
    printf("%s: must be set %d, %d x %d x %d, policy %d, not portable %d\n", name,
           a.clusterDimMustBeSet, a.requiredClusterWidth, a.requiredClusterHeight,
           a.requiredClusterDepth, a.clusterSchedulingPolicyPreference,
           a.nonPortableClusterSizeAllowed);
}

// How many clusters fit depends on how the card's multiprocessors are grouped.
static void print_occupancy(void (*kernel)(), const Launch &how) {
    int size = -1, clusters = -1;
    SHOW(cudaOccupancyMaxPotentialClusterSize(&size, kernel, &how));
    SHOW(cudaOccupancyMaxActiveClusters(&clusters, kernel, &how));
    printf("size %d, %s\n", size, clusters > 0 ? "some fit" : clusters ? "no count" : "none fit");
}

static void launches() {
    SHOW(pairs<<<4, 1>>>(), cudaPeekAtLastError());
    SHOW(pairs<<<3, 1>>>(), cudaPeekAtLastError());
    SHOW(launch(pairs, {4, 2}));
    SHOW(launch(pairs, {4, 4}));
    SHOW(launch(pairs, {4, {0, 0, 0}}));
    SHOW(launch(plain, {8, 8}));
    SHOW(launch(plain, {6, 3}));
    SHOW(launch(plain, {8, 3}));
    SHOW(launch(plain, {8, {1, 2}}));
    SHOW(launch(plain, {8, 0}));
    SHOW(launch(plain, {8, {0, 0, 0}}));
    SHOW(launch(plain, {9, 9}));
    SHOW(launch(plain, {16, 16}));
    SHOW(launch(at_most_four, {8, 4}));
    SHOW(launch(at_most_four, {8, 8}));
    print_cluster_attributes("pairs", pairs);
    print_cluster_attributes("plain", plain);
    print_occupancy(plain, {16, 2, THREADS});
    print_occupancy(plain, {16, 16, THREADS});
    print_occupancy(plain, {16, 3, THREADS});
    print_occupancy(plain, {16, {0, 0, 0}, THREADS});
    print_occupancy(pairs, {16, 2, THREADS});
    print_occupancy(pairs, {16, 4, THREADS});
    print_occupancy(at_most_four, {16, 2, THREADS});
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    SHOW(launch(plain, {16, 16}));
    SHOW(launch(plain, {17, 17}));
    print_occupancy(plain, {16, 16, THREADS});
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 1));
    SHOW(cudaFuncSetAttribute(pairs, cudaFuncAttributeRequiredClusterWidth, 4));
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeClusterDimMustBeSet, 1));
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterWidth, 4));
    SHOW(plain<<<4, 1>>>(), cudaPeekAtLastError());
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterHeight, 1));
    SHOW(cudaFuncSetAttribute(plain, cudaFuncAttributeRequiredClusterDepth, 1));
    SHOW(plain<<<4, 1>>>(), cudaPeekAtLastError());
    SHOW(plain<<<6, 1>>>(), cudaPeekAtLastError());
    SHOW(launch(plain, {8, 2}));
    print_cluster_attributes("plain", plain);
    SHOW(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const dim3 grid(4, 6, 2);
    Buffer<uint32_t> alone(16 * 48), of_one(16 * 48), grouped(16 * 48);
    registers<<<grid, 1>>>(alone);
    alone.print("registers without clusters");
    const Launch single(grid, 1), cube(grid, {2, 2, 2});
    cudaLaunchKernelEx(&single, registers, of_one);
    of_one.print("registers in clusters of one");
    cudaLaunchKernelEx(&cube, registers, grouped);
    grouped.print("registers");

    Buffer<uint32_t> in(THREADS, random_bits), out(12 * THREADS), flags(12);
    exchange<<<12, THREADS, THREADS * sizeof(uint32_t)>>>(out);
    out.print("exchange");
    messages<<<12, THREADS>>>(in, out);
    out.print("messages");
    hand_over<<<6, THREADS>>>(flags);
    flags.print("hand over");
    launches();
}
