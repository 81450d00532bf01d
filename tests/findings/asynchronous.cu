// Asynchronous copies, mbarriers and clusters: waits that are missing, misplaced or endless.
// arch: 90
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

#include "cases.cuh"

__global__ void reverse_tile(const int *in, int *out) {
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[thread_index()], 4); // error: race
    __pipeline_commit();
    FORGOTTEN(__pipeline_wait_prior(0));
    __syncthreads();
    out[thread_index()] = tile[63 - threadIdx.x]; // error: race "Nothing has waited" "wait_prior"
}

CASE(no_wait) {
    reverse_tile<<<4, 64>>>(Array<int>(256), Array<int>(256));
}

__global__ void uncommitted(const int *in, int *out) {
    __shared__ int tile[32];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // error: race
    FORGOTTEN(__pipeline_commit());
    __pipeline_wait_prior(0);
    out[threadIdx.x] = tile[threadIdx.x]; // error: race "not committed"
}

CASE(no_commit_before_reading_ones_own_element) {
    uncommitted<<<1, 32>>>(Array<int>(32), Array<int>(32));
}

__global__ void barrier_too_early(const int *in, int *out) {
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // error: race
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    FORGOTTEN(__syncthreads());
    out[threadIdx.x] = tile[threadIdx.x % 32]; // error: race "waits for the copy" "after the wait"
}

CASE(barrier_before_the_wait) {
    barrier_too_early<<<1, 64>>>(Array<int>(64), Array<int>(64));
}

// The last turn fetches nothing, and so must commit an empty group.
__global__ void last_tile(const int *in, int *out, int tiles) {
    __shared__ int tile[2][64];
    int sum = 0;
    for (int i = -1; i < tiles; i++) {
        int *next = &tile[(i + 1) % 2][threadIdx.x];
        if (i + 1 < tiles)
            __pipeline_memcpy_async(next, &in[64 * (i + 1) + threadIdx.x], 4); // error: race
        if (MISTAKE(i + 1 < tiles, true))
            __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        if (i >= 0)
            sum += tile[i % 2][63 - threadIdx.x]; // error: race "leaves the copy's group in flight"
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

CASE(one_group_too_many_in_flight) {
    last_tile<<<1, 64>>>(Array<int>(256), Array<int>(64), 4);
}

__global__ void refill(const int *in, int *out, int tiles) {
    __shared__ int tile[64];
    for (int i = 0; i < tiles; i++, in += 64) {
        __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4); // error: race
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        out[threadIdx.x] += tile[63 - threadIdx.x]; // error: race "before the next copy"
        FORGOTTEN(__syncthreads());
    }
}

CASE(next_copy_while_others_read) {
    refill<<<1, 64>>>(Array<int>(128), Array<int>(64), 2);
}

__global__ void clear_source(int *data) {
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &data[threadIdx.x], 4); // error: race
    __pipeline_commit();
    FORGOTTEN(__pipeline_wait_prior(0));
    __syncthreads();
    data[63 - threadIdx.x] = 0; // error: race "may still be reading"
    __pipeline_wait_prior(0);
    data[64 + threadIdx.x] = tile[threadIdx.x];
}

CASE(source_overwritten_in_flight) {
    clear_source<<<1, 64>>>(Array<int>(128));
}

// The zero fill must keep the last copy inside the array.
__global__ void ragged_end(const int *in, int *out, int n) {
    __shared__ alignas(16) int tile[32][4];
    const int first = 4 * threadIdx.x, missing = MISTAKE(0, 4 * max(0, first + 4 - n));
    __pipeline_memcpy_async(tile[threadIdx.x], &in[first], 16, missing); // error: out-of-bounds
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[threadIdx.x] = tile[threadIdx.x][3];
}

CASE(copy_past_the_end) {
    ragged_end<<<1, 32>>>(Array<int>(126), Array<int>(32), 126);
}

__global__ void wide_copy(const int *in) {
    __shared__ alignas(16) int tile[4];
    __pipeline_memcpy_async(tile, in, 16); // error: misaligned
}

