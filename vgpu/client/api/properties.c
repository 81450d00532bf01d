// The device's properties and attributes.
#include <stdio.h>

#include "client/core/connection.h"
#include "protocol/attributes.h"

enum { BYTES_IN_CUDA_12 = 1032, BYTES_IN_CUDA_13 = 1008 };

_Static_assert(sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_12 ||
                   sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_13,
               "cudaDeviceProp has changed again");

static cudaError_t fill_properties(char *properties, int device, bool cuda_12) {
    CALL_NAMED("cudaGetDeviceProperties");
    REQUIRE(properties != NULL);
    TRY(vgpu_check_device(device));
    memset(properties, 0, cuda_12 ? BYTES_IN_CUDA_12 : BYTES_IN_CUDA_13);
    strcpy(properties, "wb virtual GPU");
    vgpu_lay_out_properties(vgpu_card(), properties, cuda_12);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(void *properties, int device) {
    return fill_properties(properties, device, false);
}

cudaError_t cudaGetDeviceProperties_v2(void *properties, int device) {
    return fill_properties(properties, device, true);
}

cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaDeviceAttr, and then the device's number."};
    CALL();
    REQUIRE(value != NULL);
    TRY(vgpu_check_device(device));
    if (!vgpu_device_attribute(vgpu_card(), attribute, value))
        return vgpu_fail(&unknown, "there is no attribute number %d", attribute);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    CALL();
    REQUIRE(text != NULL && size > 0);
    TRY(vgpu_check_device(device));
    snprintf(text, size, "0000:00:00.0");
    return cudaSuccess;
}
