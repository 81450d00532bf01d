// What the calls on memory pools share with graphs' allocation nodes.
#ifndef VGPU_CLIENT_POOLS_H
#define VGPU_CLIENT_POOLS_H

#include "client/core/connection.h"

// Fails unless the location is a device that exists.
cudaError_t vgpu_device_at(const struct cudaMemLocation *location, int *ordinal);
cudaError_t vgpu_read_access(const struct cudaMemAccessDesc *access, int *ordinal, bool *allows);

#endif
