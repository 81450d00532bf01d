// The program's source: the copy that wb links into it, or else its files.
#ifndef VGPU_CLIENT_SOURCE_H
#define VGPU_CLIENT_SOURCE_H

#include <stdint.h>

#include "protocol/findings.h"

// The copy, in the form of base/sources.h, and its size; NULL and 0 if there is none.
const char *vgpu_linked_sources(uint32_t *size);

// The name that the author knows, for a path that the compiler recorded.
const char *vgpu_source_name(const char *path);

// The line without its indentation or ending, for the caller to free; or NULL.
char *vgpu_read_source_line(vgpu_place place);

// "a" for a line such as `cudaMalloc((void **)&a, size)`, and never freed; NULL when in doubt.
const char *vgpu_allocated_name(vgpu_place place);

#endif
