// cuFFT's transforms. Each one of a batch is read into complex doubles, transformed along one axis
// after another, and written out.
#include <complex.h>
#include <math.h>

#include "device/commands.h"
#include "device/libraries/call.h"
#include "device/libraries/fourier.h"
#include "device/pointers.h"

static const vgpu_library_advice ADVICE = {
    .wrong_memory = "cuFFT computes on device memory: pass pointers from cudaMalloc.",
    .overrun =
        "Nothing was computed. Check the plan's sizes and batch. A transform of n real numbers "
        "has n / 2 + 1 complex ones, and in place each row needs room for those."};

typedef struct {
    vgpu_work work;
    vgpu_fft_arguments arguments;
} fft_work;

// The input or the output.
typedef struct {
    const vgpu_fft_layout *layout;
    size_t element;
    uint64_t row_length;
    uint8_t *bytes;
} side;

static uint64_t spectrum_length(const vgpu_fft_arguments *fft) {
    const uint64_t size = fft->sizes[FFT_LAST_AXIS];
    return fft->input.is_real || fft->output.is_real ? size / 2 + 1 : size;
}

static uint64_t row_count(const vgpu_fft_arguments *fft) {
    return fft->sizes[0] * fft->sizes[1];
}

// a * b + c, or UINT64_MAX if that overflows.
static uint64_t add_product(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t result;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? UINT64_MAX
               : result;
}

// Of a row's first element, in elements.
static uint64_t row_start(const vgpu_fft_arguments *fft, const vgpu_fft_layout *layout,
                          uint64_t batch, uint64_t row) {
    const uint64_t rows = add_product(row / fft->sizes[1], layout->embed[1], row % fft->sizes[1]);
    return add_product(add_product(rows, layout->embed[2], 0), layout->stride,
                       add_product(batch, layout->distance, 0));
}

static side use_side(vgpu_library_call *call, const vgpu_fft_arguments *fft, vgpu_buffer_use use) {
    const vgpu_fft_layout *layout = use == READ ? &fft->input : &fft->output;
    const size_t real_size = fft->is_double ? sizeof(double) : sizeof(float);
    side used = {layout, layout->is_real ? real_size : 2 * real_size,
                 layout->is_real ? fft->sizes[FFT_LAST_AXIS] : spectrum_length(fft), NULL};
    const uint64_t last = add_product(used.row_length - 1, layout->stride,
                                      row_start(fft, layout, fft->batches - 1, row_count(fft) - 1));
    const vgpu_range span = {layout->address, add_product(last, used.element, used.element)};
    vgpu_region *region =
        call->can_compute
            ? vgpu_reach_buffer(call, use == READ ? "the input" : "the output", span, real_size)
            : NULL;
    if (!region)
        return used;
    used.bytes = vgpu_bytes_in(region, layout->address);
    // Whatever their order, elements that fill their span are one range.
    if (add_product(fft->batches, row_count(fft) * used.row_length, 0) == last + 1) {
        vgpu_observe_buffer(call, region, (vgpu_box){span.address, span.size, 1},
                            (vgpu_box_size){span.size, 1, 1}, use);
        return used;
    }
    for (uint64_t batch = 0; batch < fft->batches; batch++) {
        for (uint64_t row = 0; row < row_count(fft); row++) {
            const vgpu_box elements = {layout->address +
                                           row_start(fft, layout, batch, row) * used.element,
                                       layout->stride * used.element, used.row_length};
            vgpu_observe_buffer(call, region, elements,
                                (vgpu_box_size){used.element, used.row_length, 1}, use);
        }
    }
    return used;
}

static void read_row(const vgpu_fft_arguments *fft, const side *from, uint64_t start,
                     double complex *row) {
    for (uint64_t i = 0; i < from->row_length; i++) {
        const void *at = from->bytes + (start + i * from->layout->stride) * from->element;
        if (from->layout->is_real)
            row[i] = fft->is_double ? *(const double *)at : *(const float *)at;
        else
            row[i] = fft->is_double ? *(const double complex *)at : *(const float complex *)at;
    }
}

static void write_row(const vgpu_fft_arguments *fft, const side *to, uint64_t start,
                      const double complex *row) {
    for (uint64_t i = 0; i < to->row_length; i++) {
        void *at = to->bytes + (start + i * to->layout->stride) * to->element;
        if (fft->is_double)
            memcpy(at, &row[i], to->element);
        else
            memcpy(at, &(float complex){(float complex)row[i]}, to->element);
    }
}

// One transform in progress. `values` holds its rows, each as long as the spectrum's.
typedef struct {
    const vgpu_fft_arguments *fft;
    side input, output;
    vgpu_fourier *plans[FFT_AXES];
    double complex *values, *row;
} transform;

