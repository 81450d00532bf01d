// Accesses lane by lane: local memory, several regions at once, and addresses that are wrong.
#include <sys/param.h>

#include "exec/access.h"

// How far outside an array a card still has memory, so that a stray access is survived.
enum { GLOBAL_SLACK = 2 << 20, ON_CHIP_SLACK = 64 << 10 };

HOT vgpu_extent local_extent(const vgpu_warp *warp, uint32_t lane, uint32_t number) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    return number - 1 < kernel->local_array_count ? kernel->local_arrays[number - 1]
                                                  : (vgpu_extent){0, warp->stack_top[lane]};
}

HOT vgpu_region local_region(const vgpu_warp *warp, uint32_t lane, uint32_t number) {
    vgpu_extent extent = local_extent(warp, lane, number);
    return (vgpu_region){.address = LOCAL_BASE + local_array_tag(number) + extent.offset,
                         .size = extent.size,
                         .bytes = warp->stacks + (size_t)lane * warp->stack_bytes + extent.offset,
                         .kind = REGION_LOCAL};
}

// Local memory is a region only for as long as the caller keeps `stack`.
static const vgpu_region *region_near(const vgpu_warp *warp, uint32_t lane, uint64_t address,
                                      vgpu_region *stack) {
    if (in_window(address, SHARED_WINDOW))
        return shared_array_near(warp, address);
    if (!is_local(address))
        return vgpu_region_near(gpu_of(warp), address);
    *stack = local_region(warp, lane, local_array_at(address));
    return stack;
}

uint8_t *vgpu_bytes_at(const vgpu_warp *warp, uint32_t lane, uint64_t address, uint64_t size) {
    vgpu_region stack;
    const vgpu_region *region = region_near(warp, lane, address, &stack);
    if (!region || !vgpu_region_holds(region, address, size))
        return NULL;
    return region->bytes + (address - region->address);
}

static void store_lane(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                       uint8_t *bytes) {
    uint32_t size = instruction->site->size / instruction->site->elements;
    for (int element = 0; element < instruction->site->elements; element++, bytes += size)
        write_element(bytes, size,
                      lane_value(operand_of(warp, instruction, element), lane, size == 8));
}

void vgpu_stored_bytes(const vgpu_access *access, uint32_t lane, uint8_t bytes[16]) {
    store_lane(access->warp, access->instruction, lane, bytes);
}

// An atomic only reads here: it is not allowed on local memory, and a stray one's write is dropped.
static void access_lane(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                        uint8_t *bytes) {
    const vgpu_site *site = instruction->site;
    uint32_t size = site->size / site->elements;
    if (site->kind == ACCESS_STORE) {
        store_lane(warp, instruction, lane, bytes);
        return;
    }
    size = MIN(size, sizeof(uint64_t)); // of a 128-bit atomic, the lower half
    for (int element = 0; element < site->elements; element++, bytes += size)
        set_lane(operand_of(warp, instruction, element), lane, size == 8,
                 extend(read_element(bytes, size), 8 * size, site->is_signed));
}

static bool survives(const vgpu_region *region, uint64_t address) {
    uint64_t slack = region->kind == REGION_SHARED || region->kind == REGION_LOCAL ? ON_CHIP_SLACK
                                                                                   : GLOBAL_SLACK;
    return address - (region->address - slack) < region->size + 2 * slack;
}

static void stray_lane(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                       uint64_t address) {
    vgpu_region stack;
    const vgpu_region *region = region_near(warp, lane, address, &stack);
    vgpu_stray_kind kind = !region                             ? STRAY_NOWHERE
                           : address % instruction->site->size ? STRAY_MISALIGNED
                                                               : STRAY_OUTSIDE;
    vgpu_on_stray(&(vgpu_stray){kind, warp, instruction, lane, address, region});
    if (kind == STRAY_MISALIGNED)
        vgpu_stop(warp, VGPU_MISALIGNED_ADDRESS);
    if (!region || !survives(region, address))
        vgpu_stop(warp, VGPU_ILLEGAL_ADDRESS);
    uint64_t nothing[2] = {0};
    access_lane(warp, instruction, lane, (uint8_t *)nothing);
}

