// cuBLAS handles, their settings, and the names of statuses.
#include "runtime/blas/call.h"
#include "runtime/core/registry.h"

const vgpu_handle_kind vgpu_blas_handle_kind = {
    "cuBLAS handle", "Call cublasDestroy when the handle is no longer needed."};

vgpu_blas_status cublasCreate_v2(void **handle) {
    CALL_NAMED("cublasCreate");
    BLAS_REQUIRE(handle != NULL);
    if (vgpu_surfaced_fault() != cudaSuccess)
        return BLAS_NOT_INITIALIZED;
    *handle = vgpu_open_handle(&vgpu_blas_handle_kind, NEW(vgpu_blas_context, .stream = NULL));
    return BLAS_SUCCESS;
}

// cuBLAS documents that this waits for the device.
vgpu_blas_status cublasDestroy_v2(void *handle) {
    CALL_NAMED("cublasDestroy");
    if (vgpu_close_handle(&vgpu_blas_handle_kind, handle) != cudaSuccess)
        return BLAS_NOT_INITIALIZED;
    vgpu_wait_for_device();
    return BLAS_SUCCESS;
}

#define SETTING(name, suffix, type, field)                                                         \
    vgpu_blas_status cublasSet##name##suffix(void *handle, type value) {                           \
        CALL_NAMED("cublasSet" #name);                                                             \
        vgpu_blas_context *context = vgpu_find_handle(&vgpu_blas_handle_kind, handle);             \
        if (context)                                                                               \
            context->field = value;                                                                \
        return context ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;                                      \
    }                                                                                              \
    vgpu_blas_status cublasGet##name##suffix(void *handle, type *value) {                          \
        CALL_NAMED("cublasGet" #name);                                                             \
        BLAS_REQUIRE(value != NULL);                                                               \
        vgpu_blas_context *context = vgpu_find_handle(&vgpu_blas_handle_kind, handle);             \
        if (context)                                                                               \
            *value = context->field;                                                               \
        return context ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;                                      \
    }

SETTING(Stream, _v2, cudaStream_t, stream)
SETTING(PointerMode, _v2, int, scalars_on_device)
SETTING(MathMode, , int, math_mode)
SETTING(AtomicsMode, , int, atomics_mode)

vgpu_blas_status cublasGetVersion_v2(void *handle, int *version) {
    (void)handle;
    CALL_NAMED("cublasGetVersion");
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
