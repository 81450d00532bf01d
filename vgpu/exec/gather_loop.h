// A *gather loop* is one basic block that branches back to its start, and only computes and loads
// words from global memory. The sum over a row of a sparse matrix is one. The decoder rewrites its
// body as a *lap*, which laps.h runs once all its loads have proved irregular.
//
// A lap computes in slots of its own, and so can write all their lanes. It has no effect until its
// results are copied to the program's registers, and one that meets a stray address is dropped.
#ifndef VGPU_EXEC_GATHER_LOOP_H
#define VGPU_EXEC_GATHER_LOOP_H

#include "exec/kernel.h"

// nvcc unrolls such a loop four times. Each lap pays for the counts of as many loads as it may
// have.
enum { MOST_LOADS_IN_A_LAP = 16, MOST_LOADS_OF_A_READ = 4 };

// In a lap, this operand of a look-up is no slot but its number among the loop's loads.
enum { LOAD_NUMBER = 1 };

// A 64-bit address that the loop loads from, and moves on by a constant once in each lap.
typedef struct {
    uint32_t slot;
    int32_t step;
} vgpu_cursor;

// The word at a distance from a cursor, or the four from there on. These are read before the rest
// of the lap, which then uses them where they lie.
typedef struct {
    vgpu_cursor cursor;
    int64_t distance;            // from where the cursor is when the lap begins
    const vgpu_site *first_site; // of the loads that it serves
    uint32_t words;              // the first of four slots in a row
    bool is_quad;
    uint8_t load_count;
    uint8_t loads[MOST_LOADS_OF_A_READ];   // their numbers among the loop's
    uint8_t further[MOST_LOADS_OF_A_READ]; // how many bytes after the first word each one reads
} vgpu_row_read;

typedef struct {
    uint32_t from;
    vgpu_slot to;
} vgpu_lap_result;

typedef struct vgpu_gather_loop {
    uint32_t first, branch; // its instructions' numbers
    vgpu_row_read *reads;
    vgpu_instruction *lap; // arithmetic and look-ups
    vgpu_lap_result *results;
    vgpu_cursor *idle_cursors; // the lap computes nothing from these, so they move after the last
    uint32_t *tallied_at_once; // the numbers of such instructions (steps.h)
    uint32_t read_count, lap_length, result_count, idle_cursor_count, tallied_count, load_count;
    uint32_t sites[MOST_LOADS_IN_A_LAP]; // the number of each load's
} vgpu_gather_loop;

#endif
