// What a call into a stand-in for libcusparse or the like does: it has our runtime report it.
// That is loaded only now, so that a program can be linked with a stand-in and NVIDIA's runtime.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "client/stub.h"

enum { EXIT_UNSUPPORTED = 2 };

void vgpu_stop_in_stand_in(const char *feature) {
    void *runtime =
        dlopen("libcudart.so.12", RTLD_NOW | RTLD_NOLOAD) ?: dlopen("libcudart.so.13", RTLD_NOW);
    void (*stop)(const char *) =
        runtime ? (void (*)(const char *))dlsym(runtime, "vgpu_stop_unsupported") : NULL;
    if (stop)
        stop(feature);
    fprintf(stderr, "wb: The virtual GPU cannot run %s.\n", feature);
    _exit(EXIT_UNSUPPORTED);
}
