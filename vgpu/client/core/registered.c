#include "client/core/registered.h"

#include <alloca.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/numbers.h"
#include "client/core/connection.h"
#include "client/report/process.h"
#include "protocol/channel.h"

enum { READ_AND_WRITE = PROT_READ | PROT_WRITE };

typedef struct {
    vgpu_range bytes; // first, so that an array can be read as a range
    int device;       // whose reset ends the registration
} registered_array;

static vgpu_map registered; // of registered_array, by address
static _Atomic uint64_t lowest = UINT64_MAX, highest;

bool vgpu_may_be_registered(uint64_t address) {
    return lowest <= address && address < highest;
}

// A line of /proc/self/maps.
typedef struct {
    uint64_t start, end, inode;
    char access[5];
} mapping;

static bool read_mapping(FILE *maps, mapping *next) {
    return fscanf(maps, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64 "%*[^\n]", &next->start,
                  &next->end, next->access, &next->inode) == 4;
}

cudaError_t vgpu_check_registrable(vgpu_range bytes) {
    static const vgpu_failure not_memory = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Pass an array that the program has allocated, and its size in bytes."};
    struct stat shared_file;
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps || fstat(vgpu_link.file.descriptor, &shared_file) != 0)
        vgpu_stop_unsupported("cudaHostRegister without /proc");
    uint64_t reached = bytes.address;
    for (mapping next; reached - bytes.address < bytes.size && read_mapping(maps, &next);) {
        const bool is_ours = next.inode == shared_file.st_ino;
        if (reached < next.start || reached >= next.end || (next.access[0] != 'r' && !is_ours))
            continue;
        // Replacing these pages would cut them off from their file, or from other processes.
        if (next.access[2] == 'x' || (next.access[3] == 's' && !is_ours))
            vgpu_stop_unsupported("cudaHostRegister of shared or executable memory");
        reached = next.end;
    }
    fclose(maps);
    if (reached - bytes.address < bytes.size)
        return vgpu_fail(&not_memory, "not all of those bytes are the program's");
    return cudaSuccess;
}

static vgpu_range pages_of(vgpu_range bytes) {
    uint64_t start = bytes.address - bytes.address % vgpu_link.page_size;
    return (vgpu_range){start,
                        vgpu_round_up(bytes.address + bytes.size, vgpu_link.page_size) - start};
}

// Another registered array may lie on the first page or the last.
static void leave_out_neighbour(void *neighbour, void *context) {
    vgpu_range *pages = context, taken = pages_of(*(vgpu_range *)neighbour);
    uint64_t page = vgpu_link.page_size;
    if (pages->size && pages->address - taken.address < taken.size)
        *pages = (vgpu_range){pages->address + page, pages->size - page};
    if (pages->size && pages->address + pages->size - page - taken.address < taken.size)
        pages->size -= page;
}

// The end pages hold other data too, which other threads may be writing. So they are copied last.
__attribute__((noinline)) static bool move_into_place(uint8_t *fresh, vgpu_range pages) {
    uint8_t *old = (uint8_t *)pages.address;
    const uint64_t page = vgpu_link.page_size;
    mprotect(old, pages.size, READ_AND_WRITE);
    memcpy(fresh + page, old + page, pages.size - page);
    memcpy(fresh, old, page);
    return mremap(fresh, pages.size, pages.size, MREMAP_MAYMOVE | MREMAP_FIXED, old) != MAP_FAILED;
}

static void replace_pages(vgpu_range pages, bool shared) {
    if (pages.size == 0)
        return;
    void *fresh = shared
                      ? vgpu_map_shared(vgpu_link.file, pages, NULL, READ_AND_WRITE)
                      : mmap(NULL, pages.size, READ_AND_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    // The array may be on this thread's stack, whose live end must then lie on another page.
    volatile char *padding = alloca(2 * vgpu_link.page_size);
    padding[0] = 0;
    if (!fresh || fresh == MAP_FAILED || !move_into_place(fresh, pages))
        vgpu_stop_unsupported("a program this large in the memory that it has");
}

void vgpu_share_registered(vgpu_range bytes) {
    vgpu_range pages = pages_of(bytes);
    lowest = MIN(lowest, pages.address);
    highest = MAX(highest, pages.address + pages.size);
    vgpu_map_each(&registered, leave_out_neighbour, &pages);
    replace_pages(pages, true);
    vgpu_map_put(&registered, bytes.address, NEW(registered_array, bytes, vgpu_current_device()));
}

static void give_back_pages(vgpu_range pages) {
    replace_pages(pages, false);
    void *unused = pages.size ? vgpu_map_shared(vgpu_link.file, pages, NULL, READ_AND_WRITE) : NULL;
    if (unused) {
        madvise(unused, pages.size, MADV_REMOVE);
        munmap(unused, pages.size);
    }
}

void vgpu_unshare_registered(uint64_t address) {
    vgpu_range *bytes = vgpu_map_get(&registered, address);
    vgpu_range pages = pages_of(*bytes);
    free(bytes);
    vgpu_map_remove(&registered, address);
    vgpu_map_each(&registered, leave_out_neighbour, &pages);
    give_back_pages(pages);
}

static void find_on_current_device(void *array, void *address) {
    const registered_array *each = array;
    if (each->device == vgpu_current_device())
        *(uint64_t *)address = each->bytes.address;
}

void vgpu_unshare_all_registered(void) {
    for (;;) {
        uint64_t address = 0;
        vgpu_map_each(&registered, find_on_current_device, &address);
        if (!address)
            return;
        vgpu_unshare_registered(address);
    }
}

static void replace_array(void *bytes, void *shared) {
    replace_pages(pages_of(*(vgpu_range *)bytes), *(bool *)shared);
}

void vgpu_set_registered_shared(bool shared) {
    if (vgpu_link.connected)
        vgpu_map_each(&registered, replace_array, &shared);
}
