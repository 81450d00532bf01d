// Streams, events and cuBLAS handles as the program sees them: numbers that are never reused, so
// that a stale or uninitialised one is recognised.
#ifndef VGPU_RUNTIME_HANDLES_H
#define VGPU_RUNTIME_HANDLES_H

#include "runtime/core/call.h"

typedef struct {
    const char *noun;
    const char *leak_cure; // NULL if one that is left at exit goes unreported
} vgpu_handle_kind;

// Takes over `object`, which came from malloc.
void *vgpu_open_handle(const vgpu_handle_kind *kind, void *object);

// NULL, with a finding, when the handle is not a live one of that kind.
void *vgpu_find_handle(const vgpu_handle_kind *kind, const void *handle);

cudaError_t vgpu_close_handle(const vgpu_handle_kind *kind, const void *handle);
void vgpu_close_all_handles(void);
void vgpu_report_leaked_handles(void);

#endif
