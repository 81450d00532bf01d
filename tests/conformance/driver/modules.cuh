// Modules and libraries from PTX and from NVRTC, the linker, launches, streams and events.
#pragma once

#include "show.cuh"
#include <nvrtc.h>
#include <string>
#include <unistd.h>

#define PTX_HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"

// store(char a, int *out, short b) stores a + b + bias at out[thread].
static const char STORE[] = PTX_HEADER R"(
.visible .global .align 4 .u32 bias = 100;
.visible .entry store(.param .u8 a, .param .u64 out, .param .u16 b) {
    .reg .b32 %r<5>;
    .reg .b64 %rd<3>;
    ld.param.u8 %r1, [a];
    ld.param.u16 %r2, [b];
    ld.param.u64 %rd1, [out];
    ld.global.u32 %r3, [bias];
    mov.u32 %r4, %tid.x;
    add.u32 %r1, %r1, %r2;
    add.u32 %r1, %r1, %r3;
    mad.wide.u32 %rd2, %r4, 4, %rd1;
    st.u32 [%rd2], %r1;
    ret;
})";

static CUresult launch(CUfunction function, unsigned threads, void **parameters,
                       void **extra = nullptr, unsigned shared = 0, CUstream stream = nullptr) {
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared, stream, parameters, extra);
}

static void loading() {
    CUmodule module;
    CUfunction function, again;
    CUdeviceptr address;
    size_t size;
    SHOW(cuModuleLoadData(&module, nullptr));
    SHOW(cuModuleLoadData(&module, "this is no module"));
    SHOW(cuModuleLoadData(&module, PTX_HEADER ".entry broken( {"));
    SHOW(cuModuleLoadData(&module, PTX_HEADER ".entry k() { add.u32 %r1, %r1, 1; }"));
    SHOW(cuModuleLoad(&module, "/no/such/file.ptx"));
    char log[256] = "old";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    SHOW(cuModuleLoadDataEx(&module, PTX_HEADER ".entry broken( {", 2, options, values));
    VALUE(strstr(log, "line 4") != nullptr && size_t(values[1]) - strlen(log) <= 1);
    values[1] = (void *)sizeof log;
    SHOW(cuModuleLoadDataEx(&module, STORE, 2, options, values));
    VALUE(size_t(values[1]));
    SHOW(cuModuleGetFunction(&function, module, "absent"));
    SHOW(cuModuleGetFunction(&function, nullptr, "store"));
    SHOW(cuModuleGetFunction(&function, module, "store"));
    SHOW(cuModuleGetFunction(&again, module, "store"));
    VALUE(function == again);
    SHOW(cuModuleGetGlobal(&address, &size, module, "absent"));
    SHOW(cuModuleGetGlobal(nullptr, &size, module, "bias"));
    VALUE(size);
    SHOW(cuModuleUnload(module));
    SHOW(cuModuleUnload(nullptr));

    char path[] = "/tmp/wb-module-XXXXXX";
    const int file = mkstemp(path);
    VALUE(write(file, STORE, strlen(STORE)) > 0);
    SHOW(cuModuleLoad(&module, path));
    SHOW(cuModuleUnload(module));
    unlink(path);
}

static void attributes(CUfunction function) {
    int value, blocks;
    for (int attribute : {0, 1, 2, 3, 5, 7, 8, 9, 99}) {
        value = -7;
        int status = cuFuncGetAttribute(&value, CUfunction_attribute(attribute), function);
        printf("attribute %d: %d %d\n", attribute, status, value);
    }
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
    SHOW(cuFuncSetCacheConfig(function, CU_FUNC_CACHE_PREFER_L1));
    SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, 256, 0));
    VALUE(blocks);
    SHOW(cuOccupancyMaxPotentialBlockSize(&blocks, &value, function, nullptr, 0, 0));
    VALUE(value);
    SHOW(cuOccupancyMaxPotentialBlockSize(&blocks, &value, function, nullptr, 0, 700));
    VALUE(value);
}

