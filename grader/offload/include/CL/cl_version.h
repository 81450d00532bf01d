/* Programs from before OpenCL 2 name no version, which draws a note from the real header. */
#pragma GCC system_header
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include_next <CL/cl_version.h>
