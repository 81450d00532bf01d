// Explains accesses that miss their array.
#include <inttypes.h>
#include <sys/param.h>

#include "check/phrases.h"
#include "check/pointers.h"
#include "check/state.h"
#include "exec/addresses.h"
#include "exec/async/clusters.h"
#include "exec/events.h"
#include "protocol/mappings.h"

enum { NULL_PAGES = 1 << 20 };

typedef enum {
    PAST_GLOBAL,
    PAST_SHARED,
    PAST_FIXED,
    BEFORE,
    FREED,
    NULL_POINTER,
    HOST_POINTER,
    HOST_REFERENCE,
    HOST_MEMBER,
    HOST_ROW,
    HOST_OBJECT,
    UNDEFINED_INDEX,
    NO_SUCH_BLOCK,
    OTHER_GPU,
    UNMAPPED,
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
    [HOST_REFERENCE] = {"through a parameter that is a reference to host memory",
                        "A kernel's reference parameter is the address of the host's variable, "
                        "which a kernel cannot reach. Take the parameter by value: drop the `&`."},
    [HOST_MEMBER] = {"through a structure's member that points at host memory",
                     "Copying a structure copies its pointers, not what they point at. Copy the "
                     "array with cudaMalloc and cudaMemcpy, and put that pointer in the member "
                     "before the structure goes to the device."},
    [HOST_ROW] = {"through a row pointer that points at host memory",
                  "Copying an array of row pointers copies the pointers, not the rows. Keep the "
                  "matrix in one array, and index it as `row * width + column`."},
    [HOST_OBJECT] = {"the table of virtual functions of an object that was made on the host",
                     "A virtual call looks in a table that lies where the object was constructed, "
                     "and copying the object does not move it. Construct the object in a kernel, "
                     "or do without virtual functions."},
    [UNDEFINED_INDEX] = {"far outside any array, with an undefined index",
                         "The index comes from memory that nothing had written, or from a shuffle "
                         "with an absent lane. Is a copy, a store or a __syncthreads() missing "
                         "before it is read?"},
    [OTHER_GPU] = {"uses another device's memory",
                   "Memory lies on the device that was current at cudaMalloc, and a kernel runs on "
                   "the one that is current at its launch. Is a cudaSetDevice missing? To use "
                   "another device's memory, call cudaDeviceEnablePeerAccess (for a pool, "
                   "cudaMemPoolSetAccess) first, or copy it with cudaMemcpyPeer."},
    [NO_SUCH_BLOCK] =
        {"shared memory of a block that its cluster does not have",
         "A rank counts the blocks of one cluster, from 0 up to cluster.num_blocks(). It is not "
         "blockIdx.x. Was the kernel launched with clusters?"},
    [UNMAPPED] = {"at a reserved address that it has no access to",
                  "An address from cuMemAddressReserve can be used after both cuMemMap and "
                  "cuMemSetAccess, and until cuMemUnmap. Also check the index."},
    [WILD] = {"far outside any array",
              "The index is far too large or negative. Was it set, and did it overflow?"},
    [MISALIGNED] = {NULL, "A value must start at a multiple of its size. Check pointer casts, such "
                          "as to float4, and how `extern __shared__` memory is divided."},
    [STACK_OVERFLOW] =
        {"overflows its stack",
         "Does the recursion always reach its base case? A thread's stack is only "
         "1024 bytes, unless cudaDeviceSetLimit(cudaLimitStackSize, bytes) raises it. "
         "How many calls fit in it depends on the card."},
    [BAD_CALL] = {"calls through a pointer that is no device function's",
                  "Function pointers, and objects with virtual functions, must be made on the "
                  "device to be used there."},
    [BAD_FREE] = {"frees memory that malloc in a kernel did not give, or that is already free",
                  "Free each pointer once, and memory from cudaMalloc only with cudaFree."},
};

static mistake classify_near_miss(const vgpu_stray *stray) {
    const vgpu_region *region = stray->region;
    if (!region->bytes)
        return FREED;
    if (stray->address < region->address)
        return BEFORE;
    if (region->kind == REGION_SHARED)
        return PAST_SHARED;
    return region->kind == REGION_LOCAL || region->kind == REGION_CONSTANT ? PAST_FIXED
                                                                           : PAST_GLOBAL;
}

static mistake classify_far_miss(const vgpu_stray *stray) {
    static const mistake BY_ORIGIN[] = {[POINTER_ARGUMENT] = HOST_POINTER,
                                        [POINTER_REFERENCE] = HOST_REFERENCE,
                                        [POINTER_MEMBER] = HOST_MEMBER,
                                        [POINTER_ROW] = HOST_ROW,
                                        [POINTER_VIRTUAL_TABLE] = HOST_OBJECT};
    if (stray->address + NULL_PAGES < 2UL * NULL_PAGES)
        return NULL_POINTER;
    if (vgpu_undefined_in(stray->warp, stray->instruction->operands[ADDRESS], stray->lane))
        return UNDEFINED_INDEX;
    if (vgpu_any_region_near(gpu_of(stray->warp), stray->address))
        return OTHER_GPU;
    const vgpu_cluster *cluster = stray->warp->block->cluster;
    if (cluster && in_window(stray->address, SHARED_WINDOW) &&
        rank_at(stray->address) >= cluster->size)
        return NO_SUCH_BLOCK;
    if (stray->address - VGPU_MAPPED_WINDOW < VGPU_MAPPED_WINDOW_BYTES)
        return UNMAPPED;
    if (stray->address >> 63)
        return WILD;
    return BY_ORIGIN[vgpu_trace_pointer(vgpu_source_of(
        checks_of(stray->warp), stray->warp->block->launch->kernel, stray->instruction))];
}

