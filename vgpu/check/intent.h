// What an access is for, as the flow of data around it shows. Every race that is excused or made a
// warning rests on one of these facts, and none of them on what the values were in this run.
#ifndef VGPU_CHECK_INTENT_H
#define VGPU_CHECK_INTENT_H

#include "check/source.h"

// Among which threads a value may differ. Each of the lowest five bits is that bit of the lane.
enum { VARIES_BY_LANE = 0x1F, VARIES_BY_WARP = 0x20, VARIES_BY_BLOCK = 0x40, VARIES_FULLY = 0x7F };

typedef enum {
    LOOK_NONE,
    LOOK_GUARDS,  // decides only whether to do the atomic `guarded`, on the same address
    LOOK_SEEDS,   // is the first guess of a compare-and-swap that is tried until it succeeds
    LOOK_ESCAPES, // goes to or from a function that was not inlined, where it may do either
} vgpu_look;

typedef struct {
    // Of a read.
    bool spins;   // it is repeated until its value changes
    bool polls;   // it spins, rereads a word that it has waited for, or reads a flag atomically
    bool watches; // it only decides where the thread goes, and not whether to set that same word
    bool tests_then_sets;
    bool accumulates; // its value is added to, and stored back
    vgpu_look look;
    vgpu_atomic_operation guarded;

    // Of a store.
    uint8_t variation;
    bool is_literal;
    bool copies;    // its value was loaded, and not computed
    bool sets_flag; // its own function spins on that word
    bool updates;   // its value comes from a load of the same address
    bool caps; // it sets a counter to the bound that its atomicAdd was just found to have reached
} vgpu_intent;

vgpu_intent vgpu_find_intent(vgpu_flow_point source, const vgpu_site *site);

// variation.c
uint8_t vgpu_variation_of(vgpu_function_flow *function, const ptx_operand *operand);

#endif
