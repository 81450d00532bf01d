// The one file that differs between libcudart.so.12 and libcudart.so.13.
#include "client/core/call.h"

int vgpu_toolkit_major(void) {
    return VGPU_TOOLKIT_MAJOR;
}
