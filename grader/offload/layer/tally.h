// What a layer counts. It lies in a mapped file, so it is up to date however the program ends.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TALLY_VARIABLE "WB_TALLY"
#define WITHOUT_KERNELS_VARIABLE "WB_WITHOUT_KERNELS"

typedef struct {
    _Atomic uint64_t launches; // of kernels, or of compute regions
    _Atomic uint64_t work_items;
    _Atomic uint64_t bytes_to_device, bytes_to_host;
    uint64_t overrun_buffer_bytes; // the size of a buffer that was written past its end, or 0
    uint64_t found_no_device;
} Tally;

// These are in the student's program, hence the prefix.
extern Tally *wb_tally;
// wb wants to see which values of the answer need the kernels.
extern bool wb_skips_kernels;
