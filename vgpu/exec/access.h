// What the fast and the general ways of reaching memory share.
#ifndef VGPU_EXEC_ACCESS_H
#define VGPU_EXEC_ACCESS_H

#include "exec/addresses.h"
#include "exec/events.h"

HOT uint64_t address_of(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                        bool is_short) {
    const void *operand = operand_of(warp, instruction, ADDRESS);
    const vgpu_indexing indexing = instruction->site->indexing;
    if (is_short)
        return SHARED_WINDOW |
               (uint32_t)(lane_value(operand, lane, false) + instruction->immediate);
    if (!indexing.base)
        return lane_value(operand, lane, true) + instruction->immediate;
    return *(const uint64_t *)register_at(warp, indexing.base) + instruction->immediate +
           (extend(lane_value(operand, lane, false), 32, indexing.is_signed) << indexing.shift);
}

// NULL unless the address is in distributed shared memory.
vgpu_region *vgpu_array_in_cluster(const vgpu_block *block, uint32_t address);

HOT vgpu_region *shared_array_near(const vgpu_warp *warp, uint64_t address) {
    uint32_t index = shared_array_at(address);
    return RARELY(index >= warp->block->shared_count) ? vgpu_array_in_cluster(warp->block, address)
                                                      : &warp->block->shared[index];
}

// The kind of access that has handlers of its own.
HOT bool is_plain_word(const vgpu_site *site) {
    return site->size == 4 && site->elements == 1 && site->strength == STRENGTH_WEAK &&
           !site->is_hoisted && !site->is_echo;
}

HOT uint64_t read_element(const uint8_t *bytes, uint32_t size) {
    return size == 4   ? *(const uint32_t *)bytes
           : size == 8 ? *(const uint64_t *)bytes
           : size == 2 ? *(const uint16_t *)bytes
                       : *bytes;
}

HOT void write_element(uint8_t *bytes, uint32_t size, uint64_t value) {
    if (size == 4)
        *(uint32_t *)bytes = value;
    else if (size == 8)
        *(uint64_t *)bytes = value;
    else if (size == 2)
        *(uint16_t *)bytes = value;
    else
        *bytes = value;
}

// Runs an access whose lanes are not all aligned and inside one region, a group at a time.
vgpu_handler vgpu_access_in_parts;

vgpu_handler vgpu_access_local;

vgpu_update vgpu_atomic_add; // of integers

// An atomic on memory that the host's own atomics may be updating. Returns the old value.
uint64_t vgpu_update_host_memory(uint8_t *bytes, uint32_t size, vgpu_update *update, uint64_t b,
                                 uint64_t c);

// An exchange or a compare-and-swap of 128 bits. Its operands name the lower halves, and each upper
// half lies this many bytes further on. Returns the lanes that changed memory.
enum { UPPER_HALF = LANES * sizeof(uint64_t) };
uint32_t vgpu_update_128_bits(const vgpu_access *access, uint32_t mask);

// Stops the kernel unless each address suits the size of `site`. It touches no memory.
vgpu_handler vgpu_check_alignment;

// For built-in functions: the bytes at a generic address, or NULL unless all are valid.
uint8_t *vgpu_bytes_at(const vgpu_warp *warp, uint32_t lane, uint64_t address, uint64_t size);

#endif
