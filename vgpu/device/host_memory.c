#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/numbers.h"
#include "device/state.h"
#include "protocol/channel.h"

// The gap is real memory: a card's pinned pages also survive a host that overruns a little.
enum { GAP = 256 * 1024, LARGEST_PAGE = 64 * 1024 };

#define FIRST_ADDRESS (sizeof(vgpu_shared_area) + LARGEST_PAGE)

// A client that could shrink the file would make the device fault.
bool vgpu_prepare_shared_file(int descriptor) {
    return ftruncate(descriptor, VGPU_FILE_PARTS * VGPU_PART_BYTES) == 0 &&
           fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
}

static void *map_file(const vgpu_host_memory *memory, vgpu_range pages) {
    return vgpu_map_shared(memory->file, pages, NULL, PROT_READ | PROT_WRITE);
}

void vgpu_open_host_memory(vgpu_host_memory *memory, vgpu_shared_file file) {
    memory->file = file;
    memory->page_size = sysconf(_SC_PAGESIZE);
    memory->area = vgpu_needed(map_file(memory, (vgpu_range){0, sizeof *memory->area}));
}

static bool fits_in_file(vgpu_range bytes) {
    return bytes.address >= FIRST_ADDRESS && bytes.address < VGPU_PART_BYTES &&
           bytes.size <= VGPU_PART_BYTES - bytes.address;
}

bool vgpu_set_window(vgpu_host_memory *memory, vgpu_range window) {
    if (window.size == 0)
        return true;
    if (!fits_in_file(window) || window.size > VGPU_LARGEST_WINDOW ||
        (window.address | window.size) % memory->page_size != 0)
        return false;
    memory->window_bytes = map_file(memory, window);
    memory->window = memory->window_bytes ? window : (vgpu_range){0};
    memory->next_address = memory->window.address;
    return true;
}

// The addresses that lead to the region: with its gaps, but without a registered one's neighbours.
static vgpu_range reach_of(const vgpu_host_region *host) {
    return host->registered ? (vgpu_range){host->region.address, host->region.size} : host->extent;
}

static uint64_t end_of(vgpu_range range) {
    return range.address + range.size;
}

