// Virtual memory management. The device knows each mapping as an allocation of its own.
#ifndef VGPU_CLIENT_DRIVER_MAPPINGS_H
#define VGPU_CLIENT_DRIVER_MAPPINGS_H

#include <stdint.h>

// The bytes from this address to where its mapping ends and another begins; else UINT64_MAX.
uint64_t vgpu_bytes_before_next_mapping(uint64_t address);

#endif
