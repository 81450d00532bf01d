#include "base/own_files.h"

#include <string.h>

#include "base/arena.h"

// Debug information does not say which headers are the system's, so they are known by where
// compilers keep them. A project's own include/ folder matches none of these.
static const char *const LIBRARY_PATHS[] = {
    // The toolkit. nvcc names its headers from its bin folder, and g++ as it was told to.
    "/bin/../", "-linux/include/", "/include/cccl/", "/include/crt/", "/include/cuda_runtime.h",
    ".cudafe1.stub.c",
    // The system and the host compiler.
    "/usr/include/", "/include/c++/", "/lib/gcc/",
    // wb.
    "/include/wb.h", "/include/gputk.h", "/include/wb/", "/libwb/program/", "/vgpu/client/"};

bool vgpu_is_own_file(const char *path) {
    for (size_t i = 0; path && i < COUNT_OF(LIBRARY_PATHS); i++)
        if (strstr(path, LIBRARY_PATHS[i]))
            return false;
    return path != NULL;
}
