#include <inttypes.h>
#include <sys/param.h>

#include "base/bulk_copy.h"
#include "check/estimate/estimate.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "device/waits.h"

#define PAGEABLE cudaMemoryTypeUnregistered
#define PINNED cudaMemoryTypeHost
#define ON_DEVICE cudaMemoryTypeDevice

typedef struct {
    vgpu_box box;
    enum cudaMemoryType type;
    uint32_t ordinal; // of memory on a device
} copy_end;

typedef struct vgpu_copy_work {
    vgpu_work work;
    copy_end to, from;
    vgpu_box_size size;
    bool is_fill;
    uint32_t value, element_size; // of a fill
    bool is_taken;                // the client has come for a due copy
    uint8_t *buffer;              // a pageable source's rows, if the copy had to wait
    vgpu_gpu_set also_on;         // other GPUs, in whose default streams it has a place too
} copy_work;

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

// Finds the end's type. A card insists only that what is called device memory is memory that it
// can address.
static cudaError_t check_end(vgpu_device *device, copy_end *end, vgpu_box_size size, bool on_device,
                             const char *role) {
    const uint64_t start = end->box.start, span = vgpu_box_span(end->box, size);
    const vgpu_region *region = vgpu_region_of(device, start);
    if (!region && (on_device || !start))
        return vgpu_fail(device, &wrong_side, "the %s %s%s", role,
                         on_device ? "should be device memory, but it " : "",
                         vgpu_describe_pointer(device, start).text);
    // A node may name memory that its graph will allocate.
    const bool is_to_come = region && region->is_reserved && device->graphs.only_checks;
    if (region && !region->bytes && !is_to_come)
        return vgpu_fail(device, &already_freed, "the %s %s", role,
                         vgpu_describe_pointer(device, start).text);
    if (region && !vgpu_region_spans(region, start, span))
        return vgpu_fail(device, &too_long, "the %s %s", role,
                         vgpu_describe_overrun(region, start, span).text);
    end->type = vgpu_memory_type_of(region);
    end->ordinal = region ? region->ordinal : 0;
    return cudaSuccess;
}

// After this, a box's rows are in order and do not overlap.
static cudaError_t check_pitch(vgpu_device *device, vgpu_box box, vgpu_box_size size,
                               cudaError_t code) {
    const vgpu_failure narrow = {
        code, SEVERITY_ERROR,
        "A pitch is the distance from one row to the next. Both it and the width are in bytes."};
    const vgpu_failure shallow = {
        code, SEVERITY_ERROR,
        "A pitched pointer's ysize is the number of rows from one slice to the next."};
    if (box.pitch < size.width)
        return vgpu_fail(device, &narrow,
                         "a row of %" PRIu64 " bytes is wider than the pitch, %" PRIu64, size.width,
                         box.pitch);
    if (size.depth > 1 && box.rows < size.height)
        return vgpu_fail(device, &shallow,
                         "a slice of %" PRIu64 " rows is taller than ysize, %" PRIu64, size.height,
                         box.rows);
    return cudaSuccess;
}

static bool is_empty(vgpu_box_size size) {
    return size.width == 0 || size.height == 0 || size.depth == 0;
}

static bool is_on_host(const copy_end *end) {
    return end->type == PAGEABLE || end->type == PINNED;
}

static bool is_between_gpus(const copy_work *copy) {
    return copy->to.type == ON_DEVICE && copy->from.type == ON_DEVICE &&
           copy->to.ordinal != copy->from.ordinal;
}

static vgpu_region *region_of_end(vgpu_device *device, const copy_end *end) {
    return end->type == PAGEABLE ? NULL : vgpu_region_of(device, end->box.start);
}

