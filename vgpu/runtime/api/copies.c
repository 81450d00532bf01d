// The many spellings of a copy and of a fill.
#include "runtime/core/limits.h"
#include "runtime/core/pointers.h"
#include "runtime/core/transfer.h"

typedef enum cudaMemcpyKind direction;

// When the work runs: on a stream, or with the default stream's blocking rules.
typedef struct {
    bool asynchronous;
    cudaStream_t stream;
} timing;

// Defines a call and its Async twin, which takes a stream as well, over one function.
#define BOTH_FORMS(name, function, parameters, arguments)                                          \
    cudaError_t name parameters {                                                                  \
        DEVICE_CALL();                                                                             \
        return function(UNPACK arguments, (timing){false, NULL});                                  \
    }                                                                                              \
    cudaError_t name##Async(UNPACK parameters, cudaStream_t stream) {                              \
        DEVICE_CALL();                                                                             \
        return function(UNPACK arguments, (timing){true, stream});                                 \
    }                                                                                              \
    ALSO_NAMED(name, ptds);                                                                        \
    ALSO_NAMED(name##Async, ptsz)

static cudaError_t copy_box(vgpu_box to, vgpu_box from, struct cudaExtent extent, direction way,
                            timing when) {
    return vgpu_copy(&(vgpu_transfer){to, from, extent, way, when.asynchronous, when.stream});
}

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height, direction way, timing when) {
    return copy_box((vgpu_box){to, to_pitch, height}, (vgpu_box){from, from_pitch, height},
                    (struct cudaExtent){width, height, 1}, way, when);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, direction way, timing when) {
    return copy_rows(to, size, from, size, size, 1, way, when);
}

static vgpu_box box_at(struct cudaPitchedPtr whole, struct cudaPos corner) {
    size_t offset = (corner.z * whole.ysize + corner.y) * whole.pitch + corner.x;
    return (vgpu_box){(const void *)((uintptr_t)whole.ptr + offset), whole.pitch, whole.ysize};
}

static cudaError_t copy_3d(const struct cudaMemcpy3DParms *copy, timing when) {
    REQUIRE(copy != NULL && copy->srcArray == NULL && copy->dstArray == NULL);
    return copy_box(box_at(copy->dstPtr, copy->dstPos), box_at(copy->srcPtr, copy->srcPos),
                    copy->extent, copy->kind, when);
}

static cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device,
                             size_t size, timing when) {
    TRY(vgpu_check_device(to_device));
    TRY(vgpu_check_device(from_device));
    return copy_bytes(to, from, size, cudaMemcpyDeviceToDevice, when);
}

static cudaError_t locate(const void *symbol, size_t offset, size_t size, void **address) {
    static const vgpu_failure too_long = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Nothing was copied. The size and the offset are in bytes, and must fit the variable as "
        "it is declared."};
    vgpu_region *variable;
    TRY(vgpu_find_symbol(symbol, &variable));
    *address = (void *)(variable->address + offset);
    if (!vgpu_region_holds(variable, variable->address + offset, size))
        return vgpu_fail(&too_long, "the copy %s",
                         vgpu_describe_overrun(variable, *address, size).text);
    return cudaSuccess;
}

static cudaError_t check_symbol_direction(direction way, direction usual) {
    static const vgpu_failure backwards = {
        cudaErrorInvalidMemcpyDirection, SEVERITY_ERROR,
        "Leave the direction out: the call's name already gives it."};
    if (way != usual && way != cudaMemcpyDeviceToDevice && way != cudaMemcpyDefault)
        return vgpu_fail(&backwards, "the direction puts the variable on the host");
    return cudaSuccess;
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  direction way, timing when) {
    void *to;
    TRY(locate(symbol, offset, size, &to));
    TRY(check_symbol_direction(way, cudaMemcpyHostToDevice));
    return copy_bytes(to, from, size, way, when);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                    direction way, timing when) {
    void *from;
    TRY(locate(symbol, offset, size, &from));
    TRY(check_symbol_direction(way, cudaMemcpyDeviceToHost));
    return copy_bytes(to, from, size, way, when);
}

static cudaError_t fill_3d(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                           timing when) {
    vgpu_transfer fill = {.to = {to.ptr, to.pitch, to.ysize},
                          .extent = extent,
                          .asynchronous = when.asynchronous,
                          .stream = when.stream};
    return vgpu_fill(&fill, byte);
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
           (to, from, size, way));
BOTH_FORMS(cudaMemcpy2D, copy_rows,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, direction way),
           (to, to_pitch, from, from_pitch, width, height, way));
BOTH_FORMS(cudaMemcpy3D, copy_3d, (const struct cudaMemcpy3DParms *copy), (copy));
BOTH_FORMS(cudaMemcpyPeer, copy_peer,
           (void *to, int to_device, const void *from, int from_device, size_t size),
           (to, to_device, from, from_device, size));
BOTH_FORMS(cudaMemcpyToSymbol, copy_to_symbol,
           (const void *symbol, const void *from, size_t size, size_t offset, direction way),
           (symbol, from, size, offset, way));
BOTH_FORMS(cudaMemcpyFromSymbol, copy_from_symbol,
           (void *to, const void *symbol, size_t size, size_t offset, direction way),
           (to, symbol, size, offset, way));
BOTH_FORMS(cudaMemset, fill_bytes, (void *to, int byte, size_t size), (to, byte, size));
BOTH_FORMS(cudaMemset2D, fill_rows, (void *to, size_t pitch, int byte, size_t width, size_t height),
           (to, pitch, byte, width, height));
BOTH_FORMS(cudaMemset3D, fill_3d, (struct cudaPitchedPtr to, int byte, struct cudaExtent extent),
           (to, byte, extent));

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    DEVICE_CALL();
    REQUIRE(address != NULL);
    return locate(symbol, 0, 0, address);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    DEVICE_CALL();
    REQUIRE(size != NULL);
    vgpu_region *variable;
    TRY(vgpu_find_symbol(symbol, &variable));
    *size = variable->size;
    return cudaSuccess;
}
