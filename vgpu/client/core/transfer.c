#include "client/core/transfer.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "base/bulk_copy.h"
#include "client/core/connection.h"
#include "client/core/host_arrays.h"
#include "client/core/registry.h"
#include "client/driver/mappings.h"
#include "client/report/host_place.h"

// A pageable end of a copy.
typedef struct {
    vgpu_box box;
    vgpu_box_size size;
    uint64_t limit; // the first address that is not safe to touch
} host_end;

static bool holds_row_pointers(const vgpu_host_array *array) {
    uintptr_t first = 0;
    vgpu_host_array row;
    if (array->size >= sizeof first && array->size % sizeof first == 0)
        memcpy(&first, (const void *)array->start, sizeof first);
    return vgpu_find_host_array(first, &row) && row.start == first;
}

// A near overrun is a warning, because long-standing course solutions do it.
static void report_overrun(const vgpu_host_array *array, uint64_t excess, bool writes) {
    vgpu_host_finding finding = {
        FINDING_OUT_OF_BOUNDS, excess > VGPU_HOST_SLACK ? SEVERITY_ERROR : SEVERITY_WARNING,
        "This can crash the program much later. Check the size given to malloc for `sizeof`, and "
        "copy only what is left in the last piece of an array.",
        vgpu_place_of_code(array->caller - 1)};
    const char *contents = "";
    if (holds_row_pointers(array)) {
        finding.severity = SEVERITY_ERROR;
        finding.cause = "A copy does not follow pointers, and each row lies somewhere else. Keep "
                        "the matrix in one array of rows * columns elements, or copy row by row.";
        contents = " That array holds pointers to rows, so the call copies pointers, not rows.";
    }
    vgpu_report(&finding, "%s %s %" PRIu64 " bytes past the end of a host array of %zu bytes.%s",
                vgpu_call_name(), writes ? "writes" : "reads", excess, array->size, contents);
}

// A card cannot see that a copy overruns the host's memory. Here it stops where the slack does.
static host_end host_end_of(vgpu_box box, vgpu_box_size size) {
    vgpu_host_array array;
    const bool is_known = vgpu_find_host_array(box.start, &array);
    return (host_end){box, size, is_known ? array.start + array.room : UINT64_MAX};
}

static void check_host_end(vgpu_box box, vgpu_box_size size, bool writes) {
    vgpu_host_array array;
    if (!vgpu_find_host_array(box.start, &array))
        return;
    uint64_t span = vgpu_box_span(box, size), offset = box.start - array.start;
    uint64_t reach = span > UINT64_MAX - offset ? UINT64_MAX : offset + span;
    if (reach > array.size)
        report_overrun(&array, reach - array.size, writes);
}

static uint64_t safe_bytes(const host_end *end, vgpu_range piece) {
    return MIN(piece.size, end->limit - MIN(end->limit, piece.address));
}

// Moves `count` bytes between the end and a staging buffer, after the first `done` of the copy.
static void move_staged(const host_end *end, uint64_t done, uint8_t *buffer, uint64_t count,
                        vgpu_copy_role role) {
    for (uint64_t moved = 0; moved < count;) {
        vgpu_range piece = vgpu_box_piece(end->box, end->size, done + moved, count - moved);
        uint64_t safe = safe_bytes(end, piece);
        if (role == ROLE_SEND) {
            memcpy(buffer + moved, (const void *)piece.address, safe);
            memset(buffer + moved + safe, 0, piece.size - safe);
        } else {
            vgpu_bulk_copy((void *)piece.address, buffer + moved, safe, vgpu_box_bytes(end->size));
        }
        moved += piece.size;
    }
}

// Piece `number` of the copy goes through buffer `number % VGPU_STAGING_BUFFERS`.
static vgpu_command staging_command(const host_end *end, uint64_t number) {
    uint64_t left = vgpu_box_bytes(end->size) - number * VGPU_STAGING_BYTES;
    return (vgpu_command){.kind = COMMAND_STAGED_BYTES,
                          .staged = {number % VGPU_STAGING_BUFFERS, MIN(left, VGPU_STAGING_BYTES)}};
}

static uint64_t piece_count(const host_end *end) {
    return (vgpu_box_bytes(end->size) + VGPU_STAGING_BYTES - 1) / VGPU_STAGING_BYTES;
}

static void send_bytes(const host_end *from) {
    for (uint64_t number = 0; number < piece_count(from); number++) {
        vgpu_command command = staging_command(from, number);
        vgpu_collect(VGPU_STAGING_BUFFERS - 1);
        move_staged(from, number * VGPU_STAGING_BYTES,
                    vgpu_link.area->staging[command.staged.buffer], command.staged.size, ROLE_SEND);
        vgpu_post(&command, NULL);
    }
    if (!vgpu_link.latest.may_post)
        vgpu_collect(0);
}

static void receive_bytes(const host_end *to) {
    uint64_t asked = 0;
    for (uint64_t number = 0; number < piece_count(to); number++) {
        for (; asked < piece_count(to) && asked < number + VGPU_STAGING_BUFFERS; asked++) {
            vgpu_command request = staging_command(to, asked);
            vgpu_post(&request, NULL);
        }
        vgpu_collect(asked - number - 1);
        vgpu_command command = staging_command(to, number);
        move_staged(to, number * VGPU_STAGING_BYTES, vgpu_link.area->staging[command.staged.buffer],
                    command.staged.size, ROLE_RECEIVE);
    }
}

