// Finding the driver's calls by name, and noticing that NVIDIA's own runtime is the one who asks.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "client/driver/driver.h"
#include "client/report/process.h"

// A row for each version of each call, such as 3020 for the one that came with CUDA 3.2. The n-th
// has the suffix _vn. The build takes them from the toolkit's cudaTypedefs.h.
static const struct {
    const char *name;
    int since;
} VERSIONS[] = {
#include "driver_versions.h"
};

// CUdriverProcAddressQueryResult, which CUDA 12.0 was the first to have.
enum { FOUND, NO_SUCH_CALL, TOO_NEW };

static void *own_symbol(const char *name, int generation, const char *suffix) {
    static void *library;
    Dl_info self;
    if (!library && dladdr(VERSIONS, &self))
        library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    char symbol[128];
    if (generation > 1)
        snprintf(symbol, sizeof symbol, "%s_v%d%s", name, generation, suffix);
    else
        snprintf(symbol, sizeof symbol, "%s%s", name, suffix);
    return dlsym(library, symbol);
}

static cudaError_t find_call(const char *name, void **found, int version, bool per_thread,
                             int *outcome) {
    int newest;
    cudaDriverGetVersion(&newest);
    REQUIRE(name != NULL && found != NULL);
    // Libraries try their own version first, and then an older one.
    if (version > newest)
        return cudaErrorInvalidValue;
    int generation = 0, generations = 0;
    for (size_t i = 0; i < COUNT_OF(VERSIONS); i++) {
        if (strcmp(VERSIONS[i].name, name) == 0) {
            generations++;
            generation += VERSIONS[i].since <= version;
        }
    }
    *found = NULL;
    if (generation > 0 && per_thread)
        *found = own_symbol(name, generation, "_ptsz") ?: own_symbol(name, generation, "_ptds");
    if (generation > 0 && !*found)
        *found = own_symbol(name, generation, "");
    if (outcome)
        *outcome = *found ? FOUND : generations > generation ? TOO_NEW : NO_SUCH_CALL;
    return cudaSuccess;
}

// Without a flag, the stream is the one that the caller was compiled for.
static bool wants_per_thread(uint64_t flags, bool by_default) {
    return flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM ||
           (by_default && !(flags & CU_GET_PROC_ADDRESS_LEGACY_STREAM));
}

// The first version fails where the second has an outcome to tell.
static cudaError_t find_call_or_fail(const char *name, void **found, int version, uint64_t flags) {
    TRY(find_call(name, found, version, wants_per_thread(flags, false), NULL));
    return *found ? cudaSuccess : cudaErrorSymbolNotFound;
}

DRIVER_CALL(cuGetProcAddress, NEEDS_NOTHING,
            (const char *name, void **found, int version, uint64_t flags),
            find_call_or_fail(name, found, version, flags))
DRIVER_CALL(cuGetProcAddress_v2, NEEDS_NOTHING,
            (const char *name, void **found, int version, uint64_t flags, int *outcome),
            find_call(name, found, version, wants_per_thread(flags, false), outcome))

// The runtime's ways to the same, which not every toolkit declares.
#define RUNTIME_LOOKUPS(suffix, per_thread)                                                        \
    cudaError_t vgpu_entry_by_version##suffix(                                                     \
        const char *name, void **found, int version, uint64_t flags,                               \
        int *outcome) __asm__("cudaGetDriverEntryPointByVersion" #suffix);                         \
    cudaError_t vgpu_entry_by_version##suffix(const char *name, void **found, int version,         \
                                              uint64_t flags, int *outcome) {                      \
        CALL_NAMED("cudaGetDriverEntryPoint");                                                     \
        vgpu_ensure_context();                                                                     \
        return find_call(name, found, version, wants_per_thread(flags, per_thread), outcome);      \
    }                                                                                              \
    cudaError_t vgpu_entry##suffix(const char *name, void **found, uint64_t flags,                 \
                                   int *outcome) __asm__("cudaGetDriverEntryPoint" #suffix);       \
    cudaError_t vgpu_entry##suffix(const char *name, void **found, uint64_t flags, int *outcome) { \
        return vgpu_entry_by_version##suffix(name, found, vgpu_toolkit_major() * 1000, flags,      \
                                             outcome);                                             \
    }
RUNTIME_LOOKUPS(, false)
RUNTIME_LOOKUPS(_ptsz, true)

typedef struct {
    uintptr_t caller;
    const char *file; // the caller's
    bool has_runtime; // NVIDIA's is part of that file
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
    wanted->file = *object->dlpi_name ? object->dlpi_name : program_invocation_name;
    wanted->has_runtime = holds_runtime(object);
    return true;
}

// NVIDIA's runtime and libraries start by asking for these tables, which are not documented.
CUresult cuGetExportTable(const void **ppExportTable, const CUuuid *pExportTableId) {
    (void)ppExportTable, (void)pExportTableId;
    search wanted = {.caller = (uintptr_t)__builtin_return_address(0)};
    dl_iterate_phdr(search_object, &wanted);
    // The compilers only look for the driver's cache, and work without it.
    if (wanted.file && (strstr(wanted.file, "/libnvrtc.") || strstr(wanted.file, "/libnvJitLink.")))
        return CUDA_ERROR_NOT_SUPPORTED;
    if (!wanted.has_runtime)
        vgpu_stop_unsupported("cuGetExportTable, the driver's private interface");
    char linked[PATH_MAX + 100];
    snprintf(linked, sizeof linked, "NVIDIA's runtime, which is linked statically into %s",
             wanted.file);
    vgpu_stop_for_rebuild(linked);
}
