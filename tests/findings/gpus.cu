// Programs with several devices. docs/virtual-gpu.md says what is ordered, and what fails.
// arch: 90
#include <cassert>
#include <cublas_v2.h>
#include <thread>

#include "cases.cuh"

static const int three_devices = setenv("WB_VGPU_GPUS", "3", true);

enum { N = 64, BYTES = N * sizeof(int) };

// Makes a device current, so that what is declared after it belongs there.
struct On {
    explicit On(int device) {
        cudaSetDevice(device);
    }
};

struct Stream {
    cudaStream_t handle;
    explicit Stream(unsigned flags = cudaStreamDefault) {
        cudaStreamCreateWithFlags(&handle, flags);
    }
    Stream(const Stream &) = delete;
    ~Stream() {
        cudaStreamDestroy(handle);
    }
    operator cudaStream_t() const {
        return handle;
    }
};

static cudaEvent_t new_event() {
    cudaEvent_t event;
    cudaEventCreate(&event);
    return event;
}

static int first_of(const int *anywhere) {
    int value = -1;
    cudaMemcpy(&value, anywhere, sizeof value, cudaMemcpyDefault);
    return value;
}

__global__ void fill(int *data, int value) {
    data[threadIdx.x] = value;
}

__global__ void scale(int *data) {
    data[threadIdx.x] *= 2; // error: out-of-bounds "is on device 0" "runs on device 1"
}

CASE(a_forgotten_set_device) {
    Array<int> first(N);
    On other(1);
    FORGOTTEN(cudaSetDevice(0));
    scale<<<1, N>>>(first);
}

__global__ void read_peer(int *own, const int *peers) {
    own[threadIdx.x] = peers[threadIdx.x]; // error: out-of-bounds "cudaDeviceEnablePeerAccess"
}

CASE(peer_access_the_wrong_way) {
    Array<int> first(N);
    On other(1);
    Array<int> second(N);
    cudaSetDevice(MISTAKE(0, 1));
    cudaDeviceEnablePeerAccess(MISTAKE(1, 0), 0);
    cudaSetDevice(1);
    read_peer<<<1, N>>>(second, first);
}

__global__ void write_peer(int *peers) {
    peers[threadIdx.x] = 1; // error: out-of-bounds "is on device 2"
}

CASE(peer_access_that_was_disabled) {
    On other(2);
    Array<int> third(N);
    On own(0);
    cudaDeviceEnablePeerAccess(1, 0);
    cudaDeviceEnablePeerAccess(2, 0);
    write_peer<<<1, N>>>(third);
    cudaDeviceDisablePeerAccess(MISTAKE(2, 1));
    write_peer<<<1, N>>>(third);
}

CASE(cublas_on_another_devices_memory) {
    Array<float> first(N);
    On other(MISTAKE(1, 0));
    const float two = 2;
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSscal(handle, N, &two, first, 1); // error: out-of-bounds "no peer access"
    cublasDestroy(handle);
}

CASE(a_launch_into_another_devices_stream) {
    Stream firsts;
    On other(1);
    Stream seconds;
    Array<int> second(N);
    fill<<<1, N, 0, MISTAKE(firsts, seconds)>>>(second, 1); // error: api "invalid resource handle"
}

CASE(an_event_in_another_devices_stream) {
    cudaEvent_t event = new_event();
    On other(MISTAKE(1, 0));
    cudaEventRecord(event); // error: api "invalid resource handle" "event is device 0's"
}

CASE(the_time_between_two_devices) {
    cudaEvent_t start = new_event();
    cudaEventRecord(start);
    On other(MISTAKE(1, 0));
    cudaEvent_t stop = new_event();
    cudaEventRecord(stop);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop); // error: api "its own clock"
}

CASE(an_attribute_set_on_one_device_only) {
    const int bytes = 60000;
    for (int device = 0; device < MISTAKE(1, 2); device++) {
        cudaSetDevice(device);
        cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    }
    On other(1);
    Array<int> second(N);
    fill<<<1, N, bytes>>>(second, 1); // error: api "dynamic shared memory"
}

