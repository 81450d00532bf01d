// The devices. A CUdevice is the runtime's ordinal, and the two APIs number attributes alike.
#include <stdio.h>

#include "client/driver/driver.h"

static cudaError_t get_attribute(int *value, CUdevice_attribute attribute, int device) {
    TRY(cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device));
    // The runtime has no names for these. Compression changes nothing that a program can see.
    if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
        *value = true;
    if (attribute == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED)
        *value = vgpu_card()->major >= 8;
    return cudaSuccess;
}

static cudaError_t get_capability(int *major, int *minor, int device) {
    TRY(get_attribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return get_attribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

// The start of cudaDeviceProp, which is the same in every toolkit, with room for the rest.
typedef struct {
    char name[256];
    CUuuid uuid;
    char others[1024];
} identity;

static cudaError_t identify(identity *found, int device) {
    return cudaGetDeviceProperties((struct cudaDeviceProp *)found, device);
}

static cudaError_t get_name(char *name, int size, int device) {
    REQUIRE(name != NULL && size > 0);
    identity found;
    TRY(identify(&found, device));
    snprintf(name, size, "%s", found.name);
    return cudaSuccess;
}

static cudaError_t get_uuid(CUuuid *uuid, int device) {
    identity found;
    TRY(identify(&found, device));
    return GIVE(uuid, found.uuid);
}

DRIVER_CALL(cuDeviceGetCount, NEEDS_INIT, (int *count), cudaGetDeviceCount(count))
DRIVER_CALL(cuDeviceGet, NEEDS_INIT, (int *device, int ordinal),
            THEN(vgpu_check_device(ordinal), GIVE(device, ordinal)))
DRIVER_CALL(cuDeviceGetName, NEEDS_INIT, (char *name, int size, int device),
            get_name(name, size, device))
DRIVER_CALL(cuDeviceGetUuid, NEEDS_INIT, (CUuuid * uuid, int device), get_uuid(uuid, device))
DRIVER_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2)
DRIVER_CALL(cuDeviceTotalMem_v2, NEEDS_INIT, (size_t * bytes, int device),
            THEN(vgpu_check_device(device), GIVE(bytes, vgpu_card()->memory_bytes)))
DRIVER_CALL(cuDeviceGetAttribute, NEEDS_INIT,
            (int *value, CUdevice_attribute attribute, int device),
            get_attribute(value, attribute, device))
DRIVER_CALL(cuDeviceComputeCapability, NEEDS_INIT, (int *major, int *minor, int device),
            get_capability(major, minor, device))
DRIVER_CALL(cuDeviceGetPCIBusId, NEEDS_INIT, (char *text, int size, int device),
            cudaDeviceGetPCIBusId(text, size, device))
DRIVER_CALL(cuDeviceGetByPCIBusId, NEEDS_INIT, (int *device, const char *text),
            cudaDeviceGetByPCIBusId(device, text))
DRIVER_CALL(cuDeviceCanAccessPeer, NEEDS_INIT, (int *possible, int device, int peer),
            cudaDeviceCanAccessPeer(possible, device, peer))
DRIVER_CALL(cuDeviceGetP2PAttribute, NEEDS_INIT,
            (int *value, enum cudaDeviceP2PAttr attribute, int device, int peer),
            cudaDeviceGetP2PAttribute(value, attribute, device, peer))
