// Reads the container in which nvcc embeds a program's device code.
#ifndef VGPU_RUNTIME_FATBIN_H
#define VGPU_RUNTIME_FATBIN_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *ptx; // NULL when there is none that a 7.5 device could run
    size_t ptx_length;
    int ptx_major;
    const char *why_no_ptx;
    const uint8_t *cubin; // machine code for sm_75, or NULL
} vgpu_fatbin;

vgpu_fatbin vgpu_read_fatbin(const void *container);

// The registers that ptxas gave each thread of the kernel; 0 when the cubin does not say.
int vgpu_count_registers(const uint8_t *cubin, const char *kernel);

#endif
