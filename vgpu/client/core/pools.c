#include "client/core/pools.h"

#include "client/report/process.h"

cudaError_t vgpu_device_at(const struct cudaMemLocation *location, int *ordinal) {
    REQUIRE(location != NULL && location->type != cudaMemLocationTypeInvalid);
    if (location->type != cudaMemLocationTypeDevice)
        vgpu_stop_unsupported("memory pools on the host");
    REQUIRE(location->id >= 0 && location->id < vgpu_device_count());
    *ordinal = location->id;
    return cudaSuccess;
}

cudaError_t vgpu_read_access(const struct cudaMemAccessDesc *access, int *ordinal, bool *allows) {
    static const vgpu_failure read_only = {cudaErrorNotSupported, SEVERITY_ERROR,
                                           "Pass cudaMemAccessFlagsProtReadWrite."};
    if (access->location.type == cudaMemLocationTypeDevice)
        TRY(vgpu_check_device(access->location.id));
    TRY(vgpu_device_at(&access->location, ordinal));
    *allows = access->flags == cudaMemAccessFlagsProtReadWrite;
    if (access->flags == cudaMemAccessFlagsProtRead)
        return vgpu_fail(&read_only, "a pool's memory cannot be read-only");
    REQUIRE(access->flags == cudaMemAccessFlagsProtReadWrite ||
            access->flags == cudaMemAccessFlagsProtNone);
    return cudaSuccess;
}
