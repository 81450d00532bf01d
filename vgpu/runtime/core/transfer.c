#include "runtime/core/transfer.h"

#include "runtime/core/in_flight.h"
#include "runtime/core/order.h"
#include "runtime/core/pointers.h"
#include "runtime/report/report.h"

static const vgpu_failure wrong_side = {
    cudaErrorInvalidValue, SEVERITY_ERROR,
    "The destination comes first, then the source, and the direction must agree with them. Device "
    "memory comes from cudaMalloc(&pointer, bytes), and is passed as `pointer`, without `&`."};
static const vgpu_failure already_freed = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "Free memory only after its last use."};
static const vgpu_failure too_long = {
    cudaErrorInvalidValue, SEVERITY_ERROR,
    "Nothing was transferred. Sizes are in bytes: compare this one with the allocation's, and "
    "check both for `sizeof`. The last piece of an array is often shorter than the others."};

// One end of a transfer, once it has been checked.
typedef struct {
    vgpu_box box;
    vgpu_region *region; // NULL for ordinary host memory
} end;

typedef struct {
    end to, from;
    struct cudaExtent extent;
    vgpu_stream *stream;
} plan;

// The bytes from the box's start to the end of its last row; SIZE_MAX if that overflows.
static size_t span_of(vgpu_box box, struct cudaExtent extent) {
    size_t span;
    if (__builtin_mul_overflow(extent.depth - 1, box.rows, &span) ||
        __builtin_add_overflow(span, extent.height - 1, &span) ||
        __builtin_mul_overflow(span, box.pitch, &span) ||
        __builtin_add_overflow(span, extent.width, &span))
        return SIZE_MAX;
    return span;
}

static cudaError_t check_end(end *checked, struct cudaExtent extent, bool on_device,
                             const char *role) {
    const void *start = checked->box.start;
    const vgpu_region *region = checked->region = vgpu_region_of(start);
    size_t span = span_of(checked->box, extent);
    if (!region && (on_device || !start))
        return vgpu_fail(&wrong_side, "the %s %s%s", role,
                         on_device ? "should be device memory, but it " : "",
                         vgpu_describe_pointer(start).text);
    if (region && !region->bytes)
        return vgpu_fail(&already_freed, "the %s %s", role, vgpu_describe_pointer(start).text);
    if (region && !vgpu_region_holds(region, (uintptr_t)start, span))
        return vgpu_fail(&too_long, "the %s %s", role,
                         vgpu_describe_overrun(region, start, span).text);
    return cudaSuccess;
}

static cudaError_t check_pitch(vgpu_box box, struct cudaExtent extent, cudaError_t code) {
    const vgpu_failure narrow = {
        code, SEVERITY_ERROR,
        "A pitch is the distance from one row to the next. Both it and the width are in bytes."};
    if (box.pitch < extent.width)
        return vgpu_fail(&narrow, "a row of %zu bytes is wider than the pitch, %zu", extent.width,
                         box.pitch);
    return cudaSuccess;
}

