#include "client/core/contexts.h"

#include "protocol/gpus.h"

typedef struct {
    uint64_t thing;
    vgpu_releaser *release;
} possession;

typedef struct stacked {
    struct stacked *below;
    vgpu_context *context;
} stacked;

static vgpu_context *primaries[VGPU_MOST_GPUS];
static vgpu_map contexts; // by address
static vgpu_map owners;   // of vgpu_context, by thing
static uint64_t context_count;

// Most threads never push a second context, and so allocate nothing that would outlive them.
static _Thread_local stacked top;

_Thread_local bool vgpu_in_driver_call;

vgpu_context *vgpu_create_context(int device, unsigned flags) {
    vgpu_context *context = NEW(vgpu_context, device, flags, ++context_count, .is_active = true);
    vgpu_map_put(&contexts, (uintptr_t)context, context);
    return context;
}

vgpu_context *vgpu_primary_context(int device) {
    if (!primaries[device]) {
        primaries[device] = vgpu_create_context(device, 0);
        primaries[device]->is_primary = true;
        primaries[device]->is_active = false;
    }
    return primaries[device];
}

bool vgpu_is_context(const void *handle) {
    return vgpu_map_get(&contexts, (uintptr_t)handle) != NULL;
}

vgpu_context *vgpu_current_context(void) {
    return top.context;
}

void vgpu_push_context(vgpu_context *context) {
    top = (stacked){top.context ? vgpu_clone(&top, sizeof top) : NULL, context};
    vgpu_set_current_device(context->device);
}

void vgpu_pop_context(void) {
    stacked *below = top.below;
    top = below ? *below : (stacked){0};
    free(below);
    if (top.context)
        vgpu_set_current_device(top.context->device);
}

void vgpu_ensure_context(void) {
    if (vgpu_in_driver_call)
        return;
    if (!top.context)
        top.context = vgpu_primary_context(vgpu_current_device());
    if (top.context->is_primary)
        top.context->is_active = top.context->is_retained_by_runtime = true;
}

void vgpu_switch_to_primary_context(void) {
    top.context = NULL;
    vgpu_ensure_context();
}

void vgpu_own(uint64_t thing, vgpu_releaser *release) {
    if (!thing || !top.context)
        return;
    vgpu_disown(thing);
    vgpu_map_put(&owners, thing, top.context);
    vgpu_map_put(&top.context->owned, thing, NEW(possession, thing, release));
}

void vgpu_disown(uint64_t thing) {
    vgpu_context *owner = vgpu_owner_of(thing);
    if (!owner)
        return;
    free(vgpu_map_get(&owner->owned, thing));
    vgpu_map_remove(&owner->owned, thing);
    vgpu_map_remove(&owners, thing);
}

vgpu_context *vgpu_owner_of(uint64_t thing) {
    return vgpu_map_get(&owners, thing);
}

static void forget_owner(void *owned, void *unused) {
    (void)unused;
    vgpu_map_remove(&owners, ((const possession *)owned)->thing);
}

static void release_possession(void *owned, void *unused) {
    (void)unused;
    const possession *each = owned;
    each->release(each->thing);
}

// Once their owner is forgotten, releasing them does not change the map that is being visited.
void vgpu_end_context(vgpu_context *context) {
    vgpu_map_each(&context->owned, forget_owner, NULL);
    vgpu_map_each(&context->owned, release_possession, NULL);
    vgpu_map_clear(&context->owned);
    context->is_active = context->is_retained_by_runtime = false;
}

static void forget_possessions(void *each, void *unused) {
    (void)unused;
    vgpu_context *context = each;
    if (context->device != vgpu_current_device())
        return;
    vgpu_map_each(&context->owned, forget_owner, NULL);
    vgpu_map_clear(&context->owned);
    if (context->is_primary)
        context->is_active = context->is_retained_by_runtime = false;
}

void vgpu_note_device_reset(void) {
    vgpu_map_each(&contexts, forget_possessions, NULL);
}
