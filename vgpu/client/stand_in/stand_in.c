// What a call into a stand-in for libcuda, libcufft or the like does: it has our runtime report it.
// That is loaded only now, so that a program can be linked with a stand-in and NVIDIA's runtime.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/stub.h"

enum { EXIT_UNSUPPORTED = 2 };

typedef struct {
    uintptr_t caller;
    const char *file; // the caller's, if NVIDIA's runtime is part of it
} search;

static bool holds_address(const struct dl_phdr_info *object, uintptr_t address) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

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

static int search_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    search *wanted = context;
    if (!holds_address(object, wanted->caller))
        return false;
    if (holds_runtime(object))
        wanted->file = *object->dlpi_name ? object->dlpi_name : program_invocation_name;
    return true;
}

static _Noreturn void stop_through_runtime(const char *function, const char *feature) {
    void *runtime =
        dlopen("libcudart.so.12", RTLD_NOW | RTLD_NOLOAD) ?: dlopen("libcudart.so.13", RTLD_NOW);
    void (*stop)(const char *) = runtime ? (void (*)(const char *))dlsym(runtime, function) : NULL;
    if (stop)
        stop(feature);
    fprintf(stderr, "wb: The virtual GPU cannot run %s.\n", feature);
    _exit(EXIT_UNSUPPORTED);
}

// NVIDIA's runtime starts by calling the driver, which is how it shows that it was linked in.
void vgpu_stop_in_stand_in(const char *feature, const void *caller) {
    search wanted = {.caller = (uintptr_t)caller};
    if (strstr(feature, "driver API"))
        dl_iterate_phdr(search_object, &wanted);
    if (!wanted.file)
        stop_through_runtime("vgpu_stop_unsupported", feature);
    char linked[PATH_MAX + 100];
    snprintf(linked, sizeof linked, "NVIDIA's runtime, which is linked statically into %s",
             wanted.file);
    stop_through_runtime("vgpu_stop_for_rebuild", linked);
}
