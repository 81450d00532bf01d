// What a pointer from the program points into, and how to say so.
#ifndef VGPU_RUNTIME_POINTERS_H
#define VGPU_RUNTIME_POINTERS_H

#include "check/findings.h"

// The region that the address is in or just beside, freed or not; NULL for ordinary host memory.
vgpu_region *vgpu_region_of(const void *pointer);

// The live region that the address is in, or NULL.
vgpu_region *vgpu_live_region_of(const void *pointer);

// Such as "is a null pointer" or "points 8 bytes into `a` (400 bytes, allocated at line 9)".
vgpu_phrase vgpu_describe_pointer(const void *pointer);

// For bytes that begin in or beside a live region but do not fit in it.
vgpu_phrase vgpu_describe_overrun(const vgpu_region *region, const void *start, uint64_t size);

// Adds a finding if the bytes leave an array of the program's. Returns how many are safe to touch.
size_t vgpu_check_host_array(const void *start, size_t size, bool writes);

#endif