static bool is_empty(struct cudaExtent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static bool is_pinned(const end *side) {
    return side->region && side->region->kind == REGION_PINNED;
}

static bool is_on_device(const end *side) {
    return side->region && !is_pinned(side);
}

typedef struct {
    uint8_t *bytes;
    uint64_t offset; // in the region
} row;

static row row_of(const end *side, struct cudaExtent extent, size_t index) {
    size_t rows_before = index / extent.height * side->box.rows + index % extent.height;
    uintptr_t address = (uintptr_t)side->box.start + rows_before * side->box.pitch;
    if (!side->region)
        return (row){(uint8_t *)address, 0};
    uint64_t offset = address - side->region->address;
    return (row){side->region->bytes + offset, offset};
}

static void observe_row(const plan *copy, size_t index) {
    vgpu_region *to = copy->to.region, *from = copy->from.region;
    uint64_t to_offset = row_of(&copy->to, copy->extent, index).offset;
    uint64_t from_offset = row_of(&copy->from, copy->extent, index).offset;
    if (to && from)
        vgpu_observe_copy(vgpu_the_checks, to, to_offset, from, from_offset, copy->extent.width);
    else if (to)
        vgpu_observe_write(vgpu_the_checks, to, to_offset, copy->extent.width);
    else if (from)
        vgpu_observe_read(vgpu_the_checks, from, from_offset, copy->extent.width);
}

static void observe(const plan *work) {
    vgpu_begin_work(work->stream, vgpu_call_name());
    for (size_t i = 0; i < work->extent.height * work->extent.depth; i++)
        observe_row(work, i);
    vgpu_end_work(work->stream);
}

static uint8_t *use_row(const end *side, struct cudaExtent extent, size_t index, bool writes) {
    uint8_t *bytes = row_of(side, extent, index).bytes;
    if (is_pinned(side))
        vgpu_prepare_pinned(bytes, extent.width, writes);
    return bytes;
}

static void move_rows(const plan *copy, bool awaited) {
    for (size_t i = 0; i < copy->extent.height * copy->extent.depth; i++) {
        uint8_t *to = use_row(&copy->to, copy->extent, i, true);
        const uint8_t *from = use_row(&copy->from, copy->extent, i, false);
        if (is_pinned(&copy->to) && !awaited)
            vgpu_hold_back(to, from, copy->extent.width, copy->stream);
        else
            memmove(to, from, copy->extent.width);
        if (is_pinned(&copy->from) && !awaited)
            vgpu_watch_source(from, copy->extent.width, copy->stream);
    }
}

static void count(const plan *copy) {
    uint64_t bytes = copy->extent.width * copy->extent.height * copy->extent.depth;
    if (is_on_device(&copy->to) && is_on_device(&copy->from))
        vgpu_report.device_to_device_bytes += bytes;
    else if (is_on_device(&copy->to))
        vgpu_report.host_to_device_bytes += bytes;
    else if (is_on_device(&copy->from))
        vgpu_report.device_to_host_bytes += bytes;
    vgpu_count_stream(copy->stream);
}

// The runtime API's page "API synchronization behavior" has these rules.
static bool host_waits(const plan *copy, bool asynchronous) {
    if (is_on_device(&copy->to))
        return !asynchronous && !is_on_device(&copy->from);
    return !asynchronous || !is_pinned(&copy->to) || !is_on_device(&copy->from);
}

// A card insists only that what the direction calls device memory is memory that it can address.
static cudaError_t check_copy(plan *copy, enum cudaMemcpyKind direction) {
    static const vgpu_failure no_such_direction = {
        cudaErrorInvalidMemcpyDirection, SEVERITY_ERROR,
        "The size comes first, then a direction such as cudaMemcpyHostToDevice."};
    if ((unsigned)direction > cudaMemcpyDefault)
        return vgpu_fail(&no_such_direction, "%d is not a direction", direction);
    cudaError_t code = copy->extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
    TRY(check_pitch(copy->to.box, copy->extent, code));
    TRY(check_pitch(copy->from.box, copy->extent, code));
    bool within = direction == cudaMemcpyDeviceToDevice;
    TRY(check_end(&copy->to, copy->extent, within || direction == cudaMemcpyHostToDevice,
                  "destination"));
    return check_end(&copy->from, copy->extent, within || direction == cudaMemcpyDeviceToHost,
                     "source");
}

// A card cannot see that a copy overruns the host's memory. Here a single row is cut short, and
// several rows are not copied at all.
static bool fit_host_array(plan *copy, const end *side) {
    size_t span = span_of(side->box, copy->extent);
    size_t safe =
        side->region ? span : vgpu_check_host_array(side->box.start, span, side == &copy->to);
    bool one_row = span == copy->extent.width;
    if (one_row)
        copy->extent.width = safe;
    return one_row || safe == span;
}

cudaError_t vgpu_copy(const vgpu_transfer *transfer) {
    plan copy = {{transfer->to, NULL}, {transfer->from, NULL}, transfer->extent, NULL};
    TRY(vgpu_find_stream(transfer->stream, &copy.stream));
    if (is_empty(copy.extent))
        return cudaSuccess;
    TRY(check_copy(&copy, transfer->direction));
    bool waits = host_waits(&copy, transfer->asynchronous);
    if (waits)
        TRY(vgpu_wait_for_stream(copy.stream));
    if (vgpu_has_faulted())
        return cudaSuccess;
    if (!fit_host_array(&copy, &copy.to) || !fit_host_array(&copy, &copy.from))
        return cudaSuccess;
    observe(&copy);
    move_rows(&copy, waits);
    count(&copy);
    return waits ? vgpu_wait_for_stream(copy.stream) : cudaSuccess;
}

cudaError_t vgpu_fill(const vgpu_transfer *transfer, int byte) {
    plan fill = {.to.box = transfer->to, .extent = transfer->extent};
    TRY(vgpu_find_stream(transfer->stream, &fill.stream));
    if (is_empty(fill.extent))
        return cudaSuccess;
    TRY(check_pitch(fill.to.box, fill.extent, cudaErrorInvalidValue));
    TRY(check_end(&fill.to, fill.extent, true, "memory to fill"));
    if (!vgpu_has_faulted()) {
        observe(&fill);
        for (size_t i = 0; i < fill.extent.height * fill.extent.depth; i++)
            memset(use_row(&fill.to, fill.extent, i, true), byte, fill.extent.width);
    }
    // Programs count on reading host memory as soon as cudaMemset has returned.
    bool host_visible = is_pinned(&fill.to) || fill.to.region->kind == REGION_MANAGED;
    return host_visible && !transfer->asynchronous ? vgpu_wait_for_stream(fill.stream)
                                                   : cudaSuccess;
}
