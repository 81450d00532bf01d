#include "device/blas/call.h"

#include "check/counters.h"
#include "device/client.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/peers.h"
#include "device/pointers.h"
#include "device/waits.h"

static const vgpu_blas_definition *const ROUTINES[BLAS_ROUTINES] = {
    [BLAS_AXPY] = &vgpu_axpy, [BLAS_SCAL] = &vgpu_scal, [BLAS_COPY] = &vgpu_vector_copy,
    [BLAS_DOT] = &vgpu_dot,   [BLAS_NRM2] = &vgpu_nrm2, [BLAS_ASUM] = &vgpu_asum,
    [BLAS_AMAX] = &vgpu_amax, [BLAS_GEMV] = &vgpu_gemv, [BLAS_GER] = &vgpu_ger,
    [BLAS_GEMM] = &vgpu_gemm, [BLAS_GEAM] = &vgpu_geam,
};

vgpu_blas_status vgpu_blas_refuse(vgpu_device *device, const char *condition) {
    vgpu_finding_key key = {
        .kind = FINDING_API,
        .severity = SEVERITY_ERROR,
        .cause = "cuBLAS stores a matrix column by column, so a leading dimension is at least the "
                 "number of rows as stored, before any transposition. Sizes and steps count "
                 "elements, not bytes.",
        .places = {device->call.place}};
    vgpu_add_host_finding(device, &key, "%s failed (CUBLAS_STATUS_INVALID_VALUE): it needs `%s`.",
                          device->call.name, condition);
    return BLAS_INVALID_VALUE;
}

static void reject(vgpu_blas_call *call, vgpu_finding_kind kind, const char *name, vgpu_phrase what,
                   const char *cause) {
    vgpu_finding_key key = {
        .kind = kind, .severity = SEVERITY_ERROR, .cause = cause, .places = {call->work->place}};
    vgpu_add_host_finding(call->device, &key, "In %s, %s %s.", call->work->name, name, what.text);
    call->can_compute = false;
}

static vgpu_region *reach(vgpu_blas_call *call, const char *name, vgpu_range bytes,
                          size_t element) {
    vgpu_device *device = call->device;
    vgpu_region *region = vgpu_region_of(device, bytes.address);
    if (!region || !region->bytes) {
        reject(call, FINDING_OUT_OF_BOUNDS, name, vgpu_describe_pointer(device, bytes.address),
               "cuBLAS computes on device memory: pass pointers from cudaMalloc. Scalars and "
               "results are on the host, unless the pointer mode says otherwise.");
        if (!region)
            device->fault = cudaErrorIllegalAddress;
    } else if (!vgpu_region_holds(region, bytes.address, bytes.size)) {
        reject(call, FINDING_OUT_OF_BOUNDS, name,
               vgpu_describe_overrun(region, bytes.address, bytes.size),
               "Nothing was computed. cuBLAS stores a matrix column by column: check the order of "
               "the sizes, and each leading dimension or step.");
    } else if (bytes.address % element != 0) {
        reject(call, FINDING_MISALIGNED, name, vgpu_describe_pointer(device, bytes.address),
               "A value must start at a multiple of its size. Check the pointer's offset.");
        device->fault = cudaErrorMisalignedAddress;
    }
    return call->can_compute ? region : NULL;
}

// Each row of the box is a column of the operand.
static void *use_box(vgpu_blas_call *call, const char *name, vgpu_box box, vgpu_box_size size,
                     size_t element, vgpu_blas_use use) {
    vgpu_device *device = call->device;
    vgpu_range bytes = {box.start, vgpu_box_span(box, size)};
    vgpu_region *region = reach(call, name, bytes, element);
    if (!region)
        return NULL;
    call->loaded_bytes += use & READ ? vgpu_box_bytes(size) : 0;
    call->stored_bytes += use & WRITTEN ? vgpu_box_bytes(size) : 0;
    if (box.pitch <= size.width)
        size = (vgpu_box_size){bytes.size, 1, 1};
    vgpu_land_overlapping(device, bytes);
    vgpu_claim_box(device, call->work, region, box, size, use & WRITTEN);
    for (uint64_t row = 0; row < size.height; row++) {
        uint64_t offset = vgpu_row_address(box, size, row) - region->address;
        vgpu_range used = {region->address + offset, size.width};
        if (use & READ) {
            vgpu_observe_read(device->checks, region, offset, size.width);
            vgpu_lineage_read(device, region, used);
        }
        if (use & WRITTEN) {
            vgpu_observe_write(device->checks, region, offset, size.width);
            vgpu_lineage_write(device, region, used);
            vgpu_watch_library_write(device->gpu, (vgpu_copy_end){region, used.address}, used.size);
        }
    }
    return vgpu_bytes_in(region, box.start);
}

