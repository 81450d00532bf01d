// Calls, recursion, function pointers, virtual calls, jump tables and the device heap.
#include "../digest.cuh"

constexpr int THREADS = 80;

struct Wide {
    char tag;
    double values[3];
    short last;
};

__device__ __noinline__ Wide turn(Wide w, signed char by, float scale, bool negate) {
    return {char(w.tag + 1),
            {w.values[by & 1], w.values[2] * scale, negate ? -w.values[0] : by},
            short(w.last + by)};
}

__device__ __noinline__ short narrow(signed char a, unsigned short b) {
    return a * b;
}

__device__ __noinline__ float4 reversed(float4 v) {
    return {v.w, v.z, v.y, v.x};
}

__device__ int by_value(int i) {
    Wide w = turn(turn({'a', {1. * i, 2, 3}, -5}, -i, 2, i % 2), i, 4, false);
    return w.tag + w.values[0] + w.values[1] + w.values[2] + w.last + narrow(-i, 700 * i) +
           reversed({1, 2, 3, 1.f * i}).x;
}

__device__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ __noinline__ int odd_step(int n);
__device__ __noinline__ int even_step(int n) {
    return n <= 0 ? 1 : 3 * odd_step(n - 1) + n;
}
__device__ __noinline__ int odd_step(int n) {
    return n <= 0 ? 2 : even_step(n - 1 - n % 2) ^ n;
}

// Each frame has an array that the next one reads through a pointer.
__device__ __noinline__ int nested_frames(const int *outer, int depth) {
    int mine[3] = {outer[depth % 3] + 1, outer[0] * 2, depth};
    return depth == 0 ? mine[0] : nested_frames(mine, depth - 1) + mine[depth % 3];
}

__device__ int recursion(int i) {
    int seed[3] = {i, 5, 9};
    return fibonacci(i % 8) + 100 * even_step(i % 7) + 10000 * nested_frames(seed, i % 5);
}

using Function = int (*)(int);
__device__ int twice(int x) {
    return 2 * x;
}
__device__ int negated(int x) {
    return -x;
}
__device__ Function functions[] = {twice, negated, fibonacci};

__device__ int through_pointers(int i) {
    return functions[i % 3](i % 7) + 100 * (functions[i % 2] == twice);
}

struct Shape {
    __device__ virtual int area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Named {
    int letter = 'n';
    __device__ virtual int initial() const {
        return letter;
    }
};
struct Square : Shape {
    int side;
    __device__ explicit Square(int side) : side(side) {}
    __device__ int area() const override {
        return side * side;
    }
};
struct Strip : Shape, Named {
    int length;
    __device__ explicit Strip(int length) : length(length) {}
    __device__ int area() const override {
        return length;
    }
    __device__ int initial() const override {
        return letter + length;
    }
};

__device__ __noinline__ int initial_of(const Named &named) {
    return named.initial();
}

__device__ int virtual_calls(int i) {
    Shape *shape = i % 3 ? static_cast<Shape *>(new Square(i)) : new Strip(i);
    int result = shape->area() + 10000 * initial_of(Strip(i));
    delete shape;
    return result;
}

__device__ int many_ways(int i) {
    switch (i % 11) {
    case 0:
        return twice(i);
    case 1:
        i += 7;
        [[fallthrough]];
    case 2:
        return i * i;
    case 3:
        return fibonacci(i % 5);
    case 4:
        return narrow(i, i);
    case 5:
        return i / 3;
    case 6:
        return __brev(i);
    case 7:
        return odd_step(i % 4);
    case 8:
        return i ^ 0x55;
    default:
        return -1;
    }
}

__device__ int jump_table(int i) {
    int result;
    asm("{ targets: .branchtargets first, second, third; brx.idx %1, targets;"
        "first: mov.b32 %0, 10; bra done; second: mov.b32 %0, 20; bra done; third: mov.b32 %0, 30; "
        "done: }"
        : "=r"(result)
        : "r"(i % 3));
    return result;
}

__device__ __noinline__ int neighbour_of(int value) {
    __shared__ int values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();
    return values[(threadIdx.x + 33) % THREADS];
}

template <Function function> __global__ void apply(int *out) {
    out[threadIdx.x] = function(threadIdx.x);
}

__global__ void apply_argument(Function function, int *out) {
    out[threadIdx.x] = function(threadIdx.x);
}

__global__ void allocate(int **lists) {
    int length = threadIdx.x + 1;
    int *list = lists[threadIdx.x] = static_cast<int *>(malloc(length * sizeof(int)));
    for (int i = 0; i < length; i++)
        list[i] = i * length;
}

// The heap outlives a kernel, aligns to 16 bytes and refuses what it cannot hold.
__global__ void release(int **lists, int *out) {
    int i = THREADS - 1 - threadIdx.x;
    out[i] = lists[i][i] + 100000 * (size_t(lists[i]) % 16) +
             1000000 * (malloc(size_t(1) << 30) == nullptr);
    free(lists[i]);
    free(nullptr);
}

#define SHOW(function) (apply<function><<<1, THREADS>>>(out), out.print(#function))

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    Buffer<int> out(THREADS);
    SHOW(by_value);
    SHOW(recursion);
    SHOW(through_pointers);
    SHOW(virtual_calls);
    SHOW(many_ways);
    SHOW(jump_table);
    SHOW(neighbour_of);
    Function second;
    cudaMemcpyFromSymbol(&second, functions, sizeof second, sizeof second);
    apply_argument<<<1, THREADS>>>(second, out);
    out.print("pointer from the host");
    Buffer<int *> lists(THREADS);
    allocate<<<1, THREADS>>>(lists);
    release<<<1, THREADS>>>(lists, out);
    out.print("heap");
}
