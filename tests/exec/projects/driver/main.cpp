// Usage: main THREADS FILE
// Runs `fill` on 32 integers. FILE is a source for NVRTC, or else a module.
#include <cstdio>
#include <cuda.h>
#include <fstream>
#include <nvrtc.h>
#include <sstream>
#include <string>

static std::string compile(const std::string &path) {
    std::ostringstream source;
    source << std::ifstream(path).rdbuf();
    nvrtcProgram program;
    const char *architecture = "--gpu-architecture=sm_90";
    size_t size = 0;
    nvrtcCreateProgram(&program, source.str().c_str(), path.c_str(), 0, nullptr, nullptr);
    nvrtcCompileProgram(program, 1, &architecture);
    nvrtcGetCUBINSize(program, &size);
    std::string cubin(size, 0);
    nvrtcGetCUBIN(program, &cubin[0]);
    nvrtcDestroyProgram(&program);
    return cubin;
}

int main(int, char **argv) {
    const std::string path = argv[2];
    CUcontext context;
    CUmodule module;
    CUfunction fill;
    CUdeviceptr cells;
    void *arguments[] = {&cells};
    int last = 0;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    if (path == "fill.cu")
        cuModuleLoadData(&module, compile(path).data());
    else
        cuModuleLoad(&module, path.c_str());
    cuModuleGetFunction(&fill, module, "fill");
    cuMemAlloc(&cells, 32 * sizeof(int));
    cuLaunchKernel(fill, 1, 1, 1, std::stoi(argv[1]), 1, 1, 0, nullptr, arguments, nullptr);
    cuMemcpyDtoH(&last, cells + 31 * sizeof(int), sizeof last);
    printf("%d\n", last);
    return cuDevicePrimaryCtxRelease(0);
}
