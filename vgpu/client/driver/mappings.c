#include "client/driver/mappings.h"

#include <inttypes.h>
#include <sys/param.h>

#include "client/driver/driver.h"
#include "client/report/process.h"
#include "protocol/gpus.h"
#include "protocol/mappings.h"

// What cuMemCreate makes. Its handle is the address that the device allocated it at.
typedef struct {
    uint64_t handle, size;
    CUmemAllocationProp properties;
    uint32_t references;
    uint64_t mapped_at; // or 0
    vgpu_gpu_set granted;
} physical_memory;

typedef struct reservation {
    struct reservation *next; // at a lower address
    vgpu_range range;
} reservation;

static vgpu_map by_handle, by_page; // of physical_memory
static reservation *reservations;

static physical_memory *mapped_at(uint64_t address) {
    return vgpu_map_get(&by_page, address / VGPU_MAPPED_PAGE);
}

uint64_t vgpu_bytes_before_next_mapping(uint64_t address) {
    const physical_memory *memory = mapped_at(address);
    if (!memory || !mapped_at(memory->mapped_at + memory->size))
        return UINT64_MAX;
    return memory->mapped_at + memory->size - address;
}

static cudaError_t check_pages(uint64_t address, uint64_t size) {
    static const vgpu_failure ragged = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Round sizes and addresses up to what cuMemGetAllocationGranularity gives."};
    if (size == 0 || size % VGPU_MAPPED_PAGE != 0)
        return vgpu_fail(&ragged, "%" PRIu64 " bytes are not one or more pages of 2 MiB", size);
    if (address % VGPU_MAPPED_PAGE != 0)
        return vgpu_fail(&ragged, "the address is not at the start of a page of 2 MiB");
    return cudaSuccess;
}

// Where in the list a range belongs; NULL if it is not free.
static reservation **room_for(vgpu_range range) {
    if (range.size > VGPU_MAPPED_WINDOW_BYTES ||
        range.address - VGPU_MAPPED_WINDOW > VGPU_MAPPED_WINDOW_BYTES - range.size)
        return NULL;
    reservation **link = &reservations;
    while (*link && (*link)->range.address >= range.address + range.size)
        link = &(*link)->next;
    return *link && (*link)->range.address + (*link)->range.size > range.address ? NULL : link;
}

// Unless it is asked for there, a range does not touch the one before, so that an overrun faults.
static uint64_t address_after(const reservation *before, uint64_t alignment) {
    const uint64_t end = before ? before->range.address + before->range.size : VGPU_MAPPED_WINDOW;
    return vgpu_round_up(end + VGPU_MAPPED_PAGE, MAX(alignment, VGPU_MAPPED_PAGE));
}

static cudaError_t reserve(uint64_t *address, size_t size, size_t alignment, uint64_t wanted,
                           uint64_t flags) {
    static const vgpu_failure exhausted = {cudaErrorMemoryAllocation, SEVERITY_WARNING,
                                           "The virtual GPU has 4 TiB of addresses to reserve."};
    REQUIRE(address != NULL && flags == 0 && (alignment & (alignment - 1)) == 0);
    TRY(check_pages(wanted, size));
    vgpu_range range = {wanted, size};
    for (const reservation *before = reservations; !room_for(range); before = before->next) {
        range.address = address_after(before, alignment);
        if (before)
            continue;
        if (!room_for(range))
            return vgpu_fail(&exhausted, "there is no room for %zu bytes", size);
        break;
    }
    reservation **link = room_for(range);
    *link = NEW(reservation, *link, range);
    *address = range.address;
    return cudaSuccess;
}

static bool has_mappings(vgpu_range range) {
    for (uint64_t done = 0; done < range.size; done += VGPU_MAPPED_PAGE)
        if (mapped_at(range.address + done))
            return true;
    return false;
}

static cudaError_t free_addresses(uint64_t address, size_t size) {
    static const vgpu_failure not_free = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Call cuMemUnmap first, and then pass the very address and size that were reserved."};
    reservation **link = &reservations;
    while (*link && ((*link)->range.address != address || (*link)->range.size != size))
        link = &(*link)->next;
    reservation *freed = *link;
    if (!freed || has_mappings(freed->range))
        return vgpu_fail(&not_free,
                         freed ? "the range is still mapped" : "no such range is reserved");
    *link = freed->next;
    free(freed);
    return cudaSuccess;
}

