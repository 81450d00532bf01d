#ifndef VGPU_CHECK_BARRIERS_H
#define VGPU_CHECK_BARRIERS_H

#include "exec/events.h"

// Finds threads that wait at different __syncthreads() calls.
void vgpu_check_barrier(const vgpu_block *block, uint32_t waiting);

#endif
