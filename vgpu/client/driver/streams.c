// Streams and events. Their handles and flags are the runtime's.
#include "client/driver/driver.h"

static cudaError_t get_context(cudaStream_t stream, vgpu_context **context) {
    TRY(vgpu_request_handle_facts(HANDLE_STREAM, stream).status);
    return GIVE(context, vgpu_owner_of((uintptr_t)stream) ?: vgpu_current_context());
}

static cudaError_t get_device(cudaStream_t stream, int *device) {
    vgpu_context *context;
    TRY(get_context(stream, &context));
    return GIVE(device, context->device);
}

DRIVER_CALL(cuStreamCreate, NEEDS_CONTEXT, (cudaStream_t * stream, unsigned flags),
            cudaStreamCreateWithFlags(stream, flags))
DRIVER_CALL(cuStreamCreateWithPriority, NEEDS_CONTEXT,
            (cudaStream_t * stream, unsigned flags, int priority),
            cudaStreamCreateWithPriority(stream, flags, priority))
DRIVER_CALL(cuStreamDestroy_v2, NEEDS_INIT, (cudaStream_t stream), cudaStreamDestroy(stream))
DRIVER_ALIAS(cuStreamDestroy_v2, cuStreamDestroy)
ORDERED_CALL(cuStreamGetFlags, _ptsz, (cudaStream_t stream, unsigned *flags),
             cudaStreamGetFlags(OR_DEFAULT(stream), flags))
ORDERED_CALL(cuStreamGetPriority, _ptsz, (cudaStream_t stream, int *priority),
             cudaStreamGetPriority(OR_DEFAULT(stream), priority))
ORDERED_CALL(cuStreamGetId, _ptsz, (cudaStream_t stream, unsigned long long *number),
             cudaStreamGetId(OR_DEFAULT(stream), number))
ORDERED_CALL(cuStreamGetCtx, _ptsz, (cudaStream_t stream, vgpu_context **context),
             get_context(OR_DEFAULT(stream), context))
ORDERED_CALL(cuStreamGetDevice, _ptsz, (cudaStream_t stream, int *device),
             get_device(OR_DEFAULT(stream), device))
SAME_ORDERED_CALL(cuStreamGetAttribute, cudaStreamGetAttribute)
SAME_ORDERED_CALL(cuStreamSetAttribute, cudaStreamSetAttribute)
SAME_ORDERED_CALL(cuStreamCopyAttributes, cudaStreamCopyAttributes)
ORDERED_CALL(cuStreamQuery, _ptsz, (cudaStream_t stream), cudaStreamQuery(OR_DEFAULT(stream)))
ORDERED_CALL(cuStreamSynchronize, _ptsz, (cudaStream_t stream),
             cudaStreamSynchronize(OR_DEFAULT(stream)))
ORDERED_CALL(cuStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
             cudaStreamWaitEvent(OR_DEFAULT(stream), event, flags))
ORDERED_CALL(cuStreamAddCallback, _ptsz,
             (cudaStream_t stream, cudaStreamCallback_t function, void *data, unsigned flags),
             cudaStreamAddCallback(OR_DEFAULT(stream), function, data, flags))
ORDERED_CALL(cuLaunchHostFunc, _ptsz, (cudaStream_t stream, cudaHostFn_t function, void *data),
             cudaLaunchHostFunc(OR_DEFAULT(stream), function, data))

DRIVER_CALL(cuEventCreate, NEEDS_CONTEXT, (cudaEvent_t * event, unsigned flags),
            cudaEventCreateWithFlags(event, flags))
DRIVER_CALL(cuEventDestroy_v2, NEEDS_INIT, (cudaEvent_t event), cudaEventDestroy(event))
DRIVER_ALIAS(cuEventDestroy_v2, cuEventDestroy)
ORDERED_CALL(cuEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream),
             cudaEventRecord(event, OR_DEFAULT(stream)))
ORDERED_CALL(cuEventRecordWithFlags, _ptsz,
             (cudaEvent_t event, cudaStream_t stream, unsigned flags),
             cudaEventRecordWithFlags(event, OR_DEFAULT(stream), flags))
DRIVER_CALL(cuEventQuery, NEEDS_INIT, (cudaEvent_t event), cudaEventQuery(event))
DRIVER_CALL(cuEventSynchronize, NEEDS_INIT, (cudaEvent_t event), cudaEventSynchronize(event))
DRIVER_CALL(cuEventElapsedTime, NEEDS_INIT, (float *milliseconds, cudaEvent_t from, cudaEvent_t to),
            cudaEventElapsedTime(milliseconds, from, to))
DRIVER_ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2)