void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, uint64_t start,
                       vgpu_blas_shape shape, vgpu_blas_use use) {
    if (!call->can_compute || use == UNUSED || shape.rows <= 0 || shape.columns <= 0)
        return NULL;
    vgpu_box box = {start, shape.leading * call->element, shape.columns};
    vgpu_box_size size = {shape.rows * call->element, shape.columns, 1};
    return use_box(call, name, box, size, call->element, use);
}

void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, vgpu_blas_operand vector, int length,
                       vgpu_blas_use use) {
    vgpu_blas_shape row = {1, length, llabs(vector.step)};
    return vgpu_blas_matrix(call, name, vector.address, row, use);
}

double vgpu_blas_read_scalar(vgpu_blas_call *call, const char *name, vgpu_blas_scalar scalar) {
    if (!call->arguments->scalars_on_device)
        return scalar.value;
    const void *value =
        vgpu_blas_matrix(call, name, scalar.address, (vgpu_blas_shape){1, 1, 1}, READ);
    return value ? vgpu_blas_get(call, value, 0) : 0;
}

// A card also accepts device memory for a result that the pointer mode puts on the host.
static bool has_result_for_client(vgpu_device *device, const vgpu_blas_arguments *arguments) {
    return !arguments->scalars_on_device && !vgpu_region_of(device, arguments->result);
}

void vgpu_blas_give_result(vgpu_blas_call *call, const void *value, size_t size) {
    vgpu_reply *reply = &call->device->reply;
    if (!call->can_compute)
        return;
    if (has_result_for_client(call->device, call->arguments)) {
        memcpy(&reply->values[1], value, size);
        vgpu_lineage_return(call->device, &reply->values[1], size);
        reply->values[2] = size;
        return;
    }
    void *result = use_box(call, "the result", (vgpu_box){call->arguments->result, size, 1},
                           (vgpu_box_size){size, 1, 1}, size, WRITTEN);
    if (result)
        memcpy(result, value, size);
}

typedef struct {
    vgpu_work work;
    vgpu_blas_arguments arguments;
} blas_work;

static vgpu_turn run_routine(vgpu_device *device, vgpu_work *work) {
    const vgpu_blas_arguments *arguments = &((blas_work *)work)->arguments;
    vgpu_blas_call call = {device, work, arguments,
                           .element = arguments->is_double ? sizeof(double) : sizeof(float),
                           .can_compute = true};
    vgpu_count_stream(device, work->stream);
    vgpu_begin_work(device, work);
    vgpu_confine_to_gpu(device);
    uint64_t flops = ROUTINES[arguments->routine]->run(&call);
    vgpu_end_confinement(device);
    if (call.can_compute) {
        vgpu_count_library_call(device->checks, call.loaded_bytes, call.stored_bytes, flops);
        vgpu_lineage_count_call(device, call.loaded_bytes, call.stored_bytes, flops);
    }
    vgpu_end_operation(device->checks);
    return WORK_FINISHED;
}

static const vgpu_work_kind ROUTINE = {.run = run_routine};

// A status of the runtime's, other than success, means CUBLAS_STATUS_EXECUTION_FAILED.
cudaError_t vgpu_do_blas(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_blas_arguments *arguments = &command->blas;
    WELL_FORMED(arguments->routine < BLAS_ROUTINES);
    const vgpu_blas_definition *routine = ROUTINES[arguments->routine];
    if (!vgpu_find_handle(device, HANDLE_BLAS, arguments->handle)) {
        device->reply.values[0] = BLAS_NOT_INITIALIZED;
        return cudaSuccess;
    }
    vgpu_stream *stream;
    TRY(vgpu_prepare_to_enqueue(device, command, &stream));
    if (routine->has_result && !arguments->result)
        device->reply.values[0] = vgpu_blas_refuse(device, "result != NULL");
    else if (routine->check)
        device->reply.values[0] = routine->check(device, arguments);
    if (device->reply.values[0] != BLAS_SUCCESS)
        return cudaSuccess;
    if (!vgpu_load_cblas(device))
        return vgpu_stop_unsupported(device, "cuBLAS without OpenBLAS, which is not installed");

    const bool waits = routine->has_result && !arguments->scalars_on_device;
    if (waits)
        TRY(vgpu_wait_for_stream(device, stream));
    blas_work *queued = NEW(blas_work, {.kind = &ROUTINE}, *arguments);
    vgpu_enqueue(device, stream, &queued->work, NULL);
    if (waits)
        return vgpu_wait_for_stream(device, stream);
    vgpu_run_work(device, RUN_IF_VISIBLE);
    return cudaSuccess;
}
