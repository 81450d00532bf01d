// Copies and fills that kernels ask for. As on a card, each is a child: a kernel of wb's own, which
// is then ordered, checked and followed like any other.
#include <inttypes.h>

#include "device/nested/calls.h"
#include "exec/access.h"

enum { THREADS = 256 };

typedef struct {
    uint64_t address, pitch, slice_pitch;
} box;

// The one parameter of the kernels. A fill has its value as the source's address.
typedef struct {
    box to, from;
    uint64_t width, height, count; // the first and the last in elements
} transfer;

// clang-format off
#define ADDRESS_IN(box, offset) \
    "ld.param.u64 %" box ", [transfer+" offset "];" \
    "ld.param.u64 %t, [transfer+" offset "+8]; mad.lo.u64 %" box ", %y, %t, %" box ";" \
    "ld.param.u64 %t, [transfer+" offset "+16]; mad.lo.u64 %" box ", %z, %t, %" box ";" \
    "add.u64 %" box ", %" box ", %x;"

// Each thread takes one element.
#define KERNEL(name, bits, bytes, get_value) \
    ".entry " name "(.param .align 8 .b8 transfer[72]) {" \
    ".reg .b64 %x, %y, %z, %t, %to, %from; .reg .b32 %value; .reg .pred %beyond;" \
    "mov.u32 %value, %ctaid.x; mul.wide.u32 %y, %value, 256;" \
    "mov.u32 %value, %tid.x; cvt.u64.u32 %t, %value; add.u64 %y, %y, %t;" \
    "ld.param.u64 %t, [transfer+64]; setp.ge.u64 %beyond, %y, %t; @%beyond ret;" \
    "ld.param.u64 %t, [transfer+48]; rem.u64 %x, %y, %t; div.u64 %y, %y, %t;" \
    "ld.param.u64 %t, [transfer+56]; div.u64 %z, %y, %t; rem.u64 %y, %y, %t;" \
    "mul.lo.u64 %x, %x, " bytes ";" \
    ADDRESS_IN("to", "0") get_value "st.b" bits " [%to], %value; ret; }"

#define MODULE(bits, bytes) \
    KERNEL("cudaMemcpyAsync", bits, bytes, ADDRESS_IN("from", "24") "ld.b" bits " %value, [%from];") \
    KERNEL("cudaMemsetAsync", bits, bytes, "ld.param.u32 %value, [transfer+24];")
// clang-format on

static vgpu_kernel *kernel_for(vgpu_device *device, bool fills, bool by_words) {
    static const char *const TEXTS[] = {MODULE("8", "1"), MODULE("32", "4")};
    vgpu_module **module = &device->code.transfer_modules[by_words];
    if (!*module)
        *module = vgpu_needed(
            vgpu_load_module(device->gpu, TEXTS[by_words], strlen(TEXTS[by_words]), NULL));
    return vgpu_kernel_numbered(*module, fills);
}

static bool is_of_words(box side) {
    return (side.address | side.pitch | side.slice_pitch) % sizeof(uint32_t) == 0;
}

static cudaError_t queue(const vgpu_kernel_call *call, transfer wanted, struct cudaExtent size,
                         bool fills, uint64_t stream) {
    static const vgpu_failure too_large = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                           "A negative size counts as a huge one."};
    const double bytes = (double)size.width * (double)size.height * (double)size.depth;
    if (bytes == 0)
        return cudaSuccess;
    if (bytes > (double)call->device->profile.memory_bytes)
        return vgpu_fail(call->device, &too_large, "no memory holds %.0f bytes", bytes);
    const bool by_words = size.width % sizeof(uint32_t) == 0 && is_of_words(wanted.to) &&
                          (fills || is_of_words(wanted.from));
    wanted.width = by_words ? size.width / sizeof(uint32_t) : size.width;
    wanted.height = size.height;
    wanted.count = wanted.width * size.height * size.depth;
    const vgpu_grid grid = {.kernel = kernel_for(call->device, fills, by_words),
                            .request = {.grid = {(wanted.count + THREADS - 1) / THREADS, 1, 1},
                                        .block = {THREADS, 1, 1}},
                            .ancestry.is_transfer = true};
    return vgpu_queue_child(call, &grid, (const uint8_t *)&wanted, stream);
}

static const char PITCH_CAUSE[] = "The pitch and the width are both in bytes.";

static cudaError_t copy(const vgpu_kernel_call *call, box to, box from, struct cudaExtent size,
                        uint64_t direction, uint64_t stream) {
    static const vgpu_failure with_host = {cudaErrorInvalidMemcpyDirection, SEVERITY_ERROR,
                                           "Pass cudaMemcpyDeviceToDevice."};
    static const vgpu_failure narrow = {cudaErrorInvalidPitchValue, SEVERITY_ERROR, PITCH_CAUSE};
    if (direction != cudaMemcpyDeviceToDevice && direction != cudaMemcpyDefault)
        return vgpu_fail(call->device, &with_host, "a kernel can copy only within the device");
    if (size.width > to.pitch || size.width > from.pitch)
        return vgpu_fail(call->device, &narrow, "a row of %zu bytes is wider than a pitch",
                         size.width);
    return queue(call, (transfer){.to = to, .from = from}, size, false, stream);
}