static void observe(vgpu_device *device, copy_work *copy, vgpu_region *to, vgpu_region *from) {
    const uint64_t width = copy->size.width;
    vgpu_begin_work(device, &copy->work);
    for (uint64_t row = 0; row < copy->size.height * copy->size.depth; row++) {
        uint64_t target = vgpu_row_address(copy->to.box, copy->size, row);
        uint64_t source = vgpu_row_address(copy->from.box, copy->size, row);
        vgpu_lineage_copy(device, to, target, from, (vgpu_range){source, width});
        if (copy->is_fill)
            vgpu_watch_fill(device->gpu, (vgpu_copy_end){to, target}, width);
        else
            vgpu_watch_copy(device->gpu, (vgpu_copy_end){to, target}, (vgpu_copy_end){from, source},
                            width);
        if (to && from)
            vgpu_observe_copy(device->checks, to, target - to->address, from,
                              source - from->address, width);
        else if (to)
            vgpu_observe_write(device->checks, to, target - to->address, width);
        else if (from)
            vgpu_observe_read(device->checks, from, source - from->address, width);
    }
    vgpu_end_operation(device->checks);
}

static void fill_row(uint8_t *row, const copy_work *fill) {
    if (fill->element_size <= 1) {
        memset(row, (uint8_t)fill->value, fill->size.width);
        return;
    }
    for (uint64_t at = 0; at < fill->size.width; at += fill->element_size)
        memcpy(row + at, &fill->value, fill->element_size);
}

static void move_row(vgpu_device *device, const copy_work *copy, const vgpu_region *to,
                     const vgpu_region *from, uint64_t row) {
    vgpu_range target = {vgpu_row_address(copy->to.box, copy->size, row), copy->size.width};
    vgpu_range source = {vgpu_row_address(copy->from.box, copy->size, row), copy->size.width};
    vgpu_land_overlapping(device, target);
    if (copy->is_fill) {
        fill_row(vgpu_bytes_in(to, target.address), copy);
        return;
    }
    if (from)
        vgpu_land_overlapping(device, source);
    const uint8_t *bytes =
        from ? vgpu_bytes_in(from, source.address) : copy->buffer + row * source.size;
    if (copy->work.only_for_host && !copy->work.awaited && !vgpu_lineage_disturbs(device))
        vgpu_hold_back(device, &copy->work, to, target, bytes);
    else
        memmove(vgpu_bytes_in(to, target.address), bytes, target.size);
}

static void count_copy(vgpu_device *device, const copy_work *copy) {
    uint64_t bytes = vgpu_box_bytes(copy->size);
    if (!is_on_host(&copy->to) && !is_on_host(&copy->from))
        device->facts.device_to_device_bytes += bytes;
    else if (!is_on_host(&copy->to))
        device->facts.host_to_device_bytes += bytes;
    else if (!is_on_host(&copy->from))
        device->facts.device_to_host_bytes += bytes;
    if (is_between_gpus(copy))
        device->facts.peer_bytes += bytes;
    if (is_on_host(&copy->to) != is_on_host(&copy->from))
        vgpu_lineage_transfer(device, bytes);
    vgpu_count_stream(device, copy->work.stream);
}

// Another stream's cudaFreeAsync may have taken the memory since the call.
static bool still_exists(vgpu_device *device, copy_end *end, vgpu_box_size size, const char *role) {
    return end->type == PAGEABLE || check_end(device, end, size, true, role) == cudaSuccess;
}

static vgpu_copy_place place_of_end(const vgpu_region *region, const copy_end *end) {
    return (vgpu_copy_place){region, region ? end->box.start - region->address : 0};
}

static vgpu_turn run_copy(vgpu_device *device, vgpu_work *work) {
    copy_work *copy = (copy_work *)work;
    if (!still_exists(device, &copy->to, copy->size, "destination") ||
        !still_exists(device, &copy->from, copy->size, "source"))
        return WORK_FINISHED;
    vgpu_region *to = region_of_end(device, &copy->to), *from = region_of_end(device, &copy->from);
    observe(device, copy, to, from);
    if (to && (from || copy->buffer || copy->is_fill))
        for (uint64_t row = 0; row < copy->size.height * copy->size.depth; row++)
            move_row(device, copy, to, from, row);
    if (!copy->is_fill)
        count_copy(device, copy);
    const vgpu_copy_place source = place_of_end(from, &copy->from);
    vgpu_estimate_copy(device->checks, place_of_end(to, &copy->to), copy->is_fill ? NULL : &source,
                       vgpu_box_bytes(copy->size));
    return WORK_FINISHED;
}

