// Modules and libraries. A library is a module that belongs to no context, and a CUkernel is one of
// its functions. Functions are registered as nvcc's are, so every runtime call accepts them.
#ifndef VGPU_CLIENT_DRIVER_MODULES_H
#define VGPU_CLIENT_DRIVER_MODULES_H

#include "client/core/registry.h"
#include "client/driver/driver.h"

// A handle is the address of one of these. Neither is freed, so that a stale one is recognised.
typedef struct {
    vgpu_binary *binary;   // NULL once it has been unloaded
    vgpu_context *context; // NULL for a library
    struct vgpu_module_function *functions;
} vgpu_loaded_module;

typedef struct vgpu_module_function {
    struct vgpu_module_function *next;
    vgpu_loaded_module *module;
    const char *name;
} vgpu_module_function;

// Fails unless the handle can be used in the current context. `function` becomes NULL for a kernel
// of the runtime's, which cudaGetFuncBySymbol gives as its host address.
cudaError_t vgpu_check_function(const void *handle, const vgpu_module_function **function);

#endif
