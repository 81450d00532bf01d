// The program's own arrays from malloc and new. Stream labs often copy whole segments past the end
// of one and get away with it on a card; here the heap next door holds the virtual GPU itself. So
// malloc is interposed, and gives the first arrays slack that such a copy can land in.
#ifndef VGPU_RUNTIME_HOST_ARRAYS_H
#define VGPU_RUNTIME_HOST_ARRAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VGPU_HOST_SLACK = 64 * 1024 };

typedef struct {
    _Atomic uintptr_t start; // 0 once freed
    size_t size;
    uintptr_t caller; // where malloc returned to
} vgpu_host_array;

// Set while this thread allocates for the virtual GPU, and not for the program.
extern _Thread_local bool vgpu_in_runtime;

// The array that the address is in, or in the slack of; NULL when none is known.
const vgpu_host_array *vgpu_find_host_array(const void *pointer);

#endif