CASE(copy_from_an_odd_element) {
    wide_copy<<<1, 1>>>(Array<int>(8) + MISTAKE(1, 4));
}

// Macros, so that findings are at the lines that use them.
#define SHARED(pointer) "r"(unsigned(__cvta_generic_to_shared(pointer)))
#define AWAIT(barrier, parity)                                                                     \
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"         \
                 "@!p bra again; }" ::SHARED(barrier),                                             \
                 "r"(parity)                                                                       \
                 : "memory")
#define EXPECT(barrier, bytes)                                                                     \
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::SHARED(barrier), "r"(bytes))
#define BULK_IN(to, from, bytes, barrier)                                                          \
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "              \
                 "[%0], [%1], %2, [%3];" ::SHARED(to),                                             \
                 "l"(from), "r"(bytes), SHARED(barrier)                                            \
                 : "memory")
#define BULK_OUT(to, from, bytes)                                                                  \
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"                     \
                 "cp.async.bulk.commit_group;" ::"l"(to),                                          \
                 SHARED(from), "r"(bytes)                                                          \
                 : "memory")
#define PTX(text) asm volatile(text ::: "memory")

__global__ void split_barrier(int *data) {
    __shared__ __mbarrier_t barrier;
    __shared__ int tile[64];
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 64);
    __syncthreads();
    FORGOTTEN(tile[threadIdx.x] = data[threadIdx.x]);
    __mbarrier_arrive(&barrier);
    MISTAKE(tile[threadIdx.x] = data[threadIdx.x], ); // error: race
    AWAIT(&barrier, 0);
    data[threadIdx.x] = tile[63 - threadIdx.x]; // error: race
}

CASE(store_after_arriving) {
    split_barrier<<<1, 64>>>(Array<int>(64));
}

__global__ void hasty() {
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 64); // error: race
    FORGOTTEN(__syncthreads());
    __mbarrier_arrive(&barrier); // error: race "initialises"
}

CASE(barrier_used_before_its_initialisation_is_seen) {
    hasty<<<1, 64>>>();
}

__global__ void unprepared() {
    __shared__ __mbarrier_t barrier;
    FORGOTTEN(__mbarrier_init(&barrier, 1));
    __mbarrier_arrive(&barrier); // error: barrier "not initialised"
}

CASE(barrier_never_initialised) {
    unprepared<<<1, 1>>>();
}

__global__ void leave_early(int n) {
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 64);
    __syncthreads();
    if (threadIdx.x >= n) {
        FORGOTTEN(__mbarrier_arrive_and_drop(&barrier));
        return;
    }
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) // error: barrier "lacks 24 of its 64 arrivals"
        __nanosleep(clock() % 64);
}

CASE(threads_leave_without_dropping_out) {
    leave_early<<<1, 64>>>(40);
}

// A wait that gives up is no deadlock.
__global__ void impatient(int *tries) {
    __shared__ __mbarrier_t barrier;
    __mbarrier_init(&barrier, 2);
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    int tried = 0;
    while (!__mbarrier_test_wait(&barrier, token) && tried < *tries)
        tried++;
    *tries = tried;
}

CASE(wait_with_a_limit) {
    impatient<<<1, 1>>>(Array<int>(100) + 99);
}

__global__ void count_elements(const int *in) {
    __shared__ __mbarrier_t barrier;
    __shared__ alignas(16) int tile[64];
    __mbarrier_init(&barrier, 1);
    EXPECT(&barrier, MISTAKE(64, 256));
    BULK_IN(tile, in, 256, &barrier);
    AWAIT(&barrier, 0); // error: barrier "expects 64 bytes, and copies bring 256"
}

CASE(expects_elements_and_not_bytes) {
    count_elements<<<1, 1>>>(Array<int>(64));
}

