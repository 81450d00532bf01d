// Release and acquire patterns: how a word of memory carries order from one thread to another.
//
// A flag's clock for a scope covers exactly what precedes a release pattern that ends in the flag's
// latest write, or in an earlier one that only atomic updates have followed, where the fence and
// the write both have that scope. There are three departures from the PTX ISA.
//
// - The programming guide hands data over with a fence before an atomic, and none after the read
//   that sees it. So a volatile read, or an atomic that states no ordering, acquires by itself.
// - That does not hold for a lock. Its holders could also have come in any other order, so the
//   unlocking publishes nothing that was done between taking the lock and the acquiring fence.
// - A read has its value by the next barrier. So a block that sees a flag which another stored
//   after a barrier may overwrite what that one read before it, with no fence. A single-pass
//   compaction in place, such as thrust::unique, relies on this. `finished_reads` holds those
//   blocks and times.
#ifndef VGPU_CHECK_FLAGS_H
#define VGPU_CHECK_FLAGS_H

#include "check/shadow.h"

// After a volatile or atomic access. `changed` are the lanes of an atomic that changed memory.
void vgpu_release_and_acquire(const vgpu_access *access, uint32_t changed);

void vgpu_forget_flags(vgpu_shadow *shadow);

#endif
