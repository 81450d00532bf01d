// The attributes of streams and launches that steer a card's caches and scheduling. They change no
// result, but a card refuses values that are out of range.
#ifndef VGPU_CLIENT_HINTS_H
#define VGPU_CLIENT_HINTS_H

#include "client/core/call.h"

enum { VGPU_LEAST_PRIORITY = 0, VGPU_GREATEST_PRIORITY = -5 };

int vgpu_nearest_priority(int priority);

// Passes any attribute that is no such hint.
cudaError_t vgpu_check_launch_hint(const cudaLaunchAttribute *attribute);

cudaError_t vgpu_get_stream_hint(cudaStream_t stream, int which, cudaLaunchAttributeValue *value);
cudaError_t vgpu_set_stream_hint(cudaStream_t stream, int which,
                                 const cudaLaunchAttributeValue *value);
cudaError_t vgpu_copy_stream_hints(cudaStream_t to, cudaStream_t from);

#endif
