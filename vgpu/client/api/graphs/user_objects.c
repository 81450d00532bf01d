// User objects: resources that live as long as the graphs that use them.
#include <limits.h>

#include "client/graphs/graph.h"

static const vgpu_failure too_many = {cudaErrorInvalidValue, SEVERITY_ERROR,
                                      "Release each reference once, through its owner."};

static cudaError_t find(cudaUserObject_t handle, unsigned count, vgpu_user_object **object) {
    REQUIRE(count > 0 && count <= INT_MAX);
    *object = vgpu_find_object(OBJECT_USER, handle);
    return *object ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t give_up(vgpu_user_object *object, unsigned count) {
    if (count > object->own_references)
        return vgpu_fail(&too_many, "the program holds fewer than %u references", count);
    object->own_references -= count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *created, void *data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags) {
    DEVICE_CALL();
    REQUIRE(created != NULL && destroy != NULL && count > 0 && count <= INT_MAX);
    REQUIRE(flags == cudaUserObjectNoDestructorSync);
    vgpu_user_object *object = NEW(vgpu_user_object, NULL, destroy, data, count, 0);
    *created = object->handle = vgpu_open_object(OBJECT_USER, object);
    return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned count) {
    DEVICE_CALL();
    vgpu_user_object *object;
    TRY(find(handle, count, &object));
    object->own_references += count;
    return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t handle, unsigned count) {
    DEVICE_CALL();
    vgpu_user_object *object;
    TRY(find(handle, count, &object));
    TRY(give_up(object, count));
    vgpu_collect_user_object(object);
    return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t holder, cudaUserObject_t handle, unsigned count,
                                      unsigned flags) {
    DEVICE_CALL();
    REQUIRE(flags == 0 || flags == cudaGraphUserObjectMove);
    vgpu_graph *graph;
    vgpu_user_object *object;
    TRY(vgpu_find_graph(holder, &graph));
    TRY(find(handle, count, &object));
    if (flags == cudaGraphUserObjectMove)
        TRY(give_up(object, count));
    vgpu_add_references(&graph->references, object, count);
    return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t holder, cudaUserObject_t handle,
                                       unsigned count) {
    DEVICE_CALL();
    vgpu_graph *graph;
    vgpu_user_object *object;
    TRY(vgpu_find_graph(holder, &graph));
    TRY(find(handle, count, &object));
    if (!vgpu_drop_references(&graph->references, object, count))
        return vgpu_fail(&too_many, "the graph holds fewer than %u references", count);
    return cudaSuccess;
}