__global__ void produce(int *data) {
    data[threadIdx.x] = 7; // error: race
}

CASE(a_peer_copy_before_its_source_is_made) {
    Array<int> first(N);
    cudaEvent_t made = new_event();
    produce<<<1, N>>>(first);
    cudaEventRecord(made);
    On other(1);
    Array<int> second(N, FRESH);
    Stream seconds;
    FORGOTTEN(cudaStreamWaitEvent(seconds, made));
    cudaMemcpyPeerAsync(second, 1, first, 0, BYTES, seconds); // error: race
    assert(first_of(second) == 7);
}

__global__ void consume(int *data) {
    data[threadIdx.x] += 1; // error: race
}

CASE(a_kernel_before_its_peer_copy_has_arrived) {
    On other(1);
    Array<int> second(N);
    On own(0);
    Array<int> first(N);
    Stream firsts;
    cudaMemcpyPeerAsync(second, 1, first, 0, BYTES, firsts); // error: race
    cudaSetDevice(MISTAKE(1, 0));
    cudaDeviceSynchronize();
    cudaSetDevice(1);
    consume<<<1, N>>>(second);
}

__global__ void on_the_third(int *data) {
    data[threadIdx.x] = 3; // error: race
}

CASE(a_synchronous_peer_copy_orders_only_its_own_devices) {
    Array<int> first(N);
    On other(1);
    Array<int> second(N);
    On third(2);
    cudaDeviceEnablePeerAccess(0, 0);
    on_the_third<<<1, N>>>(first);
    cudaSetDevice(MISTAKE(1, 2));
    cudaMemcpyPeer(second, 1, first, 0, BYTES); // error: race
}

__global__ void in_its_own_stream(int *data) {
    data[threadIdx.x] = 4; // error: race
}

CASE(a_synchronous_peer_copy_beside_a_non_blocking_stream) {
    Array<int> first(N);
    Stream firsts(MISTAKE(cudaStreamNonBlocking, cudaStreamDefault));
    in_its_own_stream<<<1, N, 0, firsts>>>(first);
    On other(1);
    Array<int> second(N);
    cudaMemcpyPeer(second, 1, first, 0, BYTES); // error: race
}

__global__ void tally(int *total) {
    MISTAKE(atomicAdd, atomicAdd_system)(total, 1); // error: race "atomicAdd_system"
}

CASE(atomics_of_two_devices_on_one_value) {
    Array<int> total(1);
    tally<<<2, N>>>(total);
    On other(1);
    cudaDeviceEnablePeerAccess(0, 0);
    tally<<<2, N>>>(total);
}

__global__ void tally_alone(int *total) {
    atomicAdd(total, 1);
}

CASE(atomics_of_one_device_at_a_time_need_no_wider_scope) {
    int *total;
    cudaMallocManaged(&total, sizeof *total);
    *total = 0;
    for (int device = 0; device < 2; device++) {
        On each(device);
        Stream one, another;
        tally_alone<<<2, N, 0, one>>>(total);
        tally_alone<<<2, N, 0, another>>>(total);
        cudaDeviceSynchronize();
    }
    assert(*total == 8 * N);
    cudaFree(total);
}

__global__ void fill_managed(int *data) {
    data[threadIdx.x] = 5; // error: race
}

CASE(a_wait_for_the_current_device_only) {
    int *managed;
    cudaMallocManaged(&managed, 2 * BYTES);
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        fill_managed<<<1, N>>>(managed + device * N);
    }
    for (int device = 0; device < 2; device++) {
        FORGOTTEN(cudaSetDevice(device));
        cudaDeviceSynchronize();
    }
    printf("%d\n", managed[0]); // error: race
    cudaFree(managed);
}

