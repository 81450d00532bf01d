// Where allocations lie, and moving one to addresses that the client has reserved.
#include "device/commands.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "device/waits.h"

cudaError_t vgpu_do_find_allocation(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_region *region = vgpu_region_holding(device, command->number, 1);
    device->reply.values[0] = region ? region->address : 0;
    device->reply.values[1] = region ? region->size : 0;
    return cudaSuccess;
}

// NULL once it has been freed, as by a reset.
static vgpu_region *find_physical(vgpu_device *device, uint64_t address) {
    vgpu_region *region = vgpu_region_of(device, address);
    return region && region->bytes && vgpu_is_physical(device, region) ? region : NULL;
}

cudaError_t vgpu_do_map(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const uint64_t address = command->mapping.address;
    vgpu_region *region = find_physical(device, command->mapping.allocation);
    WELL_FORMED(region != NULL);
    // Queued work keeps the addresses and the access that it had.
    if (region->unmapped_address) {
        TRY(vgpu_wait_for_gpus(device, vgpu_gpus_mapping(device, region)));
        vgpu_run_work(device, RUN_ALL);
        vgpu_unmap_region(device->gpu, region);
    }
    if (!address)
        return cudaSuccess;
    WELL_FORMED(vgpu_map_region(device->gpu, region, address));
    const vgpu_gpu_set granted = command->mapping.granted;
    region->granted = vgpu_arena_copy(&device->arena, &granted, 1, sizeof granted);
    return cudaSuccess;
}
