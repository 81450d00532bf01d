// Explains accesses that miss their array.
#include <inttypes.h>

#include "check/phrases.h"
#include "check/state.h"
#include "exec/addresses.h"
#include "exec/events.h"

enum { NULL_PAGES = 1 << 20 };

typedef enum {
    PAST_GLOBAL,
    PAST_SHARED,
    PAST_FIXED,
    BEFORE,
    FREED,
    NULL_POINTER,
    HOST_POINTER,
    WILD,
    MISALIGNED,
    STACK_OVERFLOW,
    BAD_CALL,
    BAD_FREE,
} mistake;

// `deed` is given where there is no array to speak of.
static const struct {
    const char *deed, *cause;
} MISTAKES[] = {
    [PAST_GLOBAL] = {NULL,
                     "A grid usually has more threads than there are elements: is a guard such as "
                     "`if (i < n)` missing, or off by one? Also check the index, and that the "
                     "allocation's size is in bytes."},
    [PAST_SHARED] = {NULL, "Is the array as large as the block needs, halo included? For `extern "
                           "__shared__`, the launch's third argument gives its size in bytes."},
    [PAST_FIXED] = {NULL, "Compare the index's largest value with the array's declared size."},
    [BEFORE] = {NULL, "The index is negative. Threads at an edge have no neighbour on that side: "
                      "test the index before using it."},
    [FREED] = {NULL, "Free memory only after the last kernel that uses it."},
    [NULL_POINTER] = {"through a null pointer",
                      "Was the pointer ever allocated, with its address given to cudaMalloc, and "
                      "did that call succeed?"},
    [HOST_POINTER] = {"through a pointer that is not to device memory",
                      "A kernel cannot reach the host's memory. Pass the pointer from cudaMalloc, "
                      "not the one from malloc, wbImport or a host array."},
    [WILD] = {"far outside any array",
              "The index is far too large or negative. Was it set, and did it overflow?"},
    [MISALIGNED] = {NULL, "A value must start at a multiple of its size. Check pointer casts, such "
                          "as to float4, and how `extern __shared__` memory is divided."},
    [STACK_OVERFLOW] = {"overflows its stack", "Does the recursion always reach its base case?"},
    [BAD_CALL] = {"calls through a pointer that is no device function's",
                  "Function pointers, and objects with virtual functions, must be made on the "
                  "device to be used there."},
    [BAD_FREE] = {"frees memory that malloc in a kernel did not give, or that is already free",
                  "Free each pointer once, and memory from cudaMalloc only with cudaFree."},
};

static mistake classify(const vgpu_stray *stray) {
    const vgpu_region *region = stray->region;
    switch (stray->kind) {
    case STRAY_OUTSIDE:
        return !region->bytes                                                    ? FREED
               : stray->address < region->address                                ? BEFORE
               : region->kind == REGION_SHARED                                   ? PAST_SHARED
               : region->kind == REGION_LOCAL || region->kind == REGION_CONSTANT ? PAST_FIXED
                                                                                 : PAST_GLOBAL;
    case STRAY_NOWHERE:
        return stray->address + NULL_PAGES < 2UL * NULL_PAGES ? NULL_POINTER
               : stray->address >> 63                         ? WILD
                                                              : HOST_POINTER;
    case STRAY_MISALIGNED:
        return MISALIGNED;
    case STRAY_STACK_OVERFLOW:
        return STACK_OVERFLOW;
    case STRAY_CALL:
        return BAD_CALL;
    default:
        return BAD_FREE;
    }
}

static vgpu_phrase distance_phrase(const vgpu_stray *stray, mistake kind, uint32_t size) {
    int64_t offset = (int64_t)(stray->address - stray->region->address);
    if (kind == FREED)
        return vgpu_phrase_of("after it was freed");
    if (kind == MISALIGNED)
        return vgpu_phrase_of("as one value of %u bytes, but it is not aligned to that",
                              stray->instruction->site->size);
    int64_t bytes = kind == BEFORE
                        ? -offset
                        : offset + stray->instruction->site->size - (int64_t)stray->region->size;
    bool whole = bytes % size == 0;
    int64_t count = whole ? bytes / size : bytes;
    return vgpu_phrase_of("%" PRId64 " %s%s %s", count, whole ? "element" : "byte",
                          count == 1 ? "" : "s",
                          kind == BEFORE ? "before its start" : "past its end");
}

static vgpu_phrase deed_phrase(const vgpu_stray *stray, mistake kind) {
    if (!stray->instruction->accesses_memory)
        return vgpu_phrase_of("%s", MISTAKES[kind].deed);
    const vgpu_site *site = stray->instruction->site;
    const uint32_t size = site->size / site->elements;
    if (MISTAKES[kind].deed)
        return vgpu_phrase_of("%s %s", vgpu_access_verb(site->kind), MISTAKES[kind].deed);
    int64_t offset = (int64_t)(stray->address - stray->region->address);
    return vgpu_phrase_of("%s %s, %s", vgpu_access_verb(site->kind),
                          vgpu_element_phrase(stray->region, offset, size).text,
                          distance_phrase(stray, kind, size).text);
}

void vgpu_on_stray(const vgpu_stray *stray) {
    vgpu_checks *checks = checks_of(stray->warp);
    const mistake kind = classify(stray);
    const vgpu_finding_key key = {
        kind == MISALIGNED ? FINDING_MISALIGNED : FINDING_OUT_OF_BOUNDS,
        SEVERITY_ERROR,
        MISTAKES[kind].cause,
        {vgpu_blamed_place(stray->warp, stray->lane, stray->instruction)}};
    if (!vgpu_count_repeat(checks, &key, 1))
        vgpu_add_finding(checks, &key, 1, "In %s, %s %s.", vgpu_current_operation(checks)->name,
                         vgpu_lane_phrase(stray->warp, stray->lane).text,
                         deed_phrase(stray, kind).text);
}