__global__ void half_wait(const int *in, int *out, int tiles) {
    __shared__ __mbarrier_t barrier;
    __shared__ alignas(16) int tile[64];
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 1);
    for (int i = 0; i < tiles; i++) {
        __syncthreads();
        if (threadIdx.x == 32) {
            EXPECT(&barrier, 256);
            BULK_IN(tile, in + 64 * i, 256, &barrier); // error: race
        }
        __syncthreads();
        if (MISTAKE(threadIdx.x >= 32, true))
            AWAIT(&barrier, i % 2);
        out[threadIdx.x] += tile[threadIdx.x]; // error: race "no wait for that phase"
    }
}

CASE(only_some_threads_wait_for_a_bulk_copy) {
    half_wait<<<1, 64>>>(Array<int>(192), Array<int>(64), 3);
}

__global__ void odd_size(const int *in, int bytes) {
    __shared__ __mbarrier_t barrier;
    __shared__ alignas(16) int tile[64];
    __mbarrier_init(&barrier, 1);
    EXPECT(&barrier, bytes);
    BULK_IN(tile, in, bytes, &barrier); // error: misaligned "size is 8 bytes past"
    AWAIT(&barrier, 0);
}

CASE(bulk_copy_of_a_ragged_size) {
    odd_size<<<1, 1>>>(Array<int>(64), MISTAKE(200, 208));
}

// For alignment, each block fetches four elements of each neighbour's besides its own 32.
#define FETCH_WITH_MARGINS(own)                                                                    \
    __shared__ __mbarrier_t barrier;                                                               \
    __shared__ alignas(16) int tile[40];                                                           \
    if (threadIdx.x == 0) {                                                                        \
        __mbarrier_init(&barrier, 1);                                                              \
        EXPECT(&barrier, 160);                                                                     \
        BULK_IN(tile, (own)-4, 160, &barrier);                                                     \
    }                                                                                              \
    __syncthreads();                                                                               \
    AWAIT(&barrier, 0)

__global__ void shift_right(int *data) {
    int *own = data + 4 + 32 * blockIdx.x;
    FETCH_WITH_MARGINS(own);                               // error: race
    own[threadIdx.x] = -tile[MISTAKE(3, 4) + threadIdx.x]; // error: race
}

CASE(uses_a_margin_that_an_earlier_block_writes) {
    shift_right<<<3, 32>>>(Array<int>(104));
}

__global__ void shift_left(int *data) {
    int *own = data + 4 + 32 * blockIdx.x;
    FETCH_WITH_MARGINS(own);                               // error: race
    own[threadIdx.x] = -tile[MISTAKE(5, 4) + threadIdx.x]; // error: race "starts a copy from"
}

CASE(uses_a_margin_that_a_later_block_writes) {
    shift_left<<<3, 32>>>(Array<int>(104));
}

// Until the end it waits only for the source, so ever more copies are in flight.
__global__ void stream_out(int *out, int count) {
    __shared__ int4 tile;
    for (int i = 0; i < count; i++) {
        tile = {i, i, i, i};
        PTX("fence.proxy.async;");
        BULK_OUT(out + 4 * i, &tile, 16);
        PTX("cp.async.bulk.wait_group.read 0;");
    }
    PTX("cp.async.bulk.wait_group 0;");
    out[0] = out[4 * count - 1];
}

CASE(many_copies_in_flight) {
    stream_out<<<1, 1>>>(Array<int>(4000), 1000);
}

__global__ void unfenced(int *out) {
    __shared__ alignas(16) int tile[64];
    tile[threadIdx.x] = threadIdx.x; // error: race
    FORGOTTEN(PTX("fence.proxy.async;"));
    __syncthreads();
    if (threadIdx.x == 0)
        BULK_OUT(out, tile, 256); // error: race "no proxy fence"
    PTX("cp.async.bulk.wait_group 0;");
}

CASE(no_proxy_fence) {
    unfenced<<<1, 64>>>(Array<int>(64));
}

