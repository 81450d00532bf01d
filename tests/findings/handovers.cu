// Data handed from thread to thread by fences, flags and locks, and the scopes of each.
#include <cuda/atomic>

#include "cases.cuh"

template <cuda::thread_scope SCOPE> using Atomic = cuda::atomic_ref<int, SCOPE>;
using DeviceAtomic = Atomic<cuda::thread_scope_device>;

__global__ void add_under_lock(int *lock, int *total, int rounds) {
    for (int round = 0; threadIdx.x == 0 && round < rounds; round++) {
        while (atomicCAS(lock, 0, 1) != 0) {
        }
        FORGOTTEN(__threadfence());
        *total += 1; // error: race "__threadfence()"
        FORGOTTEN(__threadfence());
        atomicExch(lock, 0);
    }
}

CASE(lock_without_fences) {
    add_under_lock<<<64, 32>>>(Array<int>(1), Array<int>(1), 4);
}

__global__ void add_with_one_fence(int *lock, int *total) {
    while (atomicExch(lock, 1) != 0) {
    }
    FORGOTTEN(__threadfence());
    *total += 1; // error: race
    __threadfence();
    *static_cast<volatile int *>(lock) = 0;
}

CASE(lock_without_its_acquiring_fence) {
    add_with_one_fence<<<4, 40>>>(Array<int>(1), Array<int>(1));
}

// Block 0 comes first here, but on a card it need not.
__global__ void first_holder_has_no_fence(int *lock, int *data) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    if (MISTAKE(blockIdx.x > 0, true))
        __threadfence();
    *data = blockIdx.x; // error: race
    __threadfence();
    atomicExch(lock, 0);
}

CASE(lock_that_only_one_holder_takes_wrongly) {
    first_holder_has_no_fence<<<2, 1>>>(Array<int>(1), Array<int>(1));
}

// The first to swap owns the slot for good, so this is no lock and needs no fence after it.
__global__ void claim_then_publish(int *state, int *data, int *out) {
    if (atomicCAS(state, 0, 1) == 0) {
        *data = 42; // error: race
        FORGOTTEN(__threadfence());
        atomicExch(state, 2);
    }
    while (*static_cast<volatile int *>(state) != 2) {
    }
    out[blockIdx.x] = *data; // error: race
}

CASE(slot_claimed_and_then_published) {
    claim_then_publish<<<3, 1>>>(Array<int>(1), Array<int>(1), Array<int>(3));
}

__global__ void last_block(int *parts, int *done, int *sum) {
    parts[blockIdx.x] = blockIdx.x + 1; // error: race
    MISTAKE(__threadfence_block(), __threadfence());
    if (atomicAdd(done, 1) == gridDim.x - 1) {
        for (int i = 0; i < gridDim.x; i++)
            *sum += parts[i]; // error: race "does not reach other blocks"
        *done = 0;
    }
}

CASE(block_fence_between_blocks) {
    last_block<<<64, 1>>>(Array<int>(64), Array<int>(1), Array<int>(1));
}

__global__ void whole_block_publishes(int *parts, int *done, int *out) {
    __shared__ bool is_last;
    parts[thread_index()] = thread_index(); // error: race
    MISTAKE(, __threadfence());
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicAdd(done, 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last)
        out[threadIdx.x] = parts[threadIdx.x]; // error: race
}

CASE(every_thread_fences_and_one_signals) {
    whole_block_publishes<<<4, 48>>>(Array<int>(192), Array<int>(1), Array<int>(48));
}

// One thread's fence covers the others' stores only if a barrier has come before it.
__global__ void signal_early(int *parts, int *done, int *out) {
    __shared__ bool is_last;
    parts[thread_index()] = thread_index(); // error: race
    FORGOTTEN(__syncthreads());
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicAdd(done, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last)
        out[threadIdx.x] = parts[threadIdx.x]; // error: race
}

CASE(one_thread_signals_for_others_that_it_has_not_waited_for) {
    signal_early<<<4, 48>>>(Array<int>(192), Array<int>(1), Array<int>(48));
}

