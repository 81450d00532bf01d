#ifndef VGPU_RUNTIME_HOST_PLACE_H
#define VGPU_RUNTIME_HOST_PLACE_H

#include "exec/place.h"

// The innermost line of the program's own source on this thread's stack. Frames in CUDA's headers,
// Thrust and the standard library are passed over. It needs the program to be compiled with -g.
vgpu_place vgpu_host_place(void);

#endif
