// What launches, events, copies and cuBLAS cost, in microseconds unless the name says otherwise.
#include <chrono>

#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "measure.cuh"

// On the host's clock, from an idle card.
template <typename Work> double on_host(Work work) {
    std::vector<double> times;
    for (int i = 0; i < 9; i++) {
        check(cudaDeviceSynchronize());
        const auto start = std::chrono::steady_clock::now();
        work();
        const auto stop = std::chrono::steady_clock::now();
        times.push_back(std::chrono::duration<double, std::micro>(stop - start).count());
    }
    return median(times);
}

template <typename Work> double queued(Work work) {
    return between_events([] {}, work);
}

template <typename Work> auto times(int count, Work work) {
    return [=] {
        for (int i = 0; i < count; i++)
            work();
    };
}

static void measure_launches() {
    auto launch = [] { nothing<<<1, 1>>>(); };
    cudaEvent_t event;
    check(cudaEventCreate(&event));
    report("events.around_nothing", queued([] {}));
    report("events.around_launch", queued(launch));
    report("launch.on_card", (queued(times(65, launch)) - queued(launch)) / 64);
    report("launch.on_host", on_host(times(64, launch)) / 64);
    report("launch.and_wait", on_host([&] { launch(), check(cudaDeviceSynchronize()); }));
    report("event.on_host", on_host(times(64, [&] { check(cudaEventRecord(event)); })) / 64);
    const int each = 1024;
    for (int threads : {32, 128, 256, 512, 1024})
        report("block_of_" + std::to_string(threads) + ".cycles",
               cycles([&] { nothing<<<multiprocessors() * each, threads>>>(); }) / each);
}

// One block at a time fits a multiprocessor, so this is the gap between one and the next.
static void measure_block_turnaround() {
    const int each = 1024, bytes = 200 * KIB;
    check(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    for (int threads : {32, 256, 1024})
        report("block_of_" + std::to_string(threads) + ".latency",
               cycles([&] { nothing<<<multiprocessors() * each, threads, bytes>>>(); }) / each);
}

static void measure_copies(char *device) {
    const size_t most = 64 * MIB;
    std::vector<char> pageable(most, 1);
    char *pinned;
    check(cudaMallocHost(&pinned, most));
    auto measure = [&](const std::string &name, void *to, const void *from) {
        auto copy = [&](size_t bytes) {
            return on_host([&] {
                check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
                check(cudaDeviceSynchronize());
            });
        };
        report(name + ".of_4_bytes", copy(4));
        report(name + ".of_1_mib", copy(MIB));
        report(name + ".bytes_per_ns", most / copy(most) / 1e3);
    };
    measure("pinned_to_device", device, pinned);
    measure("pinned_to_host", pinned, device);
    measure("pageable_to_device", device, pageable.data());
    measure("pageable_to_host", pageable.data(), device);
    auto small_copy = [&] { check(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault)); };
    report("copy.on_card", (queued(times(33, small_copy)) - queued(small_copy)) / 32);
    auto small_fill = [&] { check(cudaMemsetAsync(device, 0, 4)); };
    report("memset.on_card", (queued(times(33, small_fill)) - queued(small_fill)) / 32);
}

template <typename T>
void measure_gemm(const std::string &name, cudaDataType type, cublasComputeType_t compute,
                  char *device) {
    cublasHandle_t handle;
    cublasCreate(&handle);
    const T one = 1, zero = 0;
    for (int n : {64, 512, 1024, 4096}) {
        const size_t bytes = size_t(n) * n * sizeof(double);
        const double time = microseconds([&] {
            if (cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, device, type, n,
                             device + bytes, type, n, &zero, device + 2 * bytes, type, n, compute,
                             CUBLAS_GEMM_DEFAULT) != CUBLAS_STATUS_SUCCESS)
                check(cudaErrorUnknown);
        });
        report(name + ".of_" + std::to_string(n), time);
        if (n == 4096)
            report(name + ".flops_per_ns", 2e-3 * n * n * n / time);
    }
    cublasDestroy(handle);
}

int main() {
    char *device = device_array<char>(512 * MIB);
    measure_launches();
    measure_block_turnaround();
    measure_copies(device);
    measure_gemm<float>("gemm_single", CUDA_R_32F, CUBLAS_COMPUTE_32F, device);
    measure_gemm<double>("gemm_double", CUDA_R_64F, CUBLAS_COMPUTE_64F, device);
    measure_gemm<float>("gemm_half", CUDA_R_16F, CUBLAS_COMPUTE_32F, device);
}
