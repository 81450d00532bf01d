// The memory that the program has asked for, and not yet given back.
#ifndef VGPU_RUNTIME_ALLOCATIONS_H
#define VGPU_RUNTIME_ALLOCATIONS_H

#include "runtime/core/call.h"

typedef enum { BY_MALLOC, BY_HOST_ALLOC, BY_HOST_REGISTER } vgpu_origin;

typedef struct {
    vgpu_region *region;
    vgpu_origin origin;
    unsigned flags;
} vgpu_allocation;

// `kind` is DEVICE, MANAGED or PINNED. A size of 0 gives a null pointer.
cudaError_t vgpu_provide(void **pointer, vgpu_region_kind kind, size_t size, unsigned flags);
cudaError_t vgpu_register_host(void *bytes, size_t size, unsigned flags);

// The live allocation that the address is in, or NULL.
const vgpu_allocation *vgpu_find_allocation(const void *pointer);

// Fails unless the pointer is the start of a live allocation with that origin.
cudaError_t vgpu_take_back(void *pointer, vgpu_origin origin);

size_t vgpu_device_bytes_in_use(void);
void vgpu_take_back_everything(void);
void vgpu_report_leaked_memory(void);

#endif