static void launches(CUdeviceptr out) {
    CUmodule module;
    CUfunction function;
    CUdeviceptr bias;
    cuModuleLoadData(&module, STORE);
    cuModuleGetFunction(&function, module, "store");
    cuModuleGetGlobal(&bias, nullptr, module, "bias");
    struct {
        char a;
        CUdeviceptr out;
        short b;
    } packed = {1, out, 20};
    size_t size = 18;
    void *parameters[] = {&packed.a, &packed.out, &packed.b};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    SHOW(launch(function, 3, parameters));
    SHOW(cuMemsetD32(bias, 200, 1));
    SHOW(launch(function, 2, nullptr, extra));
    print_ints("stored", out, 3);
    SHOW(size = sizeof packed, launch(function, 1, nullptr, extra));
    SHOW(size = 16, launch(function, 1, nullptr, extra));
    SHOW(size = 18, launch(function, 1, parameters, extra));
    SHOW(launch(function, 1, nullptr));
    SHOW(launch(function, 0, parameters));
    SHOW(launch(function, 2000, parameters));
    SHOW(launch(function, 1, parameters, nullptr, 50000));
    SHOW(launch(nullptr, 1, parameters));
    SHOW(cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters));
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
    SHOW(packed.b = 30, cuLaunchKernelEx(&config, function, parameters, nullptr));
    print_ints("stored", out, 1);
    attributes(function);
    CUcontext other;
    create_context(&other);
    SHOW(launch(function, 1, parameters));
    cuCtxDestroy(other);

    CUlibrary library;
    CUkernel kernel;
    SHOW(cuLibraryLoadData(&library, STORE, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cuLibraryGetKernel(&kernel, library, "absent"));
    SHOW(cuLibraryGetKernel(&kernel, library, "store"));
    SHOW(launch((CUfunction)kernel, 2, parameters));
    SHOW(cuLibraryGetGlobal(&bias, &size, library, "bias"));
    SHOW(cuMemsetD32(bias, 500, 1));
    SHOW(cuKernelGetFunction(&function, kernel));
    SHOW(launch(function, 1, parameters));
    print_ints("by a library", out, 2);
    SHOW(cuLibraryUnload(library));
    SHOW(cuModuleUnload(module));
}

static std::string compile(const char *source, const char *option, bool as_cubin) {
    int major, minor;
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    const std::string target = "-arch=sm_" + std::to_string(10 * major + minor);
    const char *options[] = {target.c_str(), option};
    nvrtcProgram program;
    size_t size = 0;
    nvrtcCreateProgram(&program, source, "made.cu", 0, nullptr, nullptr);
    puts(nvrtcGetErrorString(nvrtcCompileProgram(program, 2, options)));
    (as_cubin ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, &size);
    std::string code(size, '\0');
    (as_cubin ? nvrtcGetCUBIN : nvrtcGetPTX)(program, code.data());
    nvrtcDestroyProgram(&program);
    return code;
}

static void run_made(const void *image, CUdeviceptr out) {
    CUmodule module;
    CUfunction function;
    void *parameters[] = {&out};
    SHOW(cuModuleLoadData(&module, image));
    SHOW(cuModuleGetFunction(&function, module, "made"));
    SHOW(launch(function, 4, parameters));
    print_ints("made", out, 4);
    SHOW(cuModuleUnload(module));
}

