// The attributes of kernel nodes. Those that are not part of the launch's shape are only kept.
#include "client/graphs/contents.h"
#include "client/report/process.h"

static cudaError_t find_kernel_node(cudaGraphNode_t handle, vgpu_node_content **content) {
    vgpu_graph_node *node;
    TRY(vgpu_find_node(handle, &node));
    TRY(vgpu_check_node_type(node, cudaGraphNodeTypeKernel));
    *content = &node->content;
    if (node->content.command.kind != COMMAND_LAUNCH)
        vgpu_stop_unsupported("the attributes of a node that a library's call made");
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, unsigned attribute,
                                            union cudaLaunchAttributeValue *value) {
    DEVICE_CALL();
    REQUIRE(value != NULL && attribute < VGPU_MOST_HINTS);
    vgpu_node_content *content;
    TRY(find_kernel_node(node, &content));
    *value = content->hints ? content->hints[attribute] : (union cudaLaunchAttributeValue){0};
    if (attribute == cudaLaunchAttributeCooperative)
        value->cooperative = (int)content->command.launch.cooperative;
    if (attribute == cudaLaunchAttributeClusterDimension)
        memcpy(&value->clusterDim, content->command.launch.cluster, sizeof value->clusterDim);
    return cudaSuccess;
}

// The node keeps its old shape if the device refuses the new one.
static cudaError_t reshape(vgpu_node_content *content, vgpu_launch_shape shape) {
    vgpu_node_content changed = *content;
    changed.command = vgpu_new_command(COMMAND_LAUNCH);
    changed.command.ordinal = content->command.ordinal;
    changed.command.payload_size = content->command.payload_size;
    changed.command.launch = shape;
    TRY(vgpu_check_content(&changed).status);
    content->command.launch = shape;
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, unsigned attribute,
                                            const union cudaLaunchAttributeValue *value) {
    DEVICE_CALL();
    REQUIRE(value != NULL && attribute < VGPU_MOST_HINTS);
    vgpu_node_content *content;
    TRY(find_kernel_node(node, &content));
    vgpu_launch_shape shape = content->command.launch;
    if (attribute == cudaLaunchAttributeCooperative)
        shape.cooperative = value->cooperative != 0;
    if (attribute == cudaLaunchAttributeClusterDimension)
        memcpy(shape.cluster, &value->clusterDim, sizeof shape.cluster);
    TRY(reshape(content, shape));
    if (!content->hints)
        content->hints = vgpu_needed(calloc(VGPU_MOST_HINTS, sizeof *content->hints));
    content->hints[attribute] = *value;
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    DEVICE_CALL();
    for (unsigned attribute = 0; attribute < VGPU_MOST_HINTS; attribute++) {
        union cudaLaunchAttributeValue wanted, present;
        TRY(cudaGraphKernelNodeGetAttribute(from, attribute, &wanted));
        TRY(cudaGraphKernelNodeGetAttribute(to, attribute, &present));
        if (memcmp(wanted.pad, present.pad, sizeof wanted.pad) != 0)
            TRY(cudaGraphKernelNodeSetAttribute(to, attribute, &wanted));
    }
    return cudaSuccess;
}
