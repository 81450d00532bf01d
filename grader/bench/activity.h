// What the tracer, inside a timed program, tells wb: a file of these records.
#pragma once

#include <stdint.h>

// The tracer's environment: the file to append to, and the CUPTI library to load.
#define TRACE_FILE_VARIABLE "WB_TRACE"
#define TRACE_CUPTI_VARIABLE "WB_CUPTI"

typedef enum {
    ACTIVITY_KERNEL, // also a fill or a copy within the device, which can do a kernel's job
    ACTIVITY_TO_DEVICE,
    ACTIVITY_TO_HOST,
    ACTIVITY_OPENED, // a process began to use the GPU
    ACTIVITY_CLOSED, // and all that it did is in the file
    ACTIVITY_FAILED, // CUPTI did not work; name says why
} ActivityKind;

enum { ACTIVITY_NAME_SIZE = 232 };

typedef struct {
    uint64_t kind;
    uint64_t start, end; // nanoseconds; end is 0 for work that never finished
    char name[ACTIVITY_NAME_SIZE];
} Activity;
