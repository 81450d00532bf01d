// Loads and stores of every width in every space, generic addresses, initialisers and parameters.
#include "../digest.cuh"

constexpr int THREADS = 64;

#define LOAD(op, Register, constraint)                                                             \
    {                                                                                              \
        Register value;                                                                            \
        asm volatile(op " %0, [%1];" : "=" constraint(value) : "l"(from) : "memory");              \
        *out++ = value;                                                                            \
    }

__global__ void narrow_loads(const uint64_t *words, uint64_t *results) {
    const uint64_t *from = words + threadIdx.x;
    uint64_t *out = results + 16 * threadIdx.x;
    LOAD("ld.s8", uint16_t, "h");
    LOAD("ld.s8", uint32_t, "r");
    LOAD("ld.s8", uint64_t, "l");
    LOAD("ld.u8", uint64_t, "l");
    LOAD("ld.s16", uint32_t, "r");
    LOAD("ld.s16", uint64_t, "l");
    LOAD("ld.u16", uint32_t, "r");
    LOAD("ld.s32", uint64_t, "l");
    LOAD("ld.u32", uint64_t, "l");
    LOAD("ld.volatile.b32", uint32_t, "r");
    LOAD("ld.relaxed.gpu.u32", uint32_t, "r");
    LOAD("ld.acquire.sys.u64", uint64_t, "l");
    asm volatile("prefetch.L2 [%0]; fence.acq_rel.cta; fence.sc.gpu; membar.sys;" ::"l"(from));
    asm volatile("st.u8 [%0+1], %1; st.release.gpu.u16 [%0+4], %1;" ::"l"(out), "l"(*from)
                 : "memory");
}

__global__ void cache_hints(const int4 *in, int *out) {
    int i = threadIdx.x;
    __stcs(out + i, __ldg(in + i).x ^ __ldca(in + i).y ^ __ldcg(in + i).z ^ __ldcs(in + i).w);
    __stwt(out + THREADS + i, __ldlu(&in[i].x) + __ldcv(&in[i].y));
}

// Global to shared to local to global, each step in another order.
template <class T> __global__ void through_every_space(const T *in, T *out, int turn) {
    __shared__ T tile[THREADS];
    T mine[4];
    tile[threadIdx.x] = in[THREADS - 1 - threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 4; i++)
        mine[(i + turn) % 4] = tile[(5 * threadIdx.x + i) % THREADS];
    out[threadIdx.x] = mine[threadIdx.x % 4];
}

template <class T> void move(const char *name, const uint64_t *words) {
    Buffer<uint64_t> out(THREADS * sizeof(T) / 8);
    through_every_space<<<1, THREADS>>>((const T *)words, (T *)(uint64_t *)out, 3);
    out.print(name);
}

__constant__ int primes[8] = {2, 3, 5, 7, 11, 13};
__device__ int squares[THREADS] = {0, 1, 4, 9, -16};

__device__ __noinline__ int inspect(const int *p) {
    return *p * 16 + __isGlobal(p) + 2 * __isShared(p) + 4 * __isLocal(p);
}

__device__ __noinline__ void bump(int *p, int by) {
    *p += by;
}

// The lanes of one access point into different spaces.
__global__ void generic_addresses(int *out) {
    __shared__ int tile[THREADS];
    int i = threadIdx.x, mine[3] = {i, 2 * i, 3 * i};
    tile[i] = -i;
    int *writable[] = {&tile[i], &mine[i % 3], &squares[i]};
    bump(writable[i / 2 % 3], 100);
    out[2 * i] = inspect(writable[i % 3]);
    out[2 * i + 1] = inspect(&primes[i % 8]) / 16 +
                     *(int *)__cvta_shared_to_generic(__cvta_generic_to_shared(tile + i));
}

struct Mixed {
    char tag;
    double weight;
    short counts[3];
    float2 point;
    const int *link;
};

__device__ Mixed initialised[2] = {{'a', 2.5, {1, -2, 3}, {0.5f, -1}, &squares[3]},
                                   {'b', -1e9, {}, {}, squares + 4}};
__device__ const char *names[] = {"zero", "one", "two"};
__constant__ double scale = -0.375;
__device__ unsigned char never_set[5];

__device__ double weigh(const Mixed &m, int i) {
    return m.tag + m.weight + m.counts[i % 3] + m.point.x + m.point.y + *m.link;
}

__global__ void variables_and_parameters(char c, Mixed m, bool flag, short s, float4 v,
                                         long long big, double *out) {
    static __device__ int inner[2] = {40, 50};
    int i = threadIdx.x;
    out[3 * i] = weigh(initialised[i % 2], i) + names[i % 3][i % 2] + scale + never_set[i % 5] +
                 inner[i % 2];
    m.counts[i % 3] += i;
    out[3 * i + 1] = weigh(m, i + i / 8);
    out[3 * i + 2] = c + flag + s + v.x + v.w + big;
}

// Every `extern __shared__` array starts at the same place, apart from the static ones.
__global__ void dynamic_shared(int *out) {
    extern __shared__ int as_words[];
    extern __shared__ unsigned char as_bytes[];
    __shared__ short fixed[THREADS];
    as_words[threadIdx.x] = random_bits(threadIdx.x);
    fixed[threadIdx.x] = threadIdx.x;
    __syncthreads();
    unsigned size;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
    out[threadIdx.x] = as_bytes[3 * threadIdx.x] + 256 * fixed[63 - threadIdx.x] + (size << 16);
}

__global__ void copies_and_fills(const char *in, char *out) {
    char *mine = out + 16 * threadIdx.x;
    memset(mine, threadIdx.x, 16);
    memcpy(mine + threadIdx.x % 3, in + threadIdx.x, threadIdx.x % 13);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    Buffer<uint64_t> words(4 * THREADS, random_bits), loaded(16 * THREADS);
    narrow_loads<<<1, THREADS>>>(words, loaded);
    loaded.print("narrow loads");
    move<char>("char", words);
    move<uchar2>("uchar2", words);
    move<uchar3>("uchar3", words);
    move<char4>("char4", words);
    move<short2>("short2", words);
    move<short4>("short4", words);
    move<float2>("float2", words);
    move<float3>("float3", words);
    move<float4>("float4", words);
    move<double2>("double2", words);
    move<longlong3>("longlong3", words);
    Buffer<int> out(2 * THREADS);
    cache_hints<<<1, THREADS>>>((const int4 *)(uint64_t *)words, out);
    out.print("cache hints");
    generic_addresses<<<1, THREADS>>>(out);
    out.print("generic addresses");
    dynamic_shared<<<1, THREADS, 4 * THREADS>>>(out);
    out.print("dynamic shared memory");
    Buffer<double> sums(3 * THREADS);
    variables_and_parameters<<<1, THREADS>>>('x', {'m', 0.25, {7, 8, -9}, {1, 2}, out}, true, -300,
                                             {1, 2, 3, 4}, -(1ll << 40), sums);
    sums.print("variables and parameters");
    Buffer<char> bytes(16 * THREADS);
    copies_and_fills<<<1, THREADS>>>((const char *)(uint64_t *)words, bytes);
    bytes.print("memcpy and memset");
}
