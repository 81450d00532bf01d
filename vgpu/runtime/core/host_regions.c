#include "runtime/core/host_regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/arena.h"

// The gap is real memory: a card's pinned pages also survive a host that overruns a little.
enum { GAP = 256 * 1024, REMEMBERED_FREES = 64 };

typedef struct {
    vgpu_region region;
    uint64_t gap; // 0 for memory that the host owns
} host_region;

static host_region **sorted; // highest address first, which is the order that mmap gives
static size_t count;
static host_region *freed[REMEMBERED_FREES];
static size_t free_count;

static uint64_t start_of(const host_region *host) {
    return host->region.address - host->gap;
}

static uint64_t length_of(const host_region *host) {
    return host->region.size + 2 * host->gap;
}

// The first that starts at or below the address.
static size_t position_of(uint64_t address) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (start_of(sorted[middle]) > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

vgpu_region *vgpu_add_host_region(void *bytes, uint64_t size) {
    uint64_t gap = bytes ? 0 : GAP;
    if (gap) {
        char *mapped =
            mmap(NULL, size + 2 * gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapped == MAP_FAILED)
            return NULL;
        bytes = mapped + gap;
    }
    host_region *host = vgpu_needed(malloc(sizeof *host));
    *host = (host_region){{.address = (uintptr_t)bytes, .size = size, .bytes = bytes}, gap};
    size_t position = position_of(start_of(host));
    sorted = vgpu_needed(realloc(sorted, (count + 1) * sizeof(host_region *)));
    memmove(sorted + position + 1, sorted + position, (count++ - position) * sizeof(host_region *));
    sorted[position] = host;
    return &host->region;
}

// The record stays allocated, since sites remember regions.
static void forget(host_region *host) {
    size_t position = position_of(start_of(host));
    while (sorted[position] != host)
        position++;
    memmove(sorted + position, sorted + position + 1, (--count - position) * sizeof(host_region *));
    if (host->gap)
        munmap((void *)start_of(host), length_of(host));
}

// The latest freed regions keep their addresses, so that a use of one can be explained.
void vgpu_release_host_region(vgpu_region *region) {
    host_region *host = (host_region *)region;
    if (!host->gap) {
        forget(host);
        return;
    }
    (void)mmap((void *)start_of(host), length_of(host), PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    host_region **oldest = &freed[free_count++ % REMEMBERED_FREES];
    if (*oldest)
        forget(*oldest);
    *oldest = host;
}

vgpu_region *vgpu_host_region_near(uint64_t address) {
    size_t position = position_of(address);
    if (position == count || address - start_of(sorted[position]) >= length_of(sorted[position]))
        return NULL;
    return &sorted[position]->region;
}

void vgpu_each_host_region(void (*visit)(vgpu_region *region, void *context), void *context) {
    size_t total = count;
    host_region **snapshot = vgpu_needed(calloc(total + 1, sizeof(host_region *)));
    for (size_t i = 0; i < total; i++)
        snapshot[i] = sorted[total - 1 - i];
    for (size_t i = 0; i < total; i++)
        if (snapshot[i]->region.bytes)
            visit(&snapshot[i]->region, context);
    free(snapshot);
}
