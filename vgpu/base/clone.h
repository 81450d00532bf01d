#ifndef VGPU_BASE_CLONE_H
#define VGPU_BASE_CLONE_H

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

static inline void *vgpu_clone(const void *bytes, size_t size) {
    return memcpy(vgpu_needed(malloc(size)), bytes, size);
}

// A structure on the heap, from its initialisers.
#define NEW(type, ...) ((type *)vgpu_clone(&(type){__VA_ARGS__}, sizeof(type)))

#endif
