#ifndef VGPU_BASE_CORES_H
#define VGPU_BASE_CORES_H

#include <stdint.h>

// How many cores this process may keep busy: those of its affinity mask, or fewer if the CPU quota
// of its control group, as a container has, is smaller.
uint32_t vgpu_usable_cores(void);

enum { VGPU_MOST_THREADS = 64 };

// How many threads a device runs blocks on: WB_VGPU_THREADS, or else one for each usable core.
uint32_t vgpu_wanted_threads(void);

// The least quota of a control group and its ancestors, in cores rounded up, or UINT32_MAX. `root`
// is where the groups are mounted, and `group` is a path in it.
uint32_t vgpu_cores_of_group(const char *root, const char *group);

#endif
