// Runs a cuFFT plan on two pointers.
#include "client/fft/fft.h"

enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };

// In place, a row of real numbers is padded to the room that its spectrum takes.
static void pack(const vgpu_fft_arguments *transform, bool in_place, vgpu_fft_layout *layout) {
    const uint64_t *sizes = transform->sizes, halved = sizes[FFT_LAST_AXIS] / 2 + 1;
    uint64_t row_length = sizes[FFT_LAST_AXIS];
    if (layout->is_real && in_place)
        row_length = 2 * halved;
    else if (!layout->is_real && (transform->input.is_real || transform->output.is_real))
        row_length = halved;
    layout->stride = 1;
    layout->embed[1] = sizes[1];
    layout->embed[2] = row_length;
    layout->distance = sizes[0] * sizes[1] * row_length;
}

static vgpu_fft_result execute(int handle, vgpu_fft_type type, const void *input,
                               const void *output, int direction) {
    static const vgpu_host_finding wrong_type = {
        FINDING_API, SEVERITY_ERROR,
        .cause =
            "cuFFT does not check this, and runs the transform that was planned. Make a plan for "
            "each type: CUFFT_R2C for cufftExecR2C, CUFFT_C2R for cufftExecC2R, and so on."};
    const vgpu_fft_plan *plan = vgpu_find_fft_plan(handle);
    if (!plan)
        return CUFFT_INVALID_PLAN;
    FFT_REQUIRE(plan->type, CUFFT_INVALID_PLAN, "a plan that has been made");
    if (plan->type != type)
        vgpu_report(&wrong_type, "%s is given a plan of another type.", vgpu_call_name());
    FFT_REQUIRE(direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, CUFFT_INVALID_VALUE,
                "CUFFT_FORWARD or CUFFT_INVERSE");
    const size_t alignment = 2 * (plan->transform.is_double ? sizeof(double) : sizeof(float));
    FFT_REQUIRE(((uintptr_t)input | (uintptr_t)output) % alignment == 0, CUFFT_INVALID_VALUE,
                "pointers that are aligned for complex numbers");
    if (vgpu_device_health() != cudaSuccess)
        return CUFFT_EXEC_FAILED;
    vgpu_command command = vgpu_stream_command(COMMAND_FFT, plan->stream);
    command.fft = plan->transform;
    command.fft.is_inverse = direction == CUFFT_INVERSE;
    command.fft.input.address = (uintptr_t)input;
    command.fft.output.address = (uintptr_t)output;
    if (!plan->has_layouts) {
        pack(&plan->transform, input == output, &command.fft.input);
        pack(&plan->transform, input == output, &command.fft.output);
    }
    return vgpu_ask(&command, NULL).status == cudaSuccess ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

#define IN_EITHER_DIRECTION(type)                                                                  \
    vgpu_fft_result cufftExec##type(int handle, const void *input, void *output, int direction) {  \
        CALL();                                                                                    \
        return execute(handle, CUFFT_##type, input, output, direction);                            \
    }
#define IN_ONE_DIRECTION(type, direction)                                                          \
    vgpu_fft_result cufftExec##type(int handle, const void *input, void *output) {                 \
        CALL();                                                                                    \
        return execute(handle, CUFFT_##type, input, output, direction);                            \
    }

IN_EITHER_DIRECTION(C2C)
IN_EITHER_DIRECTION(Z2Z)
IN_ONE_DIRECTION(R2C, CUFFT_FORWARD)
IN_ONE_DIRECTION(D2Z, CUFFT_FORWARD)
IN_ONE_DIRECTION(C2R, CUFFT_INVERSE)
IN_ONE_DIRECTION(Z2D, CUFFT_INVERSE)