// The flag of one block says nothing about another that merely ran earlier.
__global__ void wait_for_wrong_block(int *parts, volatile int *flags, int *out) {
    if (blockIdx.x < 2) {
        parts[blockIdx.x] = 5; // error: race
        __threadfence();
        flags[blockIdx.x] = -1;
        return;
    }
    while (flags[MISTAKE(1, 0)] != -1) {
    }
    *out = parts[0]; // error: race
}

CASE(flag_of_another_block) {
    wait_for_wrong_block<<<3, 1>>>(Array<int>(2), Array<int>(2), Array<int>(1));
}

__global__ void count_in_blocks(int *count) {
    MISTAKE(atomicAdd_block, atomicAdd)(count, 1); // error: race "atomicAdd_block"
}

CASE(block_atomic_between_blocks) {
    count_in_blocks<<<4, 64>>>(Array<int>(1));
}

__global__ void count_by_reference(int *count) {
    constexpr auto SCOPE = MISTAKE(cuda::thread_scope_block, cuda::thread_scope_device);
    Atomic<SCOPE>(*count).fetch_add(1); // error: race
}

CASE(block_atomic_ref_between_blocks) {
    count_by_reference<<<4, 64>>>(Array<int>(1));
}

__global__ void count_own(int *counts) {
    atomicAdd_block(&counts[blockIdx.x], 1);
}

CASE(block_atomics_within_their_blocks) {
    count_own<<<4, 64>>>(Array<int>(4));
}

__global__ void read_relaxed(int *data, int *flag) {
    if (blockIdx.x == 1) {
        data[0] = 42; // error: race
        DeviceAtomic(*flag).store(1, cuda::memory_order_release);
        return;
    }
    constexpr auto ORDER = MISTAKE(cuda::memory_order_relaxed, cuda::memory_order_acquire);
    while (!DeviceAtomic(*flag).load(ORDER)) {
    }
    data[1] = data[0]; // error: race
}

CASE(release_without_acquire) {
    read_relaxed<<<2, 1>>>(Array<int>(2), Array<int>(1));
}

__global__ void write_relaxed(int *data, int *flag) {
    if (blockIdx.x == 1) {
        data[0] = 42; // error: race
        FORGOTTEN(cuda::atomic_thread_fence(cuda::memory_order_release));
        DeviceAtomic(*flag).store(1, cuda::memory_order_relaxed);
        return;
    }
    while (!DeviceAtomic(*flag).load(cuda::memory_order_acquire)) {
    }
    data[1] = data[0]; // error: race
}

CASE(acquire_without_release) {
    write_relaxed<<<2, 1>>>(Array<int>(2), Array<int>(1));
}

__global__ void volatile_data(volatile int *data, volatile int *flag) {
    if (blockIdx.x == 1) {
        data[0] = 42; // error: race
        FORGOTTEN(__threadfence());
        *flag = 1;
        return;
    }
    while (!*flag) {
    }
    data[1] = data[0]; // error: race
}

CASE(volatile_for_a_fence) {
    volatile_data<<<2, 1>>>(Array<int>(2), Array<int>(1));
}

// Each block moves its elements to where the one before it has read its own.
__global__ void compact_in_place(int *data, volatile int *flags) {
    const int value = data[thread_index() + 64]; // error: race
    FORGOTTEN(__syncthreads());
    if (threadIdx.x == 0) {
        flags[blockIdx.x] = -1;
        while (blockIdx.x > 0 && flags[blockIdx.x - 1] != -1) {
        }
    }
    __syncthreads();
    data[thread_index()] = value; // error: race
}

CASE(overwriting_what_another_block_may_not_have_read) {
    compact_in_place<<<4, 64>>>(Array<int>(320), Array<int>(4));
}

// Each block reads the last element of the one before it, which may be storing that very element.
__global__ void keep_in_place(int *data, volatile int *flags, int *out, int shift) {
    __shared__ int tile[65];
    tile[threadIdx.x + 1] = data[thread_index() + 1];
    if (threadIdx.x == 0)
        tile[0] = data[thread_index()]; // error: race
    __syncthreads();
    if (threadIdx.x == 0) {
        flags[blockIdx.x] = -1;
        while (blockIdx.x > 0 && flags[blockIdx.x - 1] != -1) {
        }
    }
    __syncthreads();
    data[thread_index() + 1] = tile[threadIdx.x + 1 - shift]; // error: race
    out[thread_index()] = tile[threadIdx.x];
}

