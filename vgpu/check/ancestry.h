// The clocks that order the launches of a family (device/nested/family.h).
#ifndef VGPU_CHECK_ANCESTRY_H
#define VGPU_CHECK_ANCESTRY_H

#include "check/vector_clock.h"
#include "exec/warp.h"

// Adds what precedes a child's launch in the thread that makes it.
void vgpu_add_launching_thread(vgpu_vector_clock **clock, const vgpu_warp *warp, uint32_t lane);

// Adds all that the launch which began at that time did.
void vgpu_add_whole_launch(vgpu_vector_clock **clock, uint32_t began);

#endif
