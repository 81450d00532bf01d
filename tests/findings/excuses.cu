// Each race that is only a warning, or no finding at all, and beside it near twins that are errors.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cases.cuh"

namespace cg = cooperative_groups;

template <int STEPS> __device__ unsigned scramble(unsigned value) {
#pragma unroll
    for (int i = 0; i < STEPS; i++)
        value = value * value + (value >> 3);
    return value;
}

// Looks.

template <int STEPS> __global__ void keep_best(unsigned *best, const unsigned *in) {
    const unsigned value = in[thread_index()] + 0xF0000000;
    if (MISTAKE(value > *best, true))            // warning: race "has the last word"
        atomicMax(best, scramble<STEPS>(value)); // warning: race
}

CASE(look_near_an_atomic_max) {
    keep_best<0><<<4, 64>>>(Array<unsigned>(1), Array<unsigned>(256));
}

__global__ void keep_best_slowly(unsigned *best, const unsigned *in, unsigned *out, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) {
        out[i] = in[i];
        if (MISTAKE(in[i] + 0xF0000000 <= *best, false)) // warning: race
            continue;
        atomicMax(best, scramble<100>(in[i])); // warning: race
    }
}

CASE(look_far_from_an_atomic_max) {
    keep_best_slowly<<<2, 64>>>(Array<unsigned>(1), Array<unsigned>(300), Array<unsigned>(300),
                                300);
}

__global__ void keep_best_and_owner(int *best, int *winners) {
    const int value = thread_index() + 1;
    if (MISTAKE(value > *best, atomicMax(best, value) < value)) { // error: race
        MISTAKE(atomicMax(best, value), );                        // error: race
        winners[thread_index()] = 1;
    }
}

CASE(look_that_decides_more_than_the_atomic) {
    keep_best_and_owner<<<4, 64>>>(Array<int>(1), Array<int>(256));
}

__global__ void count_by_maximum(int *count) {
    const int old = MISTAKE(*count, 0); // error: race
    atomicMax(count, old + 1);          // error: race
}

CASE(look_that_feeds_the_atomic) {
    count_by_maximum<<<4, 64>>>(Array<int>(1));
}

__global__ void look_at_another_word(int *best) {
    if (MISTAKE(best[1 - blockIdx.x] < 1000, true)) // error: race
        atomicMax(&best[blockIdx.x], threadIdx.x);  // error: race
}

CASE(look_at_what_other_atomics_update) {
    look_at_another_word<<<2, 1>>>(Array<int>(2));
}

__global__ void raise_and_lower(int *level) {
    if (blockIdx.x == 0)
        atomicSub(level, 5);            // error: race
    else if (MISTAKE(*level < 3, true)) // error: race
        atomicMax(level, 3);
}

CASE(look_at_a_word_that_moves_both_ways) {
    raise_and_lower<<<2, 1>>>(Array<int>(1));
}

__global__ void visit(const int *neighbours, int *visited, int *queue, int *length) {
    const int node = neighbours[thread_index()] % 50 + 1;
    if (MISTAKE(visited[node] < 100, true))        // warning: race
        if (atomicExch(&visited[node], 100) < 100) // warning: race
            queue[atomicAdd(length, 1)] = node;
}

CASE(look_that_an_exchange_confirms) {
    visit<<<3, 64>>>(Array<int>(192), Array<int>(51), Array<int>(50, FRESH), Array<int>(1));
}

__global__ void pop(int *top, const int *stack, int *out) {
    if (MISTAKE(*top > -40, true)) {         // warning: race
        const int place = atomicSub(top, 1); // warning: race
        if (place > -40)
            out[thread_index()] = stack[-place];
    }
}

CASE(look_that_a_count_confirms) {
    pop<<<2, 64>>>(Array<int>(1), Array<int>(40), Array<int>(128));
}

__global__ void push_if_room(int *count, int *queue) {
    if (MISTAKE(*count < 40, true))               // error: race
        queue[atomicAdd(count, 1)] = threadIdx.x; // error: race
}

CASE(look_that_alone_bounds_a_count) {
    push_if_room<<<2, 64>>>(Array<int>(1), Array<int>(128));
}

__global__ void elect(int *state) {
    if (MISTAKE(state[0], atomicExch(&state[0], 1)) == 0) { // error: race "two steps"
        MISTAKE(atomicExch(&state[0], blockIdx.x + 1), );   // error: race
        atomicAdd(&state[1], 1);
    }
}

CASE(test_then_exchange) {
    elect<<<64, 1>>>(Array<int>(2));
}

