// Starting the driver, its devices, and the contexts that it shares with the runtime.
#include "show.cuh"
#include <thread>

static CUcontext current() {
    CUcontext context = nullptr;
    cuCtxGetCurrent(&context);
    return context;
}

static int primary_is_active() {
    unsigned flags;
    int active = -1;
    cuDevicePrimaryCtxGetState(0, &flags, &active);
    return active;
}

static void starting() {
    int number;
    CUdevice device;
    CUdeviceptr memory;
    CUcontext context;
    CUstream stream;
    CUevent event;
    CUmodule module;
    void *host;
    char name[8];
    SHOW(cuDriverGetVersion(&number));
    SHOW(cuDeviceGetCount(&number));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(nullptr));
    SHOW(cuDeviceGet(&device, 99));
    SHOW(cuDeviceGet(&device, 0));
    SHOW(cuDeviceGetName(name, sizeof name, device));
    SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    VALUE(number);
    SHOW(cuDeviceGetAttribute(&number, CUdevice_attribute(9999), device));
    SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
    SHOW(cuDeviceCanAccessPeer(&number, 0, 0));
    VALUE(number);
    VALUE(current() == nullptr);
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuMemAllocHost(&host, 4));
    SHOW(cuStreamCreate(&stream, 0));
    SHOW(cuEventCreate(&event, 0));
    SHOW(cuModuleLoadData(&module, ""));
    SHOW(cuCtxSynchronize());
    SHOW(cuStreamSynchronize(nullptr));
    SHOW(cuCtxGetDevice(&device));
    SHOW(cuCtxPopCurrent(&context));
}

static void stack_of_contexts() {
    CUcontext first, second, popped;
    CUdeviceptr memory, kept;
    unsigned flags;
    size_t limit;
    SHOW(create_context(&first, 0, 99));
    SHOW(create_context(&first, 1 << 20));
    SHOW(create_context(&first, CU_CTX_SCHED_YIELD));
    SHOW(cuCtxGetFlags(&flags));
    VALUE(flags);
    SHOW(cuCtxGetApiVersion(first, &flags));
    VALUE(flags);
    SHOW(cuMemAlloc(&kept, 4));
    SHOW(create_context(&second));
    VALUE(current() == second);
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
    SHOW(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE));
    VALUE(limit);
    std::thread([&] {
        VALUE(current() == nullptr);
        SHOW(cuMemsetD8(memory, 0, 4));
        SHOW(cuCtxPushCurrent(second));
        SHOW(cuMemsetD8(memory, 0, 4));
    }).join();
    SHOW(cuCtxPopCurrent(&popped));
    VALUE(popped == second && current() == first);
    SHOW(cuCtxPushCurrent(nullptr));
    SHOW(cuCtxPushCurrent(first));
    SHOW(cuCtxSetCurrent(second));
    SHOW(cuCtxSetCurrent(nullptr));
    VALUE(current() == first);
    SHOW(cuCtxPushCurrent(second));
    SHOW(cuCtxDestroy(second));
    VALUE(current() == first);
    SHOW(cuMemsetD8(memory, 0, 4));
    SHOW(cuMemsetD8(kept, 0, 4));
    SHOW(cuCtxDestroy(nullptr));
    std::thread([&] { SHOW(cuCtxDestroy(first)); }).join();
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuCtxPopCurrent(nullptr));
    VALUE(current() == nullptr);
}

static void primary_context() {
    CUcontext primary, again, own;
    CUdeviceptr memory;
    void *pointer;
    unsigned flags;
    int active;
    VALUE(primary_is_active());
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_BLOCKING_SYNC));
    SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
    SHOW(cuDevicePrimaryCtxRetain(&again, 0));
    SHOW(cuDevicePrimaryCtxGetState(0, &flags, &active));
    VALUE(flags);
    VALUE(primary == again && active && current() == nullptr);
    SHOW(cuCtxSetCurrent(primary));
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuCtxDestroy(primary));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuMemsetD8(memory, 0, 4));
    SHOW(cuDevicePrimaryCtxRelease(0));
    VALUE(primary_is_active());
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuCtxSetCurrent(nullptr));

    SHOW(cudaMalloc(&pointer, 4));
    VALUE(current() == primary && primary_is_active());
    SHOW(cuMemsetD32(CUdeviceptr(pointer), 7, 1));
    print_ints("by the runtime", (int *)pointer, 1);
    SHOW(cuMemAlloc(&memory, 0), cudaPeekAtLastError());
    SHOW(cuMemFree(CUdeviceptr(pointer)));
    SHOW(create_context(&own));
    SHOW(cudaMalloc(&pointer, 4));
    VALUE(current() == own);
    SHOW(cuCtxDestroy(own));
    SHOW(cudaMemset(pointer, 0, 4));
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuDevicePrimaryCtxReset(0));
    VALUE(primary_is_active());
    SHOW(cuMemsetD8(memory, 0, 4));
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaFree(pointer));
}

static void entry_points() {
    void *found = nullptr;
    CUdriverProcAddressQueryResult why;
    SHOW(cuGetProcAddress("cuMemAlloc", &found, CUDA_VERSION, 0, &why));
    VALUE(found == (void *)cuMemAlloc);
    SHOW(cuGetProcAddress("cuCtxCreate", &found, CUDA_VERSION, 0, &why));
    VALUE(found == (void *)cuCtxCreate);
    SHOW(cuGetProcAddress("cuMemcpyHtoD", &found, CUDA_VERSION, 2, &why));
    VALUE(found != nullptr && found != (void *)cuMemcpyHtoD);
    SHOW(cuGetProcAddress("cuNothing", &found, CUDA_VERSION, 0, &why));
    VALUE(found == nullptr ? why : -1);
    SHOW(cuGetProcAddress("cuMemAllocAsync", &found, 9000, 0, &why));
    VALUE(found == nullptr ? why : -1);
    SHOW(cuGetProcAddress("cuInit", &found, 99000, 0, &why));
    const char *name, *text;
    for (int code : {0,   1,   2,   3,   4,   100, 101, 200, 201, 209, 218, 301,
                     400, 500, 600, 700, 701, 709, 710, 716, 719, 801, 999})
        if (!cuGetErrorName(CUresult(code), &name) && !cuGetErrorString(CUresult(code), &text))
            printf("%d %s: %s\n", code, name, text);
    SHOW(cuGetErrorName(CUresult(12345), &name));
    VALUE(name == nullptr);
}

static void contexts() {
    starting();
    stack_of_contexts();
    primary_context();
    entry_points();
}
