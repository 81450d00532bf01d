#include "offload/toolchains.h"

#include "support/text.h"

#include <string.h>

static const char CUDA_TRIAL[] =
    "#include <wb.h>\n"
    "__global__ void set(int *number) { *number = 42; }\n"
    "int main() {\n"
    "    int *number, result = 0;\n"
    "    cudaMalloc(&number, sizeof result);\n"
    "    set<<<1, 1>>>(number);\n"
    "    cudaMemcpy(&result, number, sizeof result, cudaMemcpyDeviceToHost);\n"
    "    cudaFree(number);\n"
    "    puts(cudaGetErrorString(cudaGetLastError()));\n"
    "    wbLog(TRACE, result);\n"
    "    return result != 42;\n"
    "}\n";

static const char OPENCL_TRIAL[] =
    "#include <CL/cl.h>\n"
    "int main() {\n"
    "    const char *source = \"kernel void set(global int *number) { *number = 42; }\";\n"
    "    cl_platform_id platform = 0;\n"
    "    cl_device_id device = 0;\n"
    "    int result = 0;\n"
    "    size_t one = 1;\n"
    "    clGetPlatformIDs(1, &platform, 0);\n"
    "    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, 0);\n"
    "    cl_context context = clCreateContext(0, 1, &device, 0, 0, 0);\n"
    "    cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);\n"
    "    cl_program program = clCreateProgramWithSource(context, 1, &source, 0, 0);\n"
    "    clBuildProgram(program, 0, 0, 0, 0, 0);\n"
    "    cl_kernel set = clCreateKernel(program, \"set\", 0);\n"
    "    cl_mem number = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof result, 0, 0);\n"
    "    clSetKernelArg(set, 0, sizeof number, &number);\n"
    "    clEnqueueNDRangeKernel(queue, set, 1, 0, &one, 0, 0, 0, 0);\n"
    "    clEnqueueReadBuffer(queue, number, CL_TRUE, 0, sizeof result, &result, 0, 0, 0);\n"
    "    return result != 42;\n"
    "}\n";

static const char OPENACC_TRIAL[] = "#include <openacc.h>\n"
                                    "int main() {\n"
                                    "    int result = 0;\n"
                                    "#pragma acc parallel copy(result)\n"
                                    "    result = 42;\n"
                                    "    acc_wait_all();\n"
                                    "    return result != 42;\n"
                                    "}\n";

const ToolchainFacts TOOLCHAINS[TOOLCHAIN_COUNT] = {
    [TOOLCHAIN_CUDA] = {.key = "cuda",
                        .title = "CUDA",
                        .extension = "cu",
                        .findings_mark = "No errors found",
                        .trial = CUDA_TRIAL},
    [TOOLCHAIN_OPENCL] = {.key = "opencl",
                          .title = "OpenCL",
                          .extension = "cpp",
                          .findings_mark = "No write found past a buffer's end",
                          .device_name = "CPU, with PoCL",
                          // The courses' programs count on wb.h to bring OpenCL's header.
                          .definition = "WB_USE_OPENCL",
                          .packages = "pocl-opencl-icd ocl-icd-opencl-dev",
                          .trial = OPENCL_TRIAL},
    [TOOLCHAIN_OPENACC] = {.key = "openacc",
                           .title = "OpenACC",
                           .extension = "cpp",
                           .device_name = "CPU, with gcc's OpenACC",
                           // PGI's compilers, which the courses used, take it in C++ too.
                           .definition = "restrict=__restrict__",
                           .packages = "g++ libgomp1",
                           .trial = OPENACC_TRIAL},
};

Toolchain toolchain_named(const char *key) {
    Toolchain toolchain = 0;
    while (toolchain < TOOLCHAIN_COUNT && strcmp(TOOLCHAINS[toolchain].key, key) != 0)
        toolchain++;
    return toolchain;
}

bool toolchain_measures(Toolchain toolchain, const char *name) {
    if (strcmp(name, "values_from_kernels") == 0)
        return toolchain != TOOLCHAIN_CUDA;
    if (strcmp(name, "threads") == 0)
        return toolchain != TOOLCHAIN_OPENACC;
    return toolchain == TOOLCHAIN_CUDA ||
           text_matches(name, "^(launches|host_to_device_bytes|device_to_host_bytes)$");
}

char *toolchain_advice(Toolchain toolchain) {
    return text_format("To get %s on Debian or Ubuntu: sudo apt install %s",
                       TOOLCHAINS[toolchain].title, TOOLCHAINS[toolchain].packages);
}
