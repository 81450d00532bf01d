// Threads that sleep until they are invited to help with a job.
#ifndef VGPU_BATCH_CREW_H
#define VGPU_BATCH_CREW_H

#include <stdint.h>

typedef struct vgpu_crew vgpu_crew;

// Helpers are numbered from 1.
typedef void vgpu_crew_job(void *context, uint32_t helper);

vgpu_crew *vgpu_create_crew(uint32_t helpers, void *context);
void vgpu_destroy_crew(vgpu_crew *crew);

// Up to so many helpers each run the job once. There may be fewer, if the system has no more
// threads to give. A second invitation does nothing until the first has been ended.
void vgpu_invite_crew(vgpu_crew *crew, uint32_t helpers, vgpu_crew_job *job);

// Waits for those that have begun, and keeps the others from beginning.
void vgpu_end_invitation(vgpu_crew *crew);

#endif
