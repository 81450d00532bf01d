// What wb asks of a device beyond running the program. The program can neither see nor change it.
// All zeros asks for nothing.
#ifndef VGPU_DEVICE_OPTIONS_H
#define VGPU_DEVICE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/profile.h"

// Read-backs are grouped by their line and kernel (device/lineage/lineage.h). Groups past this many
// join the last.
enum { VGPU_READ_BACK_GROUPS = 16 };

typedef struct {
    // NULL and 0 leave these choices to the program.
    const vgpu_profile *profile;
    uint32_t gpus;

    uint32_t threads; // for blocks; 0 means 1
    // NULL, or how many jobs of wb's share those threads' cores at the moment.
    const _Atomic uint32_t *sharers;

    bool has_junk;
    uint8_t junk; // fills device and shared memory that nothing has written

    bool traces_lineage;
    // For each group, how many of its first read-backs give the host other values,
    uint32_t disturbed[VGPU_READ_BACK_GROUPS];
    // and how many are known to play no part in the answer.
    uint32_t ignored[VGPU_READ_BACK_GROUPS];

    const char *watch; // a question for check/watch/watch.h, or NULL
} vgpu_options;

#endif