// Of the first region that ends after the address.
static size_t position_of(const vgpu_host_memory *memory, uint64_t address) {
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (end_of(reach_of(memory->sorted[middle])) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static vgpu_host_region *first_overlapping(const vgpu_host_memory *memory, vgpu_range range) {
    size_t position = position_of(memory, range.address);
    vgpu_host_region *host = position < memory->count ? memory->sorted[position] : NULL;
    return host && reach_of(host).address < end_of(range) ? host : NULL;
}

vgpu_region *vgpu_host_region_near(void *context, uint64_t address) {
    const vgpu_device *device = context;
    vgpu_host_region *host = first_overlapping(&device->host_memory, (vgpu_range){address, 1});
    return host ? &host->region : NULL;
}

// Launches and claims remember regions, so the record lasts as long as the device.
static vgpu_region *add(vgpu_device *device, vgpu_host_region added) {
    vgpu_host_memory *memory = &device->host_memory;
    vgpu_host_region *host = vgpu_arena_copy(&device->arena, &added, 1, sizeof added);
    size_t position = position_of(memory, reach_of(host).address);
    memory->sorted = vgpu_needed(reallocarray(memory->sorted, memory->count + 1, sizeof host));
    memmove(memory->sorted + position + 1, memory->sorted + position,
            (memory->count - position) * sizeof host);
    memory->sorted[position] = host;
    memory->count++;
    memory->live_count++;
    memory->registered_count += host->registered;
    host->region.ordinal = device->gpu->ordinal;
    host->region.allocated_at = device->call.place;
    vgpu_on_region_created(device->gpu, &host->region);
    return &host->region;
}

static void forget(vgpu_host_memory *memory, const vgpu_host_region *host) {
    size_t position = position_of(memory, reach_of(host).address);
    memory->count--;
    memmove(memory->sorted + position, memory->sorted + position + 1,
            (memory->count - position) * sizeof host);
}

// Addresses are reused only after all have been tried. Returns 0 if there is no room.
static uint64_t find_room(const vgpu_host_memory *memory, uint64_t size) {
    const uint64_t starts[] = {memory->next_address, memory->window.address};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (uint64_t address = starts[i]; size <= end_of(memory->window) - address;) {
            const vgpu_host_region *taken = first_overlapping(memory, (vgpu_range){address, size});
            if (!taken)
                return address;
            address = end_of(taken->extent);
        }
    }
    return 0;
}

vgpu_region *vgpu_allocate_host(vgpu_device *device, vgpu_region_kind kind, uint64_t size) {
    vgpu_host_memory *memory = &device->host_memory;
    if (size > memory->window.size)
        return NULL;
    vgpu_range extent = {.size = vgpu_round_up(size, memory->page_size) + 2 * GAP};
    extent.address = find_room(memory, extent.size);
    if (!extent.address)
        return NULL;
    memory->next_address = end_of(extent);
    vgpu_protect_pages(device, extent, PROT_READ | PROT_WRITE);
    uint64_t address = extent.address + GAP;
    uint8_t *bytes = memory->window_bytes + (address - memory->window.address);
    vgpu_range own_pages = {address, extent.size - 2 * GAP};
    return add(device,
               (vgpu_host_region){{.address = address, .size = size, .bytes = bytes, .kind = kind},
                                  .extent = extent,
                                  .guards.pages = own_pages});
}

vgpu_region *vgpu_allocate_managed_variable(void *context, uint64_t size) {
    vgpu_region *region = vgpu_allocate_host(context, REGION_MANAGED, size);
    if (region)
        region->allocated_at = (vgpu_place){0};
    return region;
}

vgpu_region *vgpu_register_host(vgpu_device *device, vgpu_range bytes) {
    vgpu_host_memory *memory = &device->host_memory;
    if (!fits_in_file(bytes) || bytes.size == 0 || first_overlapping(memory, bytes) ||
        (bytes.address < end_of(memory->window) && memory->window.address < end_of(bytes)))
        return NULL;
    uint64_t page = memory->page_size, start = bytes.address / page * page;
    vgpu_range extent = {start, vgpu_round_up(end_of(bytes), page) - start};
    uint8_t *mapped = map_file(memory, extent);
    if (!mapped)
        return NULL;
    // A page that it shares with other data is never guarded: system calls could not use that.
    uint64_t first_whole = vgpu_round_up(bytes.address, page);
    uint64_t last_whole = MAX(end_of(bytes) / page * page, first_whole);
    vgpu_region region = {.address = bytes.address,
                          .size = bytes.size,
                          .bytes = mapped + (bytes.address - start),
                          .kind = REGION_PINNED};
    return add(device, (vgpu_host_region){region, .registered = true, .extent = extent,
                                          .guards.pages = {first_whole, last_whole - first_whole}});
}

void vgpu_release_host(vgpu_device *device, vgpu_region *region) {
    vgpu_host_memory *memory = &device->host_memory;
    vgpu_host_region *host = (vgpu_host_region *)region;
    vgpu_land_overlapping(device, (vgpu_range){region->address, region->size});
    vgpu_unguard_region(device, host);
    vgpu_on_region_released(device->gpu, region);
    uint8_t *mapped = region->bytes - (region->address - host->extent.address);
    region->bytes = NULL;
    region->freed_at = device->call.place;
    memory->live_count--;
    if (host->registered) {
        munmap(mapped, host->extent.size);
        memory->registered_count--;
        forget(memory, host);
        return;
    }
    madvise(mapped, host->extent.size, MADV_REMOVE);
    vgpu_protect_pages(device, host->extent, PROT_NONE);
    vgpu_host_region **oldest = &memory->freed[memory->free_count++ % VGPU_REMEMBERED_FREES];
    if (*oldest)
        forget(memory, *oldest);
    *oldest = host;
}

void vgpu_each_host_region(vgpu_device *device, void (*visit)(vgpu_region *region, void *context),
                           void *context) {
    const vgpu_host_memory *memory = &device->host_memory;
    for (size_t position = 0; position < memory->count;) {
        vgpu_host_region *host = memory->sorted[position];
        if (host->region.bytes)
            visit(&host->region, context);
        position = position_of(memory, end_of(reach_of(host)));
    }
}

static void unmap_region(vgpu_region *region, void *context) {
    vgpu_device *device = context;
    vgpu_host_region *host = (vgpu_host_region *)region;
    vgpu_on_region_released(device->gpu, region);
    free(host->guards.states);
    if (host->registered)
        munmap(region->bytes - (region->address - host->extent.address), host->extent.size);
    region->bytes = NULL;
}

void vgpu_close_host_memory(vgpu_device *device) {
    vgpu_host_memory *memory = &device->host_memory;
    vgpu_each_host_region(device, unmap_region, device);
    free(memory->sorted);
    if (memory->window_bytes)
        munmap(memory->window_bytes, memory->window.size);
    munmap(memory->area, sizeof *memory->area);
    fallocate(memory->file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)(memory->file.part * VGPU_PART_BYTES), VGPU_PART_BYTES);
}
