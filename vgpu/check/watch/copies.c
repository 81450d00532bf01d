// Copies, fills and library calls in the history.
#include "check/history.h"
#include "check/watch/history.h"

static uint64_t offset_of(vgpu_copy_end end) {
    return end.address - end.region->address;
}

// Bytes keep their writers, so that a copy within the device hides nothing.
static void copy_writers(vgpu_watch *watch, vgpu_copy_end to, vgpu_copy_end from, uint64_t size) {
    const uint32_t *source = vgpu_watched(watch, from.region)->writers + offset_of(from);
    uint32_t *target = vgpu_watched(watch, to.region)->writers + offset_of(to);
    memmove(target, source, size * sizeof *target);
    // An upload says where its first byte lies, and that is now elsewhere.
    uint32_t original = EVENT_NONE, moved = EVENT_NONE;
    for (uint64_t i = 0; i < size; i++) {
        if (watch->events[target[i]].kind != EVENT_UPLOAD)
            continue;
        if (target[i] != original) {
            original = target[i];
            vgpu_event upload = watch->events[original];
            upload.offset += (int64_t)(offset_of(to) - offset_of(from));
            moved = vgpu_add_event(watch, &upload);
        }
        target[i] = moved;
    }
}

void vgpu_watch_copy(vgpu_gpu *gpu, vgpu_copy_end to, vgpu_copy_end from, uint64_t size) {
    vgpu_watch *watch = gpu->watch;
    if (!watch)
        return;
    // Pinned or managed memory that no kernel has stored to holds only what the host put there.
    const vgpu_watched_array *known = from.region ? from.region->watched : NULL;
    bool from_host =
        !from.region || (vgpu_is_host_visible(from.region->kind) && !(known && known->last_store));
    if (from_host) {
        if (to.region)
            vgpu_add_upload(watch, vgpu_watched(watch, to.region), offset_of(to), size,
                            vgpu_current_operation(gpu->checks)->place);
        return;
    }
    vgpu_settle_uploads(watch);
    if (!to.region || vgpu_is_host_visible(to.region->kind))
        vgpu_search_read_back(watch, vgpu_watched(watch, from.region), offset_of(from), size,
                              to.address);
    if (to.region)
        copy_writers(watch, to, from, size);
}

static void add_call(vgpu_gpu *gpu, vgpu_event_kind kind, vgpu_copy_end to, uint64_t size) {
    vgpu_watch *watch = gpu->watch;
    if (!watch)
        return;
    vgpu_settle_uploads(watch);
    const vgpu_operation_record *operation = vgpu_current_operation(gpu->checks);
    vgpu_watched_array *array = vgpu_watched(watch, to.region);
    vgpu_event event = {
        .kind = kind, .place = operation->place, .array = array->number, .call = operation->name};
    uint32_t number = vgpu_add_event(watch, &event);
    vgpu_set_writer(array, offset_of(to), size, number);
    if (kind == EVENT_LIBRARY)
        array->last_store = number;
}

void vgpu_watch_fill(vgpu_gpu *gpu, vgpu_copy_end to, uint64_t size) {
    add_call(gpu, EVENT_FILL, to, size);
}

void vgpu_watch_library_write(vgpu_gpu *gpu, vgpu_copy_end to, uint64_t size) {
    add_call(gpu, EVENT_LIBRARY, to, size);
}
