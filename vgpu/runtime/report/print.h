// What a student reads on stderr. WB_VGPU_QUIET=1 silences all but vgpu_print_unsupported.
#ifndef VGPU_RUNTIME_PRINT_H
#define VGPU_RUNTIME_PRINT_H

#include "check/findings.h"
#include "runtime/core/gpu.h"

void vgpu_print_finding(const vgpu_finding *finding);

// Why the program is being ended; `cause` may be NULL.
void vgpu_print_ending(vgpu_place place, const char *message, const char *cause);

void vgpu_print_unsupported(vgpu_place place, const char *feature);

// The totals, and how often each repeated finding occurred.
void vgpu_print_summary(void);

#endif