CASE(element_that_does_not_keep_its_place) {
    keep_in_place<<<3, 64>>>(Array<int>(193), Array<int>(3), Array<int>(192), MISTAKE(1, 0));
}

// Each side resets the flag that it has just seen set.
__global__ void ping_pong(volatile int *turn, int rounds) {
    for (int round = 0; round < rounds; round++) {
        while (MISTAKE(false, *turn != blockIdx.x)) {
        }
        *turn = 1 - blockIdx.x; // error: race
    }
}

CASE(stores_to_a_flag_that_was_not_awaited) {
    ping_pong<<<2, 1>>>(Array<int>(1), 5);
}

__global__ void take_turns(int *tickets, volatile int *turn, int *total) {
    const int ticket = atomicAdd(tickets, 1);
    while (*turn != ticket) {
    }
    __threadfence();
    *total += 1;
    __threadfence();
    *turn += 1;
}

CASE(turn_passed_on_by_adding_to_it) {
    take_turns<<<4, 1>>>(Array<int>(1), Array<int>(1), Array<int>(1));
}

__global__ void count_and_wait(volatile int *arrived) {
    MISTAKE(*arrived += 1, atomicAdd((int *)arrived, 1)); // error: race
    while (*arrived < gridDim.x) {
    }
}

CASE(adding_to_a_flag_before_waiting_for_it) {
    count_and_wait<<<4, 1>>>(Array<int>(1));
}

// Peterson's lock, in which both threads store to `turn` at once.
__global__ void two_thread_lock(volatile int *wants, volatile int *turn, int *total) {
    const int other = 1 - blockIdx.x;
    wants[blockIdx.x] = -1;
    __threadfence();
    *turn = other;
    __threadfence();
    while (wants[other] == -1 && *turn == other) {
    }
    __threadfence();
    *total += 1;
    __threadfence();
    wants[blockIdx.x] = 0;
}

CASE(flag_that_two_threads_set) {
    two_thread_lock<<<2, 1>>>(Array<int>(2), Array<int>(1), Array<int>(1));
}

// A producing warp only arrives, so what it does afterwards is not covered.
__global__ void produce_and_consume(int *out) {
    __shared__ int items[32];
    if (threadIdx.x < 32) {
        MISTAKE(asm volatile("bar.arrive 1, 64;" ::: "memory"), );
        items[threadIdx.x] = threadIdx.x; // error: race
        MISTAKE(, asm volatile("bar.arrive 1, 64;" ::: "memory"));
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[threadIdx.x] = items[threadIdx.x - 32]; // error: race
    }
}

CASE(store_after_arriving) {
    produce_and_consume<<<1, 64>>>(Array<int>(64));
}

__global__ void swap_across_a_vote(int *data) {
    __shared__ int cells[32];
    cells[threadIdx.x] = data[threadIdx.x]; // error: race
    const unsigned odd = __ballot_sync(~0u, data[threadIdx.x] % 2);
    FORGOTTEN(__syncwarp());
    data[threadIdx.x] = cells[threadIdx.x ^ 1] + odd; // error: race "__syncwarp()"
}

CASE(vote_for_a_warp_barrier) {
    swap_across_a_vote<<<1, 32>>>(Array<int>(32));
}

__global__ void swap_across_a_shuffle(int *data) {
    __shared__ int cells[32];
    cells[threadIdx.x] = data[threadIdx.x]; // error: race
    const int first = __shfl_sync(~0u, data[threadIdx.x], 0);
    FORGOTTEN(__syncwarp());
    data[threadIdx.x] = cells[threadIdx.x ^ 1] + first; // error: race "orders no memory"
}

CASE(shuffle_for_a_warp_barrier) {
    swap_across_a_shuffle<<<1, 32>>>(Array<int>(32));
}
