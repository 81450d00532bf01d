// The handles of graphs and their parts, which are never reused, so that a stale one is recognised.
// And user objects: counts of references, with a destructor.
#ifndef VGPU_CLIENT_GRAPHS_OBJECTS_H
#define VGPU_CLIENT_GRAPHS_OBJECTS_H

#include <stdint.h>

#include "client/core/call.h"

typedef enum { OBJECT_GRAPH, OBJECT_NODE, OBJECT_EXECUTABLE, OBJECT_USER } vgpu_object_kind;

void *vgpu_open_object(vgpu_object_kind kind, void *object);
void vgpu_close_object(const void *handle);

// NULL unless the handle is a live one of that kind. The second then adds a finding.
void *vgpu_peek_object(vgpu_object_kind kind, const void *handle);
void *vgpu_find_object(vgpu_object_kind kind, const void *handle);

typedef struct {
    void *handle;
    cudaHostFn_t destroy;
    void *data;
    uint64_t own_references, graphs_references;
} vgpu_user_object;

// What one graph holds. A zeroed one is empty.
typedef struct vgpu_reference {
    vgpu_user_object *object;
    uint64_t count;
    struct vgpu_reference *next;
} * vgpu_references;

void vgpu_add_references(vgpu_references *held, vgpu_user_object *object, uint64_t count);

// False if it holds fewer.
bool vgpu_drop_references(vgpu_references *held, vgpu_user_object *object, uint64_t count);
void vgpu_drop_all_references(vgpu_references *held);

// If nothing refers to it, has its destructor run on the client's own thread.
void vgpu_collect_user_object(vgpu_user_object *object);

// Has the device forget the executable graph with that handle. Unless `function` is NULL, it runs
// as a host function once the graph's launches have finished.
void vgpu_retire_launches(const void *handle, cudaHostFn_t function, void *data);

#endif
