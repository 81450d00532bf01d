// cuFFT. Each transform is compared with the defining sum, worked out on the host, and every value
// that it should leave alone must be as before.
// may find: api
#include "show.cuh"
#include <complex>
#include <cufft.h>
#include <vector>

using Complex = std::complex<double>;
using Sizes = std::vector<int>;

#define RESULT(...) printf("%s: %d\n", #__VA_ARGS__, int(__VA_ARGS__))

enum { REALS = 4096 }; // in each buffer

struct Layout {
    Sizes embed;
    int stride = 1, distance = 0;

    int offset(int batch, const Sizes &index) const {
        int at = 0;
        for (size_t axis = 0; axis < index.size(); axis++)
            at = at * embed[axis] + index[axis];
        return batch * distance + at * stride;
    }
};

static std::vector<Sizes> indices_of(const Sizes &sizes) {
    std::vector<Sizes> all = {{}};
    for (int size : sizes) {
        std::vector<Sizes> longer;
        for (const Sizes &start : all)
            for (int i = 0; i < size; i++)
                longer.emplace_back(start).push_back(i);
        all = longer;
    }
    return all;
}

// What a plan uses when it is given no layout: rows of `last` elements.
static Layout packed(Sizes sizes, int last) {
    sizes.back() = last;
    return {sizes, 1, int(indices_of(sizes).size())};
}

static Complex signal(int batch, size_t number, bool is_real) {
    const uint64_t bits = random_bits(batch * 10000 + number);
    return {bits % 17 - 8.0, is_real ? 0 : bits / 17 % 17 - 8.0};
}

static Complex defining_sum(const Sizes &sizes, int batch, const Sizes &frequency, int sign,
                            bool is_real) {
    Complex sum;
    size_t number = 0;
    for (const Sizes &index : indices_of(sizes)) {
        double turns = 0;
        for (size_t axis = 0; axis < sizes.size(); axis++)
            turns += double(index[axis]) * frequency[axis] / sizes[axis];
        sum += signal(batch, number++, is_real) * std::polar(1.0, sign * 2 * M_PI * turns);
    }
    return sum;
}

static cufftResult execute(cufftHandle plan, cufftType type, void *in, void *out, int sign) {
    switch (type) {
    case CUFFT_C2C:
        return cufftExecC2C(plan, (cufftComplex *)in, (cufftComplex *)out, sign);
    case CUFFT_R2C:
        return cufftExecR2C(plan, (float *)in, (cufftComplex *)out);
    case CUFFT_C2R:
        return cufftExecC2R(plan, (cufftComplex *)in, (float *)out);
    case CUFFT_Z2Z:
        return cufftExecZ2Z(plan, (cufftDoubleComplex *)in, (cufftDoubleComplex *)out, sign);
    case CUFFT_D2Z:
        return cufftExecD2Z(plan, (double *)in, (cufftDoubleComplex *)out);
    default:
        return cufftExecZ2D(plan, (cufftDoubleComplex *)in, (double *)out);
    }
}

struct Transform {
    Sizes sizes;
    int batches;
    bool in_place;
    Layout signal_layout, spectrum_layout; // empty for the plan's own
};

// A transform to real numbers is given a spectrum, and must give its signal back, scaled.
template <class Real> void check(cufftType type, int sign, Transform t) {
    const bool to_real = type == CUFFT_C2R || type == CUFFT_Z2D;
    const bool is_real = type != CUFFT_C2C && type != CUFFT_Z2Z,
               is_advanced = !t.signal_layout.embed.empty();
    Sizes kept = t.sizes;
    kept.back() = is_real ? kept.back() / 2 + 1 : kept.back();
    Layout &from = to_real ? t.spectrum_layout : t.signal_layout,
           &to = to_real ? t.signal_layout : t.spectrum_layout;
    cufftHandle plan;
    const cufftResult planned =
        is_advanced || (t.batches > 1 && t.sizes.size() > 1)
            ? cufftPlanMany(&plan, t.sizes.size(), t.sizes.data(),
                            is_advanced ? from.embed.data() : nullptr, from.stride, from.distance,
                            is_advanced ? to.embed.data() : nullptr, to.stride, to.distance, type,
                            t.batches)
        : t.sizes.size() == 1 ? cufftPlan1d(&plan, t.sizes[0], type, t.batches)
        : t.sizes.size() == 2 ? cufftPlan2d(&plan, t.sizes[0], t.sizes[1], type)
                              : cufftPlan3d(&plan, t.sizes[0], t.sizes[1], t.sizes[2], type);
    if (!is_advanced) {
        t.signal_layout = packed(t.sizes, is_real && t.in_place ? 2 * kept.back() : t.sizes.back());
        t.spectrum_layout = packed(kept, kept.back());
    }
    std::vector<Real> input(REALS, 77), wanted(REALS, t.in_place ? NAN : 77), output(REALS);
    const auto put = [](std::vector<Real> &reals, int at, Complex value, bool only_real) {
        reals[only_real ? at : 2 * at] = value.real();
        if (!only_real)
            reals[2 * at + 1] = value.imag();
    };
    const double scale = to_real ? indices_of(t.sizes).size() : 1;
    for (int batch = 0; batch < t.batches; batch++) {
        size_t number = 0;
        for (const Sizes &index : indices_of(t.sizes))
            put(to_real ? wanted : input, t.signal_layout.offset(batch, index),
                scale * signal(batch, number++, is_real), is_real);
        for (const Sizes &index : indices_of(kept))
            put(to_real ? input : wanted, t.spectrum_layout.offset(batch, index),
                defining_sum(t.sizes, batch, index, is_real ? CUFFT_FORWARD : sign, is_real),
                false);
    }
    Real *in = on_device<Real>(2 * REALS), *out = t.in_place ? in : in + REALS;
    cudaMemcpy(in + REALS, std::vector<Real>(REALS, 77).data(), REALS * sizeof(Real),
               cudaMemcpyDefault);
    cudaMemcpy(in, input.data(), REALS * sizeof(Real), cudaMemcpyDefault);
    const cufftResult executed = execute(plan, type, in, out, sign);
    cudaMemcpy(output.data(), out, REALS * sizeof(Real), cudaMemcpyDefault);
    int faults = 0;
    for (int i = 0; i < REALS; i++)
        faults += !std::isnan(wanted[i]) &&
                  !(fabs(output[i] - wanted[i]) < (sizeof(Real) == 4 ? 2e-3 : 1e-8));
    printf("type %#x, sign %d, rank %zu, last size %d, %d batches%s%s: %d %d %d, %d wrong\n", type,
           sign, t.sizes.size(), t.sizes.back(), t.batches, t.in_place ? ", in place" : "",
           is_advanced ? ", strided" : "", planned, executed, cufftDestroy(plan), faults);
    cudaFree(in);
}

