#include "device/pointers.h"

#include <inttypes.h>

#include "protocol/mappings.h"

vgpu_region *vgpu_region_of(vgpu_device *device, uint64_t address) {
    return vgpu_region_near(device->gpu, address);
}

vgpu_region *vgpu_region_holding(vgpu_device *device, uint64_t address, uint64_t size) {
    vgpu_region *region = vgpu_region_near(device->gpu, address);
    return region && vgpu_region_holds(region, address, size) ? region : NULL;
}

static vgpu_phrase describe_region(const vgpu_region *region, uint64_t address) {
    vgpu_phrase phrase = vgpu_region_phrase(region);
    if (!region->bytes)
        return vgpu_phrase_of("points to memory that is gone: %s", phrase.text);
    if (address == region->address)
        return vgpu_phrase_of("points to %s", phrase.text);
    if (vgpu_region_holds(region, address, 1))
        return vgpu_phrase_of("points %" PRIu64 " bytes into %s", address - region->address,
                              phrase.text);
    return vgpu_phrase_of("points outside %s", phrase.text);
}

vgpu_phrase vgpu_describe_pointer(vgpu_device *device, uint64_t address) {
    const vgpu_region *region = vgpu_region_of(device, address);
    if (region)
        return describe_region(region, address);
    region = vgpu_any_region_near(device->gpu, address);
    if (region)
        return vgpu_phrase_of("points to %s on device %u, to which device %u has no peer access",
                              vgpu_region_phrase(region).text, region->ordinal,
                              device->gpu->ordinal);
    if (address - VGPU_MAPPED_WINDOW < VGPU_MAPPED_WINDOW_BYTES)
        return vgpu_phrase_of("is a reserved address that lacks cuMemMap or cuMemSetAccess");
    if (!address)
        return vgpu_phrase_of("is a null pointer");
    if (address == device->call.symbol)
        return vgpu_phrase_of(
            "is a __device__ or __constant__ variable, which the host reaches only through "
            "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress");
    return vgpu_phrase_of("points to ordinary host memory, or was never set");
}

vgpu_phrase vgpu_describe_overrun(const vgpu_region *region, uint64_t start, uint64_t size) {
    vgpu_phrase phrase = vgpu_region_phrase(region);
    uint64_t offset = start - region->address;
    if ((int64_t)size < 0)
        return vgpu_phrase_of("has a negative size, in %s", phrase.text);
    if ((int64_t)offset < 0)
        return vgpu_phrase_of("begins %" PRIu64 " bytes before %s", -offset, phrase.text);
    return vgpu_phrase_of("needs %" PRIu64 " bytes, and so ends %" PRIu64 " bytes past %s", size,
                          offset + size - region->size, phrase.text);
}
