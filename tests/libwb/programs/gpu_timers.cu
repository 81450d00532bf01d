// Checks on a real GPU that timers wait for it and otherwise leave CUDA alone. Exits with 77 where
// there is none.
#undef NDEBUG
#include <dlfcn.h>
#include <wb.h>

static __device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(unsigned milliseconds) {
    for (unsigned long long start = nanoseconds();
         nanoseconds() - start < milliseconds * 1000000ull;)
        continue;
}

static void timers_do_not_start_cuda() {
    wbTime_start(GPU, "before CUDA");
    wbTime_stop(GPU, "before CUDA");
    assert(!dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

static void device_timers_wait(cudaStream_t stream) {
    wbTime_start(Generic, "100 ms kernel, not waited for");
    spin<<<1, 1, 0, stream>>>(100);
    wbTime_stop(Generic, "100 ms kernel, not waited for");
    assert(cudaStreamQuery(stream) == cudaErrorNotReady);
    wbTime_start(Compute, "100 ms kernel");
    spin<<<1, 1, 0, stream>>>(100);
    wbTime_stop(Compute, "100 ms kernel");
    assert(cudaStreamQuery(stream) == cudaSuccess);
}

static void the_last_error_stays() {
    wbTime_start(Compute, "bad launch");
    spin<<<1, 5000>>>(0);
    wbTime_stop(Compute, "bad launch");
    assert(cudaGetLastError() != cudaSuccess);
    assert(cudaGetLastError() == cudaSuccess);
}

static void a_capture_survives() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    wbTime_start(Compute, "capture");
    spin<<<1, 1, 0, stream>>>(0);
    wbTime_stop(Compute, "capture");
    assert(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
}

int main() {
    timers_do_not_start_cuda();
    cudaStream_t stream;
    if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
        return 77;
    spin<<<1, 1>>>(0);
    device_timers_wait(stream);
    the_last_error_stays();
    a_capture_survives();
}
