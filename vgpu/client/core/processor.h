// What guards need from the processor. Only x86-64 lets a program step itself; elsewhere a guarded
// page opens at its first innocent access, and a later race on it can be missed.
#ifndef VGPU_CLIENT_PROCESSOR_H
#define VGPU_CLIENT_PROCESSOR_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address;
    uint64_t instruction;  // 0 if unknown
    bool writes;           // false if unknown
    uint64_t string_bytes; // what a repeated string instruction has left to do, or 0
} vgpu_fault;

vgpu_fault vgpu_describe_fault(const siginfo_t *details, const ucontext_t *context);

// Asks for a SIGTRAP after the next instruction. False if that cannot be had.
bool vgpu_start_stepping(ucontext_t *context);
void vgpu_stop_stepping(ucontext_t *context);

#endif
