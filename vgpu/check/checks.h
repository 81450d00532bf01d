// The observers of one virtual GPU, and all that they remember.
#ifndef VGPU_CHECK_CHECKS_H
#define VGPU_CHECK_CHECKS_H

typedef struct vgpu_checks vgpu_checks;

vgpu_checks *vgpu_create_checks(void);
void vgpu_destroy_checks(vgpu_checks *checks); // after the GPU

#endif