static mistake classify(const vgpu_stray *stray) {
    switch (stray->kind) {
    case STRAY_OUTSIDE:
        return classify_near_miss(stray);
    case STRAY_NOWHERE:
        return classify_far_miss(stray);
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

static vgpu_phrase other_gpu_phrase(const vgpu_stray *stray, uint32_t size) {
    const vgpu_gpu *gpu = gpu_of(stray->warp);
    const vgpu_region *region = vgpu_any_region_near(gpu, stray->address);
    return vgpu_phrase_of(
        "%s %s, which is on device %u. The kernel runs on device %u, without access to it",
        vgpu_access_verb(stray->instruction->site->kind),
        vgpu_element_phrase(region, (int64_t)(stray->address - region->address), size).text,
        region->ordinal, gpu->ordinal);
}

static vgpu_phrase deed_phrase(const vgpu_stray *stray, mistake kind) {
    if (!stray->instruction->accesses_memory)
        return vgpu_phrase_of("%s", MISTAKES[kind].deed);
    const vgpu_site *site = stray->instruction->site;
    const uint32_t size = site->size / site->elements;
    if (kind == OTHER_GPU)
        return other_gpu_phrase(stray, size);
    if (MISTAKES[kind].deed)
        return vgpu_phrase_of("%s %s", vgpu_site_verb(site), MISTAKES[kind].deed);
    int64_t offset = (int64_t)(stray->address - stray->region->address);
    return vgpu_phrase_of("%s %s, %s", vgpu_site_verb(site),
                          vgpu_element_phrase(stray->region, offset, size).text,
                          distance_phrase(stray, kind, size).text);
}

// The same in every launch, and for all that one line allocates under one name.
static uint64_t declaration_of(const vgpu_region *region) {
    uint64_t hash = (uint64_t)region->allocated_at.line * 0x9E3779B97F4A7C15;
    for (const char *letter = region->name; letter && *letter; letter++)
        hash = (hash ^ (uint8_t)*letter) * 0x100000001B3;
    return hash;
}

// Tells apart the arrays that one line misses. Those with one declaration are numbered as the
// launch's accesses first miss them, so the rows that a single access misses count as one.
static uint64_t subject_of(const vgpu_stray *stray) {
    if (stray->kind != STRAY_OUTSIDE || stray->region->kind == REGION_LOCAL)
        return 0;
    const vgpu_kernel *kernel = stray->warp->block->launch->kernel;
    const vgpu_place place = kernel->places[stray->instruction - kernel->code];
    const uint32_t launch = vgpu_current_operation(checks_of(stray->warp))->began;
    vgpu_site_checks *sites = stray->warp->checks->sites;
    vgpu_stray_array *own = &sites[stray->instruction->operands[SITE_NUMBER]].stray;
    const vgpu_region *array = stray->region;
    const vgpu_stray_array found = {launch, place.line, array->address, declaration_of(array), 0};
    if (own->launch == launch && own->declaration == found.declaration)
        return own->declaration + own->number;
    *own = found;
    for (uint32_t i = 0; i < kernel->site_count; i++) {
        const vgpu_stray_array *other = &sites[i].stray;
        if (other == own || other->launch != launch || other->line != own->line ||
            other->declaration != own->declaration)
            continue;
        if (other->address == own->address) {
            own->number = other->number;
            break;
        }
        own->number = MAX(own->number, other->number + 1);
    }
    return own->declaration + own->number;
}

void vgpu_on_stray(const vgpu_stray *stray) {
    vgpu_checks *checks = checks_of(stray->warp);
    // The load that it repeats has strayed already.
    if (stray->instruction->accesses_memory && stray->instruction->site->is_echo)
        return;
    const mistake kind = classify(stray);
    const uint64_t subject = subject_of(stray);
    const vgpu_finding_key key = {
        kind == MISALIGNED ? FINDING_MISALIGNED : FINDING_OUT_OF_BOUNDS,
        SEVERITY_ERROR,
        MISTAKES[kind].cause,
        {vgpu_blamed_place(stray->warp, stray->lane, stray->instruction)}};
    if (vgpu_count_repeat_about(checks, &key, subject))
        return;
    const vgpu_phrase message = vgpu_phrase_of(
        "In %s, %s %s.", vgpu_current_operation(checks)->name,
        vgpu_lane_phrase(stray->warp, stray->lane).text, deed_phrase(stray, kind).text);
    vgpu_add_finding_about(checks, &key, subject, message.text);
}
