// The environment that a program starts with.
#include "internal.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *sandbox_driver_folder(void) {
    for (const char *rest = getenv("LD_LIBRARY_PATH"); rest && *rest; rest += strspn(rest, ":")) {
        int length = (int)strcspn(rest, ":");
        char library[PATH_MAX];
        snprintf(library, sizeof library, "%.*s/libcuda.so.1", length, rest);
        if (rest[0] == '/' && access(library, F_OK) == 0)
            return strndup(rest, length);
        rest += length;
    }
    return NULL;
}

static bool set_if_any(const char *name, const char *value) {
    return !value || setenv(name, value, 1) == 0;
}

// Of the instructor's environment, only the choice of GPU and the place of its driver remain. The
// companion is our own program, which may need the libraries of an environment module as we do.
static bool start_afresh(const SandboxJob *job, const SandboxChild *child) {
    const char *devices = job->gpu ? getenv("CUDA_VISIBLE_DEVICES") : NULL;
    char *kept_devices = devices ? strdup(devices) : NULL;
    const char *our_libraries = child->is_companion ? getenv("LD_LIBRARY_PATH") : NULL;
    char *libraries = NULL;
    if (our_libraries)
        libraries = strdup(our_libraries);
    else if (job->gpu)
        libraries = sandbox_driver_folder();
    bool set = clearenv() == 0 && set_if_any("PATH", "/usr/bin:/bin") &&
               set_if_any("HOME", job->folder) && set_if_any("TMPDIR", job->folder) &&
               set_if_any("OPENBLAS_NUM_THREADS", "1") &&
               set_if_any("CUDA_VISIBLE_DEVICES", kept_devices) &&
               set_if_any("LD_LIBRARY_PATH", libraries);
    // OpenMP's default, a thread for each core, would pass the task limit on a large machine.
    set = set && set_if_any("OMP_NUM_THREADS", "4");
    free(kept_devices);
    free(libraries);
    return set;
}

bool sandbox_set_environment(const SandboxJob *job, const SandboxChild *child) {
    if (job->mode != SANDBOX_OPEN && !start_afresh(job, child))
        return false;
    for (const char *const *variable = job->environment; variable && *variable; variable++)
        if (putenv((char *)*variable) != 0)
            return false;
    return true;
}
