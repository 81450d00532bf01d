// What the device and its client both say about a mistake.
#ifndef VGPU_PROTOCOL_FINDINGS_H
#define VGPU_PROTOCOL_FINDINGS_H

// A line of the program's source. `file` outlives the place; it is NULL when unknown.
typedef struct {
    const char *file;
    int line;
} vgpu_place;

typedef enum {
    FINDING_OUT_OF_BOUNDS,
    FINDING_MISALIGNED,
    FINDING_RACE,
    FINDING_BARRIER,
    FINDING_UNINITIALIZED,
    FINDING_API,
    FINDING_LEAK,
    FINDING_KINDS,
} vgpu_finding_kind;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } vgpu_severity;

#endif
