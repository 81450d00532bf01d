// printf, assert and trap in kernels.
// cases: formats lanes order assert trap
// may find: api
#include <cassert>

#include "../digest.cuh"

__global__ void formats(const char *from_host, double x) {
    char local[] = "local";
    printf("%d %i %u %x %X %o %c %%\n", -1, 2, -3, 255, 255, 8, 'c');
    printf("%ld %lld %llu %llx %hd %hu\n", -1l << 40, -2ll, -3ll, 1ll << 63, short(-4),
           (unsigned short)65535);
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%.3d]\n", 1, 2, 3, 4, 5, 6, 7);
    printf("%f %e %E %g %G %a %lf\n", float(x), x, x, x, x * 1e-9, x, x);
    printf("[%8.2f] [%-8.2f] [%.0f] [%#.0f] [%+.1e]\n", x, x, x, x, x);
    printf("%f %f %f\n", x * 1e308, -x * 1e308, -0.);
    printf("%c %f %d %lld %d\n", 'a', 1.5f, 2, 3ll, true);
    printf("%s %s [%8s] [%-8s] [%.2s]\n", "literal", from_host, local, local, "cut");
    printf("%p\n", (void *)0x1234);
    printf("no newline, ");
    int none = printf("no arguments\n"), two = printf("%d %d\n", 1, 2);
    printf("returned %d and %d\n", none, two);
}

__global__ void lanes() {
    if (threadIdx.x % 5 == 0)
        printf("first from %d\n", threadIdx.x);
    __syncthreads();
    if (threadIdx.x % 9 == 0)
        printf("second from %d\n", threadIdx.x);
}

__global__ void say(int number) {
    printf("kernel %d\n", number);
}

__global__ void insist(int limit) {
    assert(threadIdx.x < limit);
}

__global__ void give_up() {
    __trap();
}

int main(int, char **argv) {
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    Buffer<char> text(8, [](int i) { return "managed"[i]; });
    if (is("formats"))
        formats<<<1, 1>>>(text, 1234.5678);
    if (is("lanes"))
        lanes<<<1, 32>>>();
    if (is("order")) {
        say<<<1, 1>>>(1);
        printf("the host, before it waits\n");
        cudaDeviceSynchronize();
        say<<<1, 2>>>(2);
    }
    if (is("assert")) {
        insist<<<1, 4>>>(4);
        printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
        insist<<<1, 4>>>(3);
    }
    if (is("trap"))
        give_up<<<1, 1>>>();
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("then %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
