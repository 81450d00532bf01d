// Catches a host that uses managed memory without waiting for the kernel that wrote it. A card
// would give it old values; here the kernel has already finished, and the mistake would not show.
#ifndef VGPU_RUNTIME_GUARDS_H
#define VGPU_RUNTIME_GUARDS_H

#include "check/operations.h"

// The running kernel writes this managed region.
void vgpu_want_guard(vgpu_region *region);

// Makes those regions fault for the host, until the next piece of work or the next wait.
void vgpu_raise_guards(const vgpu_clock *host);
void vgpu_lower_guards(void);

// The host has waited.
void vgpu_forget_guards(void);

#endif
