// Ways to copy, gather and transpose.

__global__ void copy_plain(float *to, const float *from, int n) {
    const int i = thread_index();
    if (i < n)
        to[i] = from[i];
}

__global__ void copy_in_fours(float *to, const float *from, int n) {
    const int i = thread_index();
    if (i < n / 4)
        ((float4 *)to)[i] = ((const float4 *)from)[i];
}

__global__ void copy_in_small_blocks(float *to, const float *from, int n) {
    const int i = thread_index();
    if (i < n)
        to[i] = from[i];
}

__global__ void copy_in_few_blocks(float *to, const float *from, int n) {
    for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x)
        to[i] = from[i];
}

__global__ void copy_own_stretch(float *to, const float *from) {
    const int first = thread_index() * 16;
    for (int i = first; i < first + 16; i++)
        to[i] = from[i];
}

struct Particle {
    float position[3], velocity[3], mass, charge;
};

__global__ void copy_one_field(float *masses, const Particle *particles) {
    masses[thread_index()] = particles[thread_index()].mass;
}

inline void copy_jobs() {
    const int n = 12 << 20;
    Array<float> from(n, fraction), to(n);
    RUN("copy", copy_plain, n / 256, 256, to, from, n);
    RUN("copy", copy_in_fours, n / 1024, 256, to, from, n);
    RUN("copy", copy_in_small_blocks, n / 32, 32, to, from, n);
    RUN("copy", copy_in_few_blocks, 64, 256, to, from, n);
    RUN("copy", copy_own_stretch, n / 16 / 256, 256, to, from);
    Array<Particle> particles(n / 4, [](unsigned i) { return Particle{{}, {}, float(i), 0}; });
    RUN("field", copy_one_field, n / 4 / 256, 256, to, particles);
}

__global__ void gather_in_order(float *to, const float *from, const int *places) {
    to[thread_index()] = from[places[thread_index()]];
}

__global__ void gather_at_random(float *to, const float *from, const int *places) {
    to[thread_index()] = from[places[thread_index()]];
}

__global__ void scatter_at_random(float *to, const float *from, const int *places) {
    to[places[thread_index()]] = from[thread_index()];
}

inline void gather_jobs() {
    const int n = 8 << 20;
    // Each step is one to one on numbers below n.
    auto shuffled = [](unsigned i) {
        i = (i ^ i >> 11) * 0x2C1B3C6DU % n;
        i = (i ^ i >> 13) * 0x297A2D39U % n;
        return int(i ^ i >> 12);
    };
    Array<float> from(n, fraction), to(n);
    Array<int> ordered(n, [](unsigned i) { return int(i); }), random(n, shuffled);
    RUN("permute", gather_in_order, n / 256, 256, to, from, ordered);
    RUN("permute", gather_at_random, n / 256, 256, to, from, random);
    RUN("permute", scatter_at_random, n / 256, 256, to, from, random);
}

__global__ void transpose_reading_rows(float *to, const float *from, int n) {
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    to[x * n + y] = from[y * n + x];
}

__global__ void transpose_writing_rows(float *to, const float *from, int n) {
    const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    to[y * n + x] = from[x * n + y];
}

template <int PITCH> __device__ void transpose_tile(float *to, const float *from, int n) {
    __shared__ float tile[32][PITCH];
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][threadIdx.x] = from[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        to[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
}

__global__ void transpose_tiled(float *to, const float *from, int n) {
    transpose_tile<32>(to, from, n);
}

__global__ void transpose_padded(float *to, const float *from, int n) {
    transpose_tile<33>(to, from, n);
}

inline void transpose_jobs() {
    const int n = 3328;
    Array<float> from(n * n, fraction), to(n * n);
    const dim3 block(32, 8), strips(n / 32, n / 8), tiles(n / 32, n / 32);
    RUN("transpose", transpose_reading_rows, strips, block, to, from, n);
    RUN("transpose", transpose_writing_rows, strips, block, to, from, n);
    RUN("transpose", transpose_tiled, tiles, block, to, from, n);
    RUN("transpose", transpose_padded, tiles, block, to, from, n);
}
