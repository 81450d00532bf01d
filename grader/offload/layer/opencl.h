// As much of OpenCL's interface as the layer needs, so that wb builds without its headers.
#pragma once

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

typedef void *Handle; // a platform, device, context, queue, kernel, buffer or event

enum { CL_SUCCESS = 0, CL_DEVICE_NOT_FOUND = -1, CL_PLATFORM_NOT_FOUND_KHR = -1001 };
enum { CL_BUILD_PROGRAM_FAILURE = -11, CL_INVALID_VALUE = -30 };
enum { CL_PLATFORM_NAME = 0x902, CL_PLATFORM_VENDOR = 0x903 };
enum { CL_PROGRAM_DEVICES = 0x1163, CL_PROGRAM_BUILD_LOG = 0x1183 };
enum { CL_DEVICE_TYPE = 0x1000, CL_DEVICE_TYPE_GPU = 1 << 2, CL_DEVICE_TYPE_CPU = 1 << 1 };
enum { CL_MEM_USE_HOST_PTR = 1 << 3, CL_MEM_ALLOC_HOST_PTR = 1 << 4 };
enum { CL_MEM_COPY_HOST_PTR = 1 << 5 };
enum { CL_MAP_READ = 1 << 0, CL_MAP_WRITE = 1 << 1, CL_MAP_WRITE_INVALIDATE_REGION = 1 << 2 };

// The ICD loader's function of this name.
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

int32_t clGetProgramInfo(Handle program, uint32_t name, size_t room, void *value, size_t *size);
int32_t clGetProgramBuildInfo(Handle program, Handle device, uint32_t name, size_t room,
                              void *value, size_t *size);
int32_t clEnqueueMarkerWithWaitList(Handle queue, uint32_t wait_count, const Handle *waits,
                                    Handle *event);
int32_t clSetMemObjectDestructorCallback(Handle buffer, void (*callback)(Handle, void *),
                                         void *context);