__global__ void store_tiles(int *out, int tiles) {
    __shared__ alignas(16) int tile[64];
    for (int i = 0; i < tiles; i++) {
        tile[threadIdx.x] = i; // error: race "may still be reading" "orders the wait"
        PTX("fence.proxy.async;");
        __syncthreads();
        if (threadIdx.x == 0)
            BULK_OUT(out + 64 * i, tile, 256); // error: race
        __syncthreads();
        PTX("cp.async.bulk.wait_group.read 0;");
        FORGOTTEN(__syncthreads());
    }
}

CASE(tile_refilled_while_a_bulk_copy_reads_it) {
    store_tiles<<<1, 64>>>(Array<int>(128), 2);
}

__global__ void read_back(int *out) {
    __shared__ int4 tile;
    tile = {1, 2, 3, 4};
    PTX("fence.proxy.async;");
    BULK_OUT(out, &tile, 16); // error: race
    PTX(MISTAKE("cp.async.bulk.wait_group.read 0;", "cp.async.bulk.wait_group 0;"));
    out[4] = out[1]; // error: race "only for the source"
}

CASE(waits_only_for_the_source) {
    read_back<<<1, 1>>>(Array<int>(5));
}

__global__ void hurried_exit(int *out) {
    __shared__ int4 tile;
    tile = {1, 2, 3, 4};
    PTX("fence.proxy.async;");
    BULK_OUT(out, &tile, 16); // error: race "exits while"
    FORGOTTEN(PTX("cp.async.bulk.wait_group.read 0;"));
}

CASE(exit_during_a_bulk_copy) {
    hurried_exit<<<1, 1>>>(Array<int>(4));
}

#define SYNC_CLUSTER() (__cluster_barrier_arrive(), __cluster_barrier_wait())
#define IN_BLOCK(array, rank) static_cast<int *>(__cluster_map_shared_rank(array, rank))
#define PAIRED __cluster_dims__(2, 1, 1)

__global__ void PAIRED swap_tiles(int *data) {
    __shared__ int tile[64];
    SYNC_CLUSTER();
    tile[threadIdx.x] = data[thread_index()]; // error: race
    MISTAKE(__syncthreads(), SYNC_CLUSTER());
    data[thread_index()] =
        IN_BLOCK(tile, ~blockIdx.x & 1)[threadIdx.x]; // error: race "cluster.sync"
    SYNC_CLUSTER();
}

CASE(block_barrier_for_a_clusters_data) {
    swap_tiles<<<6, 64>>>(Array<int>(384));
}

__global__ void PAIRED relaxed(int *data) {
    data[blockIdx.x] = 1; // error: race
    MISTAKE(__cluster_barrier_arrive_relaxed(), __cluster_barrier_arrive());
    __cluster_barrier_wait();
    data[2 + blockIdx.x] = data[1 - blockIdx.x]; // error: race
}

CASE(relaxed_arrival_orders_no_memory) {
    relaxed<<<2, 1>>>(Array<int>(4));
}

__global__ void PAIRED next_door(int *data) {
    data[blockIdx.x] = 1; // error: race
    SYNC_CLUSTER();
    data[4 + blockIdx.x] = data[blockIdx.x ^ MISTAKE(2, 1)]; // error: race "any order"
}

CASE(cluster_barrier_for_another_clusters_data) {
    next_door<<<4, 1>>>(Array<int>(8));
}

__global__ void PAIRED add_in_cluster(int *totals) {
    int *total = &totals[MISTAKE(0, blockIdx.x / 2)];
    asm volatile("red.relaxed.cluster.add.u32 [%0], 1;" ::"l"(total)); // error: race "scope"
}

CASE(cluster_scope_between_clusters) {
    add_in_cluster<<<4, 32>>>(Array<int>(2));
}

// Blocks run in the order of their ranks here, so the owner is either gone or still waiting.
__global__ void PAIRED late_reader(int *out) {
    __shared__ int value;
    value = 7;
    SYNC_CLUSTER();
    if (blockIdx.x == 1)
        *out = *IN_BLOCK(&value, 0); // error: race "rank 0, which has exited"
    FORGOTTEN(SYNC_CLUSTER());
}

