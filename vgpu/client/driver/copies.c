// The driver's copies and fills.
#include "client/driver/copies.h"

#include "client/core/arrays.h"
#include "client/core/transfer.h"

// Defines a call and its Async twin over one function, whose last two parameters say when.
#define BOTH_CALLS(name, async_name, function, parameters, arguments)                              \
    ORDERED_CALL(name, _ptds, parameters, function(UNPACK arguments, false, default_stream))       \
    ORDERED_CALL(async_name, _ptsz, (UNPACK parameters, cudaStream_t stream),                      \
                 function(UNPACK arguments, true, OR_DEFAULT(stream)))

// One end of a copy, as all three kinds of descriptor have it.
typedef struct {
    CUmemorytype type;
    const void *host;
    uint64_t device;
    const void *array;
    struct cudaPos corner;
    size_t pitch, rows; // 0 for those of the copy itself
} copy_end;

#define END_OF(copy, end, z, rows)                                                                 \
    ((copy_end){(copy)->end##MemoryType,                                                           \
                (copy)->end##Host,                                                                 \
                (copy)->end##Device,                                                               \
                (copy)->end##Array,                                                                \
                {(copy)->end##XInBytes, (copy)->end##Y, z},                                        \
                (copy)->end##Pitch,                                                                \
                rows})

static copy_end on_host(const void *start) {
    return (copy_end){CU_MEMORYTYPE_HOST, .host = start};
}

static copy_end on_device(uint64_t start) {
    return (copy_end){CU_MEMORYTYPE_DEVICE, .device = start};
}

static copy_end anywhere(uint64_t start) {
    return (copy_end){CU_MEMORYTYPE_UNIFIED, .device = start};
}

static copy_end in_array(const void *array, size_t offset) {
    return (copy_end){CU_MEMORYTYPE_ARRAY, .array = array, .corner.x = offset};
}

static cudaError_t box_of(copy_end end, vgpu_box_size size, const char *role, vgpu_box *box) {
    static const vgpu_failure no_type = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                         "Set both srcMemoryType and dstMemoryType."};
    static const vgpu_failure narrow = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "A pitch is the distance from one row to the next. It, x and the width are all in bytes."};
    if (end.type < CU_MEMORYTYPE_HOST || end.type > CU_MEMORYTYPE_UNIFIED)
        return vgpu_fail(&no_type, "the %s's memory type is %d", role, end.type);
    if (end.type == CU_MEMORYTYPE_ARRAY)
        return vgpu_box_in_array(end.array, end.corner, size, role, box);
    *box = (vgpu_box){end.type == CU_MEMORYTYPE_HOST ? (uintptr_t)end.host : end.device,
                      end.pitch ?: size.width, end.rows ?: size.height};
    if (size.height * size.depth > 1 && end.corner.x + size.width > box->pitch)
        return vgpu_fail(&narrow, "the %s's rows end at byte %zu, past its pitch of %zu", role,
                         end.corner.x + size.width, box->pitch);
    box->start += (end.corner.z * box->rows + end.corner.y) * box->pitch + end.corner.x;
    if (size.height * size.depth == 1)
        box->pitch = size.width;
    return cudaSuccess;
}

static enum cudaMemcpyKind direction_of(CUmemorytype to, CUmemorytype from) {
    if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED)
        return cudaMemcpyDefault;
    if (to == CU_MEMORYTYPE_HOST)
        return from == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyDeviceToHost;
    return from == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToDevice;
}

static cudaError_t copy_box(copy_end to, copy_end from, vgpu_box_size size, bool asynchronous,
                            cudaStream_t stream) {
    vgpu_copy_arguments copy = {
        .size = size, .direction = direction_of(to.type, from.type), .asynchronous = asynchronous};
    TRY(box_of(to, size, "destination", &copy.to));
    TRY(box_of(from, size, "source", &copy.from));
    return vgpu_copy(&copy, stream);
}

static cudaError_t copy_bytes(copy_end to, copy_end from, size_t size, bool asynchronous,
                              cudaStream_t stream) {
    return copy_box(to, from, (vgpu_box_size){size, 1, 1}, asynchronous, stream);
}

static cudaError_t copy_2d(const CUDA_MEMCPY2D *copy, bool asynchronous, cudaStream_t stream) {
    REQUIRE(copy != NULL);
    return copy_box(END_OF(copy, dst, 0, 0), END_OF(copy, src, 0, 0),
                    (vgpu_box_size){copy->WidthInBytes, copy->Height, 1}, asynchronous, stream);
}

// A CUDA_MEMCPY3D_PEER is laid out alike, with its contexts in the reserved members.
static cudaError_t copy_3d(const CUDA_MEMCPY3D *copy, bool asynchronous, cudaStream_t stream) {
    REQUIRE(copy != NULL);
    return copy_box(END_OF(copy, dst, copy->dstZ, copy->dstHeight),
                    END_OF(copy, src, copy->srcZ, copy->srcHeight),
                    (vgpu_box_size){copy->WidthInBytes, copy->Height, copy->Depth}, asynchronous,
                    stream);
}

