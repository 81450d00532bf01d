// Copies to and from CUDA arrays, apart from cudaMemcpy3D.
#include <sys/param.h>

#include "client/api/ordered/ordered.h"
#include "client/core/arrays.h"
#include "client/core/transfer.h"

typedef enum cudaMemcpyKind direction;

// A place in an array, or other memory.
typedef struct {
    bool is_array;
    const void *start;
    size_t x, y, pitch;
} copy_end;

static copy_end in_array(cudaArray_const_t array, size_t x, size_t y) {
    return (copy_end){.is_array = true, .start = array, .x = x, .y = y};
}

static copy_end in_memory(const void *start, size_t pitch) {
    return (copy_end){.start = start, .pitch = pitch};
}

static cudaError_t box_of(copy_end end, vgpu_box_size size, const char *role, vgpu_box *box) {
    *box = (vgpu_box){(uintptr_t)end.start, end.pitch, size.height};
    if (!end.is_array)
        return cudaSuccess;
    return vgpu_box_in_array(end.start, (struct cudaPos){end.x, end.y, 0}, size, role, box);
}

static cudaError_t copy_rows(copy_end to, copy_end from, size_t width, size_t height, direction way,
                             timing when) {
    vgpu_copy_arguments copy = {
        .size = {width, height, 1}, .direction = way, .asynchronous = when.asynchronous};
    TRY(vgpu_check_array_direction(to.is_array, from.is_array, way,
                                   cudaErrorInvalidMemcpyDirection));
    TRY(box_of(to, copy.size, "destination", &copy.to));
    TRY(box_of(from, copy.size, "source", &copy.from));
    return vgpu_copy(&copy, when.stream);
}

// 0 for memory that has no rows.
static cudaError_t row_bytes_of(copy_end end, size_t *bytes) {
    const vgpu_array *array;
    *bytes = 0;
    if (!end.is_array)
        return cudaSuccess;
    TRY(vgpu_find_array(end.start, false, &array));
    *bytes = (size_t)array->image.size[0] * vgpu_texel_bytes(array->image.format);
    REQUIRE(end.x < *bytes);
    return cudaSuccess;
}

static void advance(copy_end *end, size_t row_bytes, size_t count) {
    if (row_bytes == 0) {
        end->start = (const char *)end->start + count;
        return;
    }
    end->y += (end->x + count) / row_bytes;
    end->x = (end->x + count) % row_bytes;
}

// The older calls take a count of bytes, which runs on from the end of a row into the next.
static cudaError_t copy_run(copy_end to, copy_end from, size_t count, direction way, timing when) {
    size_t to_row, from_row;
    TRY(row_bytes_of(to, &to_row));
    TRY(row_bytes_of(from, &from_row));
    while (count > 0) {
        const size_t width =
            MIN(to.is_array ? to_row - to.x : count, from.is_array ? from_row - from.x : count);
        const bool are_whole_rows = width == (to_row ?: width) && width == (from_row ?: width);
        const size_t height = are_whole_rows ? MAX(count / width, 1) : 1;
        to.pitch = from.pitch = MIN(width, count);
        TRY(copy_rows(to, from, to.pitch, height, way, when));
        advance(&to, to_row, to.pitch * height);
        advance(&from, from_row, to.pitch * height);
        count -= to.pitch * height;
    }
    return cudaSuccess;
}

BOTH_FORMS(cudaMemcpy2DToArray, copy_rows,
           (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
            size_t height, direction way),
           (in_array(to, x, y), in_memory(from, pitch), width, height, way))
BOTH_FORMS(cudaMemcpy2DFromArray, copy_rows,
           (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
            size_t height, direction way),
           (in_memory(to, pitch), in_array(from, x, y), width, height, way))
BOTH_FORMS(cudaMemcpyToArray, copy_run,
           (cudaArray_t to, size_t x, size_t y, const void *from, size_t count, direction way),
           (in_array(to, x, y), in_memory(from, 0), count, way))
BOTH_FORMS(cudaMemcpyFromArray, copy_run,
           (void *to, cudaArray_const_t from, size_t x, size_t y, size_t count, direction way),
           (in_memory(to, 0), in_array(from, x, y), count, way))

cudaError_t PTDS(cudaMemcpy2DArrayToArray)(cudaArray_t to, size_t to_x, size_t to_y,
                                           cudaArray_const_t from, size_t from_x, size_t from_y,
                                           size_t width, size_t height, direction way) {
    DEVICE_CALL();
    return copy_rows(in_array(to, to_x, to_y), in_array(from, from_x, from_y), width, height, way,
                     (timing){false, DEFAULT_STREAM});
}

cudaError_t PTDS(cudaMemcpyArrayToArray)(cudaArray_t to, size_t to_x, size_t to_y,
                                         cudaArray_const_t from, size_t from_x, size_t from_y,
                                         size_t count, direction way) {
    DEVICE_CALL();
    return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), count, way,
                    (timing){false, DEFAULT_STREAM});
}
