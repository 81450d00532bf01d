// Contexts, which the driver API shows and the runtime hides. All contexts of one device share its
// queues and its address space. A context matters for what is current, and for what goes with it.
#ifndef VGPU_CLIENT_CONTEXTS_H
#define VGPU_CLIENT_CONTEXTS_H

#include <stdint.h>

#include "base/map.h"
#include "client/core/call.h"

// A CUcontext is the address of one. It is never freed, so that a stale one is recognised.
typedef struct {
    int device;
    unsigned flags;
    uint64_t number; // from 1
    bool is_primary;
    bool is_active; // false once destroyed, and for a primary one while it is not in use
    int retains;    // of a primary one
    bool is_retained_by_runtime;
    vgpu_map owned;
} vgpu_context;

vgpu_context *vgpu_primary_context(int device);
vgpu_context *vgpu_create_context(int device, unsigned flags);
bool vgpu_is_context(const void *handle);

// Frees all that it owns. A primary one can become active again.
void vgpu_end_context(vgpu_context *context);

// Each thread has a stack of them. The top one is current, and sets the current device.
vgpu_context *vgpu_current_context(void); // NULL if the stack is empty
void vgpu_push_context(vgpu_context *context);
void vgpu_pop_context(void);

// While the runtime's functions are doing the work of a driver call.
extern _Thread_local bool vgpu_in_driver_call;

// What the runtime does at each call: if no context is current, the device's primary one becomes
// so.
void vgpu_ensure_context(void);

// What cudaSetDevice does: the current device's primary context replaces the top of the stack.
void vgpu_switch_to_primary_context(void);

// After cudaDeviceReset, which has freed all that the current device's contexts owned.
void vgpu_note_device_reset(void);

// An address or a handle now belongs to the current context, whose end will `release` it.
typedef cudaError_t vgpu_releaser(uint64_t thing);
void vgpu_own(uint64_t thing, vgpu_releaser *release);
void vgpu_disown(uint64_t thing);
vgpu_context *vgpu_owner_of(uint64_t thing); // NULL if it has none

#endif