__global__ void add_double(double *total) {
    auto *bits = reinterpret_cast<unsigned long long *>(total);
    unsigned long long assumed, old = MISTAKE(*bits, 0); // warning: race
    do {
        assumed = old;
        const double sum = __longlong_as_double(assumed) + 1;
        old = atomicCAS(bits, assumed, __double_as_longlong(sum)); // warning: race
    } while (old != assumed);
}

CASE(look_that_seeds_a_retry_loop) {
    add_double<<<3, 64>>>(Array<double>(1));
}

__global__ void swap_once(int *count) {
    const int old = MISTAKE(*count, 0); // error: race
    atomicCAS(count, old, old + 1);     // error: race
}

CASE(swap_that_is_not_retried) {
    swap_once<<<4, 64>>>(Array<int>(1));
}

__global__ void exchange_sum(int *count) {
    const int old = MISTAKE(*count, 0); // error: race "whole update in one atomic"
    atomicExch(count, old + 1);         // error: race
}

CASE(update_by_an_exchange) {
    exchange_sum<<<4, 64>>>(Array<int>(1));
}

__global__ void ticket_from_the_seed(int *next, int *tickets) {
    const int seed = MISTAKE(*next, 0); // error: race
    int old = seed, assumed;
    do {
        assumed = old;
        old = atomicCAS(next, assumed, assumed + 1); // error: race
    } while (old != assumed);
    tickets[thread_index()] = MISTAKE(seed, old);
}

CASE(seed_that_is_also_used) {
    ticket_from_the_seed<<<2, 64>>>(Array<int>(1), Array<int>(128));
}

// Capped counters. races.cu has the one with a constant capacity.

__global__ void enqueue(int *count, int *queue, int capacity) {
    const int place = atomicAdd(count, 1); // warning: race
    if (place >= capacity)
        MISTAKE(*count = capacity, atomicMin(count, capacity)); // warning: race
    else
        queue[place] = threadIdx.x;
}

CASE(counter_set_to_its_capacity) {
    enqueue<<<4, 64>>>(Array<int>(1), Array<int>(16), 16);
}

__global__ void wrap_round(int *count, int *places) {
    const int place = atomicAdd(count, 1); // error: race
    if (place >= 16)
        MISTAKE(*count = 0, atomicExch(count, 0)); // error: race
    else
        places[thread_index()] = place;
}

CASE(counter_set_to_zero) {
    wrap_round<<<4, 64>>>(Array<int>(1), Array<int>(256));
}

__global__ void fill_early(int *count, int *places) {
    const int place = atomicAdd(count, 1); // error: race
    if (place < 16)
        MISTAKE(*count = 16, atomicMax(count, 16)); // error: race
    else
        places[thread_index()] = place;
}

CASE(counter_set_before_it_is_full) {
    fill_early<<<4, 64>>>(Array<int>(1), Array<int>(256));
}

// Stores of one value. races.cu has the one with a literal.

__global__ void block_total(const int *in, int *out) {
    __shared__ int total;
    if (threadIdx.x == 0)
        total = in[blockIdx.x] + threadIdx.y;
    __syncthreads();
    if (MISTAKE(true, threadIdx.x == 0))
        out[blockIdx.x] = total; // warning: race "stays the same"
}

CASE(every_thread_stores_its_blocks_result) {
    block_total<<<2, 64>>>(Array<int>(2), Array<int>(2));
}

__global__ void warp_total(const float *in, float *out) {
    float sum = in[threadIdx.x];
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2)
        sum += __shfl_xor_sync(~0u, sum, bit);
    if (MISTAKE(true, threadIdx.x % 32 == 0))
        out[threadIdx.x / 32] = sum; // warning: race
}

CASE(every_lane_stores_its_warps_sum) {
    warp_total<<<1, 64>>>(Array<float>(64), Array<float>(2));
}

__global__ void wide_total(const double *in, double *out) {
    double sum = in[threadIdx.x];
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2)
        sum += __shfl_xor_sync(~0u, sum, bit);
    if (MISTAKE(true, threadIdx.x == 0))
        *out = sum; // warning: race
}

CASE(every_lane_stores_its_warps_sum_of_doubles) {
    wide_total<<<1, 32>>>(Array<double>(32), Array<double>(1));
}

__global__ void wide_total_of_others(const double *in, double *out) {
    double sum = floor(in[threadIdx.x] / 1000);
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2)
        sum += __shfl_xor_sync(~0u, 2 * sum, bit);
    if (MISTAKE(true, threadIdx.x == 0))
        *out = sum; // error: race
}

