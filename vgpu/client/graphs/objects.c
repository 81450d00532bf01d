#include "client/graphs/objects.h"

#include "base/map.h"
#include "client/core/connection.h"
#include "protocol/graphs.h"

// Apart from the device's handles, and from what an uninitialised variable tends to hold.
#define FIRST_HANDLE ((uintptr_t)0x77640000 << 32)

typedef struct {
    vgpu_object_kind kind;
    void *object;
} record;

static vgpu_map records;
static uintptr_t issued;

void *vgpu_open_object(vgpu_object_kind kind, void *object) {
    const uintptr_t handle = FIRST_HANDLE + issued++;
    vgpu_map_put(&records, handle, NEW(record, kind, object));
    return (void *)handle;
}

void vgpu_close_object(const void *handle) {
    free(vgpu_map_get(&records, (uintptr_t)handle));
    vgpu_map_remove(&records, (uintptr_t)handle);
}

void *vgpu_peek_object(vgpu_object_kind kind, const void *handle) {
    const record *found = vgpu_map_get(&records, (uintptr_t)handle);
    return found && found->kind == kind ? found->object : NULL;
}

void *vgpu_find_object(vgpu_object_kind kind, const void *handle) {
    static const struct {
        const char *noun, *cure;
    } KINDS[] = {
        [OBJECT_GRAPH] = {"graph", "A graph comes from cudaGraphCreate, or from a "
                                   "cudaStreamEndCapture that succeeds. Destroy it once, after its "
                                   "last use."},
        [OBJECT_NODE] = {"node", "A node comes from a call that adds it and succeeds, and lasts as "
                                 "long as its graph. Keep the graph while its nodes are used."},
        [OBJECT_EXECUTABLE] = {"executable graph",
                               "An executable graph comes from a cudaGraphInstantiate that "
                               "succeeds. Destroy it once, after its last launch."},
        [OBJECT_USER] = {"user object", "Release each reference once."},
    };
    void *object = vgpu_peek_object(kind, handle);
    if (object)
        return object;
    const bool destroyed =
        (uintptr_t)handle - FIRST_HANDLE < issued && !vgpu_map_get(&records, (uintptr_t)handle);
    const vgpu_failure dead = {cudaErrorInvalidValue, SEVERITY_ERROR, KINDS[kind].cure};
    vgpu_fail(&dead, "the %s %s", KINDS[kind].noun,
              destroyed ? "has been destroyed" : "was never created");
    return NULL;
}

static vgpu_references *link_to(vgpu_references *held, const vgpu_user_object *object) {
    while (*held && (*held)->object != object)
        held = &(*held)->next;
    return held;
}

void vgpu_add_references(vgpu_references *held, vgpu_user_object *object, uint64_t count) {
    vgpu_references *link = link_to(held, object);
    if (!*link)
        *link = NEW(struct vgpu_reference, .object = object);
    (*link)->count += count;
    object->graphs_references += count;
}

bool vgpu_drop_references(vgpu_references *held, vgpu_user_object *object, uint64_t count) {
    vgpu_references *link = link_to(held, object), found = *link;
    if (!found || found->count < count)
        return false;
    found->count -= count;
    if (found->count == 0) {
        *link = found->next;
        free(found);
    }
    object->graphs_references -= count;
    vgpu_collect_user_object(object);
    return true;
}

void vgpu_drop_all_references(vgpu_references *held) {
    while (*held)
        vgpu_drop_references(held, (*held)->object, (*held)->count);
}

void vgpu_collect_user_object(vgpu_user_object *object) {
    if (object->own_references > 0 || object->graphs_references > 0)
        return;
    vgpu_retire_launches(object->handle, object->destroy, object->data);
    vgpu_close_object(object->handle);
    free(object);
}

void vgpu_retire_launches(const void *handle, cudaHostFn_t function, void *data) {
    vgpu_graph_step step = {.command = vgpu_new_command(COMMAND_HOST_FUNCTION)};
    step.command.function = (vgpu_host_function){(uintptr_t)function, (uintptr_t)data, false};
    vgpu_command command = vgpu_new_command(COMMAND_RETIRE_GRAPH);
    command.number = (uintptr_t)handle;
    command.payload_size = function ? sizeof step : 0;
    vgpu_exchange(&command, &step);
}
