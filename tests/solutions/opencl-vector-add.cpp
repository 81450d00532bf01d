// Vector addition in OpenCL: sum[i] = a[i] + b[i].
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <wb.h>

#define GROUP_SIZE 256

// The kernel is text, which the driver compiles while the program runs.
static const char *source = R"(
__kernel void addVectors(__global const float *a, __global const float *b, __global float *sum,
                         int length) {
    int i = get_global_id(0);
    if (i < length)
        sum[i] = a[i] + b[i];
}
)";

// Stops the program when an OpenCL call has failed. CL/cl.h has the names of the numbers.
#define check(status) checkAt(status, __LINE__)
static void checkAt(cl_int status, int line) {
    if (status != CL_SUCCESS) {
        wbLog(ERROR, "OpenCL error ", status, " at line ", line);
        exit(1);
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *hostSum = (float *)calloc(length, sizeof(float));
    wbLog(TRACE, "The length is ", length);

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "addVectors", &status);
    check(status);

    wbTime_start(Copy, "Copying the inputs to the device");
    size_t bytes = length * sizeof(float);
    cl_mem deviceA = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, &status);
    check(status);
    cl_mem deviceB = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, &status);
    check(status);
    cl_mem deviceSum = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, &status);
    check(status);
    check(clEnqueueWriteBuffer(queue, deviceA, CL_TRUE, 0, bytes, hostA, 0, NULL, NULL));
    check(clEnqueueWriteBuffer(queue, deviceB, CL_TRUE, 0, bytes, hostB, 0, NULL, NULL));
    wbTime_stop(Copy, "Copying the inputs to the device");

    wbTime_start(Compute, "Adding");
    check(clSetKernelArg(kernel, 0, sizeof deviceA, &deviceA));
    check(clSetKernelArg(kernel, 1, sizeof deviceB, &deviceB));
    check(clSetKernelArg(kernel, 2, sizeof deviceSum, &deviceSum));
    check(clSetKernelArg(kernel, 3, sizeof length, &length));
    size_t local = GROUP_SIZE;
    size_t global = (length + local - 1) / local * local;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    check(clFinish(queue));
    wbTime_stop(Compute, "Adding");

    wbTime_start(Copy, "Copying the sum back");
    check(clEnqueueReadBuffer(queue, deviceSum, CL_TRUE, 0, bytes, hostSum, 0, NULL, NULL));
    wbTime_stop(Copy, "Copying the sum back");

    wbSolution(args, hostSum, length);

    check(clReleaseMemObject(deviceA));
    check(clReleaseMemObject(deviceB));
    check(clReleaseMemObject(deviceSum));
    check(clReleaseKernel(kernel));
    check(clReleaseProgram(program));
    check(clReleaseCommandQueue(queue));
    check(clReleaseContext(context));
    free(hostA);
    free(hostB);
    free(hostSum);
    return 0;
}