static void compiling_and_linking(CUdeviceptr out) {
    const char whole[] = "__constant__ int table[4] = {N, 5, 6, 7};"
                         "extern \"C\" __global__ void made(int *out) {"
                         "    out[threadIdx.x] = table[threadIdx.x]; }";
    run_made(compile(whole, "-DN=1", false).data(), out);
    run_made(compile(whole, "-DN=2", true).data(), out);
    std::string caller = compile("extern __device__ int twice(int);"
                                 "extern \"C\" __global__ void made(int *out) {"
                                 "    out[threadIdx.x] = twice(threadIdx.x); }",
                                 "-rdc=true", false);
    std::string callee =
        compile("__device__ int twice(int x) { return 2 * x; }", "-rdc=true", true);
    CUlinkState link;
    CUmodule module;
    void *image;
    size_t size;
    SHOW(cuModuleLoadData(&module, caller.data()));
    for (bool is_complete : {false, true}) {
        SHOW(cuLinkCreate(0, nullptr, nullptr, &link));
        SHOW(
            cuLinkAddData(link, CU_JIT_INPUT_PTX, caller.data(), caller.size(), "caller", 0, 0, 0));
        if (is_complete)
            SHOW(
                cuLinkAddData(link, CU_JIT_INPUT_CUBIN, callee.data(), callee.size(), "", 0, 0, 0));
        SHOW(cuLinkComplete(link, &image, &size));
        if (is_complete)
            run_made(std::string((char *)image, size).data(), out);
        SHOW(cuLinkDestroy(link));
    }
    cuLinkCreate(0, nullptr, nullptr, &link);
    SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, (void *)PTX_HEADER "(", 45, "bad", 0, 0, 0));
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "/no/such/file.ptx", 0, 0, 0));
    cuLinkDestroy(link);
}

static void streams(CUdeviceptr out) {
    CUstream stream;
    CUevent start, stop;
    CUcontext context, own;
    int priority, called = 0;
    float milliseconds;
    SHOW(cuStreamCreate(&stream, 2));
    SHOW(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -1));
    SHOW(cuStreamGetPriority(stream, &priority));
    VALUE(priority);
    SHOW(cuStreamGetCtx(stream, &context));
    VALUE(cuCtxGetCurrent(&own) == CUDA_SUCCESS && own == context);
    SHOW(cuEventCreate(&start, 64));
    SHOW(cuEventCreate(&start, 0));
    SHOW(cuEventCreate(&stop, CU_EVENT_BLOCKING_SYNC));
    SHOW(cuEventElapsedTime(&milliseconds, start, stop));
    SHOW(cuEventRecord(start, nullptr));
    SHOW(cuStreamWaitEvent(stream, start, 0));
    SHOW(cuMemsetD32Async(out, 9, 1, stream));
    SHOW(cuLaunchHostFunc(
        stream, [](void *count) { ++*(int *)count; }, &called));
    SHOW(cuStreamAddCallback(
        stream, [](CUstream, CUresult, void *count) { ++*(int *)count; }, &called, 0));
    SHOW(cuEventRecord(stop, stream));
    SHOW(cuEventSynchronize(stop));
    VALUE(called);
    SHOW(cuStreamQuery(stream));
    SHOW(cuEventQuery(stop));
    SHOW(cuEventElapsedTime(&milliseconds, start, stop));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cuEventDestroy(start));
    SHOW(cuEventDestroy(stop));
    SHOW(cuStreamDestroy(stream));
    SHOW(cuStreamDestroy(nullptr));
}

static void modules() {
    CUdeviceptr out;
    cuMemAlloc(&out, 64);
    loading();
    launches(out);
    compiling_and_linking(out);
    streams(out);
    cuMemFree(out);
}

// Every call after a kernel's fault repeats it.
static void fault() {
    CUmodule module;
    CUfunction function;
    CUdeviceptr memory = 0;
    CUcontext context;
    void *parameters[] = {&memory, &memory, &memory};
    cuModuleLoadData(&module, STORE);
    cuModuleGetFunction(&function, module, "store");
    launch(function, 1, parameters);
    SHOW(cuCtxSynchronize());
    SHOW(cuMemAlloc(&memory, 4));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuModuleUnload(module));
    SHOW(cuCtxDestroy(context));
    SHOW(create_context(&context));
}
