// NVIDIA's runtime and libraries start by asking the driver for tables that are not documented. The
// program then stops, and is told to rebuild if it has NVIDIA's runtime linked in statically.
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "client/driver/driver.h"
#include "client/report/host_place.h"
#include "client/report/process.h"

// The runtime's symbols are hidden or stripped, but cudaGetErrorString's texts are still there.
static bool holds_runtime(const struct dl_phdr_info *object) {
    static const char TEXT[] = "CUDA driver version is insufficient for CUDA runtime version";
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, TEXT,
                   sizeof TEXT))
            return true;
    }
    return false;
}

CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId) {
    (void)ppExportTable, (void)pExportTableId;
    struct dl_phdr_info caller = {.dlpi_name = ""};
    vgpu_find_loaded_object((uintptr_t)__builtin_return_address(0), &caller);
    // The compilers only look for the driver's cache, and work without it.
    if (strstr(caller.dlpi_name, "/libnvrtc.") || strstr(caller.dlpi_name, "/libnvJitLink."))
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!holds_runtime(&caller))
        vgpu_stop_unsupported("cuGetExportTable, the driver's private interface");
    char linked[PATH_MAX + 100];
    snprintf(linked, sizeof linked, "NVIDIA's runtime, which is linked statically into %s",
             *caller.dlpi_name ? caller.dlpi_name : program_invocation_name);
    vgpu_stop_for_rebuild(linked);
}
