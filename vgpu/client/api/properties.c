// The device's properties and attributes, from one table. CUDA 13 dropped eight fields from the
// middle of cudaDeviceProp, so the structure is laid out here rather than taken from a header.
#include <stdio.h>

#include "base/numbers.h"
#include "client/core/connection.h"

typedef struct {
    int attribute; // 0 if it has none
    uint8_t size;
    bool dropped_in_cuda_13;
    uint64_t value;
    struct {
        uint8_t offset, size;
    } in_profile; // in place of the value, unless its size is 0
} field;

// clang-format off
#define INT(name, given) {cudaDevAttr##name, sizeof(int), false, .value = given}
#define SIZE(name, given) {cudaDevAttr##name, sizeof(size_t), false, .value = given}
#define OLD(name, given) {cudaDevAttr##name, sizeof(int), true, .value = given}
#define CARD(member) \
    0, .in_profile = {offsetof(vgpu_profile, member), sizeof(vgpu_link.profile.member)}
enum { cudaDevAttrNone = 0 };

// In the order of cudaDeviceProp, from luidDeviceNodeMask on.
static const field fields[] = {
    INT(None, 0), SIZE(None, CARD(memory_bytes)),
    SIZE(MaxSharedMemoryPerBlock, CARD(shared_bytes_per_block)),
    INT(MaxRegistersPerBlock, CARD(registers_per_multiprocessor)),
    INT(WarpSize, VGPU_WARP_THREADS), SIZE(MaxPitch, INT32_MAX),
    INT(MaxThreadsPerBlock, CARD(threads_per_block)),
    INT(MaxBlockDimX, CARD(threads_per_block)), INT(MaxBlockDimY, CARD(threads_per_block)),
    INT(MaxBlockDimZ, CARD(block_depth)),
    INT(MaxGridDimX, CARD(grid_width)), INT(MaxGridDimY, CARD(grid_height)),
    INT(MaxGridDimZ, CARD(grid_height)),
    OLD(ClockRate, CARD(clock_khz)), SIZE(TotalConstantMemory, CARD(constant_bytes)),
    INT(ComputeCapabilityMajor, CARD(major)), INT(ComputeCapabilityMinor, CARD(minor)),
    SIZE(TextureAlignment, CARD(pitch_alignment)), SIZE(TexturePitchAlignment, 32),
    OLD(GpuOverlap, 1), INT(MultiProcessorCount, CARD(multiprocessors)), OLD(KernelExecTimeout, 0),
    INT(Integrated, 0), INT(CanMapHostMemory, 1), OLD(ComputeMode, cudaComputeModeDefault),

    INT(MaxTexture1DWidth, 131072), INT(MaxTexture1DMipmappedWidth, 32768),
    OLD(MaxTexture1DLinearWidth, 1 << 28),
    INT(MaxTexture2DWidth, 131072), INT(MaxTexture2DHeight, 65536),
    INT(MaxTexture2DMipmappedWidth, 32768), INT(MaxTexture2DMipmappedHeight, 32768),
    INT(MaxTexture2DLinearWidth, 131072), INT(MaxTexture2DLinearHeight, 65000),
    INT(MaxTexture2DLinearPitch, 2097120),
    INT(MaxTexture2DGatherWidth, 32768), INT(MaxTexture2DGatherHeight, 32768),
    INT(MaxTexture3DWidth, 16384), INT(MaxTexture3DHeight, 16384), INT(MaxTexture3DDepth, 16384),
    INT(MaxTexture3DWidthAlt, 8192), INT(MaxTexture3DHeightAlt, 8192),
    INT(MaxTexture3DDepthAlt, 32768), INT(MaxTextureCubemapWidth, 32768),
    INT(MaxTexture1DLayeredWidth, 32768), INT(MaxTexture1DLayeredLayers, 2048),
    INT(MaxTexture2DLayeredWidth, 32768), INT(MaxTexture2DLayeredHeight, 32768),
    INT(MaxTexture2DLayeredLayers, 2048),
    INT(MaxTextureCubemapLayeredWidth, 32768), INT(MaxTextureCubemapLayeredLayers, 2046),
    INT(MaxSurface1DWidth, 32768), INT(MaxSurface2DWidth, 131072), INT(MaxSurface2DHeight, 65536),
    INT(MaxSurface3DWidth, 16384), INT(MaxSurface3DHeight, 16384), INT(MaxSurface3DDepth, 16384),
    INT(MaxSurface1DLayeredWidth, 32768), INT(MaxSurface1DLayeredLayers, 2048),
    INT(MaxSurface2DLayeredWidth, 32768), INT(MaxSurface2DLayeredHeight, 32768),
    INT(MaxSurface2DLayeredLayers, 2048), INT(MaxSurfaceCubemapWidth, 32768),
    INT(MaxSurfaceCubemapLayeredWidth, 32768), INT(MaxSurfaceCubemapLayeredLayers, 2046),
    SIZE(SurfaceAlignment, 512),

    INT(ConcurrentKernels, 1), INT(EccEnabled, 0),
    INT(PciBusId, 0), INT(PciDeviceId, 0), INT(PciDomainId, 0), INT(TccDriver, 0),
    INT(AsyncEngineCount, CARD(copy_engines)), INT(UnifiedAddressing, 1),
    OLD(MemoryClockRate, CARD(memory_clock_khz)), INT(GlobalMemoryBusWidth, CARD(memory_bus_bits)),
    INT(L2CacheSize, CARD(l2_bytes)), INT(MaxPersistingL2CacheSize, CARD(persisting_l2_bytes)),
    INT(MaxThreadsPerMultiProcessor, CARD(threads_per_multiprocessor)),
    INT(StreamPrioritiesSupported, 1), INT(GlobalL1CacheSupported, 1),
    INT(LocalL1CacheSupported, 1),
    SIZE(MaxSharedMemoryPerMultiprocessor, CARD(shared_bytes_per_multiprocessor)),
    INT(MaxRegistersPerMultiprocessor, CARD(registers_per_multiprocessor)),
    INT(ManagedMemory, 1), INT(IsMultiGpuBoard, 0), INT(MultiGpuBoardGroupID, 0),
    INT(HostNativeAtomicSupported, 0),
    OLD(SingleToDoublePrecisionPerfRatio, CARD(single_to_double_ratio)),
    INT(PageableMemoryAccess, 0), INT(ConcurrentManagedAccess, 1),
    INT(ComputePreemptionSupported, 1), INT(CanUseHostPointerForRegisteredMem, 1),
    INT(CooperativeLaunch, 1), OLD(None, 0),
    SIZE(MaxSharedMemoryPerBlockOptin, CARD(shared_bytes_after_opt_in)),
    INT(PageableMemoryAccessUsesHostPageTables, 0), INT(DirectManagedMemAccessFromHost, 0),
    INT(MaxBlocksPerMultiprocessor, CARD(blocks_per_multiprocessor)),
    INT(MaxAccessPolicyWindowSize, CARD(access_window_bytes)),
    SIZE(ReservedSharedMemoryPerBlock, CARD(reserved_shared_bytes)),
    INT(HostRegisterSupported, 1), INT(SparseCudaArraySupported, 0),
    INT(HostRegisterReadOnlySupported, 1), INT(TimelineSemaphoreInteropSupported, 0),
    INT(MemoryPoolsSupported, 1),
};
// clang-format on

