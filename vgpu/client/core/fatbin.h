// Reads the container in which nvcc embeds a program's device code.
#ifndef VGPU_CLIENT_FATBIN_H
#define VGPU_CLIENT_FATBIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *ptx; // a string, or NULL when there is none that the card could run
    size_t ptx_length;
    char why_no_ptx[96]; // empty if none is missing
    char *cubin;         // machine code that the card could run, or NULL
    size_t cubin_size;
} vgpu_fatbin;

// Whether the container and each of its entries lie within `size` bytes. The functions below take
// that for granted.
bool vgpu_is_whole_fatbin(const void *container, size_t size);

// Of all the PTX and machine code in it: 86 for compute capability 8.6.
int vgpu_newest_architecture(const void *container);

// `capability` is the card's, numbered in the same way.
vgpu_fatbin vgpu_read_fatbin(const void *container, unsigned capability);
// After a device link (-rdc=true), `container` has only machine code, and each unit's PTX is in
// one of the `parts`, which end with NULL. `ptx` gets all that there is, one unit after another.
vgpu_fatbin vgpu_read_linked_fatbin(const void *container, const void *const *parts,
                                    unsigned capability);
void vgpu_free_fatbin(vgpu_fatbin *fatbin);

// The registers that ptxas gave each thread of the kernel; 0 when the cubin does not say.
unsigned vgpu_count_registers(const vgpu_fatbin *fatbin, const char *kernel);

#endif
