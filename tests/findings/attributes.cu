// Attributes of streams and launches.
// arch: 90
#include <cassert>
#include <cuda.h>

#include "cases.cuh"

__global__ void fill(int *data) {
    data[threadIdx.x] = 1;
}

CASE(a_window_larger_than_the_card_allows) {
    Array<int> data(32);
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow.base_ptr = data;
    value.accessPolicyWindow.num_bytes = card.accessPolicyMaxWindowSize + MISTAKE(1, 0);
    const auto window = cudaStreamAttributeAccessPolicyWindow;
    cudaStreamSetAttribute(0, window, &value); // warning: api "accessPolicyMaxWindowSize"
}

CASE(a_window_that_is_set_during_a_capture) {
    Array<int> data(32);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow = {data, 128, 1, cudaAccessPropertyPersisting};
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
    fill<<<1, 32, 0, stream>>>(data);
    assert(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    cudaStreamDestroy(stream);
}

CASE(a_window_through_the_driver) {
    Array<int> data(32);
    CUstream other;
    CUstreamAttrValue value = {}, copied = {};
    value.accessPolicyWindow = {data, 128, 1, CU_ACCESS_PROPERTY_PERSISTING};
    cuStreamCreate(&other, 0);
    cuStreamSetAttribute(0, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value);
    cuStreamCopyAttributes(other, 0);
    cuStreamGetAttribute(other, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &copied);
    assert(copied.accessPolicyWindow.num_bytes == 128);
    cuCtxResetPersistingL2Cache();
    cuStreamDestroy(other);
}

CASE(all_of_the_cache_set_aside) {
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    const size_t bytes = MISTAKE(card.l2CacheSize, card.persistingL2CacheMaxSize);
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, bytes); // warning: api "Cards differ"
}

CASE(a_launch_whose_hit_ratio_is_in_percent) {
    Array<int> data(32);
    cudaLaunchAttribute window = {cudaLaunchAttributeAccessPolicyWindow};
    window.val.accessPolicyWindow = {data, 128, MISTAKE(60, 0.6F), cudaAccessPropertyPersisting};
    const cudaLaunchConfig_t config = {1, 32, 0, nullptr, &window, 1};
    cudaLaunchKernelEx(&config, fill, (int *)data); // error: api "hitRatio is 60"
}

__global__ void produce(int *data) {
    data[threadIdx.x] = 1; // error: race
}

__global__ void consume(int *data) {
    cudaGridDependencySynchronize();
    data[threadIdx.x] += 1; // error: race
}

CASE(a_launchs_own_event_that_nothing_waits_for) {
    Array<int> data(32);
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaLaunchAttribute signal = {cudaLaunchAttributeProgrammaticEvent};
    cudaEventCreateWithFlags(&signal.val.programmaticEvent.event, cudaEventDisableTiming);
    const cudaLaunchConfig_t config = {1, 32, 0, first, &signal, 1};
    cudaLaunchKernelEx(&config, produce, (int *)data);
    FORGOTTEN(cudaStreamWaitEvent(second, signal.val.programmaticEvent.event));
    consume<<<1, 32, 0, second>>>(data);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}