// The rest of the structure, and the other attributes, are features that this device lacks.
enum { BYTES_IN_CUDA_12 = 1032, BYTES_IN_CUDA_13 = 1008, ATTRIBUTE_LIMIT = 256 };

_Static_assert(sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_12 ||
                   sizeof(struct cudaDeviceProp) == BYTES_IN_CUDA_13,
               "cudaDeviceProp has changed again");

static uint64_t value_of(const field *wanted) {
    uint64_t value = wanted->value;
    memcpy(&value, (const char *)vgpu_card() + wanted->in_profile.offset, wanted->in_profile.size);
    return value;
}

static cudaError_t fill_properties(char *properties, int device, bool cuda_12) {
    CALL_NAMED("cudaGetDeviceProperties");
    REQUIRE(properties != NULL);
    TRY(vgpu_check_device(device));
    memset(properties, 0, cuda_12 ? BYTES_IN_CUDA_12 : BYTES_IN_CUDA_13);
    strcpy(properties, "wb virtual GPU");
    size_t offset = offsetof(struct cudaDeviceProp, luidDeviceNodeMask);
    for (const field *each = fields; each < fields + COUNT_OF(fields); each++) {
        if (each->dropped_in_cuda_13 && !cuda_12)
            continue;
        offset = vgpu_round_up(offset, each->size);
        memcpy(properties + offset, &(uint64_t){value_of(each)}, each->size);
        offset += each->size;
    }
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
    if (attribute <= 0 || attribute >= ATTRIBUTE_LIMIT)
        return vgpu_fail(&unknown, "there is no attribute number %d", attribute);
    *value = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].attribute == attribute)
            *value = (int)value_of(&fields[i]);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
    CALL();
    REQUIRE(text != NULL && size > 0);
    TRY(vgpu_check_device(device));
    snprintf(text, size, "0000:00:00.0");
    return cudaSuccess;
}
