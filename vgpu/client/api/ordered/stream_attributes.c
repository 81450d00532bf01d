// A stream's attributes, such as its window of accesses that should stay in the L2 cache.
#include "client/api/ordered/ordered.h"
#include "client/core/hints.h"

cudaError_t PTSZ(cudaStreamGetAttribute)(cudaStream_t stream, int which,
                                         cudaLaunchAttributeValue *value) {
    DEVICE_CALL();
    return vgpu_get_stream_hint(or_default(stream), which, value);
}

cudaError_t PTSZ(cudaStreamSetAttribute)(cudaStream_t stream, int which,
                                         const cudaLaunchAttributeValue *value) {
    DEVICE_CALL();
    return vgpu_set_stream_hint(or_default(stream), which, value);
}

cudaError_t PTSZ(cudaStreamCopyAttributes)(cudaStream_t to, cudaStream_t from) {
    DEVICE_CALL();
    return vgpu_copy_stream_hints(or_default(to), or_default(from));
}
