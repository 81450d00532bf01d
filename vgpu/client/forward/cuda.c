// Our libcuda, whose functions are all in our libcudart.
#include <stdio.h>
#include <unistd.h>

#include "client/forward/forward.h"
#include "client/forward/runtime.h"
#include "client/report/process.h"

MARK_AS_VIRTUAL();

static void lack_runtime(void) {
    fputs("wb: The virtual GPU failed: its libcuda cannot load its libcudart.\n", stderr);
    _exit(VGPU_EXIT_UNSUPPORTED);
}

vgpu_forwarded *vgpu_find_forwarded(const char *name) {
    return (vgpu_forwarded *)vgpu_find_in_runtime(name) ?: lack_runtime;
}
