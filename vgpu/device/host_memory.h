// Memory that both the host and kernels can reach: pinned, registered and managed. It lies in the
// shared file. A region's `address` is the program's, and its `bytes` are this process's mapping.
#ifndef VGPU_DEVICE_HOST_MEMORY_H
#define VGPU_DEVICE_HOST_MEMORY_H

#include "device/device.h"
#include "device/guards.h"
#include "exec/memory.h"

typedef struct vgpu_host_region {
    vgpu_region region;
    bool registered;   // the program's own memory, which shares its end pages with its neighbours
    vgpu_range extent; // of what is mapped for it, in whole pages
    vgpu_region_guards guards;
} vgpu_host_region;

enum { VGPU_REMEMBERED_FREES = 64 };

typedef struct {
    vgpu_shared_file file;
    uint64_t page_size;
    vgpu_shared_area *area;
    vgpu_range window; // where pinned and managed memory goes
    uint8_t *window_bytes;
    uint64_t next_address;
    vgpu_host_region **sorted; // by address
    size_t count, live_count, registered_count;
    // The latest freed regions keep their addresses, so that a use of one can be explained.
    vgpu_host_region *freed[VGPU_REMEMBERED_FREES];
    size_t free_count;
} vgpu_host_memory;

void vgpu_open_host_memory(vgpu_host_memory *memory, vgpu_shared_file file);
void vgpu_close_host_memory(vgpu_device *device);

// False if no program could have such a window.
bool vgpu_set_window(vgpu_host_memory *memory, vgpu_range window);

// Zeroed, PINNED or MANAGED; NULL when the window is full.
vgpu_region *vgpu_allocate_host(vgpu_device *device, vgpu_region_kind kind, uint64_t size);

// The client has put these bytes in the shared file. NULL if they overlap what is there already.
vgpu_region *vgpu_register_host(vgpu_device *device, vgpu_range bytes);

void vgpu_release_host(vgpu_device *device, vgpu_region *region);

// Visits each live region. The visitor may release it.
void vgpu_each_host_region(vgpu_device *device, void (*visit)(vgpu_region *region, void *context),
                           void *context);

// Hooks of the interpreter; `context` is the device.
vgpu_region *vgpu_host_region_near(void *context, uint64_t address);
vgpu_region *vgpu_allocate_managed_variable(void *context, uint64_t size);

#endif
