// Follows undefined values from where they arise to where they are used. They come from memory that
// nothing wrote, and from shuffles that read an absent lane. Right programs make many that they
// then discard, so only a use is a finding: an address, a branch that decides an effect, an
// atomic's operand, a store to global memory, or printf. A warp is traced while it holds any.
#ifndef VGPU_CHECK_UNDEFINED_H
#define VGPU_CHECK_UNDEFINED_H

#include "check/findings.h"
#include "exec/events.h"

// How bad a use is, from least to most.
typedef enum {
    UNDEFINED_READ,       // a warning
    UNDEFINED_SHARED_SUM, // an error once it reaches the host; an unpadded scan makes some that
                          // never do
    UNDEFINED_ERROR,
} vgpu_undefined_level;

// An undefined value's level, above the number of its origin. 0 is a defined value. Of two, the
// greater explains their sum.
typedef uint16_t vgpu_undefined;

// An instruction that has made undefined values, and the first that it made in its latest launch.
typedef struct {
    vgpu_place place;
    const char *cause;
    vgpu_phrase deed; // "In scale, thread 3 of block 0 reads ..."
    uint32_t launch;
} vgpu_origin;

// Starts as zeros.
typedef struct {
    vgpu_origin *origins;
    uint32_t count;
    vgpu_arena arena;
} vgpu_origins;

// The origin of what this instruction makes. If `*fresh` is not NULL, describe the origin there.
vgpu_undefined vgpu_origin_at(const vgpu_warp *warp, const vgpu_instruction *instruction,
                              vgpu_undefined_level level, vgpu_origin **fresh);

// Makes one lane of a register undefined.
void vgpu_undefine(vgpu_warp *warp, uint32_t slot, uint32_t lane, vgpu_undefined why);
vgpu_undefined vgpu_undefined_in(const vgpu_warp *warp, uint32_t slot, uint32_t lane);

vgpu_undefined_level vgpu_level_of(vgpu_undefined value);

// `use` is the line where the value is used.
void vgpu_report_undefined(vgpu_checks *checks, vgpu_undefined value, vgpu_severity severity,
                           vgpu_place use);

// At the start of a block, and when the warp is freed.
void vgpu_forget_undefined(vgpu_warp *warp);

#endif
