#include "runtime/core/host_arrays.h"

#include <malloc.h>
#include <stdatomic.h>

// glibc's allocator, under the names that it keeps for this purpose.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void __libc_free(void *ptr);

// Programs allocate their arrays early. A bound keeps the cost nil for those that allocate often.
enum { MOST_ARRAYS = 256 };

_Thread_local bool vgpu_in_runtime;

static vgpu_host_array arrays[MOST_ARRAYS];
static atomic_uint claimed;

static vgpu_host_array *claim(size_t size) {
    if (vgpu_in_runtime || size == 0 || size > PTRDIFF_MAX || claimed >= MOST_ARRAYS)
        return NULL;
    unsigned index = claimed++;
    return index < MOST_ARRAYS ? &arrays[index] : NULL;
}

static void *remember(vgpu_host_array *array, void *start, size_t size, void *caller) {
    array->size = size;
    array->caller = (uintptr_t)caller;
    array->start = (uintptr_t)start;
    return start;
}

static void forget(void *start) {
    if (malloc_usable_size(start) < VGPU_HOST_SLACK)
        return;
    for (unsigned i = 0; i < claimed && i < MOST_ARRAYS; i++)
        if (arrays[i].start == (uintptr_t)start)
            arrays[i].start = 0;
}

__attribute__((weak)) void *malloc(size_t size) {
    vgpu_host_array *array = claim(size);
    if (!array)
        return __libc_malloc(size);
    return remember(array, __libc_malloc(size + VGPU_HOST_SLACK), size,
                    __builtin_return_address(0));
}

__attribute__((weak)) void *calloc(size_t nmemb, size_t size) {
    size_t total;
    vgpu_host_array *array = __builtin_mul_overflow(nmemb, size, &total) ? NULL : claim(total);
    if (!array)
        return __libc_calloc(nmemb, size);
    return remember(array, __libc_calloc(total + VGPU_HOST_SLACK, 1), total,
                    __builtin_return_address(0));
}

__attribute__((weak)) void *realloc(void *ptr, size_t size) {
    forget(ptr);
    vgpu_host_array *array = claim(size);
    if (!array)
        return __libc_realloc(ptr, size);
    return remember(array, __libc_realloc(ptr, size + VGPU_HOST_SLACK), size,
                    __builtin_return_address(0));
}

__attribute__((weak)) void free(void *ptr) {
    forget(ptr);
    __libc_free(ptr);
}

const vgpu_host_array *vgpu_find_host_array(const void *pointer) {
    for (unsigned i = 0; i < claimed && i < MOST_ARRAYS; i++) {
        uintptr_t start = arrays[i].start;
        if (start && (uintptr_t)pointer - start < arrays[i].size + VGPU_HOST_SLACK)
            return &arrays[i];
    }
    return NULL;
}