static void free_buffer(vgpu_device *device, vgpu_work *work) {
    copy_work *copy = (copy_work *)work;
    if (device->staged.waiting == copy)
        vgpu_drop_staged_copy(device);
    if (copy->buffer)
        vgpu_free_bytes(copy->buffer, vgpu_box_bytes(copy->size));
}

static const vgpu_work_kind COPY = {.run = run_copy, .clean_up = free_buffer};

static copy_work *enqueue_copy(vgpu_device *device, vgpu_stream *stream, const copy_work *planned) {
    copy_work *copy = vgpu_clone(planned, sizeof *planned);
    copy->work.kind = planned->work.kind ?: &COPY;
    vgpu_follow_default_streams(device, stream, copy->also_on);
    vgpu_enqueue(device, stream, &copy->work, NULL);
    vgpu_lead_default_streams(device, stream, copy->also_on);
    vgpu_claim_box(device, &copy->work, region_of_end(device, &copy->to), copy->to.box, copy->size,
                   true);
    vgpu_claim_box(device, &copy->work, region_of_end(device, &copy->from), copy->from.box,
                   copy->size, false);
    return copy;
}

// Measured between two contexts on an H200: a copy in the default stream is ordered with that of
// the memory's owner too. Its non-blocking streams are not, whatever cudaMemcpyPeer's manual says.
static vgpu_gpu_set other_owners(const copy_work *copy, const vgpu_stream *stream,
                                 bool asynchronous) {
    vgpu_gpu_set owners = 0;
    if (asynchronous && !vgpu_is_default_stream(stream))
        return owners;
    if (copy->to.type == ON_DEVICE)
        owners |= vgpu_only_gpu(copy->to.ordinal);
    if (copy->from.type == ON_DEVICE)
        owners |= vgpu_only_gpu(copy->from.ordinal);
    return owners & ~vgpu_only_gpu(stream->ordinal);
}

static cudaError_t wait_for_turn(vgpu_device *device, vgpu_stream *stream, const copy_work *copy) {
    TRY(vgpu_wait_for_default_streams(device, copy->also_on));
    return vgpu_wait_for_stream(device, stream);
}

// For a call that returns only when its work is done. The first wait may have to be repeated, and
// so comes before anything is queued.
static cudaError_t copy_and_wait(vgpu_device *device, vgpu_stream *stream, const copy_work *copy) {
    TRY(wait_for_turn(device, stream, copy));
    enqueue_copy(device, stream, copy);
    return vgpu_wait_for_stream(device, stream);
}

void vgpu_drop_staged_copy(vgpu_device *device) {
    device->staged = (vgpu_staged_copy){ROLE_NONE};
}

static void begin_staging(vgpu_device *device, vgpu_copy_role role, const copy_work *copy) {
    vgpu_box box = role == ROLE_SEND ? copy->to.box : copy->from.box;
    device->staged = (vgpu_staged_copy){.role = role, .box = box, .size = copy->size};
    device->reply.values[0] = role;
}

// The call has taken the bytes when it returns, but they may still be on their way to the device.
static cudaError_t copy_from_pageable(vgpu_device *device, vgpu_stream *stream, copy_work *copy,
                                      bool asynchronous) {
    const uint64_t bytes = vgpu_box_bytes(copy->size);
    if (asynchronous) {
        vgpu_follow_default_streams(device, stream, copy->also_on);
        vgpu_run_work(device, RUN_ALL);
    } else {
        TRY(wait_for_turn(device, stream, copy));
    }
    if (vgpu_is_stream_free(device, stream)) {
        enqueue_copy(device, stream, copy);
        vgpu_run_work(device, RUN_ALL);
        // The host feeds the copy, and so is busy until about its end.
        device->queue.host.microseconds =
            MAX(device->queue.host.microseconds, stream->end.clock.microseconds);
        begin_staging(device, ROLE_SEND, copy);
        bool has_arrived =
            copy->to.type != ON_DEVICE || bytes <= (uint64_t)device->profile.immediate_copy_bytes;
        return !asynchronous && has_arrived ? vgpu_wait_for_stream(device, stream) : cudaSuccess;
    }
    copy->buffer = vgpu_zeroed_bytes(bytes);
    if (!copy->buffer)
        return vgpu_stop_out_of_memory(device);
    begin_staging(device, ROLE_SEND, copy);
    device->staged.waiting = enqueue_copy(device, stream, copy);
    return cudaSuccess;
}

