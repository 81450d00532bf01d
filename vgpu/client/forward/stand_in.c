// What a call into a stand-in for libcusparse or the like does: it has our runtime report it.
#include <stdio.h>
#include <unistd.h>

#include "client/forward/runtime.h"
#include "client/stub.h"

void vgpu_stop_in_stand_in(const char *feature) {
    void (*stop)(const char *) = vgpu_find_in_runtime("vgpu_stop_unsupported");
    if (stop)
        stop(feature);
    fprintf(stderr, "wb: The virtual GPU cannot run %s.\n", feature);
    _exit(VGPU_EXIT_UNSUPPORTED);
}
