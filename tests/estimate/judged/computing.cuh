// Loops that are bound by arithmetic.

template <typename T> __device__ T logistic(int steps) {
    T x = T(thread_index() % 97 + 1) / 128;
    for (int i = 0; i < steps; i++)
        x = T(3.7) * x * (1 - x);
    return x;
}

__global__ void iterate_singles(float *to, int steps) {
    to[thread_index()] = logistic<float>(steps);
}

__global__ void iterate_doubles(float *to, int steps) {
    to[thread_index()] = logistic<double>(steps);
}

__global__ void iterate_in_few_threads(float *to, int steps) {
    to[thread_index()] = logistic<float>(steps);
}

__global__ void mandelbrot(float *to, int n) {
    const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    const float real = 3.0f * column / n - 2, imaginary = 3.0f * row / n - 1.5f;
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < 256 && x * x + y * y < 4; steps++) {
        const float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    to[row * n + column] = steps;
}

__global__ void attract(float *to, const float4 *bodies, int n) {
    __shared__ float4 others[128];
    const float4 own = bodies[thread_index() % n];
    float3 force = {};
    for (int first = 0; first < n; first += 128) {
        others[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (const float4 &other : others) {
            const float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
            const float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
            const float pull = other.w * inverse * inverse * inverse;
            force = {force.x + pull * x, force.y + pull * y, force.z + pull * z};
        }
        __syncthreads();
    }
    to[thread_index()] = force.x + force.y + force.z;
}

__global__ void waves_exactly(float *to, int terms) {
    const float x = thread_index() * 1e-6f;
    float sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += sinf(k * x) / k;
    to[thread_index()] = sum;
}

__global__ void waves_roughly(float *to, int terms) {
    const float x = thread_index() * 1e-6f;
    float sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += __fdividef(__sinf(k * x), k);
    to[thread_index()] = sum;
}

__global__ void hash_numbers(float *to, int rounds) {
    unsigned x = thread_index();
    for (int i = 0; i < rounds; i++) {
        x ^= x << 13;
        x ^= x >> 17;
        x = (x ^ x << 5) * 2654435761U + i;
    }
    to[thread_index()] = x;
}

__global__ void count_divisors(float *to, int most) {
    const int number = thread_index() + 1;
    int divisors = 0;
    for (int divisor = 1; divisor <= most; divisor++)
        divisors += number % divisor == 0;
    to[thread_index()] = divisors;
}

__constant__ float constant_table[256];

__global__ void look_up_constants(float *to, int rounds) {
    float sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += constant_table[(threadIdx.x + i) % 256];
    to[thread_index()] = sum;
}

inline void compute_jobs() {
    const int n = 1 << 20, threads = n / 4, bodies = 1024;
    Array<float> to(n);
    Array<float4> places(bodies, [](unsigned i) {
        return float4{fraction(3 * i), fraction(3 * i + 1), fraction(3 * i + 2), 1};
    });
    RUN("iterate", iterate_singles, threads / 256, 256, to, 900);
    RUN("iterate", iterate_doubles, threads / 256, 256, to, 900);
    RUN("iterate_long", iterate_in_few_threads, 8, 64, to, 8000);
    RUN("mandelbrot", mandelbrot, dim3(64, 64), dim3(16, 16), to, 1024);
    RUN("attract", attract, 384, 128, to, places, bodies);
    RUN("waves", waves_exactly, threads / 256, 256, to, 160);
    RUN("waves", waves_roughly, threads / 256, 256, to, 160);
    RUN("hash", hash_numbers, threads / 256, 256, to, 320);
    RUN("divisors", count_divisors, threads / 256, 256, to, 128);
    RUN("look_up", look_up_constants, threads / 256, 256, to, 16);
}