static vgpu_turn run_due_copy(vgpu_device *device, vgpu_work *work) {
    copy_work *copy = (copy_work *)work;
    if (!copy->is_taken) {
        device->due_copy.work = device->due_copy.work ?: copy;
        return WORK_BLOCKED;
    }
    if (!still_exists(device, &copy->to, copy->size, "destination") ||
        !still_exists(device, &copy->from, copy->size, "source"))
        return WORK_FINISHED;
    if (copy->to.type == PAGEABLE && copy->from.type == PAGEABLE) {
        device->reply.values[0] = ROLE_COPY_ON_HOST;
        return WORK_FINISHED;
    }
    begin_staging(device, copy->from.type == PAGEABLE ? ROLE_SEND : ROLE_RECEIVE, copy);
    return run_copy(device, work);
}

static void forget_due_copy(vgpu_device *device, vgpu_work *work) {
    if (device->due_copy.work == (copy_work *)work)
        device->due_copy.work = NULL;
}

static const vgpu_work_kind DUE_COPY = {.run = run_due_copy, .clean_up = forget_due_copy};

cudaError_t vgpu_do_due_copy(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    (void)command;
    vgpu_due_copy *due = &device->due_copy;
    WELL_FORMED(due->work != NULL);
    due->arguments =
        (vgpu_copy_arguments){due->work->to.box, due->work->from.box, .size = due->work->size};
    device->reply_payload = &due->arguments;
    device->reply_payload_size = sizeof due->arguments;
    vgpu_drop_staged_copy(device);
    due->work->is_taken = true;
    vgpu_finish_work(device, &due->work->work);
    return cudaSuccess;
}

// In a graph, no copy or fill waits, and pageable memory is used only when the node's turn comes.
static cudaError_t copy_in_graph(vgpu_device *device, vgpu_stream *stream, copy_work *copy) {
    if (device->graphs.only_checks) {
        device->reply.values[0] = copy->to.type;
        device->reply.values[1] = copy->from.type;
        return cudaSuccess;
    }
    if (!copy->is_fill && (copy->to.type == PAGEABLE || copy->from.type == PAGEABLE))
        copy->work.kind = &DUE_COPY;
    else
        copy->work.only_for_host = !copy->is_fill && copy->to.type == PINNED;
    enqueue_copy(device, stream, copy);
    return cudaSuccess;
}

static cudaError_t check_copy(vgpu_device *device, copy_work *copy, uint32_t direction) {
    static const vgpu_failure no_such_direction = {
        cudaErrorInvalidMemcpyDirection, SEVERITY_ERROR,
        "The size comes first, then a direction such as cudaMemcpyHostToDevice."};
    if (direction > cudaMemcpyDefault)
        return vgpu_fail(device, &no_such_direction, "%d is not a direction", (int)direction);
    cudaError_t code = copy->size.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
    TRY(check_pitch(device, copy->to.box, copy->size, code));
    TRY(check_pitch(device, copy->from.box, copy->size, code));
    bool within = direction == cudaMemcpyDeviceToDevice;
    TRY(check_end(device, &copy->to, copy->size, within || direction == cudaMemcpyHostToDevice,
                  "destination"));
    return check_end(device, &copy->from, copy->size, within || direction == cudaMemcpyDeviceToHost,
                     "source");
}