void vgpu_check_alignment(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address =
            address_of(warp, instruction, lane, instruction->site->short_address);
        if (address % instruction->site->size)
            stray_lane(warp, instruction, lane, address);
    }
}

// Those of `mask` that form one pattern with its first lane, which is valid.
static uint32_t lanes_in_same_region(const vgpu_warp *warp, const vgpu_instruction *instruction,
                                     uint32_t mask) {
    const vgpu_site *site = instruction->site;
    uint64_t first = address_of(warp, instruction, first_lane(mask), site->short_address);
    vgpu_region stack;
    const vgpu_region *region = region_near(warp, first_lane(mask), first, &stack);
    uint32_t same = 0;
    FOR_EACH_LANE (lane, mask) {
        uint64_t address = address_of(warp, instruction, lane, site->short_address);
        if (vgpu_region_holds(region, address, site->size) && !(address % site->size) &&
            address - first + PATTERN_REACH < 2ULL * PATTERN_REACH)
            same |= 1U << lane;
    }
    return same;
}

void vgpu_access_in_parts(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_site *site = instruction->site;
    while (mask) {
        uint32_t lane = first_lane(mask), done = 1U << lane;
        uint64_t address = address_of(warp, instruction, lane, site->short_address);
        uint8_t *bytes = vgpu_bytes_at(warp, lane, address, site->size);
        if (!bytes || address & (site->size - 1)) {
            stray_lane(warp, instruction, lane, address);
        } else if (is_local(address)) {
            access_lane(warp, instruction, lane, bytes);
        } else {
            done = lanes_in_same_region(warp, instruction, mask);
            instruction->run(warp, instruction, done);
        }
        mask &= ~done;
    }
}

// One value for each lane, all inside one array: the usual case, which needs no region.
HOT bool move_local_values(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask,
                           uint32_t size) {
    const uint32_t first = first_lane(mask);
    const uint32_t number = local_array_at(address_of(warp, instruction, first, false));
    const uint64_t base = LOCAL_BASE + local_array_tag(number);
    const vgpu_extent extent = local_extent(warp, first, number);
    uint64_t offsets[LANES];
    uint32_t strays = 0;
    FOR_ALL_LANES (lane) {
        offsets[lane] = address_of(warp, instruction, lane, false) - base;
        bool inside = offsets[lane] - extent.offset < extent.size &&
                      offsets[lane] - extent.offset + size <= extent.size &&
                      offsets[lane] + size <= warp->stack_top[lane];
        strays |= inside && !(offsets[lane] % size) ? 0 : LANE_BIT[lane];
    }
    if (strays & mask)
        return false;
    void *values = operand_of(warp, instruction, 0);
    const bool stores = instruction->site->kind == ACCESS_STORE;
    FOR_EACH_LANE (lane, mask) {
        uint8_t *bytes = warp->stacks + (size_t)lane * warp->stack_bytes + offsets[lane];
        if (stores)
            write_element(bytes, size, lane_value(values, lane, size == 8));
        else
            set_lane(values, lane, size == 8, read_element(bytes, size));
    }
    return true;
}

void vgpu_access_local(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const uint32_t size = instruction->site->elements == 1 ? instruction->site->size : 0;
    if ((size == 4 && move_local_values(warp, instruction, mask, 4)) ||
        (size == 8 && move_local_values(warp, instruction, mask, 8)))
        return;
    FOR_EACH_LANE (lane, mask) {
        uint64_t address = address_of(warp, instruction, lane, false);
        vgpu_region region = local_region(warp, lane, local_array_at(address));
        if (vgpu_region_holds(&region, address, instruction->site->size) &&
            !(address & (instruction->site->size - 1)))
            access_lane(warp, instruction, lane, region.bytes + (address - region.address));
        else
            stray_lane(warp, instruction, lane, address);
    }
}
