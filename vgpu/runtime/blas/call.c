#include "runtime/blas/call.h"

#include "check/counters.h"
#include "runtime/core/in_flight.h"
#include "runtime/core/pointers.h"

vgpu_blas_status vgpu_blas_open(vgpu_blas_call *call, const void *handle, size_t element) {
    if (vgpu_surfaced_fault() != cudaSuccess)
        return BLAS_EXECUTION_FAILED;
    *call = (vgpu_blas_call){.context = vgpu_find_handle(&vgpu_blas_handle_kind, handle),
                             .element = element,
                             .can_compute = !vgpu_has_faulted()};
    if (!call->context)
        return BLAS_NOT_INITIALIZED;
    if (vgpu_find_stream(call->context->stream, &call->stream) != cudaSuccess)
        return BLAS_EXECUTION_FAILED;
    return BLAS_SUCCESS;
}

vgpu_blas_status vgpu_blas_fail(const char *condition) {
    vgpu_finding_key key = {
        FINDING_API,
        SEVERITY_ERROR,
        "cuBLAS stores a matrix column by column, so a leading dimension is at least the number "
        "of rows as stored, before any transposition. Sizes and steps count elements, not bytes.",
        {vgpu_call_place()}};
    vgpu_add_finding(vgpu_the_checks, &key, 1,
                     "%s failed (CUBLAS_STATUS_INVALID_VALUE): it needs `%s`.", vgpu_call_name(),
                     condition);
    return BLAS_INVALID_VALUE;
}

void vgpu_blas_begin(vgpu_blas_call *call) {
    vgpu_count_stream(call->stream);
    vgpu_begin_work(call->stream, vgpu_call_name());
}

vgpu_blas_status vgpu_blas_end(vgpu_blas_call *call, uint64_t flops) {
    if (call->can_compute)
        vgpu_count_library_call(vgpu_the_checks, call->loaded_bytes, call->stored_bytes, flops);
    vgpu_end_work(call->stream);
    return BLAS_SUCCESS;
}

static void reject(vgpu_blas_call *call, const char *name, vgpu_phrase what, const char *cause) {
    vgpu_finding_key key = {FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, cause, {vgpu_call_place()}};
    vgpu_add_finding(vgpu_the_checks, &key, 1, "In %s, %s %s.", vgpu_call_name(), name, what.text);
    call->can_compute = false;
}

static vgpu_region *reach(vgpu_blas_call *call, const char *name, const void *start,
                          uint64_t size) {
    vgpu_region *region = vgpu_region_of(start);
    if (!region || !region->bytes) {
        reject(call, name, vgpu_describe_pointer(start),
               "cuBLAS computes on device memory: pass pointers from cudaMalloc. Scalars and "
               "results are on the host, unless the pointer mode says otherwise.");
        if (!region)
            vgpu_set_fault(cudaErrorIllegalAddress);
    } else if (!vgpu_region_holds(region, (uintptr_t)start, size)) {
        reject(call, name, vgpu_describe_overrun(region, start, size),
               "Nothing was computed. cuBLAS stores a matrix column by column: check the order of "
               "the sizes, and each leading dimension or step.");
    }
    return call->can_compute ? region : NULL;
}

// Equal runs of bytes, a pitch apart.
typedef struct {
    uint64_t size, count, pitch;
} runs;

static void *use_runs(vgpu_blas_call *call, const char *name, const void *start, runs used,
                      vgpu_blas_use use) {
    if (!call->can_compute || use == UNUSED || used.size == 0 || used.count == 0)
        return NULL;
    if (used.pitch == used.size)
        used = (runs){used.size * used.count, 1, 0};
    uint64_t span = (used.count - 1) * used.pitch + used.size;
    vgpu_region *region = reach(call, name, start, span);
    if (!region)
        return NULL;
    if (region->kind == REGION_PINNED)
        vgpu_prepare_pinned(start, span, use & WRITTEN);
    uint64_t offset = (uintptr_t)start - region->address;
    for (uint64_t i = 0; i < used.count; i++) {
        if (use & READ)
            vgpu_observe_read(vgpu_the_checks, region, offset + i * used.pitch, used.size);
        if (use & WRITTEN)
            vgpu_observe_write(vgpu_the_checks, region, offset + i * used.pitch, used.size);
    }
    call->loaded_bytes += use & READ ? used.size * used.count : 0;
    call->stored_bytes += use & WRITTEN ? used.size * used.count : 0;
    return region->bytes + offset;
}

void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, const void *start,
                       vgpu_blas_shape shape, vgpu_blas_use use) {
    runs columns = {shape.rows * call->element, shape.columns, shape.leading * call->element};
    return use_runs(call, name, start, columns, use);
}

void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, const void *start, int length,
                       int step, vgpu_blas_use use) {
    vgpu_blas_shape row = {1, length > 0 ? length : 0, llabs(step)};
    return vgpu_blas_matrix(call, name, start, row, use);
}

double vgpu_blas_scalar(vgpu_blas_call *call, const char *name, const void *pointer) {
    if (!call->context->scalars_on_device)
        return vgpu_blas_get(call, pointer, 0);
    const void *value = vgpu_blas_vector(call, name, pointer, 1, 1, READ);
    return value ? vgpu_blas_get(call, value, 0) : 0;
}

// A card also accepts device memory for a result that the pointer mode puts on the host.
vgpu_blas_status vgpu_blas_end_with(vgpu_blas_call *call, uint64_t flops, void *result,
                                    const void *value, size_t size) {
    bool on_device = call->context->scalars_on_device;
    if (on_device || vgpu_region_of(result))
        result = use_runs(call, "the result", result, (runs){size, 1, 0}, WRITTEN);
    vgpu_blas_end(call, flops);
    if (!on_device && vgpu_wait_for_stream(call->stream) != cudaSuccess)
        return BLAS_EXECUTION_FAILED;
    if (call->can_compute)
        memcpy(result, value, size);
    return BLAS_SUCCESS;
}
