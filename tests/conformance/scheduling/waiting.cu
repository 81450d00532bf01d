// Threads that wait for each other: within a warp, between warps and between blocks.
// All of it is right, so none of it may be called a race.
#include <cuda/atomic>

#include "../digest.cuh"

struct State {
    unsigned lock, next_ticket, serving, arrived, total;
    unsigned flags[256], values[256];
};

__device__ unsigned read_now(const unsigned *p) {
    return *static_cast<const volatile unsigned *>(p);
}

__device__ unsigned thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void spin_lock(State *s) {
    while (atomicCAS(&s->lock, 0, 1) != 0) {
    }
    __threadfence();
    s->total += thread_index();
    __threadfence();
    atomicExch(&s->lock, 0);
}

__global__ void shared_lock_in_a_loop(State *s) {
    __shared__ unsigned lock, total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicExch(&lock, 1) == 0) {
            __threadfence_block();
            total += threadIdx.x;
            __threadfence_block();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0)
        s->values[blockIdx.x] = total;
}

// One thread takes the lock for its whole block.
__global__ void ticket_lock(State *s) {
    if (threadIdx.x == 0) {
        unsigned ticket = atomicAdd(&s->next_ticket, 1);
        while (read_now(&s->serving) != ticket) {
        }
        __threadfence();
    }
    __syncthreads();
    s->values[threadIdx.x] += blockIdx.x * threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&s->serving, 1);
    }
}

// Each thread waits for the next one, so the first to be scheduled finishes last.
__global__ void relay_backwards(State *s) {
    unsigned i = thread_index(), last = gridDim.x * blockDim.x - 1;
    while (i < last && read_now(&s->flags[i + 1]) == 0) {
    }
    __threadfence();
    s->values[i] = i < last ? 3 * s->values[i + 1] + i : 1;
    __threadfence();
    atomicExch(&s->flags[i], 1);
}

__global__ void last_block_done(State *s) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        s->values[blockIdx.x] = blockIdx.x * blockIdx.x;
        __threadfence();
        is_last = atomicInc(&s->arrived, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; is_last && i < gridDim.x; i += blockDim.x)
        atomicAdd(&s->total, s->values[i]);
}

__global__ void chained_scan(State *s) {
    if (threadIdx.x != 0)
        return;
    unsigned block = atomicAdd(&s->next_ticket, 1);
    while (block > 0 && atomicAdd(&s->flags[block - 1], 0) == 0) {
    }
    s->values[block] = (block > 0 ? read_now(&s->values[block - 1]) : 0) + block;
    __threadfence();
    atomicAdd(&s->flags[block], 1);
}

__global__ void barrier_across_blocks(State *s) {
    s->values[thread_index()] = random_bits(thread_index());
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&s->arrived, 1);
        while (read_now(&s->arrived) < gridDim.x) {
        }
        __threadfence();
    }
    __syncthreads();
    s->flags[thread_index()] = s->values[255 - thread_index()];
}

__global__ void acquire_and_release(State *s) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> ready(s->lock);
    if (thread_index() == 100) {
        s->total = 42;
        ready.store(1, cuda::memory_order_release);
    }
    while (ready.load(cuda::memory_order_acquire) == 0) {
    }
    s->values[thread_index()] = s->total;
}

// The loop of the programming guide, which starts with a plain read.
__global__ void compare_and_swap_loop(State *s) {
    unsigned old = s->total, assumed;
    do {
        assumed = old;
        old = atomicCAS(&s->total, assumed, assumed + 2 * thread_index() + 1);
    } while (old != assumed);
}

// Every lane of an atomic gets a result of its own.
__global__ void contended_atomics(State *s) {
    unsigned i = thread_index();
    s->flags[atomicAdd(&s->next_ticket, 1)] = 1;
    atomicMax(&s->values[i % 3], unsigned(random_bits(i)));
    atomicAdd(reinterpret_cast<float *>(&s->values[3 + i % 5]), i);
    atomicInc(&s->arrived, 16);
    atomicSub(&s->total, i);
}

void show(const char *name, void (*kernel)(State *), int blocks, int threads) {
    Buffer<unsigned> state(sizeof(State) / sizeof(unsigned));
    kernel<<<blocks, threads>>>(reinterpret_cast<State *>(&state[0]));
    state.print(name);
}

#define SHOW(kernel, blocks, threads) show(#kernel, kernel, blocks, threads)

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    SHOW(spin_lock, 3, 70);
    SHOW(shared_lock_in_a_loop, 2, 96);
    SHOW(ticket_lock, 12, 64);
    SHOW(relay_backwards, 3, 80);
    SHOW(last_block_done, 200, 64);
    SHOW(chained_scan, 256, 1024);
    SHOW(barrier_across_blocks, 4, 64);
    SHOW(acquire_and_release, 2, 64);
    SHOW(compare_and_swap_loop, 3, 64);
    SHOW(contended_atomics, 2, 100);
}
