// Dynamic parallelism: what a child can see, and what its parent and its siblings cannot.
// arch: 90
// flags: -rdc=true
#include "cases.cuh"

__global__ void square(int *data) {
    data[threadIdx.x] *= data[threadIdx.x]; // error: race
}

__global__ void keep_last(int *data) {
    data[32] = data[31];
}

__global__ void square_and_keep(int *data) {
    square<<<1, 32>>>(data);
    FORGOTTEN((keep_last<<<1, 1, 0, cudaStreamTailLaunch>>>(data)));
    MISTAKE(data[32] = data[31], ); // error: race "its parent" "cudaStreamTailLaunch"
}

CASE(parent_reads_its_childs_result) {
    square_and_keep<<<1, 1>>>(Array<int>(33));
}

__global__ void copy_half(int *data) {
    data[64 + threadIdx.x] = data[threadIdx.x]; // error: race
}

__global__ void fill_and_launch(int *data) {
    data[threadIdx.x] = 1; // error: race "__syncthreads"
    FORGOTTEN(__syncthreads());
    if (threadIdx.x == 0)
        copy_half<<<1, 64>>>(data);
}

CASE(child_reads_what_other_threads_wrote) {
    fill_and_launch<<<1, 64>>>(Array<int>(128));
}

__global__ void increment(int *value) {
    *value += 1; // error: race "from the device"
}

__global__ void two_streams(int *value) {
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    increment<<<1, 1, 0, first>>>(value);
    cudaEventRecord(done, first);
    FORGOTTEN(cudaStreamWaitEvent(second, done, 0));
    increment<<<1, 1, 0, second>>>(value);
}

CASE(children_in_two_streams) {
    two_streams<<<1, 1>>>(Array<int>(1));
}

__global__ void halve(int *value) {
    *value /= 2; // error: race
}

// Each block has a default stream of its own.
__global__ void each_launches(int *value) {
    halve<<<1, 1>>>(value);
}

CASE(children_of_two_blocks) {
    each_launches<<<MISTAKE(2, 1), MISTAKE(1, 2)>>>(Array<int>(1));
}

__global__ void negate(int *value) {
    *value = -*value; // error: race
}

__global__ void pass_down(int *value, int depth) {
    if (depth > 0)
        pass_down<<<1, 1, 0, cudaStreamFireAndForget>>>(value, depth - 1);
    else
        negate<<<1, 1>>>(value);
}

__global__ void after_grandchildren(int *value) {
    pass_down<<<1, 1>>>(value, 3);
    negate<<<1, 1, 0, MISTAKE(cudaStreamFireAndForget, cudaStreamTailLaunch)>>>(value);
}

CASE(fire_and_forget_waits_for_nothing) {
    after_grandchildren<<<1, 1>>>(Array<int>(1));
}

__global__ void clear_then_store(int *data) {
    FORGOTTEN(data[1] = 5);
    cudaMemsetAsync(data, 0, 8); // error: race "cudaMemsetAsync"
    MISTAKE(data[1] = 5, );      // error: race
}

CASE(fill_is_asynchronous) {
    clear_then_store<<<1, 1>>>(Array<int>(2));
}

struct View {
    int count;
    const int *values;
};

__global__ void count_of(View view, int *out) {
    *out = view.count;
}

__global__ void pass_tile(int *data) {
    __shared__ int tile[4];
    tile[0] = *data;
    const View view = {tile[0], MISTAKE(tile, data)};
    count_of<<<1, 1>>>(view, data); // error: out-of-bounds "a pointer to __shared__ `tile`"
}

CASE(shared_pointer_in_an_argument) {
    pass_tile<<<1, 1>>>(Array<int>(1));
}

__global__ void pass_local(int *data) {
    int own[2] = {*data, 2};
    const View view = {own[0], MISTAKE(own, data)};
    count_of<<<1, 1>>>(view, data); // error: out-of-bounds "a local variable"
}

CASE(local_pointer_in_an_argument) {
    pass_local<<<1, 1>>>(Array<int>(1));
}

__global__ void set(int *value) {
    *value = 1; // error: out-of-bounds "after it was freed"
}

__global__ void give_back(int *memory) {
    cudaFree(memory);
}

__global__ void borrow() {
    int *memory;
    cudaMalloc(&memory, sizeof(int));
    set<<<1, 1>>>(memory);
    MISTAKE(cudaFree(memory), (give_back<<<1, 1>>>(memory)));
}

CASE(parent_frees_what_its_child_uses) {
    borrow<<<1, 1>>>();
}

__global__ void nothing() {}

__global__ void round_down(int n) {
    int blocks = (n + MISTAKE(0, 63)) / 64;
    nothing<<<blocks, 64>>>(); // error: api "invalid configuration" "its grid is 0"
}

CASE(child_with_no_blocks) {
    round_down<<<1, 1>>>(40);
}

__global__ void use_stream(cudaStream_t stream) {
    nothing<<<1, 1, 0, MISTAKE(stream, 0)>>>(); // error: api "not one of this grid's"
}

__global__ void lend_stream() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    use_stream<<<1, 1>>>(stream);
}

CASE(stream_of_the_parent) {
    lend_stream<<<1, 1>>>();
}

__global__ void branch_out(int depth) {
    if (depth > 0)
        branch_out<<<1, 2, 0, cudaStreamFireAndForget>>>(depth - 1); // warning: api "2048 others"
}

CASE(more_children_than_can_be_pending) {
    FORGOTTEN(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
    branch_out<<<1, 2>>>(11);
}

// Each round is complete before the next starts, so few launches are ever pending.
__global__ void in_rounds(int rounds) {
    for (int i = 0; i < 100; i++)
        nothing<<<1, 1, 0, cudaStreamFireAndForget>>>();
    if (rounds > 1)
        in_rounds<<<1, 1, 0, cudaStreamTailLaunch>>>(rounds - 1);
}

CASE(many_children_in_turn) {
    in_rounds<<<1, 1>>>(30);
}

__global__ void announce(int *data) {
    data[1] = 42;
    __threadfence();
    atomicExch(data, 1);
}

__global__ void poll_child(int *data) {
    announce<<<1, 1, 0, cudaStreamFireAndForget>>>(data);
    while (atomicAdd(data, 0) == 0)
        continue;
    __threadfence();
    data[2] = data[1];
}

CASE(parent_polls_its_childs_flag) {
    poll_child<<<1, 1>>>(Array<int>(3));
}
