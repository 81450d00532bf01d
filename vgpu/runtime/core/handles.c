#include "runtime/core/handles.h"

#include "runtime/core/map.h"

typedef struct {
    const vgpu_handle_kind *kind;
    vgpu_place created_at;
    void *object;
} record;

// Far from the small numbers and the addresses that an uninitialised variable tends to hold.
#define FIRST_HANDLE ((uintptr_t)0x77620000 << 32)

static vgpu_map records;
static uintptr_t next_handle = FIRST_HANDLE;
static uintptr_t first_since_reset = FIRST_HANDLE;

static const vgpu_failure dead_handle = {
    cudaErrorInvalidResourceHandle, SEVERITY_ERROR,
    "Create it before its first use, and destroy it once, after its last. With an array of them, "
    "check the index."};
static const vgpu_failure nothing_to_destroy = {
    cudaErrorInvalidResourceHandle, SEVERITY_WARNING,
    "Destroy only what was created, and do so before cudaDeviceReset."};

void *vgpu_open_handle(const vgpu_handle_kind *kind, void *object) {
    vgpu_map_put(&records, next_handle, NEW(record, kind, vgpu_call_place(), object));
    return (void *)next_handle++;
}

static bool was_issued(const void *handle, uintptr_t before) {
    return (uintptr_t)handle >= FIRST_HANDLE && (uintptr_t)handle < before;
}

static record *find(const vgpu_handle_kind *kind, const void *handle, const vgpu_failure *failure) {
    record *found = vgpu_map_get(&records, (uintptr_t)handle);
    if (found && found->kind == kind)
        return found;
    bool destroyed = !found && was_issued(handle, next_handle);
    vgpu_fail(failure, "the %s %s", kind->noun,
              destroyed ? "has been destroyed" : "was never created");
    return NULL;
}

void *vgpu_find_handle(const vgpu_handle_kind *kind, const void *handle) {
    record *found = find(kind, handle, &dead_handle);
    return found ? found->object : NULL;
}

static void free_object(void *open) {
    free(((record *)open)->object);
}

cudaError_t vgpu_close_handle(const vgpu_handle_kind *kind, const void *handle) {
    bool harmless = !handle || was_issued(handle, first_since_reset);
    record *found = find(kind, handle, harmless ? &nothing_to_destroy : &dead_handle);
    if (!found)
        return cudaErrorInvalidResourceHandle;
    vgpu_map_remove(&records, (uintptr_t)handle);
    free_object(found);
    free(found);
    return cudaSuccess;
}

void vgpu_close_all_handles(void) {
    vgpu_map_each(&records, free_object);
    vgpu_map_clear(&records);
    first_since_reset = next_handle;
}

static void report_leak(void *open) {
    const record *left = open;
    vgpu_finding_key key = {
        FINDING_LEAK, SEVERITY_WARNING, left->kind->leak_cure, {left->created_at}};
    if (key.cause)
        vgpu_add_finding(vgpu_the_checks, &key, 1, "The %s created here was never destroyed.",
                         left->kind->noun);
}

void vgpu_report_leaked_handles(void) {
    vgpu_map_each(&records, report_leak);
}
