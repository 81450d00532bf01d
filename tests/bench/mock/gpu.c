// A pretend driver, runtime and CUPTI in one library, so that `wb bench` is tested without a GPU.
// It moves no data. A fill or a copy takes a nanosecond a byte, and its two streams overlap.
#include <cuda_runtime_api.h>
#include <cupti_activity.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union {
    CUpti_ActivityMemset4 fill;
    CUpti_ActivityMemcpy5 copy;
} Record;

static Record records[64];
static size_t record_count;
static uint64_t stream_clocks[2] = {1, 1};
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc return_buffer;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC diagnostic ignored "-Wunused-parameter"

CUresult cuInit(unsigned flags) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    *version = 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    snprintf(name, size, "Mock GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    return CUDA_SUCCESS;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    static int (*initialize)(void);
    const char *tracer = getenv("CUDA_INJECTION64_PATH");
    if (tracer && !initialize) {
        initialize = dlsym(dlopen(tracer, RTLD_NOW), "InitializeInjection");
        initialize();
    }
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    uint64_t *clock = &stream_clocks[stream != NULL];
    records[record_count++].fill = (CUpti_ActivityMemset4){
        .kind = CUPTI_ACTIVITY_KIND_MEMSET, .start = *clock, .end = *clock + size};
    *clock += size;
    return cudaSuccess;
}

// CUPTI numbers these directions as the runtime does, apart from the last.
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    records[record_count++].copy = (CUpti_ActivityMemcpy5){
        .kind = CUPTI_ACTIVITY_KIND_MEMCPY,
        .copyKind = kind == cudaMemcpyDeviceToDevice ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOD : (int)kind,
        .start = stream_clocks[0],
        .end = stream_clocks[0] + size};
    stream_clocks[1] = stream_clocks[0] += size;
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
    stream_clocks[0] = stream_clocks[1] = stream_clocks[stream_clocks[1] > stream_clocks[0]];
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void) {
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
    return "no error";
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return getenv("MOCK_CUPTI_REFUSES") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text) {
    *text = "insufficient privileges";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
    return clock() ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    request_buffer = request;
    return_buffer = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    uint8_t *buffer;
    size_t size, most, used = record_count * sizeof(Record);
    request_buffer(&buffer, &size, &most);
    return_buffer(NULL, 0, memcpy(buffer, records, used), size, used);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(Record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped) {
    *dropped = 0;
    return CUPTI_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
