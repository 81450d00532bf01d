// KISS FFT does the work. This is C++ because distributions build its C library only for singles.
#include "device/libraries/fourier.h"

#include <algorithm>
#include <cmath>
#include <kissfft/kissfft.hh>

using Complex = std::complex<double>;

namespace {

// KISS FFT takes time in proportion to each prime factor. Past this, Bluestein's way is quicker.
const size_t LARGEST_FACTOR = 61;

bool has_large_factor(size_t length) {
    for (size_t factor = 2; factor <= LARGEST_FACTOR; factor++)
        while (length % factor == 0)
            length /= factor;
    return length > 1;
}

size_t convolution_length(size_t length) {
    size_t padded = 1;
    while (padded < 2 * length)
        padded *= 2;
    return padded;
}

} // namespace

// Bluestein's algorithm multiplies by a chirp, convolves with its conjugate, and multiplies again.
// The convolution can be padded to a power of two.
struct vgpu_fourier {
    size_t length;
    kissfft<double> fft;
    std::vector<Complex> chirp, filter; // empty for a length that needs none
    std::vector<Complex> input, output;
};

vgpu_fourier *vgpu_plan_fourier(size_t length, bool is_inverse) {
    if (!has_large_factor(length))
        return new vgpu_fourier{length, {length, is_inverse},        {}, {},
                                {},     std::vector<Complex>(length)};
    const size_t padded = convolution_length(length);
    const std::vector<Complex> zeros(padded);
    auto *plan = new vgpu_fourier{length, {padded, false}, std::vector<Complex>(length),
                                  zeros,  zeros,           zeros};
    for (size_t i = 0; i < length; i++) {
        const double half_turns = double(i * i % (2 * length)) / double(length);
        plan->chirp[i] = std::polar(1.0, is_inverse ? M_PI * half_turns : -M_PI * half_turns);
        plan->input[i] = plan->input[(padded - i) % padded] =
            std::conj(plan->chirp[i]) / double(padded);
    }
    plan->fft.transform(plan->input.data(), plan->filter.data());
    return plan;
}

void vgpu_free_fourier(vgpu_fourier *plan) {
    delete plan;
}

static void convolve(vgpu_fourier &plan, const Complex *values, size_t stride) {
    std::fill(plan.input.begin(), plan.input.end(), 0);
    for (size_t i = 0; i < plan.length; i++)
        plan.input[i] = values[i * stride] * plan.chirp[i];
    plan.fft.transform(plan.input.data(), plan.output.data());
    // The inverse transform is the forward one between two conjugations.
    for (size_t i = 0; i < plan.input.size(); i++)
        plan.input[i] = std::conj(plan.output[i] * plan.filter[i]);
    plan.fft.transform(plan.input.data(), plan.output.data());
    for (size_t i = 0; i < plan.length; i++)
        plan.output[i] = std::conj(plan.output[i]) * plan.chirp[i];
}

void vgpu_run_fourier(vgpu_fourier *plan, void *values, size_t stride) {
    auto *numbers = static_cast<Complex *>(values);
    if (plan->chirp.empty())
        plan->fft.transform(numbers, plan->output.data(), 0, 1, stride);
    else
        convolve(*plan, numbers, stride);
    for (size_t i = 0; i < plan->length; i++)
        numbers[i * stride] = plan->output[i];
}
