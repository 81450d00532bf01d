// Asynchronous copies and mbarriers: as PTX, and through cuda::pipeline and cuda::barrier.
// arch: 90
#include "../digest.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

enum { THREADS = 64, TILES = 6, WORDS = 4 * THREADS * TILES };

__device__ uint32_t shared_address(const void *pointer) {
    return __cvta_generic_to_shared(pointer);
}

// Every count of source bytes, for every size; the rest of the destination becomes zeros.
__global__ void zero_fill(const uint32_t *in, uint32_t *out) {
    __shared__ alignas(16) uint32_t tile[THREADS][12];
    const unsigned t = threadIdx.x;
    for (uint32_t &word : tile[t])
        word = ~0U;
    const uint32_t to = shared_address(tile[t]);
    const uint32_t *from = in + 4 * t;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(t % 17));
    asm volatile("cp.async.ca.shared.global [%0+16], [%1+8], 8, %2;" ::"r"(to), "l"(from),
                 "r"(t % 9));
    asm volatile("cp.async.ca.shared::cta.global.L2::128B [%0+24], [%1], 4, %2;" ::"r"(to),
                 "l"(from), "r"(t % 5));
    asm volatile("{ .reg .pred skip; setp.ne.u32 skip, %2, 0;"
                 "cp.async.ca.shared.global [%0+32], [%1], 16, skip; }" ::"r"(to),
                 "l"(t % 3 ? nullptr : from), "r"(t % 3));
    asm volatile("cp.async.wait_all;" ::: "memory");
    for (int i = 0; i < 12; i++)
        out[12 * t + i] = tile[t][i];
}

// Each thread has its own groups, so odd threads may wait for other ones than even threads.
__global__ void groups(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t tile[3][THREADS];
    const unsigned t = threadIdx.x;
    for (int stage = 0; stage < 3; stage++) {
        asm volatile(
            "cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(&tile[stage][t])),
            "l"(in + stage * THREADS + t));
        asm volatile("cp.async.commit_group;");
    }
    if (t % 2)
        asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.wait_group 2;" ::: "memory");
    out[t] = tile[t % 2][t];
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    out[THREADS + t] = tile[2][THREADS - 1 - t];
}

__device__ bool has_passed(uint32_t barrier, uint64_t token) {
    uint32_t passed;
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(passed)
        : "r"(barrier), "l"(token)
        : "memory");
    return passed;
}

__device__ bool has_passed_parity(uint32_t barrier, uint32_t parity) {
    uint32_t passed;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2, 100;"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(passed)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return passed;
}

__device__ void initialise(uint32_t barrier, uint32_t count) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(count) : "memory");
}

// One thread takes a barrier through its phases, and prints where it stands after each step.
__global__ void phases() {
    __shared__ uint64_t object;
    const uint32_t barrier = shared_address(&object);
    uint64_t token;
    uint32_t pending;
#define STEP(text)                                                                                 \
    asm volatile(text : "+l"(token) : "r"(barrier), "l"(&object) : "memory");                      \
    printf("%s token %d, parity 0 %d, parity 1 %d\n", text, has_passed(barrier, token),            \
           has_passed_parity(barrier, 0), has_passed_parity(barrier, 1))
    initialise(barrier, 5);
    token = 0;
    STEP("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;");
    asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(token));
    printf("pending %u\n", pending);
    STEP("mbarrier.arrive.b64 %0, [%2];");
    STEP("mbarrier.arrive.release.cta.shared::cta.b64 _, [%1], 2;");
    STEP("mbarrier.arrive_drop.shared.b64 %0, [%1];");
    STEP("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 2;");
    asm volatile("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(token));
    printf("pending %u\n", pending);
    STEP("mbarrier.arrive.shared.b64 %0, [%1], 2;");
    STEP("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 48;");
    STEP("mbarrier.expect_tx.relaxed.cta.shared.b64 [%1], 16;");
    STEP("mbarrier.arrive.shared.b64 %0, [%1];");
    STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 32;");
    STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 32;");
    STEP("mbarrier.arrive.shared.b64 %0, [%1];");
    STEP("mbarrier.complete_tx.relaxed.cta.shared.b64 [%1], 8;");
    STEP("mbarrier.arrive.shared.b64 %0, [%1];");
    STEP("mbarrier.expect_tx.relaxed.cta.shared.b64 [%1], 8;");
    STEP(
        "mbarrier.inval.shared.b64 [%1]; mbarrier.init.b64 [%2], 1; mbarrier.arrive.b64 %0, [%2];");
}

// The copies themselves make the arrivals that the barrier counts.
__global__ void copies_arrive(const uint32_t *in, uint32_t *out) {
    __shared__ uint64_t object;
    __shared__ uint32_t tile[THREADS];
    const uint32_t barrier = shared_address(&object);
    if (threadIdx.x == 0)
        initialise(barrier, THREADS);
    __syncthreads();
    asm volatile(
        "cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(&tile[threadIdx.x])),
        "l"(in + threadIdx.x));
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier) : "memory");
    while (!has_passed_parity(barrier, 0))
        continue;
    out[threadIdx.x] = tile[THREADS - 1 - threadIdx.x];
}