CASE(a_copy_in_the_default_stream_needs_no_waits) {
    Array<int> first(N);
    Stream firsts;
    On other(1);
    Array<int> second(N);
    Stream seconds;
    for (int round = 1; round <= 3; round++) {
        cudaSetDevice(0);
        fill<<<1, N, 0, firsts>>>(first, round);
        if (round == 2)
            cudaMemcpy(second, first, BYTES, cudaMemcpyDeviceToDevice);
        else if (round == 3)
            cudaMemcpyPeerAsync(second, 1, first, 0, BYTES);
        else
            cudaMemcpyPeer(second, 1, first, 0, BYTES);
        cudaSetDevice(1);
        scale<<<1, N, 0, seconds>>>(second);
    }
    cudaSetDevice(2);
    assert(first_of(second) == 6);
}

CASE(a_box_is_copied_between_devices) {
    Array<int> first(N);
    On other(1);
    Array<int> second(N);
    cudaMemcpy3DPeerParms copy = {};
    copy.srcPtr = {first, 4 * sizeof(int), 4, 4};
    copy.dstPtr = {second, 4 * sizeof(int), 4, 4};
    copy.srcPos = {sizeof(int), 1, 1};
    copy.dstDevice = 1;
    copy.extent = {2 * sizeof(int), 2, 2};
    cudaMemcpy3DPeerAsync(&copy);
    assert(first_of(second) == 21 && first_of(second + 2) == 2 && first_of(second + 21) == 42);
}

__device__ int own_count = 10;
__managed__ int common_count = 100;

__global__ void count() {
    own_count++;
    common_count++;
}

static int own_count_on(int device) {
    int value;
    cudaSetDevice(device);
    cudaMemcpyFromSymbol(&value, own_count, sizeof value);
    return value;
}

CASE(each_device_has_its_own_variables_but_for_managed_ones) {
    for (int device : {0, 1, 1}) {
        cudaSetDevice(device);
        count<<<1, 1>>>();
        cudaDeviceSynchronize();
    }
    assert(own_count_on(0) == 11 && own_count_on(1) == 12 && own_count_on(2) == 10);
    assert(common_count == 103);
    cudaSetDevice(1);
    cudaDeviceReset();
    assert(own_count_on(0) == 11 && own_count_on(1) == 10 && common_count == 103);
}

static size_t free_bytes() {
    size_t available, total;
    cudaMemGetInfo(&available, &total);
    return available;
}

static size_t stack_bytes() {
    size_t bytes;
    cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
    return bytes;
}

CASE(memory_limits_and_a_reset_are_one_devices_own) {
    static int registered[N];
    const size_t all = free_bytes();
    Array<int> first(N);
    Stream firsts;
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    cudaHostRegister(registered, BYTES, 0);
    On other(1);
    assert(free_bytes() == all && stack_bytes() == 1024);
    int *second;
    cudaMalloc(&second, BYTES);
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, second);
    assert(attributes.device == 1);
    cudaDeviceEnablePeerAccess(0, 0);
    cudaDeviceReset();
    assert(free_bytes() == all && cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess);
    On own(0);
    assert(free_bytes() == all - BYTES && stack_bytes() == 4096);
    fill<<<1, N, 0, firsts>>>(registered, 9);
    assert(first_of(first + 5) == 5 && registered[0] == 9);
    cudaHostUnregister(registered);
}

static int current_device() {
    int device;
    cudaGetDevice(&device);
    return device;
}

CASE(each_thread_has_its_own_current_device) {
    int count, linked;
    cudaGetDeviceCount(&count);
    cudaDeviceGetP2PAttribute(&linked, cudaDevP2PAttrAccessSupported, 0, 2);
    assert(count == 3 && linked);
    On other(1);
    std::thread([] {
        assert(current_device() == 0);
        On third(2);
        Array<int> data(N);
        fill<<<1, N>>>(data, 4);
        assert(first_of(data) == 4);
    }).join();
    assert(current_device() == 1);
}
