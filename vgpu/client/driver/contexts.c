// The calls on contexts; client/core/contexts.h says what one is here.
#include "client/driver/driver.h"
#include "client/report/process.h"
#include "protocol/gpus.h"

enum { ALL_FLAGS = 0xff, API_VERSION = 3020 };

static int created_and_active[VGPU_MOST_GPUS];

static const vgpu_failure bad_context = {
    cudaErrorDeviceUninitialized, SEVERITY_ERROR,
    "Destroy a context from cuCtxCreate once, and release one from cuDevicePrimaryCtxRetain as "
    "often as it was retained. Use neither afterwards."};

static cudaError_t check_handle(const vgpu_context *context) {
    REQUIRE(context != NULL);
    if (!vgpu_is_context(context))
        return vgpu_fail(&bad_context, "the context was never created");
    if (!context->is_active && !context->is_primary)
        return vgpu_fail(&bad_context, "the context has been destroyed");
    return cudaSuccess;
}

// Waits for its work, which also prints what its kernels have, and frees what it owns. It goes on
// even after a kernel's fault.
static void end_context(vgpu_context *context, bool resets) {
    const int device = vgpu_current_device();
    vgpu_set_current_device(context->device);
    if (context->is_active)
        cudaDeviceSynchronize();
    vgpu_end_context(context);
    // A reset also restores limits and __device__ variables, but frees other contexts' memory too.
    if (resets && created_and_active[context->device] == 0)
        cudaDeviceReset();
    vgpu_set_current_device(device);
}

static cudaError_t create(vgpu_context **created, unsigned flags, int device) {
    REQUIRE(created != NULL && flags <= ALL_FLAGS);
    TRY(vgpu_check_device(device));
    TRY(vgpu_device_health());
    *created = vgpu_create_context(device, flags);
    created_and_active[device]++;
    vgpu_push_context(*created);
    return cudaSuccess;
}

// CUctxCreateParams, which older toolkits lack.
typedef struct {
    const void *affinities;
    int affinity_count;
    const void *graphics;
} creation_parameters;

static cudaError_t create_with(vgpu_context **created, const creation_parameters *parameters,
                               unsigned flags, int device) {
    if (parameters && (parameters->affinity_count > 0 || parameters->graphics))
        vgpu_stop_unsupported("a context with an execution affinity, or one shared with graphics");
    return create(created, flags, device);
}

static cudaError_t destroy(vgpu_context *context) {
    TRY(check_handle(context));
    if (context->is_primary)
        return vgpu_fail(&bad_context, "the context is a primary one");
    created_and_active[context->device]--;
    end_context(context, false);
    if (vgpu_current_context() == context)
        vgpu_pop_context();
    return cudaSuccess;
}

static cudaError_t push(vgpu_context *context) {
    TRY(check_handle(context));
    vgpu_push_context(context);
    return cudaSuccess;
}

static cudaError_t pop(vgpu_context **popped) {
    static const vgpu_failure empty = {cudaErrorDeviceUninitialized, SEVERITY_ERROR,
                                       "Pop once for each cuCtxPushCurrent or cuCtxCreate in the "
                                       "same thread. cuCtxDestroy pops by itself."};
    if (!vgpu_current_context())
        return vgpu_fail(&empty, "this thread has no current context");
    if (popped)
        *popped = vgpu_current_context();
    vgpu_pop_context();
    return cudaSuccess;
}

static cudaError_t set_current(vgpu_context *context) {
    if (context)
        TRY(check_handle(context));
    vgpu_pop_context();
    if (context)
        vgpu_push_context(context);
    return cudaSuccess;
}

// Libraries call this to learn whether there is a context, so its failure is no finding.
static cudaError_t get_device(int *device, const vgpu_context *given) {
    const vgpu_context *context = given ?: vgpu_current_context();
    if (!context)
        return cudaErrorDeviceUninitialized;
    TRY(check_handle(context));
    return GIVE(device, context->device);
}

static cudaError_t synchronize(vgpu_context *given) {
    vgpu_context *context = given ?: vgpu_current_context();
    TRY(push(context));
    const cudaError_t status = cudaDeviceSynchronize();
    vgpu_pop_context();
    return status;
}

DRIVER_CALL(cuCtxCreate_v2, NEEDS_INIT, (vgpu_context * *created, unsigned flags, int device),
            create(created, flags, device))
DRIVER_CALL(cuCtxCreate_v3, NEEDS_INIT,
            (vgpu_context * *created, void *affinities, int count, unsigned flags, int device),
            create_with(created, &(creation_parameters){affinities, count, NULL}, flags, device))
DRIVER_CALL(cuCtxCreate_v4, NEEDS_INIT,
            (vgpu_context * *created, creation_parameters *parameters, unsigned flags, int device),
            create_with(created, parameters, flags, device))
DRIVER_CALL(cuCtxDestroy_v2, NEEDS_INIT, (vgpu_context * context), destroy(context))
DRIVER_CALL(cuCtxPushCurrent_v2, NEEDS_INIT, (vgpu_context * context), push(context))
DRIVER_CALL(cuCtxPopCurrent_v2, NEEDS_INIT, (vgpu_context * *popped), pop(popped))
DRIVER_ALIAS(cuCtxDestroy_v2, cuCtxDestroy)
DRIVER_ALIAS(cuCtxDestroy_v2, cuCtxDetach)
DRIVER_ALIAS(cuCtxPushCurrent_v2, cuCtxPushCurrent)
DRIVER_ALIAS(cuCtxPopCurrent_v2, cuCtxPopCurrent)
DRIVER_CALL(cuCtxSetCurrent, NEEDS_INIT, (vgpu_context * context), set_current(context))
DRIVER_CALL(cuCtxGetCurrent, NEEDS_INIT, (vgpu_context * *context),
            GIVE(context, vgpu_current_context()))
