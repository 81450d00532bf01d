#include "client/forward/toolkit_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "client/core/call.h"

static void *open_in(const char *folder, const char *subfolder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s.so.%d", folder, subfolder, name, vgpu_toolkit_major());
    void *library = dlopen(path, RTLD_LAZY);
    return library && !dlsym(library, "wb_virtual_gpu") ? library : NULL;
}

void *vgpu_open_toolkit_library(const char *name) {
    void *program = dlopen(NULL, RTLD_LAZY), *library = NULL;
    Dl_serinfo sizes;
    dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes);
    Dl_serinfo *search = vgpu_needed(malloc(sizes.dls_size));
    search->dls_size = sizes.dls_size;
    search->dls_cnt = sizes.dls_cnt;
    dlinfo(program, RTLD_DI_SERINFO, search);
    const Dl_serpath *folders = search->dls_serpath;
    for (unsigned i = 0; i < search->dls_cnt && !library; i++)
        library = open_in(folders[i].dls_name, "", name);
    free(search);
    const char *home = getenv("CUDA_HOME") ?: "/usr/local/cuda";
    return library ?: open_in(home, "/lib64", name) ?: open_in(home, "/lib", name);
}
