// Finding the driver's calls by name.
#include <dlfcn.h>
#include <stdio.h>

#include "client/driver/driver.h"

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