CASE(sums_of_doubles_that_only_happen_to_be_equal) {
    wide_total_of_others<<<1, 32>>>(Array<double>(32), Array<double>(1));
}

__global__ void warp_maximum(const float *in, float *out) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const float most = cg::reduce(warp, in[threadIdx.x], cg::greater<float>());
    if (MISTAKE(true, threadIdx.x == 0))
        *out = most; // warning: race
}

CASE(every_lane_stores_its_warps_maximum) {
    warp_maximum<<<1, 32>>>(Array<float>(32), Array<float>(1));
}

__global__ void warp_choice(const float *in, float *out, float limit) {
    float choice = floorf(in[threadIdx.x] / 1000);
#pragma unroll
    for (int bit = 16; bit > 0; bit /= 2) {
        const float other = __shfl_xor_sync(~0u, choice, bit);
        choice = choice < limit ? other : choice;
    }
    if (MISTAKE(true, threadIdx.x == 0))
        *out = choice; // error: race
}

CASE(choices_that_only_happen_to_be_equal) {
    warp_choice<<<1, 32>>>(Array<float>(32), Array<float>(1), 1);
}

// The toolkit's races in its own memory draw nothing, and the same in the program's do.
__global__ void tile_totals(const double *in, double *out) {
    __shared__ double results[4];
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    double result = cg::reduce(tile, in[threadIdx.x], cg::plus<double>());
    result += tile.shfl(in[threadIdx.x], 3);
    result += tile.any(in[threadIdx.x] > 3);
    if (threadIdx.x % 32 == 0)
        results[threadIdx.x / 32] = result; // error: race
    FORGOTTEN(__syncwarp());
    out[threadIdx.x] = results[threadIdx.x / 32]; // error: race
}

CASE(warps_pass_on_the_results_of_their_tiles) {
    tile_totals<<<1, 128>>>(Array<double>(128), Array<double>(128));
}

__global__ void keep_any(const int *in, int *out) {
    out[MISTAKE(0, threadIdx.x)] = in[threadIdx.x] / 1000; // error: race
}

CASE(values_that_only_happen_to_be_equal) {
    keep_any<<<1, 64>>>(Array<int>(64), Array<int>(64));
}

__global__ void keep_by_block(const int *in, int *out) {
    out[MISTAKE(0, blockIdx.x)] = in[blockIdx.x] / 1000; // error: race
}

CASE(blocks_values_that_only_happen_to_be_equal) {
    keep_by_block<<<4, 1>>>(Array<int>(4), Array<int>(4));
}

__global__ void two_constants(int *out) {
    if (blockIdx.x == 0)
        out[0] = 1; // error: race
    __syncthreads();
    if (blockIdx.x == 1)
        out[MISTAKE(0, 1)] = 2; // error: race
}

CASE(different_constants) {
    two_constants<<<2, 1>>>(Array<int>(2));
}

__global__ void set_and_look(int *found, int *out) {
    if (blockIdx.x == 0)
        *found = 0; // error: race
    else
        out[0] = MISTAKE(*found, 0); // error: race
}

CASE(constant_with_a_reader) {
    set_and_look<<<2, 1>>>(Array<int>(1), Array<int>(1));
}

__global__ void padded_sum(int *out, int n) {
    __shared__ int parts[64];
    const int t = threadIdx.x;
    parts[t] = 0;
    __syncthreads();
    parts[t] = t < n ? t : 0; // error: race
    FORGOTTEN(__syncthreads());
    for (int half = 32; half > 0; half /= 2) {
        if (t < half)
            parts[t] += parts[t + half]; // error: race
        __syncthreads();
    }
    if (t == 0)
        *out = parts[0];
}

CASE(zeros_written_over_zeros) {
    padded_sum<<<1, 64>>>(Array<int>(1), 20);
}

// volatile. races.cu has the last warp of a reduction.

__global__ void volatile_histogram(volatile int *bins) {
    const int bin = (blockIdx.x + threadIdx.x) % 4;
    MISTAKE(bins[bin] += 1, atomicAdd((int *)&bins[bin], 1)); // error: race "`volatile` neither"
}

CASE(volatile_update_by_many_warps) {
    volatile_histogram<<<8, 64>>>(Array<int>(4));
}

__global__ void volatile_counter(volatile int *count) {
    MISTAKE(*count += 1, atomicAdd((int *)count, 1)); // error: race
}

