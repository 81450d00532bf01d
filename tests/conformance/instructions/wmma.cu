// Warp matrix products in every shape, layout and type. Small integers keep them exact.
#include <cmath>
#include <mma.h>
#include <type_traits>

#include "../digest.cuh"

using namespace nvcuda::wmma;

// Every matrix is a corner of a square, so that strides differ from widths.
constexpr int SIDE = 48, K = 16;

template <int M, int N, class In, class Sum, class LayoutA, class LayoutB>
__global__ void multiply_add(const In *a, const In *b, const Sum *c, Sum *d, layout_t layout) {
    __shared__ __align__(32) In staged[SIDE * SIDE];
    for (int i = threadIdx.x; i < SIDE * SIDE; i += blockDim.x)
        staged[i] = b[i];
    __syncthreads();
    fragment<matrix_a, M, N, K, In, LayoutA> left;
    fragment<matrix_b, M, N, K, In, LayoutB> right;
    fragment<accumulator, M, N, K, Sum> sum, start;
    load_matrix_sync(left, a, SIDE);
    load_matrix_sync(right, staged, SIDE);
    load_matrix_sync(start, c, SIDE, layout);
    fill_fragment(sum, Sum(1));
    mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] = sum.x[i] + start.x[i] + start.x[i];
    mma_sync(sum, left, right, sum);
    store_matrix_sync(d, sum, SIDE, layout);
}

template <class T> auto small_numbers(int seed) {
    int offset = std::is_same_v<T, unsigned char> ? -150 : 4;
    return [=](size_t i) { return T(float(int(random_bits(i + 10000 * seed) % 9) - offset)); };
}

template <int M, int N, class In, class Sum, class LayoutA, class LayoutB>
void show(const char *name, layout_t layout) {
    Buffer<In> a(SIDE * SIDE, small_numbers<In>(1)), b(SIDE * SIDE, small_numbers<In>(2));
    Buffer<Sum> c(SIDE * SIDE, small_numbers<Sum>(3)), d(SIDE * SIDE);
    multiply_add<M, N, In, Sum, LayoutA, LayoutB><<<1, 32>>>(a, b, c, d, layout);
    d.print(name);
}

// PTX leaves the order and rounding of the sum open, but promises single precision.
void show_fractions() {
    auto fractions = [](size_t i) { return half(random_bits(i) % 2001 / 1000.f - 1); };
    Buffer<half> a(SIDE * SIDE, fractions);
    Buffer<float> zeros(SIDE * SIDE), d(SIDE * SIDE);
    multiply_add<16, 16, half, float, row_major, col_major>
        <<<1, 32>>>(a, a, zeros, d, mem_row_major);
    wait_for_device();
    int faults = 0;
    for (int i = 0; i < 16 * 16; i++) {
        double exact = 1;
        for (int k = 0; k < K; k++)
            exact += 2. * float(a[i / 16 * SIDE + k]) * float(a[i % 16 * SIDE + k]);
        faults += !(fabs(d[i / 16 * SIDE + i % 16] - exact) <= 2e-5);
    }
    printf("fractions: %d outside the bound\n", faults);
}

#define SHOW(layout, ...) show<__VA_ARGS__>(#__VA_ARGS__ ", " #layout, layout)

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    SHOW(mem_row_major, 16, 16, half, float, row_major, row_major);
    SHOW(mem_col_major, 16, 16, half, float, row_major, col_major);
    SHOW(mem_row_major, 16, 16, half, float, col_major, row_major);
    SHOW(mem_col_major, 16, 16, half, half, col_major, col_major);
    SHOW(mem_row_major, 32, 8, half, float, row_major, col_major);
    SHOW(mem_col_major, 32, 8, half, half, col_major, row_major);
    SHOW(mem_col_major, 8, 32, half, float, col_major, row_major);
    SHOW(mem_row_major, 8, 32, half, half, row_major, col_major);
    SHOW(mem_row_major, 16, 16, signed char, int, row_major, col_major);
    SHOW(mem_col_major, 32, 8, unsigned char, int, col_major, row_major);
    SHOW(mem_row_major, 8, 32, signed char, int, row_major, row_major);
    show_fractions();
}
