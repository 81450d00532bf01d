// Our libcuda. It loads our runtime rather than being linked with it, so that it joins whichever of
// the two versions the program has, and so that a program can be linked with it and NVIDIA's
// runtime.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "client/forward/forward.h"

MARK_AS_VIRTUAL();

enum { EXIT_UNSUPPORTED = 2 };

static void lack_runtime(void) {
    fputs("wb: The virtual GPU failed: its libcuda cannot load its libcudart.\n", stderr);
    _exit(EXIT_UNSUPPORTED);
}

vgpu_forwarded *vgpu_find_forwarded(const char *name) {
    static void *runtime;
    if (!runtime)
        runtime = dlopen("libcudart.so.12", RTLD_NOW | RTLD_NOLOAD)
                      ?: dlopen("libcudart.so.13", RTLD_NOW);
    vgpu_forwarded *found = runtime ? (vgpu_forwarded *)dlsym(runtime, name) : NULL;
    return found ?: lack_runtime;
}
