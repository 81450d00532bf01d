// Which arrays L2 holds, from one piece of work to the next.
//
// Its clock counts the bytes that work has used. An array is still there if fewer than L2 holds
// have been used since it was.
#ifndef VGPU_CHECK_ESTIMATE_L2_H
#define VGPU_CHECK_ESTIMATE_L2_H

#include <stdbool.h>
#include <stdint.h>

enum { SECTOR_BYTES = 32, CACHE_LINE_BYTES = 128, L2_ARRAYS = 64 };

// An array, and where work was seen to use it. It may have used more.
typedef struct {
    uint64_t address; // 0 for none
    uint64_t size;
    uint64_t start, end; // offsets
    bool is_on_host;
} vgpu_array_use;

// Starts as zeros.
typedef struct {
    struct {
        vgpu_array_use use;
        double bytes, used_at;
    } arrays[L2_ARRAYS]; // the latest
    uint32_t count;
    double now;
} vgpu_l2;

// The share that L2 lacks of so many bytes of an array, for work that uses `work_bytes` in all.
double vgpu_share_not_in_l2(const vgpu_l2 *l2, vgpu_array_use use, double bytes, double work_bytes);

// Call it for each array of that work, and then add `work_bytes` to the clock.
void vgpu_leave_in_l2(vgpu_l2 *l2, vgpu_array_use use, double bytes, double work_bytes);

// A copy from outside the device goes to DRAM, and takes these bytes out of L2.
void vgpu_drop_from_l2(vgpu_l2 *l2, uint64_t address, double bytes);

#endif
