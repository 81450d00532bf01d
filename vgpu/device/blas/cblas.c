#include "device/blas/cblas.h"

#include <dlfcn.h>

#include "device/state.h"

bool vgpu_load_cblas(vgpu_device *device) {
    if (device->cblas)
        return true;
    vgpu_cblas cblas = {.library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NODELETE)};
    if (!cblas.library)
        return false;
#define BIND(name) *(void **)&cblas.name = dlsym(cblas.library, "cblas_" #name);
    CBLAS_FUNCTIONS(BIND)
    device->cblas = vgpu_clone(&cblas, sizeof cblas);
    return true;
}

void vgpu_unload_cblas(vgpu_device *device) {
    if (device->cblas)
        dlclose(device->cblas->library);
    free(device->cblas);
}