static void copy_on_host(const host_end *to, const host_end *from) {
    const vgpu_box_size size = to->size;
    for (uint64_t row = 0; row < size.height * size.depth; row++) {
        vgpu_range target = {vgpu_row_address(to->box, size, row), size.width};
        vgpu_range source = {vgpu_row_address(from->box, size, row), size.width};
        memmove((void *)target.address, (const void *)source.address,
                MIN(safe_bytes(to, target), safe_bytes(from, source)));
    }
}

static vgpu_reply ask_for(vgpu_command_kind kind, const vgpu_copy_arguments *copy,
                          cudaStream_t stream) {
    vgpu_command command = vgpu_stream_command(kind, stream);
    command.copy = *copy;
    command.symbol = vgpu_if_symbol(copy->to.start) ?: vgpu_if_symbol(copy->from.start);
    return vgpu_ask(&command, NULL);
}

static bool spans_mappings(const vgpu_copy_arguments *copy) {
    const vgpu_box_size size = copy->size;
    return size.width && size.height && size.depth && size.width <= copy->to.pitch &&
           (vgpu_box_span(copy->to, size) > vgpu_bytes_before_next_mapping(copy->to.start) ||
            vgpu_box_span(copy->from, size) > vgpu_bytes_before_next_mapping(copy->from.start));
}

// The device knows each of cuMemMap's mappings as an allocation, and keeps a copy within one.
static cudaError_t in_pieces(const vgpu_copy_arguments *whole, cudaStream_t stream,
                             cudaError_t (*transfer)(const vgpu_copy_arguments *, cudaStream_t)) {
    vgpu_copy_arguments piece = *whole;
    for (uint64_t done = 0; done < vgpu_box_bytes(whole->size); done += piece.size.width) {
        const vgpu_range to = vgpu_box_piece(whole->to, whole->size, done, UINT64_MAX);
        const vgpu_range from = vgpu_box_piece(whole->from, whole->size, done, UINT64_MAX);
        const uint64_t room = MIN(vgpu_bytes_before_next_mapping(to.address),
                                  vgpu_bytes_before_next_mapping(from.address));
        piece.size = (vgpu_box_size){MIN(to.size, room), 1, 1};
        piece.to = (vgpu_box){to.address, piece.size.width, 1};
        piece.from = (vgpu_box){from.address, piece.size.width, 1};
        TRY(transfer(&piece, stream));
    }
    return cudaSuccess;
}

static void play_role(const vgpu_copy_arguments *copy, vgpu_copy_role role) {
    const host_end to = host_end_of(copy->to, copy->size),
                   from = host_end_of(copy->from, copy->size);
    if (role == ROLE_SEND)
        send_bytes(&from);
    else if (role == ROLE_RECEIVE)
        receive_bytes(&to);
    else if (role == ROLE_COPY_ON_HOST)
        copy_on_host(&to, &from);
}

cudaError_t vgpu_copy(const vgpu_copy_arguments *copy, cudaStream_t stream) {
    if (spans_mappings(copy))
        return in_pieces(copy, stream, vgpu_copy);
    vgpu_reply reply = ask_for(COMMAND_COPY, copy, stream);
    TRY(reply.status);
    const vgpu_copy_role role = reply.values[0];
    if (role == ROLE_RECEIVE || role == ROLE_COPY_ON_HOST)
        check_host_end(copy->to, copy->size, true);
    if (role == ROLE_SEND || role == ROLE_COPY_ON_HOST)
        check_host_end(copy->from, copy->size, false);
    if (role != ROLE_NONE)
        play_role(copy, role);
    return cudaSuccess;
}

void vgpu_check_host_ends(const vgpu_copy_arguments *copy, bool to_pageable, bool from_pageable) {
    if (to_pageable)
        check_host_end(copy->to, copy->size, true);
    if (from_pageable)
        check_host_end(copy->from, copy->size, false);
}

void vgpu_do_due_copy(void) {
    const vgpu_reply reply = vgpu_exchange(&(vgpu_command){.kind = COMMAND_DUE_COPY}, NULL);
    if (reply.status != cudaSuccess)
        return;
    vgpu_copy_arguments copy;
    memcpy(&copy, vgpu_link.payload, sizeof copy);
    play_role(&copy, reply.values[0]);
}

cudaError_t vgpu_check_symbol_direction(enum cudaMemcpyKind way, enum cudaMemcpyKind usual) {
    static const vgpu_failure backwards = {
        cudaErrorInvalidMemcpyDirection, SEVERITY_ERROR,
        "Leave the direction out: the call's name already gives it."};
    if (way != usual && way != cudaMemcpyDeviceToDevice && way != cudaMemcpyDefault)
        return vgpu_fail(&backwards, "the direction puts the variable on the host");
    return cudaSuccess;
}

// A word of four equal bytes, such as 0x7f7f7f7f, is what the memory will hold.
static bool says_what_it_fills(int value) {
    return (value >= SCHAR_MIN && value <= UCHAR_MAX) ||
           (uint32_t)value == (uint8_t)value * 0x01010101U;
}

cudaError_t vgpu_fill(const vgpu_copy_arguments *fill, cudaStream_t stream) {
    static const vgpu_host_finding not_a_byte = {
        FINDING_API, SEVERITY_WARNING,
        .cause = "cudaMemset fills bytes, not ints or floats, so 0 is nearly the only number that "
                 "it can store. Use a kernel, thrust::fill or a copy for any other."};
    if (spans_mappings(fill))
        return in_pieces(fill, stream, vgpu_fill);
    TRY(ask_for(COMMAND_FILL, fill, stream).status);
    if (fill->element_size <= 1 && !says_what_it_fills(fill->byte))
        vgpu_report(&not_a_byte, "%s is given %d, which does not fit a byte: each byte becomes %u.",
                    vgpu_call_name(), fill->byte, (uint8_t)fill->byte);
    return cudaSuccess;
}