static cudaError_t check_properties(const CUmemAllocationProp *properties) {
    REQUIRE(properties != NULL && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
    REQUIRE(properties->location.type != CU_MEM_LOCATION_TYPE_INVALID);
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        vgpu_stop_unsupported("cuMemCreate for the host's memory");
    return vgpu_check_device(properties->location.id);
}

static cudaError_t create(uint64_t *handle, size_t size, const CUmemAllocationProp *properties,
                          uint64_t flags) {
    REQUIRE(handle != NULL && flags == 0);
    TRY(check_properties(properties));
    TRY(check_pages(0, size));
    vgpu_command command = vgpu_new_command(COMMAND_ALLOCATE);
    command.ordinal = properties->location.id;
    TRY(vgpu_request_memory(command, MEMORY_PHYSICAL, size, (void **)handle));
    vgpu_map_put(&by_handle, *handle,
                 NEW(physical_memory, *handle, size, *properties, .references = 1));
    return cudaSuccess;
}

static cudaError_t find_physical(uint64_t handle, physical_memory **memory) {
    static const vgpu_failure stale = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                       "Pass a handle from cuMemCreate, and release it once."};
    *memory = vgpu_map_get(&by_handle, handle);
    if (*memory && (*memory)->references > 0)
        return cudaSuccess;
    vgpu_fail(&stale, "the handle has been released, or was never created");
    return stale.code;
}

// A mapping keeps the memory alive as a reference does.
static cudaError_t free_if_unused(physical_memory *memory) {
    if (memory->references > 0 || memory->mapped_at)
        return cudaSuccess;
    const uint64_t handle = memory->handle;
    vgpu_map_remove(&by_handle, handle);
    free(memory);
    return vgpu_request_free(vgpu_new_command(COMMAND_FREE), MEMORY_PHYSICAL, (void *)handle);
}

static cudaError_t release(uint64_t handle) {
    physical_memory *memory;
    TRY(find_physical(handle, &memory));
    memory->references--;
    return free_if_unused(memory);
}

// Reservations that touch each other count as one.
static bool is_reserved(vgpu_range range) {
    uint64_t end = range.address + range.size;
    for (const reservation *each = reservations; each; each = each->next)
        if (end - 1 - each->range.address < each->range.size)
            end = each->range.address;
    return range.size <= VGPU_MAPPED_WINDOW_BYTES && end <= range.address;
}

static cudaError_t map(uint64_t address, size_t size, size_t offset, uint64_t handle,
                       uint64_t flags) {
    static const vgpu_failure in_part = {cudaErrorNotSupported, SEVERITY_ERROR,
                                         "Map an allocation whole, with an offset of 0."};
    static const vgpu_failure no_room = {
        cudaErrorInvalidValue, SEVERITY_ERROR,
        "Map within a range from cuMemAddressReserve, where nothing else is mapped."};
    physical_memory *memory;
    REQUIRE(flags == 0);
    TRY(find_physical(handle, &memory));
    TRY(check_pages(address, size));
    if (offset != 0 || size != memory->size)
        return vgpu_fail(&in_part, "the allocation has %" PRIu64 " bytes", memory->size);
    const vgpu_range range = {address, size};
    if (!is_reserved(range) || has_mappings(range))
        return vgpu_fail(&no_room, is_reserved(range) ? "a part of the range is mapped already"
                                                      : "not all of the range is reserved");
    if (memory->mapped_at)
        vgpu_stop_unsupported("one allocation that is mapped at two addresses");
    memory->mapped_at = address;
    for (uint64_t done = 0; done < size; done += VGPU_MAPPED_PAGE)
        vgpu_map_put(&by_page, (address + done) / VGPU_MAPPED_PAGE, memory);
    return cudaSuccess;
}

// The device has it at its mapped address only while some GPU may reach it.
static cudaError_t grant(physical_memory *memory, vgpu_gpu_set granted) {
    vgpu_command command = vgpu_new_command(COMMAND_MAP);
    command.mapping.allocation = memory->handle;
    command.mapping.address = granted ? memory->mapped_at : 0;
    command.mapping.granted = memory->granted = granted;
    return vgpu_ask(&command, NULL).status;
}

static cudaError_t check_whole_mappings(uint64_t address, size_t size) {
    static const vgpu_failure in_part = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                         "The range must be made of whole mappings from cuMemMap."};
    TRY(check_pages(address, size));
    for (uint64_t done = 0; done < size;) {
        const physical_memory *memory = mapped_at(address + done);
        if (!memory || memory->mapped_at != address + done || memory->size > size - done)
            return vgpu_fail(&in_part, "at byte %" PRIu64 " of the range, %s", done,
                             memory ? "it has a part of a mapping" : "nothing is mapped");
        done += memory->size;
    }
    return cudaSuccess;
}

