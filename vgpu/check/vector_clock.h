// A vector clock: for each of some actors, the time before which all that it did is known to have
// happened. A launch has millions of threads, so clocks are sparse, and share what they have in
// common. NULL is the empty clock. Each variable holds one reference, which vgpu_vector_clear gives
// up.
#ifndef VGPU_CHECK_VECTOR_CLOCK_H
#define VGPU_CHECK_VECTOR_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

// All before `time`, except from `gap_start` up to `gap_end`.
typedef struct {
    uint32_t time, gap_start, gap_end;
} vgpu_epoch;

typedef struct vgpu_vector_clock vgpu_vector_clock;

static inline bool vgpu_epoch_covers(vgpu_epoch epoch, uint32_t time) {
    return time < epoch.time && !(epoch.gap_start <= time && time < epoch.gap_end);
}

// Zeros for an actor that the clock does not have.
vgpu_epoch vgpu_epoch_of(const vgpu_vector_clock *clock, uint64_t actor);

// Both keep the later epoch of each actor, or the one with the smaller gap.
void vgpu_vector_raise(vgpu_vector_clock **clock, uint64_t actor, vgpu_epoch epoch);
void vgpu_vector_join(vgpu_vector_clock **into, vgpu_vector_clock *from);

void vgpu_vector_clear(vgpu_vector_clock **clock);

#endif
