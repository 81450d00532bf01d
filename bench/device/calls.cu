// What the device's being another process costs: a launch and its wait against a bare round trip on
// a socket, and large copies against memcpy.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

enum { TRIES = 15, CALLS = 2000, COPY_BYTES = 256 << 20 };

__global__ void touch(int *value) {
    *value = 1;
}

static double seconds_of(const std::function<void()> &action, int repeats) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++)
        action();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           repeats;
}

static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

// In turns, so that a slow spell of the machine falls on both. Both goals are twice the bare time.
static void compare(const char *name, const std::function<void()> &ours,
                    const std::function<void()> &bare, int repeats) {
    std::vector<double> our_times, bare_times;
    for (int i = 0; i < TRIES; i++) {
        bare_times.push_back(seconds_of(bare, repeats));
        our_times.push_back(seconds_of(ours, repeats));
    }
    double ratio = median(our_times) / median(bare_times);
    printf("%-36s %10.1f %10.1f %7.2f%s\n", name, 1e6 * median(our_times), 1e6 * median(bare_times),
           ratio, ratio > 2 ? "  MISSED" : "");
}

static int start_echo() {
    int sockets[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
    if (fork() != 0)
        return sockets[0];
    close(sockets[0]);
    for (char byte; recv(sockets[1], &byte, 1, 0) == 1;)
        send(sockets[1], &byte, 1, 0);
    _exit(0);
}

static void compare_launch(const char *name, int *value, int echo) {
    auto launch = [=] {
        touch<<<1, 1>>>(value);
        cudaDeviceSynchronize();
    };
    auto round_trip = [=] {
        char byte = 0;
        send(echo, &byte, 1, 0);
        recv(echo, &byte, 1, 0);
    };
    compare(name, launch, round_trip, CALLS);
}

int main() {
    const int echo = start_echo();
    std::vector<char> first(COPY_BYTES, 1), second(COPY_BYTES, 2);
    char *device, *other, *pinned;
    cudaMalloc(&device, COPY_BYTES);
    cudaMalloc(&other, COPY_BYTES);
    auto compare_copy = [&](const char *name, void *to, const void *from) {
        auto copy = [=] {
            cudaMemcpyAsync(to, from, COPY_BYTES, cudaMemcpyDefault);
            cudaDeviceSynchronize();
        };
        compare(
            name, copy, [&] { memcpy(second.data(), first.data(), COPY_BYTES); }, 1);
    };

    printf("%-36s %10s %10s %7s\n", "", "wb us", "bare us", "ratio");
    compare_launch("launch and wait", (int *)other, echo);
    compare_copy("256 MB, pageable to device", device, first.data());
    compare_copy("256 MB, device to pageable", first.data(), device);
    cudaMallocHost(&pinned, COPY_BYTES);
    compare_copy("256 MB, device to pinned", pinned, device);
    compare_copy("256 MB, pinned to device", device, pinned);
    compare_launch("launch and wait, on pinned memory", (int *)pinned, echo);
    return cudaDeviceReset();
}
