// The observers of one virtual GPU, and all that they remember.
#ifndef VGPU_CHECK_CHECKS_H
#define VGPU_CHECK_CHECKS_H

typedef struct vgpu_checks vgpu_checks;

vgpu_checks *vgpu_create_checks(void);
// For a worker that runs blocks of the current launch. It remembers next to nothing of earlier
// ones.
vgpu_checks *vgpu_create_workers_checks(const vgpu_checks *launchs_checks);
void vgpu_destroy_checks(vgpu_checks *checks); // after the GPU

#endif
