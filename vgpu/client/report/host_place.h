// From the addresses of host code to the lines of the program's source.
#ifndef VGPU_CLIENT_HOST_PLACE_H
#define VGPU_CLIENT_HOST_PLACE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#include "protocol/findings.h"

// The innermost line of the program's own source on this thread's stack. Frames in CUDA's headers,
// Thrust and the standard library are passed over. It needs the program to be compiled with -g.
vgpu_place vgpu_host_place(void);

// The same for one address; it has no file unless the code there is the program's own.
vgpu_place vgpu_place_of_code(uintptr_t address);

// Finds the executable or shared library that is loaded at the address. The executable's name is
// empty.
bool vgpu_find_loaded_object(uintptr_t address, struct dl_phdr_info *found);

// A library has been unloaded, and other code may come to have its addresses.
void vgpu_forget_code_addresses(void);

#endif
