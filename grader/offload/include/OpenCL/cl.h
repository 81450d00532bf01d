/* The name of this header on macOS. */
#include <CL/cl.h>
