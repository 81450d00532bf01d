// Joins the reports that a command's processes left into one.
#pragma once

#include "judge/reports.h"

typedef struct {
    DeviceReport report; // findings are folded; `problem` is set if any report is not whole
    size_t programs;     // processes that used the virtual GPU
} Gathered;

// Waits a little for devices that are still writing. Everything is kept in `arena`.
Gathered exec_gather(const char *folder, Arena *arena);
