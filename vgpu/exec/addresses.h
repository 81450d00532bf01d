// The device's address space lies in the half that Linux keeps for itself, so that the host faults
// on any device pointer. Only shared memory has short addresses of its own; every other state
// space uses generic ones.
#ifndef VGPU_EXEC_ADDRESSES_H
#define VGPU_EXEC_ADDRESSES_H

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_WINDOW 0xFFFF900000000000ULL
#define DEVICE_WINDOW_END 0xFFFFF00000000000ULL
#define SHARED_WINDOW 0xFFFFF10000000000ULL
#define LOCAL_WINDOW 0xFFFFF20000000000ULL
#define LOCAL_BASE (LOCAL_WINDOW + 0x80000000U)
#define FUNCTION_WINDOW 0xFFFFF30000000000ULL

// Each shared array sits in the middle of its own slot. Slot 0 stays empty, for null pointers.
enum { SHARED_SLOT_BITS = 22, MOST_SHARED_ARRAYS = 1023 };

static inline uint32_t shared_array_address(uint32_t index) {
    return (2 * index + 3) << (SHARED_SLOT_BITS - 1);
}

static inline uint32_t shared_array_at(uint32_t address) {
    return (address >> SHARED_SLOT_BITS) - 1;
}

// With distributed shared memory, the slots come in runs: one that is empty, and then one for each
// rank of the cluster. The few after the last stand for the ranks that no cluster has.
enum { MOST_CLUSTER_BLOCKS = 16, MOST_DISTRIBUTED_ARRAYS = 60 };

static inline uint32_t rank_at(uint32_t address) {
    return shared_array_at(address) / MOST_DISTRIBUTED_ARRAYS - 1;
}

// The same place in another block's shared memory. The address may be short or generic.
static inline uint64_t in_block_of_rank(uint64_t address, uint32_t rank) {
    const uint32_t slot = shared_array_at(address);
    const uint32_t moved =
        rank < MOST_CLUSTER_BLOCKS
            ? (rank + 1) * MOST_DISTRIBUTED_ARRAYS + slot % MOST_DISTRIBUTED_ARRAYS
            : (MOST_CLUSTER_BLOCKS + 1) * MOST_DISTRIBUTED_ARRAYS;
    return (address & ~(uint64_t)UINT32_MAX) |
           (uint32_t)(address + ((moved - slot) << SHARED_SLOT_BITS));
}

static inline bool in_window(uint64_t address, uint64_t window) {
    return address >> 32 == window >> 32;
}

// The compiler packs a kernel's local arrays together. A pointer into one carries that array's
// number, counted from 1, above its 32 bits; with 0 it may reach the whole stack.
enum { MOST_LOCAL_ARRAYS = 255 };

static inline bool is_local(uint64_t address) {
    return address >> 40 == LOCAL_WINDOW >> 40;
}

static inline uint64_t local_array_tag(uint64_t number) {
    return number << 32;
}

static inline uint32_t local_array_at(uint64_t address) {
    return (uint8_t)(address >> 32);
}

#endif
