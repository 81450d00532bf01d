// One table serves both. CUDA 13 dropped eight fields from the middle of cudaDeviceProp, so the
// structure is laid out here rather than taken from a header.
#include "protocol/attributes.h"

#include <string.h>

#include "base/arena.h"
#include "base/numbers.h"
#include "protocol/status.h"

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
    0, .in_profile = {offsetof(vgpu_profile, member), sizeof(((vgpu_profile *)NULL)->member)}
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
    INT(MemoryPoolsSupported, 1), INT(GPUDirectRDMASupported, 0),
    INT(GPUDirectRDMAFlushWritesOptions, 0), INT(GPUDirectRDMAWritesOrdering, 0),
    INT(MemoryPoolSupportedHandleTypes, 0), INT(DeferredMappingCudaArraySupported, 0),
    INT(None, 0), INT(ClusterLaunch, CARD(cluster_blocks)),
};
// clang-format on

// The rest of the structure, and the other attributes, are features that this device lacks.
enum { ATTRIBUTE_LIMIT = 256 };

static uint64_t value_of(const vgpu_profile *card, int ordinal, const field *wanted) {
    if (wanted->attribute == cudaDevAttrPciBusId)
        return (uint64_t)ordinal; // each device is on a bus of its own
    uint64_t value = wanted->value;
    memcpy(&value, (const char *)card + wanted->in_profile.offset, wanted->in_profile.size);
    return wanted->attribute == cudaDevAttrClusterLaunch ? value != 0 : value;
}

bool vgpu_device_attribute(const vgpu_profile *card, int ordinal, int attribute, int *value) {
    if (attribute <= 0 || attribute >= ATTRIBUTE_LIMIT)
        return false;
    *value = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].attribute == attribute)
            *value = (int)value_of(card, ordinal, &fields[i]);
    return true;
}

void vgpu_lay_out_properties(const vgpu_profile *card, int ordinal, char *properties,
                             bool cuda_12) {
    size_t offset = offsetof(struct cudaDeviceProp, luidDeviceNodeMask);
    for (const field *each = fields; each < fields + COUNT_OF(fields); each++) {
        if (each->dropped_in_cuda_13 && !cuda_12)
            continue;
        offset = vgpu_round_up(offset, each->size);
        const uint64_t value = value_of(card, ordinal, each);
        memcpy(properties + offset, &value, each->size);
        offset += each->size;
    }
}
