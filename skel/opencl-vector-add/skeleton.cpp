// Vector addition in OpenCL: sum[i] = a[i] + b[i].
// README.md explains the task. Write your code at each //@@ mark.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <wb.h>

#define GROUP_SIZE 256

// The kernel is text, which the driver compiles while the program runs.
static const char *source = R"(
__kernel void addVectors(__global const float *a, __global const float *b, __global float *sum,
                         int length) {
    //@@ Work out which element belongs to this work-item. If that element exists, add it.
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
    //@@ Make three buffers with clCreateBuffer. Sizes are in bytes.
    //@@ Copy hostA and hostB into two of them with clEnqueueWriteBuffer.
    wbTime_stop(Copy, "Copying the inputs to the device");

    wbTime_start(Compute, "Adding");
    //@@ Set the kernel's four arguments with clSetKernelArg.
    //@@ Enqueue it, with enough work-groups of GROUP_SIZE work-items to cover every element.
    check(clFinish(queue));
    wbTime_stop(Compute, "Adding");

    wbTime_start(Copy, "Copying the sum back");
    //@@ Copy the result into hostSum with clEnqueueReadBuffer.
    wbTime_stop(Copy, "Copying the sum back");

    wbSolution(args, hostSum, length);

    //@@ Release the buffers with clReleaseMemObject.
    check(clReleaseKernel(kernel));
    check(clReleaseProgram(program));
    check(clReleaseCommandQueue(queue));
    check(clReleaseContext(context));
    free(hostA);
    free(hostB);
    free(hostSum);
    return 0;
}
