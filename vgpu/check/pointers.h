// Where an access's pointer came from, which says how a host address got into a kernel.
#ifndef VGPU_CHECK_POINTERS_H
#define VGPU_CHECK_POINTERS_H

#include "check/source.h"

typedef enum {
    POINTER_ARGUMENT, // or unknown
    POINTER_REFERENCE,
    POINTER_MEMBER, // of a structure, passed by value or in memory
    POINTER_ROW,    // out of an array of pointers
    POINTER_VIRTUAL_TABLE,
} vgpu_pointer_origin;

vgpu_pointer_origin vgpu_trace_pointer(vgpu_flow_point access);

#endif