CASE(block_has_exited) {
    late_reader<<<2, 1>>>(Array<int>(1));
}

__global__ void PAIRED early_reader(int *out) {
    __shared__ int value;
    value = 7;
    SYNC_CLUSTER();
    if (blockIdx.x == 0)
        *out = *IN_BLOCK(&value, 1); // error: race "rank 1, which may have exited"
    // Even a relaxed barrier keeps the owner there.
    FORGOTTEN((__cluster_barrier_arrive_relaxed(), __cluster_barrier_wait()));
}

CASE(block_may_exit) {
    early_reader<<<2, 1>>>(Array<int>(1));
}

__global__ void PAIRED eager_writer(int *out) {
    __shared__ int value;
    FORGOTTEN(SYNC_CLUSTER());
    *IN_BLOCK(&value, 1 - blockIdx.x) = 7; // error: race "may not have started"
    SYNC_CLUSTER();
    out[blockIdx.x] = value;
}

CASE(block_may_not_have_started) {
    eager_writer<<<2, 1>>>(Array<int>(2));
}

__global__ void PAIRED by_block_index(int *out) {
    __shared__ int value;
    value = 7;
    SYNC_CLUSTER();
    const int rank = MISTAKE(blockIdx.x, __clusterRelativeBlockRank());
    out[blockIdx.x] = *IN_BLOCK(&value, rank); // error: out-of-bounds "cluster does not have"
    SYNC_CLUSTER();
}

CASE(no_block_of_that_rank) {
    by_block_index<<<4, 1>>>(Array<int>(4));
}

__global__ void PAIRED two_local_arrays(int *data, int last) {
    __shared__ int value;
    int first[4], second[4];
    for (int i = 0; i < 4; i++) {
        first[i] = data[i];
        second[i] = data[4 + i];
    }
    value = second[data[3]];
    SYNC_CLUSTER();
    const int remote = *IN_BLOCK(&value, 0);
    SYNC_CLUSTER();
    data[8 + blockIdx.x] = remote + first[last]; // error: out-of-bounds
}

CASE(past_a_local_array_beside_distributed_memory) {
    two_local_arrays<<<2, 1>>>(Array<int>(10), MISTAKE(4, 3));
}

template <int COUNT> __device__ void check_own_arrays() {
    __shared__ int array[1];
    int is_own;
    asm volatile("{.reg .pred p; isspacep.shared p, %1; selp.b32 %0, 1, 0, p;}"
                 : "=r"(is_own)
                 : "l"(array));
    if (!is_own)
        __trap();
    if constexpr (COUNT > 1)
        check_own_arrays<COUNT - 1>();
}

// These are more arrays than a kernel with distributed shared memory can have.
__global__ void PAIRED many_arrays() {
    SYNC_CLUSTER();
    check_own_arrays<64>();
}

CASE(every_array_in_a_cluster_is_its_blocks_own) {
    many_arrays<<<2, 1>>>();
}

__global__ void PAIRED wait_alone() {
    if (MISTAKE(threadIdx.x < 32, true))
        __cluster_barrier_arrive();
    __cluster_barrier_wait(); // error: barrier "has not arrived"
}

CASE(wait_without_arriving) {
    wait_alone<<<2, 64>>>();
}

__global__ void PAIRED nothing() {}

CASE(grid_of_no_whole_clusters) {
    nothing<<<MISTAKE(3, 4), 1>>>(); // error: api "do not fill the grid"
}

#if CUDART_VERSION >= 13000
__global__ void __block_size__((16, 4, 1), (2, 1, 1)) fixed_blocks() {
    if (blockDim.x != 16 || blockDim.y != 4 || gridDim.x != 6)
        __trap();
}

CASE(block_of_another_shape_than_the_kernels) {
    fixed_blocks<<<3, MISTAKE(64, 1)>>>(); // error: api "16 x 4 x 1, not 64 x 1 x 1"
}
#endif
