// The calls of this folder use a stream, and are compiled twice. Under `--default-stream
// per-thread`, CUDA's headers give each another name, for which stream 0 is the thread's own.
#ifndef VGPU_CLIENT_API_ORDERED_H
#define VGPU_CLIENT_API_ORDERED_H

#include "client/core/requests.h"

#ifdef VGPU_PER_THREAD
#define PTDS(name) name##_ptds // for a call that takes no stream
#define PTSZ(name) name##_ptsz // for one that does
#define DEFAULT_STREAM cudaStreamPerThread
#else
#define PTDS(name) name
#define PTSZ(name) name
#define DEFAULT_STREAM NULL
#endif

static inline cudaStream_t or_default(cudaStream_t stream) {
    return stream ? stream : DEFAULT_STREAM;
}

// When a copy or a fill runs: on a stream, or with the default stream's blocking rules.
typedef struct {
    bool asynchronous;
    cudaStream_t stream;
} timing;

// Defines a call and its Async twin, which takes a stream as well, over one function.
#define BOTH_FORMS(name, function, parameters, arguments)                                          \
    cudaError_t PTDS(name) parameters {                                                            \
        DEVICE_CALL();                                                                             \
        return function(UNPACK arguments, (timing){false, DEFAULT_STREAM});                        \
    }                                                                                              \
    cudaError_t PTSZ(name##Async)(UNPACK parameters, cudaStream_t stream) {                        \
        DEVICE_CALL();                                                                             \
        return function(UNPACK arguments, (timing){true, or_default(stream)});                     \
    }

#endif