static cudaError_t unmap(uint64_t address, size_t size) {
    TRY(check_whole_mappings(address, size));
    for (const uint64_t end = address + size; address < end;) {
        physical_memory *memory = mapped_at(address);
        TRY(grant(memory, 0));
        for (uint64_t done = 0; done < memory->size; done += VGPU_MAPPED_PAGE)
            vgpu_map_remove(&by_page, (address + done) / VGPU_MAPPED_PAGE);
        address += memory->size;
        memory->mapped_at = 0;
        TRY(free_if_unused(memory));
    }
    return cudaSuccess;
}

static cudaError_t check_location(const CUmemLocation *location) {
    REQUIRE(location != NULL && location->type == CU_MEM_LOCATION_TYPE_DEVICE);
    return vgpu_check_device(location->id);
}

static cudaError_t set_access(uint64_t address, size_t size, const CUmemAccessDesc *rights,
                              size_t count) {
    REQUIRE(rights != NULL && count > 0);
    TRY(check_whole_mappings(address, size));
    vgpu_gpu_set given = 0, taken = 0;
    for (const CUmemAccessDesc *right = rights; right < rights + count; right++) {
        TRY(check_location(&right->location));
        if (right->flags == CU_MEM_ACCESS_FLAGS_PROT_READ)
            vgpu_stop_unsupported("read-only mappings");
        *(right->flags ? &given : &taken) |= vgpu_only_gpu(right->location.id);
    }
    for (uint64_t done = 0; done < size;) {
        physical_memory *memory = mapped_at(address + done);
        TRY(grant(memory, (memory->granted & ~taken) | given));
        done += memory->size;
    }
    return cudaSuccess;
}

static cudaError_t find_mapped(uint64_t address, physical_memory **memory) {
    static const vgpu_failure unmapped = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                          "This call is for addresses that cuMemMap has mapped."};
    *memory = mapped_at(address);
    if (*memory)
        return cudaSuccess;
    vgpu_fail(&unmapped, "nothing is mapped at the address");
    return unmapped.code;
}

static cudaError_t get_access(uint64_t *flags, const CUmemLocation *location, uint64_t address) {
    physical_memory *memory;
    TRY(check_location(location));
    TRY(find_mapped(address, &memory));
    const bool has_access = memory->granted & vgpu_only_gpu(location->id);
    return GIVE(flags, has_access ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : 0);
}

static cudaError_t retain(uint64_t *handle, uint64_t address) {
    physical_memory *memory;
    TRY(find_mapped(address, &memory));
    TRY(GIVE(handle, memory->handle));
    memory->references++;
    return cudaSuccess;
}

static cudaError_t get_properties(CUmemAllocationProp *properties, uint64_t handle) {
    physical_memory *memory;
    TRY(find_physical(handle, &memory));
    return GIVE(properties, memory->properties);
}

DRIVER_CALL(cuMemGetAllocationGranularity, NEEDS_INIT,
            (size_t * bytes, const CUmemAllocationProp *properties),
            THEN(check_properties(properties), GIVE(bytes, VGPU_MAPPED_PAGE)))
DRIVER_CALL(cuMemAddressReserve, NEEDS_INIT,
            (uint64_t * address, size_t size, size_t alignment, uint64_t wanted, uint64_t flags),
            reserve(address, size, alignment, wanted, flags))
DRIVER_CALL(cuMemAddressFree, NEEDS_INIT, (uint64_t address, size_t size),
            free_addresses(address, size))
DRIVER_CALL(cuMemCreate, NEEDS_INIT,
            (uint64_t * handle, size_t size, const CUmemAllocationProp *properties, uint64_t flags),
            create(handle, size, properties, flags))
DRIVER_CALL(cuMemRelease, NEEDS_INIT, (uint64_t handle), release(handle))
DRIVER_CALL(cuMemMap, NEEDS_INIT,
            (uint64_t address, size_t size, size_t offset, uint64_t handle, uint64_t flags),
            map(address, size, offset, handle, flags))
DRIVER_CALL(cuMemUnmap, NEEDS_INIT, (uint64_t address, size_t size), unmap(address, size))
DRIVER_CALL(cuMemSetAccess, NEEDS_INIT,
            (uint64_t address, size_t size, const CUmemAccessDesc *rights, size_t count),
            set_access(address, size, rights, count))
DRIVER_CALL(cuMemGetAccess, NEEDS_INIT,
            (uint64_t * flags, const CUmemLocation *location, uint64_t address),
            get_access(flags, location, address))
DRIVER_CALL(cuMemRetainAllocationHandle, NEEDS_INIT, (uint64_t * handle, uint64_t address),
            retain(handle, address))
DRIVER_CALL(cuMemGetAllocationPropertiesFromHandle, NEEDS_INIT,
            (CUmemAllocationProp * properties, uint64_t handle), get_properties(properties, handle))
