#ifndef WB_LIBWB_PROGRAM_DEVICE_H
#define WB_LIBWB_PROGRAM_DEVICE_H

// Waits for the GPU's work, if the program has started CUDA. It never starts CUDA itself, and
// leaves cudaGetLastError as it was.
void wb_wait_for_device(void);

#endif
