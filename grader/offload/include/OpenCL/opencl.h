/* The name of this header on macOS. */
#include <CL/opencl.h>
