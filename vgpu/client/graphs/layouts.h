// Types that came to CUDA's headers after 12.0, laid out as programs pass them. wb builds with any
// toolkit, and serves programs of any other.
#ifndef VGPU_CLIENT_GRAPHS_LAYOUTS_H
#define VGPU_CLIENT_GRAPHS_LAYOUTS_H

#include <driver_types.h>
#include <stdint.h>

enum {
    NODE_TYPE_CONDITIONAL = 13,
    INSTANTIATE_CONDITION_UNUSED = 5,
    CONDITION_ASSIGNS_DEFAULT = 1
};

// cudaErrorLossyQuery
#define VGPU_LOSSY_QUERY ((cudaError_t)402)

// cudaGraphEdgeData. Zeros are an ordinary edge.
typedef struct {
    uint8_t from_port, to_port, type, reserved[5];
} vgpu_edge_data;

// cudaConditionalNodeParams
typedef struct {
    uint64_t handle;
    unsigned kind, size;
    cudaGraph_t *bodies;
} vgpu_conditional_params;

// cudaGraphNodeParams
typedef struct {
    int type, reserved[3];
    union {
        struct cudaKernelNodeParams kernel;
        struct {
            int flags, reserved[3];
            struct cudaMemcpy3DParms box;
        } copy;
        struct cudaMemsetParams fill;
        struct cudaHostNodeParams host;
        struct {
            cudaGraph_t graph;
            unsigned is_moved; // and not cloned
        } child;
        cudaEvent_t event;
        struct cudaMemAllocNodeParams allocation;
        void *freed;
        vgpu_conditional_params conditional;
    };
} vgpu_node_params;

// The start of cudaMemPoolProps.
typedef struct {
    enum cudaMemAllocationType allocation_type;
    enum cudaMemAllocationHandleType handle_types;
    struct cudaMemLocation location;
    void *windows_attributes;
    size_t most_bytes;
} vgpu_pool_properties;

#endif
