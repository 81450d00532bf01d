// Accesses lane by lane: local memory, several regions at once, and addresses that are wrong.
#include "exec/access.h"

// How far outside an array a card still has memory, so that a stray access is survived.
enum { GLOBAL_SLACK = 2 << 20, ON_CHIP_SLACK = 64 << 10 };

// A lane's stack is a region only for as long as the caller keeps `stack`.
static const vgpu_region *region_near(const vgpu_warp *warp, uint32_t lane, uint64_t address,
                                      vgpu_region *stack) {
    if (in_window(address, SHARED_WINDOW))
        return shared_array_near(warp, address);
    if (!in_window(address, LOCAL_WINDOW))
        return vgpu_region_near(address);
    *stack = (vgpu_region){.address = LOCAL_BASE,
                           .size = warp->stack_top[lane],
                           .bytes = warp->stacks + (size_t)lane * warp->stack_bytes,
                           .kind = REGION_LOCAL};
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
        } else if (in_window(address, LOCAL_WINDOW)) {
            access_lane(warp, instruction, lane, bytes);
        } else {
            done = lanes_in_same_region(warp, instruction, mask);
            instruction->run(warp, instruction, done);
        }
        mask &= ~done;
    }
}

void vgpu_access_local(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_site *site = instruction->site;
    FOR_EACH_LANE (lane, mask) {
        uint64_t address = address_of(warp, instruction, lane, false), at = address - LOCAL_BASE;
        if (at >= warp->stack_top[lane] || at + site->size > warp->stack_top[lane] ||
            at & (site->size - 1))
            stray_lane(warp, instruction, lane, address);
        else
            access_lane(warp, instruction, lane,
                        warp->stacks + (size_t)lane * warp->stack_bytes + at);
    }
}
