// The driver API. It is part of libcudart, so that a process has one device, and libcuda only
// forwards to it (client/forward/). Most calls are the runtime's under another name.
#ifndef VGPU_CLIENT_DRIVER_H
#define VGPU_CLIENT_DRIVER_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "client/core/contexts.h"
#include "client/core/requests.h"

// What must be so before a call does its work.
typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } vgpu_driver_need;

// These bracket the work, which leaves the runtime's last error as it was.
cudaError_t vgpu_begin_driver_call(vgpu_driver_need need);
CUresult vgpu_end_driver_call(cudaError_t status);

CUresult vgpu_driver_result(cudaError_t status);

// cuda.h renames many calls, and does so differently in each toolkit. So an entry point is defined
// by its symbol, with whatever parameter types suit its work.
#define DRIVER_ENTRY(function, symbol, need, stream_0, parameters, work)                           \
    CUresult function parameters __asm__(symbol);                                                  \
    CUresult function parameters {                                                                 \
        CALL_NAMED(symbol);                                                                        \
        __attribute__((unused)) cudaStream_t default_stream = stream_0;                            \
        const cudaError_t refusal = vgpu_begin_driver_call(need);                                  \
        return vgpu_end_driver_call(refusal != cudaSuccess ? refusal : (work));                    \
    }

// `work` is an expression that gives a cudaError_t.
#define DRIVER_CALL(name, need, parameters, work)                                                  \
    DRIVER_ENTRY(vgpu_##name, #name, need, NULL, parameters, work)

// A call that uses a stream has a second name, with this suffix, for which stream 0 is the thread's
// own. In `work`, that is `default_stream`.
#define ORDERED_CALL(name, suffix, parameters, work)                                               \
    DRIVER_ENTRY(vgpu_##name, #name, NEEDS_CONTEXT, NULL, parameters, work)                        \
    DRIVER_ENTRY(vgpu_##name##suffix, #name #suffix, NEEDS_CONTEXT, cudaStreamPerThread,           \
                 parameters, work)
#define OR_DEFAULT(stream) ((stream) ? (stream) : default_stream)

// A call that takes just what one of the runtime's does: up to seven pointers and integers. They
// are passed on as words, since not every toolkit declares both calls.
#define WORDS                                                                                      \
    (uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g)
#define SAME_CALL_WITH(need, name, runtime_name)                                                   \
    cudaError_t vgpu_runtime_##name WORDS __asm__(#runtime_name);                                  \
    DRIVER_CALL(name, need, WORDS, vgpu_runtime_##name(a, b, c, d, e, f, g))
#define SAME_CALL(name, runtime_name) SAME_CALL_WITH(NEEDS_INIT, name, runtime_name)
#define SAME_ORDERED_CALL(name, runtime_name)                                                      \
    SAME_CALL_WITH(NEEDS_CONTEXT, name, runtime_name)                                              \
    SAME_CALL_WITH(NEEDS_CONTEXT, name##_ptsz, runtime_name##_ptsz)

// Another symbol for the same entry point.
#define DRIVER_ALIAS(name, other)                                                                  \
    extern __typeof__(vgpu_##name) vgpu_##other __asm__(#other) __attribute__((alias(#name)));

// Work that only gives a value. `value` is not evaluated unless there is somewhere to put it.
#define GIVE(result, value)                                                                        \
    ((result) ? (*(result) = (value), cudaSuccess) : vgpu_fail_requirement(#result " != NULL"))

// The second piece of work, unless the first fails.
#define THEN(first, second) ((first) ?: (second))

#endif
