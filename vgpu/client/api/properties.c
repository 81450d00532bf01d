// The device's properties and attributes.
#include <stdio.h>

#include "client/core/connection.h"
#include "protocol/attributes.h"

enum { BYTES_IN_CUDA_12 = 1032, BYTES_IN_CUDA_13 = 1008 };

_Static_assert(sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_12 ||
                   sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_13,
               "cudaDeviceProp has changed again");

static cudaError_t fill_properties(char *properties, int device, bool cuda_12) {
    REQUIRE(properties != NULL);
    TRY(vgpu_check_device(device));
    memset(properties, 0, cuda_12 ? BYTES_IN_CUDA_12 : BYTES_IN_CUDA_13);
    strcpy(properties, "wb virtual GPU");
    vgpu_lay_out_properties(vgpu_card(), device, properties, cuda_12);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(void *properties, int device) {
    CALL();
    return fill_properties(properties, device, vgpu_toolkit_major() < 13);
}

// CUDA 12's header gives the call this name.
cudaError_t cudaGetDeviceProperties_v2(void *properties, int device) {
    CALL();
    return fill_properties(properties, device, true);
}

cudaError_t cudaDeviceGetAttribute(int *value, int attribute, int device) {
    static const vgpu_failure unknown = {cudaErrorInvalidValue, SEVERITY_WARNING,
                                         "Pass a cudaDeviceAttr, and then the device's number."};
    CALL();
    REQUIRE(value != NULL);
    TRY(vgpu_check_device(device));
    if (!vgpu_device_attribute(vgpu_card(), device, attribute, value))
        return vgpu_fail(&unknown, "there is no attribute number %d", attribute);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    CALL();
    REQUIRE(text != NULL && size > 0);
    TRY(vgpu_check_device(device));
    snprintf(text, size, "0000:%02X:00.0", (unsigned)device);
    return cudaSuccess;
}

// It takes DOMAIN:BUS:DEVICE.FUNCTION, of which the domain or the function may be left out.
cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
    static const vgpu_failure no_such_address = {cudaErrorInvalidDevice, SEVERITY_WARNING,
                                                 "cudaDeviceGetPCIBusId gives each device's."};
    enum { DOMAIN, BUS, SLOT, FUNCTION, PARTS };
    CALL();
    REQUIRE(device != NULL && text != NULL && strchr(text, ':') != NULL);
    unsigned long parts[PARTS] = {0};
    const char *rest = text;
    for (int i = strchr(text, ':') == strrchr(text, ':') ? BUS : DOMAIN; i < PARTS && *rest; i++) {
        char *end;
        parts[i] = strtoul(rest, &end, 16);
        rest = *end ? end + 1 : end;
    }
    if (parts[DOMAIN] || parts[SLOT] || parts[FUNCTION] ||
        parts[BUS] >= (unsigned)vgpu_device_count())
        return vgpu_fail(&no_such_address, "no device is at %.40s", text);
    *device = (int)parts[BUS];
    return cudaSuccess;
}