CASE(volatile_update_by_the_lanes_of_one_warp) {
    volatile_counter<<<1, 32>>>(Array<int>(1));
}

__global__ void volatile_total(volatile int *total) {
    MISTAKE(*total += 1, atomicAdd((int *)total, 1)); // error: race
}

CASE(volatile_update_by_blocks) {
    volatile_total<<<8, 1>>>(Array<int>(1));
}

__global__ void volatile_sum(int *data) {
    __shared__ volatile int sums[256];
    sums[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (int half = 128; half >= 32; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half]; // error: race
        FORGOTTEN(__syncthreads());
    }
    __syncthreads();
    data[threadIdx.x] = sums[threadIdx.x];
}

CASE(volatile_between_warps) {
    volatile_sum<<<1, 256>>>(Array<int>(256));
}

__global__ void search(const int *in, volatile int *found, int *place) {
    if (*found)
        return;
    if (in[thread_index()] == 70) {
        *place = thread_index();
        *found = 1;
    }
}

CASE(flag_that_only_ends_a_search_early) {
    search<<<4, 64>>>(Array<int>(256), Array<int>(1), Array<int>(1));
}

__global__ void volatile_election(volatile int *taken, int *winners) {
    if (!MISTAKE(*taken, atomicExch((int *)taken, 1))) { // error: race
        MISTAKE(*taken = 1, );                           // error: race
        atomicAdd(winners, 1);
    }
}

CASE(volatile_test_then_set) {
    volatile_election<<<4, 1>>>(Array<int>(1), Array<int>(1));
}

__global__ void volatile_search(volatile int *data, int n, int *place) {
    if (blockIdx.x == 0) {
        data[MISTAKE(3, n)] = n; // error: race
        return;
    }
    int i = 0;
    while (i < n && data[i] != -1) // error: race
        i++;
    *place = i;
}

CASE(loop_over_volatile_data_is_no_polling) {
    volatile_search<<<2, 1>>>(Array<int>(9), 8, Array<int>(1));
}

__global__ void block_polls(volatile int *flag) {
    __shared__ int seen;
    if (blockIdx.x == 1) {
        if (threadIdx.x == 0)
            *flag = 1;
        return;
    }
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            seen = *flag;
        __syncthreads();
    } while (!seen);
}

CASE(one_thread_polls_for_its_block) {
    block_polls<<<2, 64>>>(Array<int>(1));
}

__global__ void atomic_beside_volatile(volatile int *data) {
    if (blockIdx.x == 0)
        atomicExch((int *)data, 1); // error: race
    else
        MISTAKE(*data = 2, atomicExch((int *)data, 2)); // error: race
}

CASE(volatile_store_is_no_atomic) {
    atomic_beside_volatile<<<2, 1>>>(Array<int>(1));
}

// Loads that nvcc hoists. In each, only the thread that writes the variable is meant to read it.

__global__ void hoisted_into_a_selection(float *data, int reader) {
    __shared__ float carry;
    if (threadIdx.x == 0)
        carry = data[64]; // error: race
    data[threadIdx.x + 65] = 0;
    float value = data[threadIdx.x];
    if (threadIdx.x == reader)
        value += carry; // error: race "thread 40 of"
    data[threadIdx.x] = value;
}

CASE(hoisted_load_that_another_thread_wants) {
    hoisted_into_a_selection<<<1, 64>>>(Array<float>(129), MISTAKE(40, 0));
}

__global__ void hoisted_out_of_a_loop(float *data, int reader, int n) {
    __shared__ float scale;
    if (threadIdx.x == 0)
        scale = data[64]; // error: race
    float sum = 0;
    // nvcc may give the load the loop's line.
    // clang-format off
    for (int i = 0; i < n; i++) if (threadIdx.x == reader + i * 100) sum += sinf(data[threadIdx.x] * scale); // error: race
    // clang-format on
    data[threadIdx.x] = sum;
}

CASE(load_hoisted_to_another_basic_block) {
    hoisted_out_of_a_loop<<<1, 64>>>(Array<float>(65), MISTAKE(40, 0), 3);
}

__global__ void hoisted_into_a_condition(int *data, int reader) {
    __shared__ int done;
    if (threadIdx.x == 0)
        done = data[64]; // error: race
    data[threadIdx.x] = 0;
    if (threadIdx.x == reader && done > 5) // error: race
        data[65] = 1;
}

CASE(load_hoisted_past_an_and) {
    hoisted_into_a_condition<<<1, 64>>>(Array<int>(66), MISTAKE(40, 0));
}