cudaError_t vgpu_translate_copy(const CUDA_MEMCPY3D *copy, struct cudaMemcpy3DParms *translated) {
    REQUIRE(copy != NULL);
    const vgpu_box_size size = {copy->WidthInBytes, copy->Height, copy->Depth};
    vgpu_box to, from;
    TRY(box_of(END_OF(copy, dst, copy->dstZ, copy->dstHeight), size, "destination", &to));
    TRY(box_of(END_OF(copy, src, copy->srcZ, copy->srcHeight), size, "source", &from));
    *translated = (struct cudaMemcpy3DParms){
        .srcPtr = {(void *)from.start, from.pitch, size.width, from.rows},
        .dstPtr = {(void *)to.start, to.pitch, size.width, to.rows},
        .extent = {size.width, size.height, size.depth},
        .kind = direction_of(copy->dstMemoryType, copy->srcMemoryType)};
    return cudaSuccess;
}

static cudaError_t copy_between(uint64_t to, const void *to_context, uint64_t from,
                                const void *from_context, size_t size, bool asynchronous,
                                cudaStream_t stream) {
    REQUIRE(vgpu_is_context(to_context) && vgpu_is_context(from_context));
    return copy_bytes(on_device(to), on_device(from), size, asynchronous, stream);
}

BOTH_CALLS(cuMemcpy, cuMemcpyAsync, copy_bytes, (uint64_t to, uint64_t from, size_t size),
           (anywhere(to), anywhere(from), size))
BOTH_CALLS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, copy_bytes,
           (uint64_t to, const void *from, size_t size), (on_device(to), on_host(from), size))
BOTH_CALLS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, copy_bytes,
           (void *to, uint64_t from, size_t size), (on_host(to), on_device(from), size))
BOTH_CALLS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, copy_bytes,
           (uint64_t to, uint64_t from, size_t size), (on_device(to), on_device(from), size))
BOTH_CALLS(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, copy_bytes,
           (CUarray to, size_t offset, const void *from, size_t size),
           (in_array(to, offset), on_host(from), size))
BOTH_CALLS(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, copy_bytes,
           (void *to, CUarray from, size_t offset, size_t size),
           (on_host(to), in_array(from, offset), size))
BOTH_CALLS(cuMemcpyPeer, cuMemcpyPeerAsync, copy_between,
           (uint64_t to, CUcontext to_context, uint64_t from, CUcontext from_context, size_t size),
           (to, to_context, from, from_context, size))
BOTH_CALLS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, copy_2d, (const CUDA_MEMCPY2D *copy), (copy))
BOTH_CALLS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, copy_3d, (const CUDA_MEMCPY3D *copy), (copy))
BOTH_CALLS(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, copy_3d, (const CUDA_MEMCPY3D *copy), (copy))
ORDERED_CALL(cuMemcpy2DUnaligned_v2, _ptds, (const CUDA_MEMCPY2D *copy),
             copy_2d(copy, false, default_stream))
ORDERED_CALL(cuMemcpyDtoA_v2, _ptds, (CUarray to, size_t offset, uint64_t from, size_t size),
             copy_bytes(in_array(to, offset), on_device(from), size, false, default_stream))
ORDERED_CALL(cuMemcpyAtoD_v2, _ptds, (uint64_t to, CUarray from, size_t offset, size_t size),
             copy_bytes(on_device(to), in_array(from, offset), size, false, default_stream))
ORDERED_CALL(cuMemcpyAtoA_v2, _ptds,
             (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size),
             copy_bytes(in_array(to, to_offset), in_array(from, from_offset), size, false,
                        default_stream))

// `width` is in elements.
static cudaError_t fill_rows(uint64_t to, size_t pitch, uint32_t value, size_t element_size,
                             size_t width, size_t height, bool asynchronous, cudaStream_t stream) {
    REQUIRE(to % element_size == 0 && (height <= 1 || pitch % element_size == 0));
    REQUIRE(width <= SIZE_MAX / element_size);
    const vgpu_box_size size = {width * element_size, height, 1};
    const vgpu_copy_arguments fill = {.to = {to, height > 1 ? pitch : size.width, height},
                                      .size = size,
                                      .asynchronous = asynchronous,
                                      .byte = (int32_t)value,
                                      .element_size = element_size};
    return vgpu_fill(&fill, stream);
}

#define FILLS(bits)                                                                                \
    BOTH_CALLS(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, fill_rows,                            \
               (uint64_t to, uint##bits##_t value, size_t count),                                  \
               (to, 0, value, sizeof value, count, 1))                                             \
    BOTH_CALLS(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async, fill_rows,                        \
               (uint64_t to, size_t pitch, uint##bits##_t value, size_t width, size_t height),     \
               (to, pitch, value, sizeof value, width, height))
FILLS(8)
FILLS(16)
FILLS(32)
