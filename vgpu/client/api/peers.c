// How the devices reach each other. Every pair is joined as by NVLink.
#include "client/core/connection.h"

cudaError_t cudaDeviceCanAccessPeer(int *possible, int device, int peer) {
    CALL();
    REQUIRE(possible != NULL);
    TRY(vgpu_check_device(device));
    TRY(vgpu_check_device(peer));
    *possible = device != peer;
    return cudaSuccess;
}

static cudaError_t set_access(int peer, bool enables) {
    vgpu_command command = vgpu_new_command(COMMAND_PEER_ACCESS);
    command.peer.ordinal = peer;
    command.peer.enables = enables;
    return vgpu_ask(&command, NULL).status;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    static const vgpu_failure no_peer = {cudaErrorPeerAccessUnsupported, SEVERITY_WARNING,
                                         "Ask cudaDeviceCanAccessPeer first."};
    DEVICE_CALL();
    TRY(vgpu_check_device(peer));
    REQUIRE(flags == 0);
    if (peer == vgpu_current_device())
        return vgpu_fail(&no_peer, "a device is not its own peer");
    return set_access(peer, true);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    DEVICE_CALL();
    TRY(vgpu_check_device(peer));
    return set_access(peer, false);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, int attribute, int device, int peer) {
    static const vgpu_failure no_link = {cudaErrorInvalidDevice, SEVERITY_WARNING,
                                         "Pass two different devices."};
    enum { ONLY_PARTIAL_NATIVE_ATOMICS = 5 }; // CUDA 12 has no name for it
    CALL();
    REQUIRE(value != NULL);
    TRY(vgpu_check_device(device));
    TRY(vgpu_check_device(peer));
    if (device == peer)
        return vgpu_fail(&no_link, "a device has no link to itself");
    REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= ONLY_PARTIAL_NATIVE_ATOMICS);
    *value = attribute == cudaDevP2PAttrAccessSupported ||
             attribute == cudaDevP2PAttrNativeAtomicSupported ||
             attribute == cudaDevP2PAttrCudaArrayAccessSupported;
    return cudaSuccess;
}
