// A cubin is machine code, which the virtual GPU cannot run. It is also an ELF file, so one that wb
// has a hand in making gets one more section, with the PTX that it was made from. A real driver
// ignores that section.
#ifndef VGPU_CLIENT_FORWARD_CUBIN_H
#define VGPU_CLIENT_FORWARD_CUBIN_H

#include <stddef.h>

#define VGPU_PTX_SECTION ".wb.ptx"

typedef struct {
    char *bytes; // from malloc
    size_t size;
} vgpu_bytes;

// A copy with the section. The cubin comes straight from NVIDIA's compiler, and is trusted.
vgpu_bytes vgpu_cubin_with_ptx(vgpu_bytes cubin, const char *ptx);

#endif
