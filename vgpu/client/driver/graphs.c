// Graphs and stream capture. Handles are the runtime's, and so are most structures.
#include "client/driver/copies.h"
#include "client/driver/modules.h"

SAME_ORDERED_CALL(cuStreamBeginCapture_v2, cudaStreamBeginCapture)
SAME_ORDERED_CALL(cuStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph)
SAME_ORDERED_CALL(cuStreamEndCapture, cudaStreamEndCapture)
SAME_ORDERED_CALL(cuStreamIsCapturing, cudaStreamIsCapturing)
SAME_ORDERED_CALL(cuStreamGetCaptureInfo_v2, cudaStreamGetCaptureInfo_v2)
SAME_ORDERED_CALL(cuStreamGetCaptureInfo_v3, cudaStreamGetCaptureInfo_v3)
SAME_ORDERED_CALL(cuStreamUpdateCaptureDependencies_v2, cudaStreamUpdateCaptureDependencies_v2)
SAME_CALL(cuThreadExchangeStreamCaptureMode, cudaThreadExchangeStreamCaptureMode)

SAME_CALL(cuGraphCreate, cudaGraphCreate)
SAME_CALL(cuGraphDestroy, cudaGraphDestroy)
SAME_CALL(cuGraphClone, cudaGraphClone)
SAME_CALL(cuGraphNodeFindInClone, cudaGraphNodeFindInClone)
SAME_CALL(cuGraphGetNodes, cudaGraphGetNodes)
SAME_CALL(cuGraphGetRootNodes, cudaGraphGetRootNodes)
SAME_CALL(cuGraphNodeGetType, cudaGraphNodeGetType)
SAME_CALL(cuGraphDestroyNode, cudaGraphDestroyNode)
SAME_CALL(cuGraphDebugDotPrint, cudaGraphDebugDotPrint)
SAME_CALL(cuGraphGetEdges_v2, cudaGraphGetEdges_v2)
SAME_CALL(cuGraphNodeGetDependencies_v2, cudaGraphNodeGetDependencies_v2)
SAME_CALL(cuGraphNodeGetDependentNodes_v2, cudaGraphNodeGetDependentNodes_v2)
SAME_CALL(cuGraphAddDependencies_v2, cudaGraphAddDependencies_v2)
SAME_CALL(cuGraphRemoveDependencies_v2, cudaGraphRemoveDependencies_v2)

// The first versions lack the edges' data, which comes just before the count.
DRIVER_CALL(cuGraphGetEdges, NEEDS_INIT,
            (uintptr_t graph, uintptr_t from, uintptr_t to, uintptr_t count),
            vgpu_runtime_cuGraphGetEdges_v2(graph, from, to, 0, count, 0, 0))
DRIVER_CALL(cuGraphAddDependencies, NEEDS_INIT,
            (uintptr_t graph, uintptr_t from, uintptr_t to, uintptr_t count),
            vgpu_runtime_cuGraphAddDependencies_v2(graph, from, to, 0, count, 0, 0))
DRIVER_CALL(cuGraphRemoveDependencies, NEEDS_INIT,
            (uintptr_t graph, uintptr_t from, uintptr_t to, uintptr_t count),
            vgpu_runtime_cuGraphRemoveDependencies_v2(graph, from, to, 0, count, 0, 0))
DRIVER_CALL(cuGraphNodeGetDependencies, NEEDS_INIT,
            (uintptr_t node, uintptr_t nodes, uintptr_t count),
            vgpu_runtime_cuGraphNodeGetDependencies_v2(node, nodes, 0, count, 0, 0, 0))
DRIVER_CALL(cuGraphNodeGetDependentNodes, NEEDS_INIT,
            (uintptr_t node, uintptr_t nodes, uintptr_t count),
            vgpu_runtime_cuGraphNodeGetDependentNodes_v2(node, nodes, 0, count, 0, 0, 0))

SAME_CALL(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags)
SAME_ORDERED_CALL(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams)
SAME_ORDERED_CALL(cuGraphUpload, cudaGraphUpload)
SAME_ORDERED_CALL(cuGraphLaunch, cudaGraphLaunch)
SAME_CALL(cuGraphExecGetFlags, cudaGraphExecGetFlags)
SAME_CALL(cuGraphExecUpdate_v2, cudaGraphExecUpdate)
SAME_CALL(cuGraphExecDestroy, cudaGraphExecDestroy)
SAME_CALL(cuGraphNodeGetEnabled, cudaGraphNodeGetEnabled)
SAME_CALL(cuGraphNodeSetEnabled, cudaGraphNodeSetEnabled)

SAME_CALL(cuUserObjectCreate, cudaUserObjectCreate)
SAME_CALL(cuUserObjectRetain, cudaUserObjectRetain)
SAME_CALL(cuUserObjectRelease, cudaUserObjectRelease)
SAME_CALL(cuGraphRetainUserObject, cudaGraphRetainUserObject)
SAME_CALL(cuGraphReleaseUserObject, cudaGraphReleaseUserObject)

