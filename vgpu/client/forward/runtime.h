// For our libraries that are not linked with our runtime, but load it. They then join whichever of
// its two versions the program has, and a program can be linked with them and NVIDIA's runtime.
#ifndef VGPU_CLIENT_FORWARD_RUNTIME_H
#define VGPU_CLIENT_FORWARD_RUNTIME_H

#include <dlfcn.h>
#include <stddef.h>

// NULL if the runtime cannot be loaded, or lacks the function.
static inline void *vgpu_find_in_runtime(const char *name) {
    static void *runtime;
    if (!runtime)
        runtime = dlopen("libcudart.so.12", RTLD_NOW | RTLD_NOLOAD)
                      ?: dlopen("libcudart.so.13", RTLD_NOW);
    return runtime ? dlsym(runtime, name) : NULL;
}

#endif