static void bad_arguments() {
    cufftHandle plan, unused;
    cufftComplex *data = on_device<cufftComplex>(64);
    int sizes[] = {8, 4, 2, 2};
    size_t bytes;
    RESULT(cufftPlan1d(&unused, 0, CUFFT_C2C, 1));
    RESULT(cufftPlan1d(&unused, -8, CUFFT_C2C, 1));
    RESULT(cufftPlan1d(&unused, 8, CUFFT_C2C, 0));
    RESULT(cufftPlan1d(&unused, 8, CUFFT_C2C, -1));
    RESULT(cufftPlan1d(&unused, 8, cufftType(1), 1));
    RESULT(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
    RESULT(cufftPlanMany(&unused, 0, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    RESULT(cufftPlanMany(&unused, 4, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    RESULT(cufftPlanMany(&unused, 1, sizes, sizes, 0, 8, sizes, 1, 8, CUFFT_C2C, 1));
    RESULT(cufftPlanMany(&unused, 1, sizes, sizes, 1, 0, sizes, 1, 0, CUFFT_C2C, 1));
    RESULT(cufftPlanMany(&unused, 1, sizes, sizes, 1, -8, sizes, 1, 8, CUFFT_C2C, 2));
    RESULT(cufftCreate(&plan));
    RESULT(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    RESULT(cufftSetAutoAllocation(plan, 0));
    RESULT(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &bytes));
    RESULT(cufftMakePlan1d(plan, 16, CUFFT_C2C, 1, &bytes));
    RESULT(cufftGetSize(plan, &bytes));
    RESULT(cufftSetWorkArea(plan, data + 32));
    RESULT(cufftEstimate2d(8, 8, CUFFT_R2C, &bytes));
    RESULT(cufftSetStream(plan, cudaStreamPerThread));
    RESULT(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    RESULT(cufftExecC2C(plan, data, data, 0));
    RESULT(cufftExecC2C(plan, data, data, 2));
    RESULT(cufftExecC2C(plan, (cufftComplex *)&data->y, data + 16, CUFFT_FORWARD));
    RESULT(cufftExecR2C(plan, &data->x, data + 16));
    RESULT(cufftExecZ2Z(plan, (cufftDoubleComplex *)data, (cufftDoubleComplex *)data, 1));
    RESULT(cufftDestroy(plan));
    RESULT(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    RESULT(cufftSetStream(plan, nullptr));
    RESULT(cufftDestroy(plan));
    SHOW(cudaDeviceSynchronize());
}

int main() {
    const Transform transforms[] = {
        {{1}, 2},
        {{64}, 1},
        {{15}, 3},
        {{202}, 1},
        {{12}, 3, true},
        {{6, 10}, 1},
        {{5, 7}, 2, true},
        {{3, 4, 6}, 1, true},
        {{4, 1, 5}, 2},
        {{8}, 5, false, {{8}, 5, 1}, {{8}, 2, 20}},
        {{3, 6}, 2, false, {{4, 9}, 2, 80}, {{3, 7}, 3, 70}},
    };
    for (const Transform &transform : transforms) {
        for (cufftType type : {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R})
            check<float>(type, CUFFT_FORWARD, transform);
        for (cufftType type : {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D})
            check<double>(type, CUFFT_INVERSE, transform);
    }
    bad_arguments();
}