static cudaError_t fill(const vgpu_kernel_call *call, box to, uint8_t byte, struct cudaExtent size,
                        uint64_t stream) {
    static const vgpu_failure narrow = {cudaErrorInvalidValue, SEVERITY_ERROR, PITCH_CAUSE};
    vgpu_device *device = call->device;
    if (size.width > to.pitch)
        return vgpu_fail(device, &narrow, "a row of %zu bytes is wider than the pitch", size.width);
    const vgpu_finding_key key = {FINDING_API,
                                  SEVERITY_WARNING,
                                  "For any value but 0, store it from a kernel of your own.",
                                  {device->call.place}};
    if (byte != 0)
        vgpu_add_finding(
            device->checks, &key, 1,
            "%s is called in a kernel with the value %d. With CUDA 13.0, a card stores "
            "zeros instead.",
            device->call.name, byte);
    return queue(call, (transfer){.to = to, .from.address = byte * 0x01010101ULL}, size, true,
                 stream);
}

// (to, from, size, direction, stream)
cudaError_t vgpu_copy_in_kernel(const vgpu_kernel_call *call) {
    const uint64_t size = vgpu_argument(call, 2);
    return copy(call, (box){vgpu_argument(call, 0), size, 0},
                (box){vgpu_argument(call, 1), size, 0}, (struct cudaExtent){size, 1, 1},
                vgpu_argument(call, 3), vgpu_argument(call, 4));
}

// (to, its pitch, from, its pitch, width, height, direction, stream)
cudaError_t vgpu_copy_2d_in_kernel(const vgpu_kernel_call *call) {
    return copy(call, (box){vgpu_argument(call, 0), vgpu_argument(call, 1), 0},
                (box){vgpu_argument(call, 2), vgpu_argument(call, 3), 0},
                (struct cudaExtent){vgpu_argument(call, 4), vgpu_argument(call, 5), 1},
                vgpu_argument(call, 6), vgpu_argument(call, 7));
}

static box box_at(struct cudaPitchedPtr memory, struct cudaPos position) {
    const uint64_t slice_pitch = memory.pitch * memory.ysize;
    return (box){(uintptr_t)memory.ptr + position.x + position.y * memory.pitch +
                     position.z * slice_pitch,
                 memory.pitch, slice_pitch};
}

// (parameters, stream)
cudaError_t vgpu_copy_3d_in_kernel(const vgpu_kernel_call *call) {
    static const vgpu_failure unusable = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Pass a cudaMemcpy3DParms that was zeroed first. A kernel cannot copy CUDA arrays."};
    struct cudaMemcpy3DParms given;
    const uint8_t *bytes =
        vgpu_bytes_at(call->warp, call->lane, vgpu_argument(call, 0), sizeof given);
    if (bytes)
        memcpy(&given, bytes, sizeof given);
    if (!bytes || given.srcArray || given.dstArray)
        return vgpu_fail(call->device, &unusable,
                         "its parameters do not name two pitched pointers");
    return copy(call, box_at(given.dstPtr, given.dstPos), box_at(given.srcPtr, given.srcPos),
                given.extent, given.kind, vgpu_argument(call, 1));
}

// (to, value, size, stream)
cudaError_t vgpu_fill_in_kernel(const vgpu_kernel_call *call) {
    const uint64_t size = vgpu_argument(call, 2);
    return fill(call, (box){vgpu_argument(call, 0), size, 0}, vgpu_argument(call, 1),
                (struct cudaExtent){size, 1, 1}, vgpu_argument(call, 3));
}

// (to, pitch, value, width, height, stream)
cudaError_t vgpu_fill_2d_in_kernel(const vgpu_kernel_call *call) {
    return fill(call, (box){vgpu_argument(call, 0), vgpu_argument(call, 1), 0},
                vgpu_argument(call, 2),
                (struct cudaExtent){vgpu_argument(call, 3), vgpu_argument(call, 4), 1},
                vgpu_argument(call, 5));
}

// (pitched pointer, value, extent, stream)
cudaError_t vgpu_fill_3d_in_kernel(const vgpu_kernel_call *call) {
    struct cudaPitchedPtr memory;
    struct cudaExtent size;
    vgpu_read_argument(call, 0, &memory, sizeof memory);
    vgpu_read_argument(call, 2, &size, sizeof size);
    return fill(call, box_at(memory, (struct cudaPos){0}), vgpu_argument(call, 1), size,
                vgpu_argument(call, 3));
}