// Some of these end with a context, which the runtime's calls leave unread.
#define SAME_NODE_CALLS(kind, property)                                                            \
    SAME_CALL(cuGraphAdd##kind##Node, cudaGraphAdd##kind##Node)                                    \
    SAME_CALL(cuGraph##kind##NodeGet##property, cudaGraph##kind##NodeGet##property)                \
    SAME_CALL(cuGraph##kind##NodeSet##property, cudaGraph##kind##NodeSet##property)                \
    SAME_CALL(cuGraphExec##kind##NodeSet##property, cudaGraphExec##kind##NodeSet##property)
SAME_NODE_CALLS(Memset, Params)
SAME_NODE_CALLS(Host, Params)
SAME_NODE_CALLS(EventRecord, Event)
SAME_NODE_CALLS(EventWait, Event)
SAME_CALL(cuGraphAddEmptyNode, cudaGraphAddEmptyNode)
SAME_CALL(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode)
SAME_CALL(cuGraphChildGraphNodeGetGraph, cudaGraphChildGraphNodeGetGraph)
SAME_CALL(cuGraphExecChildGraphNodeSetParams, cudaGraphExecChildGraphNodeSetParams)
SAME_CALL(cuGraphAddMemAllocNode, cudaGraphAddMemAllocNode)
SAME_CALL(cuGraphMemAllocNodeGetParams, cudaGraphMemAllocNodeGetParams)
SAME_CALL(cuGraphAddMemFreeNode, cudaGraphAddMemFreeNode)
SAME_CALL(cuGraphMemFreeNodeGetParams, cudaGraphMemFreeNodeGetParams)
SAME_CALL(cuGraphKernelNodeGetAttribute, cudaGraphKernelNodeGetAttribute)
SAME_CALL(cuGraphKernelNodeSetAttribute, cudaGraphKernelNodeSetAttribute)
SAME_CALL(cuGraphKernelNodeCopyAttributes, cudaGraphKernelNodeCopyAttributes)

// The driver's structure starts as the runtime's does, and may name a library's kernel instead.
static cudaError_t translate_kernel(const CUDA_KERNEL_NODE_PARAMS *given,
                                    struct cudaKernelNodeParams *translated) {
    const vgpu_module_function *function;
    REQUIRE(given != NULL);
    memcpy(translated, given, sizeof *translated);
    translated->func = given->func ? (void *)given->func : (void *)given->kern;
    return vgpu_check_function(translated->func, &function);
}

static cudaError_t get_kernel(cudaGraphNode_t node, CUDA_KERNEL_NODE_PARAMS *result) {
    struct cudaKernelNodeParams params;
    REQUIRE(result != NULL);
    TRY(cudaGraphKernelNodeGetParams(node, &params));
    *result = (CUDA_KERNEL_NODE_PARAMS){.ctx = (CUcontext)vgpu_current_context()};
    memcpy(result, &params, sizeof params);
    return cudaSuccess;
}

DRIVER_CALL(cuGraphKernelNodeGetParams_v2, NEEDS_INIT,
            (cudaGraphNode_t node, CUDA_KERNEL_NODE_PARAMS *result), get_kernel(node, result))

// Defines a call whose last parameter must be translated into the runtime's `type`.
#define TRANSLATED_CALL(name, runtime_name, type, translate, parameters, arguments)                \
    static cudaError_t translated_##name(UNPACK parameters, const void *given) {                   \
        type params;                                                                               \
        TRY(translate(given, &params));                                                            \
        return runtime_name(UNPACK arguments, &params);                                            \
    }                                                                                              \
    DRIVER_CALL(name, NEEDS_CONTEXT, (UNPACK parameters, const void *given),                       \
                translated_##name(UNPACK arguments, given))

#define TRANSLATED_NODE_CALLS(kind, version, type, translate)                                      \
    TRANSLATED_CALL(                                                                               \
        cuGraphAdd##kind##Node##version, cudaGraphAdd##kind##Node, type, translate,                \
        (cudaGraphNode_t * added, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count),  \
        (added, graph, after, count))                                                              \
    TRANSLATED_CALL(cuGraph##kind##NodeSetParams##version, cudaGraph##kind##NodeSetParams, type,   \
                    translate, (cudaGraphNode_t node), (node))                                     \
    TRANSLATED_CALL(cuGraphExec##kind##NodeSetParams##version, cudaGraphExec##kind##NodeSetParams, \
                    type, translate, (cudaGraphExec_t executable, cudaGraphNode_t node),           \
                    (executable, node))
TRANSLATED_NODE_CALLS(Kernel, _v2, struct cudaKernelNodeParams, translate_kernel)
TRANSLATED_NODE_CALLS(Memcpy, , struct cudaMemcpy3DParms, vgpu_translate_copy)
