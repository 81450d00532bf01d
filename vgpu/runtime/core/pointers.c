#include "runtime/core/pointers.h"

#include <inttypes.h>

#include "check/phrases.h"
#include "runtime/core/host_arrays.h"
#include "runtime/core/registry.h"
#include "runtime/report/host_place.h"

vgpu_region *vgpu_region_of(const void *pointer) {
    vgpu_region *region = vgpu_region_near(vgpu_the_gpu, (uintptr_t)pointer);
    // Registered memory has ordinary neighbours, and is ordinary again once it is unregistered.
    if (region && region->kind == REGION_PINNED &&
        !vgpu_region_holds(region, (uintptr_t)pointer, 1))
        return NULL;
    return region;
}

vgpu_region *vgpu_live_region_of(const void *pointer) {
    vgpu_region *region = vgpu_region_near(vgpu_the_gpu, (uintptr_t)pointer);
    return region && vgpu_region_holds(region, (uintptr_t)pointer, 1) ? region : NULL;
}

static vgpu_phrase describe_region(const vgpu_region *region, uintptr_t address) {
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

vgpu_phrase vgpu_describe_pointer(const void *pointer) {
    if (!pointer)
        return vgpu_phrase_of("is a null pointer");
    if (vgpu_is_symbol(pointer) && !vgpu_region_of(pointer))
        return vgpu_phrase_of(
            "is a __device__ or __constant__ variable, which the host reaches only through "
            "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress");
    const vgpu_region *region = vgpu_region_of(pointer);
    if (!region)
        return vgpu_phrase_of("points to ordinary host memory, or was never set");
    return describe_region(region, (uintptr_t)pointer);
}

vgpu_phrase vgpu_describe_overrun(const vgpu_region *region, const void *start, uint64_t size) {
    vgpu_phrase phrase = vgpu_region_phrase(region);
    uint64_t offset = (uintptr_t)start - region->address;
    if ((int64_t)size < 0)
        return vgpu_phrase_of("has a negative size, in %s", phrase.text);
    if ((int64_t)offset < 0)
        return vgpu_phrase_of("begins %" PRIu64 " bytes before %s", -offset, phrase.text);
    return vgpu_phrase_of("needs %" PRIu64 " bytes, and so ends %" PRIu64 " bytes past %s", size,
                          offset + size - region->size, phrase.text);
}

// Within the slack it is a warning, because long-standing course solutions do it.
size_t vgpu_check_host_array(const void *start, size_t size, bool writes) {
    const vgpu_host_array *array = vgpu_find_host_array(start);
    size_t offset = array ? (uintptr_t)start - array->start : 0;
    if (!array || offset + size <= array->size)
        return size;
    size_t room = array->size + VGPU_HOST_SLACK - offset;
    vgpu_finding_key key = {
        FINDING_OUT_OF_BOUNDS,
        size > room ? SEVERITY_ERROR : SEVERITY_WARNING,
        "This can crash the program much later. Check the size given to malloc for `sizeof`, and "
        "copy only what is left in the last piece of an array.",
        {vgpu_call_place(), vgpu_place_of_code(array->caller - 1)}};
    vgpu_add_finding(vgpu_the_checks, &key, 1,
                     "%s %s %zu bytes past the end of a host array of %zu bytes.", vgpu_call_name(),
                     writes ? "writes" : "reads", offset + size - array->size, array->size);
    return size > room ? room : size;
}
