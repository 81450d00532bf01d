#include "check/phrases.h"
#include "check/state.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

vgpu_phrase vgpu_phrase_of(const char *format, ...) {
    vgpu_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static vgpu_phrase index_phrase(uint64_t index, const uint32_t shape[3]) {
    uint32_t x = coordinate(index, shape, 0), y = coordinate(index, shape, 1);
    if (shape[2] > 1)
        return vgpu_phrase_of("(%u, %u, %u)", x, y, coordinate(index, shape, 2));
    return shape[1] > 1 ? vgpu_phrase_of("(%u, %u)", x, y) : vgpu_phrase_of("%u", x);
}

vgpu_phrase vgpu_thread_phrase(const uint32_t grid[3], const uint32_t shape[3], uint64_t block,
                               uint32_t thread) {
    return vgpu_phrase_of("thread %s of block %s", index_phrase(thread, shape).text,
                          index_phrase(block, grid).text);
}

vgpu_phrase vgpu_lane_phrase(const vgpu_warp *warp, uint32_t lane) {
    const vgpu_launch_request *request = &warp->block->launch->request;
    return vgpu_thread_phrase(request->grid, request->block, warp->block->index,
                              warp->index * LANES + lane);
}

// A finding in that same file drops the name again.
static vgpu_phrase line_phrase(vgpu_place place) {
    if (!place.file)
        return vgpu_phrase_of("line %d", place.line);
    return vgpu_phrase_of("line %d of %.60s", place.line, basename(place.file));
}

vgpu_phrase vgpu_region_phrase(const vgpu_region *region) {
    static const struct {
        const char *before_name, *nameless;
    } WORDS[] = {
        [REGION_DEVICE] = {"", "device memory"},
        [REGION_HEAP] = {"", "memory from malloc"},
        [REGION_VARIABLE] = {"__device__ ", "a __device__ variable"},
        [REGION_CONSTANT] = {"__constant__ ", "constant memory"},
        [REGION_MANAGED] = {"managed ", "managed memory"},
        [REGION_PINNED] = {"pinned ", "pinned host memory"},
        [REGION_SHARED] = {"__shared__ ", "shared memory"},
        [REGION_LOCAL] = {"", "a local array"},
        [REGION_PARAMETERS] = {"", "the kernel's parameters"},
    };
    vgpu_phrase name = region->name
                           ? vgpu_phrase_of("%s`%s`", WORDS[region->kind].before_name, region->name)
                           : vgpu_phrase_of("%s", WORDS[region->kind].nameless);
    vgpu_phrase history = {""};
    if (region->allocated_at.line)
        history = vgpu_phrase_of(", allocated at %s", line_phrase(region->allocated_at).text);
    if (region->freed_at.line)
        history =
            vgpu_phrase_of("%s, freed at %s", history.text, line_phrase(region->freed_at).text);
    return vgpu_phrase_of("%s (%" PRIu64 " byte%s%s)", name.text, region->size,
                          region->size == 1 ? "" : "s", history.text);
}

// For an offset inside a CUDA array. A layer or a face is the third coordinate.
static vgpu_phrase texel_phrase(const vgpu_region *region, uint64_t offset) {
    const uint64_t address = region->image->address + offset;
    vgpu_image image = *region->image;
    while (image.levels > 1 && address >= vgpu_image_level(image, 1).address)
        image = vgpu_image_level(image, 1);
    const uint64_t row = (address - image.address) / image.pitch;
    const uint64_t x = (address - image.address) % image.pitch / vgpu_texel_bytes(image.format);
    const vgpu_phrase texel = index_phrase(row * image.size[0] + x, image.size);
    const uint32_t level = region->image->levels - image.levels;
    return vgpu_phrase_of("texel %s of %s%s", texel.text,
                          level ? vgpu_phrase_of("level %u of ", level).text : "",
                          vgpu_region_phrase(region).text);
}

vgpu_phrase vgpu_element_phrase(const vgpu_region *region, int64_t offset, uint32_t size) {
    if (region->image && (uint64_t)offset < region->size)
        return texel_phrase(region, offset);
    bool whole = offset % size == 0;
    return vgpu_phrase_of("%s %" PRId64 " of %s", whole ? "element" : "byte",
                          whole ? offset / size : offset, vgpu_region_phrase(region).text);
}

const char *vgpu_access_verb(vgpu_access_kind kind) {
    return kind == ACCESS_LOAD ? "reads" : kind == ACCESS_STORE ? "writes" : "atomically updates";
}

const char *vgpu_site_verb(const vgpu_site *site) {
    if (!site->is_async)
        return vgpu_access_verb(site->kind);
    return site->kind == ACCESS_LOAD ? "starts a copy from" : "starts a copy to";
}

vgpu_place vgpu_blamed_place(const vgpu_warp *warp, uint32_t lane,
                             const vgpu_instruction *instruction) {
    vgpu_place place = vgpu_place_of(warp, lane, instruction);
    return place.file ? place : vgpu_current_operation(checks_of(warp))->place;
}
