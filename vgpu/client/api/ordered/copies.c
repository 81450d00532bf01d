// The many spellings of a copy and of a fill.
#include "client/api/ordered/ordered.h"
#include "client/core/arrays.h"
#include "client/core/registry.h"
#include "client/core/transfer.h"

typedef enum cudaMemcpyKind direction;

static vgpu_box_size size_of(struct cudaExtent extent) {
    return (vgpu_box_size){extent.width, extent.height, extent.depth};
}

static cudaError_t copy_box(vgpu_box to, vgpu_box from, vgpu_box_size size, direction way,
                            timing when) {
    vgpu_copy_arguments copy = {to, from, size, way, .asynchronous = when.asynchronous};
    return vgpu_copy(&copy, when.stream);
}

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height, direction way, timing when) {
    return copy_box((vgpu_box){(uintptr_t)to, to_pitch, height},
                    (vgpu_box){(uintptr_t)from, from_pitch, height},
                    (vgpu_box_size){width, height, 1}, way, when);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, direction way, timing when) {
    return copy_rows(to, size, from, size, size, 1, way, when);
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *asked, timing when) {
    vgpu_copy_arguments copy;
    TRY(vgpu_plan_3d_copy(asked, &copy));
    copy.asynchronous = when.asynchronous;
    return vgpu_copy(&copy, when.stream);
}

static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device,
                             size_t size, timing when) {
    TRY(vgpu_check_device(to_device));
    TRY(vgpu_check_device(from_device));
    return copy_bytes(to, from, size, cudaMemcpyDeviceToDevice, when);
}

static cudaError_t copy_3d_peer(const struct cudaMemcpy3DPeerParms *copy, timing when) {
    REQUIRE(copy != NULL);
    TRY(vgpu_check_device(copy->dstDevice));
    TRY(vgpu_check_device(copy->srcDevice));
    const struct cudaMemcpy3DParms plain = {.srcArray = copy->srcArray,
                                            .srcPos = copy->srcPos,
                                            .srcPtr = copy->srcPtr,
                                            .dstArray = copy->dstArray,
                                            .dstPos = copy->dstPos,
                                            .dstPtr = copy->dstPtr,
                                            .extent = copy->extent,
                                            .kind = cudaMemcpyDeviceToDevice};
    return copy_3d(&plain, when);
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  direction way, timing when) {
    vgpu_range to;
    TRY(vgpu_locate_symbol(symbol, (vgpu_range){offset, size}, &to));
    TRY(vgpu_check_symbol_direction(way, cudaMemcpyHostToDevice));
    return copy_bytes((void *)to.address, from, size, way, when);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                    direction way, timing when) {
    vgpu_range from;
    TRY(vgpu_locate_symbol(symbol, (vgpu_range){offset, size}, &from));
    TRY(vgpu_check_symbol_direction(way, cudaMemcpyDeviceToHost));
    return copy_bytes(to, (void *)from.address, size, way, when);
}

static cudaError_t fill_3d(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                           timing when) {
    vgpu_copy_arguments fill = {.to = {(uintptr_t)to.ptr, to.pitch, to.ysize},
                                .size = size_of(extent),
                                .asynchronous = when.asynchronous,
                                .byte = byte};
    return vgpu_fill(&fill, when.stream);
}

static cudaError_t fill_rows(void *to, size_t pitch, int byte, size_t width, size_t height,
                             timing when) {
    return fill_3d((struct cudaPitchedPtr){to, pitch, width, height}, byte,
                   (struct cudaExtent){width, height, 1}, when);
}

static cudaError_t fill_bytes(void *to, int byte, size_t size, timing when) {
    return fill_rows(to, size, byte, size, 1, when);
}

BOTH_FORMS(cudaMemcpy, copy_bytes, (void *to, const void *from, size_t size, direction way),
           (to, from, size, way))
BOTH_FORMS(cudaMemcpy2D, copy_rows,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, direction way),
           (to, to_pitch, from, from_pitch, width, height, way))
BOTH_FORMS(cudaMemcpy3D, copy_3d, (const struct cudaMemcpy3DParms *copy), (copy))
BOTH_FORMS(cudaMemcpyPeer, copy_peer,
           (void *to, int to_device, const void *from, int from_device, size_t size),
           (to, to_device, from, from_device, size))
BOTH_FORMS(cudaMemcpy3DPeer, copy_3d_peer, (const struct cudaMemcpy3DPeerParms *copy), (copy))
BOTH_FORMS(cudaMemcpyToSymbol, copy_to_symbol,
           (const void *symbol, const void *from, size_t size, size_t offset, direction way),
           (symbol, from, size, offset, way))
BOTH_FORMS(cudaMemcpyFromSymbol, copy_from_symbol,
           (void *to, const void *symbol, size_t size, size_t offset, direction way),
           (to, symbol, size, offset, way))
BOTH_FORMS(cudaMemset, fill_bytes, (void *to, int byte, size_t size), (to, byte, size))
BOTH_FORMS(cudaMemset2D, fill_rows, (void *to, size_t pitch, int byte, size_t width, size_t height),
           (to, pitch, byte, width, height))
BOTH_FORMS(cudaMemset3D, fill_3d, (struct cudaPitchedPtr to, int byte, struct cudaExtent extent),
           (to, byte, extent))