DRIVER_CALL(cuCtxGetDevice, NEEDS_INIT, (int *device), get_device(device, NULL))
DRIVER_CALL(cuCtxGetDevice_v2, NEEDS_INIT, (int *device, vgpu_context *context),
            get_device(device, context))
DRIVER_CALL(cuCtxGetFlags, NEEDS_CONTEXT, (unsigned *flags),
            GIVE(flags, vgpu_current_context()->flags))
DRIVER_CALL(cuCtxGetId, NEEDS_INIT, (vgpu_context * context, uint64_t *number),
            THEN(check_handle(context ?: vgpu_current_context()),
                 GIVE(number, (context ?: vgpu_current_context())->number)))
DRIVER_CALL(cuCtxGetApiVersion, NEEDS_INIT, (vgpu_context * context, unsigned *version),
            THEN(check_handle(context ?: vgpu_current_context()), GIVE(version, API_VERSION)))
DRIVER_CALL(cuCtxSynchronize, NEEDS_CONTEXT, (void), cudaDeviceSynchronize())
DRIVER_CALL(cuCtxSynchronize_v2, NEEDS_INIT, (vgpu_context * context), synchronize(context))

DRIVER_CALL(cuCtxGetLimit, NEEDS_CONTEXT, (size_t * value, enum cudaLimit limit),
            cudaDeviceGetLimit(value, limit))
DRIVER_CALL(cuCtxSetLimit, NEEDS_CONTEXT, (enum cudaLimit limit, size_t value),
            cudaDeviceSetLimit(limit, value))
DRIVER_CALL(cuCtxGetCacheConfig, NEEDS_CONTEXT, (enum cudaFuncCache * cache),
            cudaDeviceGetCacheConfig(cache))
DRIVER_CALL(cuCtxSetCacheConfig, NEEDS_CONTEXT, (enum cudaFuncCache cache),
            cudaDeviceSetCacheConfig(cache))
DRIVER_CALL(cuCtxGetSharedMemConfig, NEEDS_CONTEXT, (int *banks),
            GIVE(banks, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE))
DRIVER_CALL(cuCtxSetSharedMemConfig, NEEDS_CONTEXT, (void), cudaSuccess)
DRIVER_CALL(cuCtxResetPersistingL2Cache, NEEDS_CONTEXT, (void), cudaCtxResetPersistingL2Cache())
DRIVER_CALL(cuCtxGetStreamPriorityRange, NEEDS_CONTEXT, (int *least, int *greatest),
            cudaDeviceGetStreamPriorityRange(least, greatest))
DRIVER_CALL(cuCtxEnablePeerAccess, NEEDS_CONTEXT, (vgpu_context * peer, unsigned flags),
            THEN(check_handle(peer), cudaDeviceEnablePeerAccess(peer->device, flags)))
DRIVER_CALL(cuCtxDisablePeerAccess, NEEDS_CONTEXT, (vgpu_context * peer),
            THEN(check_handle(peer), cudaDeviceDisablePeerAccess(peer->device)))

static cudaError_t retain_primary(vgpu_context **retained, int device) {
    TRY(vgpu_check_device(device));
    TRY(GIVE(retained, vgpu_primary_context(device)));
    (*retained)->retains++;
    (*retained)->is_active = true;
    return cudaSuccess;
}

static cudaError_t release_primary(int device) {
    TRY(vgpu_check_device(device));
    vgpu_context *primary = vgpu_primary_context(device);
    if (primary->retains == 0)
        return vgpu_fail(&bad_context, "the primary context is not retained");
    if (--primary->retains == 0 && !primary->is_retained_by_runtime)
        end_context(primary, false);
    return cudaSuccess;
}

static cudaError_t reset_primary(int device) {
    TRY(vgpu_check_device(device));
    end_context(vgpu_primary_context(device), true);
    return cudaSuccess;
}

static cudaError_t set_primary_flags(int device, unsigned flags) {
    TRY(vgpu_check_device(device));
    REQUIRE(flags <= ALL_FLAGS);
    vgpu_primary_context(device)->flags = flags;
    return cudaSuccess;
}

static cudaError_t get_primary_state(int device, unsigned *flags, int *is_active) {
    TRY(vgpu_check_device(device));
    TRY(GIVE(flags, vgpu_primary_context(device)->flags));
    return GIVE(is_active, vgpu_primary_context(device)->is_active);
}

DRIVER_CALL(cuDevicePrimaryCtxRetain, NEEDS_INIT, (vgpu_context * *retained, int device),
            retain_primary(retained, device))
DRIVER_CALL(cuDevicePrimaryCtxRelease_v2, NEEDS_INIT, (int device), release_primary(device))
DRIVER_CALL(cuDevicePrimaryCtxReset_v2, NEEDS_INIT, (int device), reset_primary(device))
DRIVER_CALL(cuDevicePrimaryCtxSetFlags_v2, NEEDS_INIT, (int device, unsigned flags),
            set_primary_flags(device, flags))
DRIVER_ALIAS(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease)
DRIVER_ALIAS(cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset)
DRIVER_ALIAS(cuDevicePrimaryCtxSetFlags_v2, cuDevicePrimaryCtxSetFlags)
DRIVER_CALL(cuDevicePrimaryCtxGetState, NEEDS_INIT, (int device, unsigned *flags, int *is_active),
            get_primary_state(device, flags, is_active))
