// mbarrier objects: barriers in shared memory that count arrivals and copied bytes, phase by phase.
// A card keeps the counts in the object's eight bytes, which are opaque. Here they lie beside it.
#ifndef VGPU_EXEC_ASYNC_MBARRIERS_H
#define VGPU_EXEC_ASYNC_MBARRIERS_H

#include "exec/async/state.h"

enum { MOST_MBARRIER_COUNT = (1 << 20) - 1 };

// Some copies of a warp are complete when a phase is.
typedef struct {
    vgpu_warp *warp;
    uint32_t lanes;
    vgpu_completion completion; // BY_GROUP: all such up to `serial`. BY_MBARRIER: only that one
    uint64_t serial, phase;
} vgpu_tie;

typedef struct vgpu_mbarrier {
    struct vgpu_mbarrier *next;
    vgpu_block *block;
    uint64_t address;
    uint32_t number; // tells apart those of a block
    uint32_t expected, pending;
    int64_t bytes_expected, bytes_arrived; // in this phase
    uint64_t phase;
    vgpu_tie *ties;
    size_t tie_count, tie_room;
    struct vgpu_mbarrier_checks *checks; // the observers' own
} vgpu_mbarrier;

// The operands of these instructions. ADDRESS is the barrier's generic address.
enum { MBARRIER_RESULT, MBARRIER_VALUE, MBARRIER_BYTES };

// Their `immediate`.
enum {
    MBARRIER_DROPS = 1,      // later phases expect that many arrivals fewer
    MBARRIER_IS_RELAXED = 2, // it orders no memory, unless with a fence
    MBARRIER_BY_PARITY = 4,  // a wait's value is a parity, and not what an arrival gave
    MBARRIER_COMPLETES = 8,  // the bytes have arrived, and are not expected
    MBARRIER_COUNTS = 16,    // the copies' arrival is one of those that a phase expects
};

vgpu_handler vgpu_mbarrier_init;
vgpu_handler vgpu_mbarrier_invalidate;
vgpu_handler vgpu_mbarrier_arrive;
vgpu_handler vgpu_mbarrier_count_bytes;
vgpu_handler vgpu_mbarrier_test;
vgpu_handler vgpu_mbarrier_arrive_after_copies; // cp.async.mbarrier.arrive

// Of these lanes of a wait, those whose phase is complete.
uint32_t vgpu_lanes_past_phase(vgpu_warp *warp, const vgpu_instruction *wait, uint32_t lanes);

// NULL if the lane names one that has not been initialised.
vgpu_mbarrier *vgpu_mbarrier_of(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane);

// The copy with this serial, which a lane has just issued, brings bytes to the barrier at
// `address`.
void vgpu_complete_bytes(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                         uint64_t address, uint32_t bytes, uint64_t serial);

void vgpu_drop_mbarriers(vgpu_block *block);

// For the observers.
typedef enum {
    MBARRIER_OUTSIDE_SHARED_MEMORY,
    MBARRIER_MISALIGNED,
    MBARRIER_NOT_INITIALISED,
    MBARRIER_BAD_COUNT,
    MBARRIER_TOO_MANY_ARRIVALS,
} vgpu_mbarrier_mistake;

void vgpu_on_mbarrier_mistake(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                              uint64_t address, vgpu_mbarrier_mistake mistake);
void vgpu_on_mbarrier_created(vgpu_mbarrier *barrier, const vgpu_warp *warp,
                              const vgpu_instruction *at, uint32_t lane);
void vgpu_on_mbarrier_freed(vgpu_mbarrier *barrier);
void vgpu_on_mbarrier_used(vgpu_mbarrier *barrier, const vgpu_warp *warp,
                           const vgpu_instruction *at, uint32_t lanes);
void vgpu_on_mbarrier_arrival(vgpu_mbarrier *barrier, const vgpu_warp *warp, uint32_t lanes,
                              bool releases);
void vgpu_on_copies_tied(vgpu_mbarrier *barrier, const vgpu_tie *tie);
void vgpu_on_phase_completed(vgpu_mbarrier *barrier);
void vgpu_on_phase_seen(const vgpu_mbarrier *barrier, const vgpu_warp *warp, uint32_t lanes,
                        bool acquires);
void vgpu_on_endless_phase(const vgpu_warp *warp, const vgpu_instruction *wait, uint32_t lane,
                           const vgpu_mbarrier *barrier);

#endif
