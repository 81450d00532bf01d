// cuBLAS handles, their settings, and the names of statuses.
#include "base/map.h"
#include "client/blas/blas.h"

static vgpu_map settings; // by handle

vgpu_blas_settings *vgpu_blas_settings_of(const void *handle) {
    return vgpu_map_get(&settings, (uintptr_t)handle);
}

vgpu_blas_status vgpu_blas_fail(const char *condition) {
    static const vgpu_host_finding bad_argument = {
        FINDING_API, SEVERITY_ERROR,
        .cause = "Compare the arguments with the call's documentation. Sizes and steps count "
                 "elements, not bytes."};
    vgpu_report(&bad_argument, "%s failed (CUBLAS_STATUS_INVALID_VALUE): it needs `%s`.",
                vgpu_call_name(), condition);
    return BLAS_INVALID_VALUE;
}

vgpu_blas_status cublasCreate_v2(void **handle) {
    CALL();
    BLAS_REQUIRE(handle != NULL);
    if (vgpu_device_health() != cudaSuccess ||
        vgpu_request_handle(HANDLE_BLAS, 0, 0, handle) != cudaSuccess)
        return BLAS_NOT_INITIALIZED;
    vgpu_map_put(&settings, (uintptr_t)*handle, NEW(vgpu_blas_settings, .stream = NULL));
    return BLAS_SUCCESS;
}

// cuBLAS documents that this waits for the device.
vgpu_blas_status cublasDestroy_v2(void *handle) {
    CALL();
    if (vgpu_request_destruction(HANDLE_BLAS, handle) != cudaSuccess)
        return BLAS_NOT_INITIALIZED;
    free(vgpu_blas_settings_of(handle));
    vgpu_map_remove(&settings, (uintptr_t)handle);
    vgpu_request_wait(WAIT_DEVICE, NULL);
    return BLAS_SUCCESS;
}

// NULL, with a finding, unless the device knows the handle: cudaDeviceReset destroys them all.
static vgpu_blas_settings *checked_settings(const void *handle) {
    bool is_live = vgpu_request_handle_facts(HANDLE_BLAS, handle).status == cudaSuccess;
    return is_live ? vgpu_blas_settings_of(handle) : NULL;
}

#define SETTING(name, suffix, type, field)                                                         \
    vgpu_blas_status cublasSet##name##suffix(void *handle, type value) {                           \
        CALL();                                                                                    \
        vgpu_blas_settings *current = checked_settings(handle);                                    \
        if (current)                                                                               \
            current->field = value;                                                                \
        return current ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;                                      \
    }                                                                                              \
    vgpu_blas_status cublasGet##name##suffix(void *handle, type *value) {                          \
        CALL();                                                                                    \
        BLAS_REQUIRE(value != NULL);                                                               \
        vgpu_blas_settings *current = checked_settings(handle);                                    \
        if (current)                                                                               \
            *value = current->field;                                                               \
        return current ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;                                      \
    }

SETTING(Stream, _v2, cudaStream_t, stream)
SETTING(PointerMode, _v2, int, scalars_on_device)
SETTING(MathMode, , int, math_mode)
SETTING(AtomicsMode, , int, atomics_mode)

// No routine needs one here.
vgpu_blas_status cublasSetWorkspace_v2(void *handle, const void *workspace, size_t size) {
    (void)workspace, (void)size;
    CALL();
    return checked_settings(handle) ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;
}

vgpu_blas_status cublasGetVersion_v2(void *handle, int *version) {
    (void)handle;
    CALL();
    BLAS_REQUIRE(version != NULL);
    *version = vgpu_toolkit_major() * 10000;
    return BLAS_SUCCESS;
}

static const struct {
    const char *name, *text;
} statuses[] = {
    [0] = {"CUBLAS_STATUS_SUCCESS", "success"},
    [1] = {"CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
    [3] = {"CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
    [7] = {"CUBLAS_STATUS_INVALID_VALUE",
           "an unsupported value or parameter was passed to the function"},
    [8] = {"CUBLAS_STATUS_ARCH_MISMATCH",
           "the function requires an architectural feature absent from the device"},
    [11] = {"CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
    [13] = {"CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"},
    [14] = {"CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
    [15] = {"CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"},
    [16] = {"CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
};

static bool is_known(unsigned status) {
    return status < COUNT_OF(statuses) && statuses[status].name;
}

const char *cublasGetStatusName(unsigned status) {
    return is_known(status) ? statuses[status].name : "unrecognized status";
}

const char *cublasGetStatusString(unsigned status) {
    return is_known(status) ? statuses[status].text : "unrecognized status";
}
