// A virtual GPU with no host, for tests that write their own PTX.
#ifndef TESTS_RACES_RIG_H
#define TESTS_RACES_RIG_H

#include "check/findings.h"
#include "check/operations.h"
#include "exec/launch.h"

typedef struct {
    vgpu_checks *checks;
    vgpu_gpu *gpu;
    vgpu_module *module;
    vgpu_region *memory; // zeros, all of them written
    vgpu_clock streams[3];
} rig;

typedef struct {
    vgpu_operation_handle operation;
    vgpu_launch *launch;
} open_launch;

// `body` follows the module's header. Its kernels take one parameter, the address of `memory`.
rig open_rig(const char *body, uint64_t memory_bytes);
void close_rig(rig *r);

// The launch is left paused, as it is after each run.
open_launch start_launch(rig *r, const char *kernel, uint32_t blocks, uint32_t threads, int stream);
vgpu_outcome run_launch(rig *r, open_launch launch);
void end_launch(rig *r, open_launch launch);

// Runs the kernel called "k", and returns whether it finished.
bool run_to_the_end(rig *r, uint32_t blocks, uint32_t threads);

// A bit for each of the lines 1 to 63 that a race names.
uint64_t racing_lines(const rig *r);

// The same numbers on every machine.
uint32_t random_below(uint64_t *state, uint32_t bound);

#endif
