// The pieces that messages are made of.
#ifndef VGPU_CHECK_PHRASES_H
#define VGPU_CHECK_PHRASES_H

#include "check/findings.h"
#include "exec/warp.h"

vgpu_phrase vgpu_phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

// "thread (3, 1) of block 7"
vgpu_phrase vgpu_thread_phrase(const uint32_t grid[3], const uint32_t shape[3], uint64_t block,
                               uint32_t thread);
vgpu_phrase vgpu_lane_phrase(const vgpu_warp *warp, uint32_t lane);

// "element 12 of `tile` (...)", for elements of this size; the offset may lie outside.
vgpu_phrase vgpu_element_phrase(const vgpu_region *region, int64_t offset, uint32_t size);

// "reads", "writes" or "atomically updates"
const char *vgpu_access_verb(vgpu_access_kind kind);

// The same, or "starts a copy to" and so on for a step of an asynchronous copy.
const char *vgpu_site_verb(const vgpu_site *site);

// The lane's line, or inside a library's kernel, that of the call which launched it.
vgpu_place vgpu_blamed_place(const vgpu_warp *warp, uint32_t lane,
                             const vgpu_instruction *instruction);

#endif
