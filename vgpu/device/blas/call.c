#include "device/blas/call.h"

#include "device/client.h"
#include "device/commands.h"
#include "device/endings.h"
#include "device/pointers.h"
#include "device/waits.h"
#include "protocol/rates.h"

static const vgpu_blas_definition *const ROUTINES[BLAS_ROUTINES] = {
    [BLAS_AXPY] = &vgpu_axpy, [BLAS_SCAL] = &vgpu_scal, [BLAS_COPY] = &vgpu_vector_copy,
    [BLAS_DOT] = &vgpu_dot,   [BLAS_NRM2] = &vgpu_nrm2, [BLAS_ASUM] = &vgpu_asum,
    [BLAS_AMAX] = &vgpu_amax, [BLAS_GEMV] = &vgpu_gemv, [BLAS_GER] = &vgpu_ger,
    [BLAS_GEMM] = &vgpu_gemm, [BLAS_GEAM] = &vgpu_geam,
};

static const vgpu_library_advice ADVICE = {
    .wrong_memory = "cuBLAS computes on device memory: pass pointers from cudaMalloc. Scalars and "
                    "results are on the host, unless the pointer mode says otherwise.",
    .overrun = "Nothing was computed. cuBLAS stores a matrix column by column: check the order of "
               "the sizes, and each leading dimension or step."};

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

void *vgpu_blas_elements(vgpu_blas_call *call, const char *name, uint64_t start,
                         vgpu_blas_shape shape, size_t element, vgpu_buffer_use use) {
    if (!call->library.can_compute || use == UNUSED || shape.rows <= 0 || shape.columns <= 0)
        return NULL;
    // Each row of the box is a column of the operand.
    vgpu_box box = {start, shape.leading * element, shape.columns};
    vgpu_box_size size = {shape.rows * element, shape.columns, 1};
    return vgpu_use_buffer(&call->library, name, box, size, element, use);
}

void *vgpu_blas_matrix(vgpu_blas_call *call, const char *name, uint64_t start,
                       vgpu_blas_shape shape, vgpu_buffer_use use) {
    return vgpu_blas_elements(call, name, start, shape, call->element, use);
}

void *vgpu_blas_vector(vgpu_blas_call *call, const char *name, vgpu_blas_operand vector, int length,
                       vgpu_buffer_use use) {
    vgpu_blas_shape row = {1, length, llabs(vector.step)};
    return vgpu_blas_matrix(call, name, vector.address, row, use);
}

double complex vgpu_blas_read_complex(vgpu_blas_call *call, const char *name,
                                      vgpu_blas_scalar scalar) {
    const void *value =
        call->arguments->scalars_on_device
            ? vgpu_blas_matrix(call, name, scalar.address, (vgpu_blas_shape){1, 1, 1}, READ)
            : scalar.value;
    return value ? vgpu_blas_get(call->arguments->type, value, 0) : 0;
}

double vgpu_blas_read_scalar(vgpu_blas_call *call, const char *name, vgpu_blas_scalar scalar) {
    return creal(vgpu_blas_read_complex(call, name, scalar));
}

// A card also accepts device memory for a result that the pointer mode puts on the host.
static bool has_result_for_client(vgpu_device *device, const vgpu_blas_arguments *arguments) {
    return !arguments->scalars_on_device && !vgpu_region_of(device, arguments->result);
}

void vgpu_blas_give_result(vgpu_blas_call *call, const void *value, size_t size) {
    vgpu_reply *reply = &call->library.device->reply;
    if (!call->library.can_compute)
        return;
    if (has_result_for_client(call->library.device, call->arguments)) {
        memcpy(&reply->values[1], value, size);
        vgpu_lineage_return(call->library.device, &reply->values[1], size);
        reply->values[2] = size;
        return;
    }
    void *result = vgpu_blas_elements(call, "the result", call->arguments->result,
                                      (vgpu_blas_shape){1, 1, 1}, size, WRITTEN);
    if (result)
        memcpy(result, value, size);
}

typedef struct {
    vgpu_work work;
    vgpu_blas_arguments arguments;
} blas_work;

// Tensor cores multiply TF32 at half the rate of 16-bit factors.
static double rate_on_card(const vgpu_blas_arguments *arguments) {
    const bool is_product = arguments->routine == BLAS_GEMM;
    if (is_product &&
        (arguments->factor_type == CUDA_R_16F || arguments->factor_type == CUDA_R_16BF))
        return VGPU_RATES.library_half_flops;
    if (is_product && arguments->uses_tf32)
        return VGPU_RATES.library_half_flops / 2;
    const bool is_double = arguments->type == CUDA_R_64F || arguments->type == CUDA_C_64F;
    return is_double ? VGPU_RATES.library_double_flops : VGPU_RATES.library_single_flops;
}

static vgpu_turn run_routine(vgpu_device *device, vgpu_work *work) {
    const vgpu_blas_arguments *arguments = &((blas_work *)work)->arguments;
    vgpu_blas_call call = {vgpu_begin_library_call(device, work, &ADVICE), arguments,
                           vgpu_element_size(arguments->type)};
    const uint64_t flops = ROUTINES[arguments->routine]->run(&call);
    call.library.flops_per_microsecond = rate_on_card(arguments);
    vgpu_end_library_call(&call.library, flops);
    return WORK_FINISHED;
}

static const vgpu_work_kind ROUTINE = {.run = run_routine};

// Only gemm takes other types than singles and doubles.
static bool has_known_types(const vgpu_blas_arguments *arguments) {
    if (arguments->routine != BLAS_GEMM)
        return arguments->type == CUDA_R_32F || arguments->type == CUDA_R_64F;
    return vgpu_element_size(arguments->type) && vgpu_element_size(arguments->factor_type) &&
           vgpu_element_size(arguments->result_type);
}

// A status of the runtime's, other than success, means CUBLAS_STATUS_EXECUTION_FAILED.
cudaError_t vgpu_do_blas(vgpu_device *device, const vgpu_command *command, NO_PAYLOAD) {
    const vgpu_blas_arguments *arguments = &command->blas;
    WELL_FORMED(arguments->routine < BLAS_ROUTINES && has_known_types(arguments));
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