static void transform_outer_axes(const transform *t) {
    const uint64_t *sizes = t->fft->sizes, columns = spectrum_length(t->fft),
                   plane = sizes[1] * columns;
    for (uint64_t i = 0; sizes[1] > 1 && i < sizes[0] * columns; i++)
        vgpu_run_fourier(t->plans[1], t->values + i / columns * plane + i % columns, columns);
    for (uint64_t i = 0; sizes[0] > 1 && i < plane; i++)
        vgpu_run_fourier(t->plans[0], t->values + i, plane);
}

// The last axis is transformed next to the real side, where its rows are whole.
static void transform_one(const transform *t, uint64_t batch) {
    const vgpu_fft_arguments *fft = t->fft;
    const uint64_t length = fft->sizes[FFT_LAST_AXIS], kept = spectrum_length(fft);
    for (uint64_t row = 0; row < row_count(fft); row++) {
        read_row(fft, &t->input, row_start(fft, &fft->input, batch, row), t->row);
        if (!fft->output.is_real)
            vgpu_run_fourier(t->plans[FFT_LAST_AXIS], t->row, 1);
        memcpy(t->values + row * kept, t->row, kept * sizeof *t->row);
    }
    transform_outer_axes(t);
    for (uint64_t row = 0; row < row_count(fft); row++) {
        memcpy(t->row, t->values + row * kept, kept * sizeof *t->row);
        if (fft->output.is_real) {
            for (uint64_t i = kept; i < length; i++)
                t->row[i] = conj(t->row[length - i]);
            vgpu_run_fourier(t->plans[FFT_LAST_AXIS], t->row, 1);
        }
        write_row(fft, &t->output, row_start(fft, &fft->output, batch, row), t->row);
    }
}

// The customary figure: 5 n log2(n) for complex numbers, and half of that for real ones.
static uint64_t flops_of(const vgpu_fft_arguments *fft) {
    const double points = (double)row_count(fft) * (double)fft->sizes[FFT_LAST_AXIS];
    const double factor = fft->input.is_real || fft->output.is_real ? 2.5 : 5;
    return (uint64_t)(factor * points * log2(points) * (double)fft->batches);
}

static vgpu_turn run_fft(vgpu_device *device, vgpu_work *work) {
    const vgpu_fft_arguments *fft = &((fft_work *)work)->arguments;
    vgpu_library_call call = vgpu_begin_library_call(device, work, &ADVICE);
    transform t = {fft, .input = use_side(&call, fft, READ)};
    t.output = use_side(&call, fft, WRITTEN);
    if (call.can_compute) {
        for (int axis = 0; axis < FFT_AXES; axis++)
            t.plans[axis] = vgpu_plan_fourier(fft->sizes[axis], fft->is_inverse);
        t.values = vgpu_needed(calloc(row_count(fft) * spectrum_length(fft), sizeof *t.values));
        t.row = vgpu_needed(calloc(fft->sizes[FFT_LAST_AXIS], sizeof *t.row));
        for (uint64_t batch = 0; batch < fft->batches; batch++)
            transform_one(&t, batch);
        for (int axis = 0; axis < FFT_AXES; axis++)
            vgpu_free_fourier(t.plans[axis]);
        free(t.values);
        free(t.row);
    }
    vgpu_end_library_call(&call, call.can_compute ? flops_of(fft) : 0);
    return WORK_FINISHED;
}

static const vgpu_work_kind FFT = {.run = run_fft};

// No two elements of a transform coincide, so a buffer that holds it bounds the work.
static bool is_sound(const vgpu_fft_arguments *fft, const vgpu_fft_layout *layout) {
    const uint64_t row_length = layout->is_real ? fft->sizes[FFT_LAST_AXIS] : spectrum_length(fft);
    return layout->stride > 0 && (fft->sizes[0] == 1 || layout->embed[1] >= fft->sizes[1]) &&
           (row_count(fft) == 1 || layout->embed[2] >= row_length);
}

cudaError_t vgpu_do_fft(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_fft_arguments *fft = &command->fft;
    for (int axis = 0; axis < FFT_AXES; axis++)
        WELL_FORMED(fft->sizes[axis] > 0 && fft->sizes[axis] <= UINT32_MAX);
    WELL_FORMED(fft->batches > 0 && (fft->batches == 1 || fft->output.distance > 0));
    WELL_FORMED(is_sound(fft, &fft->input) && is_sound(fft, &fft->output));
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    fft_work *queued = NEW(fft_work, {.kind = &FFT}, *fft);
    vgpu_enqueue(device, stream, &queued->work, NULL);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
