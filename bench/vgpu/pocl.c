// The same kernels on PoCL, which compiles them to native code and checks nothing.
#include "job.h"

#ifdef WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

static cl_device_id find_pocl(void) {
    cl_platform_id platforms[8];
    cl_device_id device = NULL;
    cl_uint count = 0;
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    setenv("POCL_CPU_MAX_CU_COUNT", "1", 1); // the same, from PoCL 4 on
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint i = 0; i < count && i < 8; i++) {
        char name[100] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, "Portable Computing Language"))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    }
    return device;
}

static double time_kernel(const job *j, cl_context context, cl_command_queue queue,
                          cl_kernel kernel) {
    const size_t local[] = {j->block[0], j->block[1]};
    const size_t global[] = {local[0] * j->grid[0], local[1] * j->grid[1]};
    cl_mem buffers[MOST_ARRAYS] = {0};
    memset(j->data[0], 0, j->bytes[0]);
    for (int i = 0; i < j->array_count; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, j->bytes[i], j->data[i], NULL);
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    }
    clSetKernelArg(kernel, j->array_count, sizeof j->n, &j->n);
    double start = cpu_seconds();
    clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL);
    clFinish(queue);
    double seconds = cpu_seconds() - start;
    clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, j->bytes[0], j->data[0], 0, NULL, NULL);
    for (int i = 0; i < j->array_count; i++)
        clReleaseMemObject(buffers[i]);
    return seconds;
}

// Each job has a process of its own, which keeps the compiled kernel until it ends.
double run_pocl(const job *j) {
    static cl_context context;
    static cl_command_queue queue;
    static cl_kernel kernel;
    cl_device_id device = find_pocl();
    if (!device)
        return 0;
    if (!kernel) {
        const char *source = "#include \"" KERNELS_PATH "\"";
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueue(context, device, 0, NULL);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        clBuildProgram(program, 1, &device, "", NULL, NULL);
        kernel = clCreateKernel(program, j->kernel, NULL);
    }
    return time_kernel(j, context, queue, kernel);
}
#else
double run_pocl(const job *j) {
    (void)j;
    return 0;
}
#endif