// In by one bulk copy, and out by a bulk copy and by each kind of bulk reduction.
__global__ void bulk(const uint32_t *in, uint32_t *out) {
    __shared__ uint64_t object;
    __shared__ alignas(16) uint32_t tile[THREADS];
    const uint32_t barrier = shared_address(&object), from = shared_address(tile);
    if (threadIdx.x == 0) {
        initialise(barrier, 1);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(barrier));
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], 256;" ::"l"(in));
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                     "[%0], [%1], 256, [%2];" ::"r"(from),
                     "l"(in), "r"(barrier)
                     : "memory");
    }
    __syncthreads();
    while (!has_passed_parity(barrier, 0))
        continue;
    tile[threadIdx.x] &= 0xBFFFBFFF; // no part of it is a NaN
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" ::"l"(out),
                 "r"(from)
                 : "memory");
#define REDUCE(how)                                                                                \
    asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." how                         \
                 " [%0], [%1], 256;" ::"l"(out += THREADS),                                        \
                 "r"(from)                                                                         \
                 : "memory")
    REDUCE("add.u32");
    REDUCE("add.u64");
    REDUCE("min.s32");
    REDUCE("max.u64");
    REDUCE("inc.u32");
    REDUCE("dec.u32");
    REDUCE("and.b32");
    REDUCE("or.b64");
    REDUCE("xor.b32");
    REDUCE("add.f32");
    REDUCE("add.f64");
    REDUCE("add.noftz.f16");
    REDUCE("add.noftz.bf16");
    REDUCE("min.f16");
    REDUCE("max.bf16");
    asm volatile("cp.async.bulk.commit_group;");
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    tile[0] = 0;
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

__global__ void thread_pipeline(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t tile[2][THREADS];
    auto pipeline = cuda::make_pipeline();
    uint32_t sum = 0;
    for (int used = 0, fetched = 0; used < TILES; used++) {
        for (; fetched < TILES && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&tile[fetched % 2][threadIdx.x],
                               in + fetched * THREADS + threadIdx.x, sizeof(uint32_t), pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        __syncthreads();
        sum = 3 * sum + tile[used % 2][THREADS - 1 - threadIdx.x];
        __syncthreads();
        pipeline.consumer_release();
    }
    out[threadIdx.x] = sum;
}

// Odd threads produce and even ones consume, so each warp waits for itself too.
__global__ void partitioned_pipeline(const uint32_t *in, uint32_t *out) {
    __shared__ uint32_t tile[2][THREADS / 2];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const bool produces = threadIdx.x % 2;
    const unsigned t = threadIdx.x / 2;
    auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                        produces ? cuda::pipeline_role::producer
                                                 : cuda::pipeline_role::consumer);
    uint32_t sum = 0;
    for (int i = 0; i < TILES; i++) {
        if (produces) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&tile[i % 2][t], in + i * THREADS + t, sizeof(uint32_t), pipeline);
            pipeline.producer_commit();
        } else {
            pipeline.consumer_wait();
            sum = 3 * sum + tile[i % 2][THREADS / 2 - 1 - t];
            pipeline.consumer_release();
        }
    }
    out[threadIdx.x] = sum;
}

// An aligned copy becomes a bulk one, and the other is made of small ones.
__global__ void with_barrier(const uint32_t *in, uint32_t *out) {
    __shared__ alignas(16) uint32_t wide[4 * THREADS], narrow[THREADS];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const auto block = cg::this_thread_block();
    if (threadIdx.x == 0) {
        init(&barrier, THREADS);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    block.sync();
    uint32_t sum = 0;
    for (int i = 0; i < TILES - 1; i++, in += 4 * THREADS) {
        cuda::memcpy_async(block, wide, in, cuda::aligned_size_t<16>(sizeof wide), barrier);
        cuda::memcpy_async(block, narrow, in + 1, sizeof narrow, barrier);
        barrier.arrive_and_wait();
        sum = 3 * sum + wide[3 * threadIdx.x] + narrow[THREADS - 1 - threadIdx.x];
        barrier.wait(barrier.arrive());
    }
    cg::memcpy_async(block, wide, in, sizeof wide);
    cg::wait(block);
    out[threadIdx.x] = sum + wide[4 * THREADS - 1 - threadIdx.x];
}

static void run(const char *name, void (*kernel)(const uint32_t *, uint32_t *)) {
    Buffer<uint32_t> in(WORDS, random_bits);
    Buffer<uint32_t> out(16 * THREADS, [](size_t i) { return random_bits(~i) & 0xBFFFBFFF; });
    kernel<<<1, THREADS>>>(in, out);
    out.print(name);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    run("zero fill", zero_fill);
    run("groups", groups);
    phases<<<1, 1>>>();
    wait_for_device();
    run("copies arrive", copies_arrive);
    run("bulk", bulk);
    run("thread pipeline", thread_pipeline);
    run("partitioned pipeline", partitioned_pipeline);
    run("with barrier", with_barrier);
}