// What is synchronous follows the runtime API's page "API synchronization behavior".
cudaError_t vgpu_do_copy(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_copy_arguments *asked = &command->copy;
    copy_work copy = {.to.box = asked->to, .from.box = asked->from, .size = asked->size};
    vgpu_stream *stream;
    if (!device->queue.node_stream)
        vgpu_drop_staged_copy(device);
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (is_empty(copy.size))
        return cudaSuccess;
    TRY(check_copy(device, &copy, asked->direction));
    if (device->queue.node_stream)
        return copy_in_graph(device, stream, &copy);

    copy.also_on = other_owners(&copy, stream, asked->asynchronous);
    const bool host_to_host = is_on_host(&copy.to) && is_on_host(&copy.from);
    if (copy.to.type == PAGEABLE && copy.from.type == PAGEABLE) {
        device->reply.values[0] = ROLE_COPY_ON_HOST;
        return vgpu_wait_for_stream(device, stream);
    }
    if (copy.from.type == PAGEABLE)
        return copy_from_pageable(device, stream, &copy, asked->asynchronous && !host_to_host);
    if (copy.to.type == PAGEABLE) {
        TRY(copy_and_wait(device, stream, &copy));
        begin_staging(device, ROLE_RECEIVE, &copy);
        return cudaSuccess;
    }
    const bool within_device = copy.to.type == ON_DEVICE && copy.from.type == ON_DEVICE;
    if (host_to_host || (!asked->asynchronous && !within_device))
        return copy_and_wait(device, stream, &copy);
    copy.work.only_for_host = copy.to.type == PINNED;
    enqueue_copy(device, stream, &copy);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}

cudaError_t vgpu_do_staged_bytes(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    vgpu_staged_copy *staged = &device->staged;
    const uint64_t size = command->staged.size;
    WELL_FORMED(staged->role != ROLE_NONE && command->staged.buffer < VGPU_STAGING_BUFFERS);
    WELL_FORMED(size <= VGPU_STAGING_BYTES && size <= vgpu_box_bytes(staged->size) - staged->done);
    uint8_t *buffer = device->host_memory.area->staging[command->staged.buffer];
    if (staged->waiting) {
        memcpy(staged->waiting->buffer + staged->done, buffer, size);
        staged->done += size;
        return cudaSuccess;
    }
    for (uint64_t left = size; left > 0;) {
        vgpu_range piece = vgpu_box_piece(staged->box, staged->size, staged->done, left);
        const vgpu_region *region = vgpu_region_holding(device, piece.address, piece.size);
        WELL_FORMED(region != NULL);
        vgpu_land_overlapping(device, piece);
        if (staged->role == ROLE_SEND) {
            vgpu_bulk_copy(vgpu_bytes_in(region, piece.address), buffer, piece.size,
                           vgpu_box_bytes(staged->size));
        } else {
            memcpy(buffer, vgpu_bytes_in(region, piece.address), piece.size);
            vgpu_lineage_deliver(device, region, piece, buffer);
        }
        buffer += piece.size;
        staged->done += piece.size;
        left -= piece.size;
    }
    // A kernel may be polling for these bytes.
    if (staged->done == vgpu_box_bytes(staged->size))
        vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}

cudaError_t vgpu_do_fill(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_copy_arguments *asked = &command->copy;
    copy_work fill = {.to.box = asked->to,
                      .size = asked->size,
                      .is_fill = true,
                      .value = asked->byte,
                      .element_size = asked->element_size};
    WELL_FORMED(fill.element_size <= 1 || ((fill.element_size == 2 || fill.element_size == 4) &&
                                           fill.size.width % fill.element_size == 0));
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (is_empty(fill.size))
        return cudaSuccess;
    TRY(check_pitch(device, fill.to.box, fill.size, cudaErrorInvalidValue));
    TRY(check_end(device, &fill.to, fill.size, true, "memory to fill"));
    if (device->queue.node_stream)
        return copy_in_graph(device, stream, &fill);
    fill.also_on = other_owners(&fill, stream, asked->asynchronous);
    // Programs count on reading host memory as soon as cudaMemset has returned.
    if (fill.to.type != ON_DEVICE && !asked->asynchronous)
        return copy_and_wait(device, stream, &fill);
    enqueue_copy(device, stream, &fill);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
