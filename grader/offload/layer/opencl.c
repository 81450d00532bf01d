// Stands in front of the ICD loader: counts launches and copies, and makes PoCL's CPU pose as a
// GPU.
#include "offload/layer/opencl.h"

#include "offload/layer/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int32_t clGetPlatformIDs(uint32_t room, Handle *platforms, uint32_t *count) {
    int32_t status = REAL(clGetPlatformIDs)(room, platforms, count);
    wb_tally->found_no_device |= status == CL_PLATFORM_NOT_FOUND_KHR;
    return status;
}

// The courses' machines had NVIDIA's platform, and some programs look for it by name.
int32_t clGetPlatformInfo(Handle platform, uint32_t name, size_t room, void *value, size_t *size) {
    if (name != CL_PLATFORM_NAME && name != CL_PLATFORM_VENDOR)
        return REAL(clGetPlatformInfo)(platform, name, room, value, size);
    const char *text = name == CL_PLATFORM_NAME ? "NVIDIA CUDA" : "NVIDIA Corporation";
    const size_t bytes = strlen(text) + 1;
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, text, bytes);
    if (size)
        *size = bytes;
    return CL_SUCCESS;
}

static uint64_t with_cpu_for_gpu(uint64_t types) {
    return types & CL_DEVICE_TYPE_GPU ? types | CL_DEVICE_TYPE_CPU : types;
}

// A program that needs no list of platforms may learn only here that there is none.
static void note_if_absent(uint64_t types, int32_t status) {
    uint32_t platforms;
    if (status != CL_SUCCESS)
        clGetPlatformIDs(0, NULL, &platforms);
    wb_tally->found_no_device |= status == CL_DEVICE_NOT_FOUND && (types & CL_DEVICE_TYPE_CPU);
}

int32_t clGetDeviceIDs(Handle platform, uint64_t types, uint32_t room, Handle *devices,
                       uint32_t *count) {
    types = with_cpu_for_gpu(types);
    int32_t status = REAL(clGetDeviceIDs)(platform, types, room, devices, count);
    note_if_absent(types, status);
    return status;
}

Handle clCreateContextFromType(const intptr_t *properties, uint64_t types, void *notify,
                               void *user_data, int32_t *error) {
    types = with_cpu_for_gpu(types);
    int32_t status = CL_SUCCESS;
    Handle context = REAL(clCreateContextFromType)(properties, types, notify, user_data, &status);
    note_if_absent(types, status);
    if (error)
        *error = status;
    return context;
}

int32_t clGetDeviceInfo(Handle device, uint32_t name, size_t room, void *value, size_t *size) {
    int32_t status = REAL(clGetDeviceInfo)(device, name, room, value, size);
    if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value)
        memcpy(value, &(uint64_t){CL_DEVICE_TYPE_GPU}, sizeof(uint64_t));
    return status;
}

static void print_build_log(Handle program) {
    Handle device;
    size_t bytes;
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof device, (void *)&device, NULL) !=
            CL_SUCCESS ||
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) != CL_SUCCESS)
        return;
    char *log = calloc(bytes + 1, 1);
    if (log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL) ==
                   CL_SUCCESS)
        fprintf(stderr, "The kernel does not compile:\n%s", log);
    free(log);
}

// Few programs ask for the log, and the rest go on to crash with no word of why.
int32_t clBuildProgram(Handle program, uint32_t device_count, const Handle *devices,
                       const char *options, void *notify, void *user_data) {
    int32_t status =
        REAL(clBuildProgram)(program, device_count, devices, options, notify, user_data);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        print_build_log(program);
    return status;
}

// A marker takes the place of a skipped kernel, so that the program still gets its event.
int32_t clEnqueueNDRangeKernel(Handle queue, Handle kernel, uint32_t axes, const size_t *offset,
                               const size_t *global_size, const size_t *local_size,
                               uint32_t wait_count, const Handle *waits, Handle *event) {
    if (wb_skips_kernels)
        return clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
    int32_t status = REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global_size,
                                                  local_size, wait_count, waits, event);
    if (status != CL_SUCCESS || !global_size)
        return status;
    uint64_t work_items = 1;
    for (uint32_t axis = 0; axis < axes; axis++)
        work_items *= global_size[axis];
    wb_tally->launches++;
    wb_tally->work_items += work_items;
    return status;
}

int32_t clEnqueueTask(Handle queue, Handle kernel, uint32_t wait_count, const Handle *waits,
                      Handle *event) {
    const size_t one = 1;
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, wait_count, waits, event);
}

int32_t clEnqueueWriteBuffer(Handle queue, Handle buffer, uint32_t blocking, size_t offset,
                             size_t bytes, const void *from, uint32_t wait_count,
                             const Handle *waits, Handle *event) {
    int32_t status = REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, from,
                                                wait_count, waits, event);
    if (status == CL_SUCCESS)
        wb_tally->bytes_to_device += bytes;
    return status;
}

int32_t clEnqueueReadBuffer(Handle queue, Handle buffer, uint32_t blocking, size_t offset,
                            size_t bytes, void *to, uint32_t wait_count, const Handle *waits,
                            Handle *event) {
    int32_t status = REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, to,
                                               wait_count, waits, event);
    if (status == CL_SUCCESS)
        wb_tally->bytes_to_host += bytes;
    return status;
}

void *clEnqueueMapBuffer(Handle queue, Handle buffer, uint32_t blocking, uint64_t flags,
                         size_t offset, size_t bytes, uint32_t wait_count, const Handle *waits,
                         Handle *event, int32_t *error) {
    void *mapped = REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, bytes,
                                            wait_count, waits, event, error);
    if (mapped && (flags & CL_MAP_READ))
        wb_tally->bytes_to_host += bytes;
    if (mapped && (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)))
        wb_tally->bytes_to_device += bytes;
    return mapped;
}
