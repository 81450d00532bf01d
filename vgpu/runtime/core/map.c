#include "runtime/core/map.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/core/call.h"

typedef struct {
    uintptr_t key;
    void *value;
} entry;

static int compare(const void *a, const void *b) {
    uintptr_t left = ((const entry *)a)->key, right = ((const entry *)b)->key;
    return (left > right) - (left < right);
}

static entry *find(const vgpu_map *map, uintptr_t key) {
    entry **node = tfind(&(entry){.key = key}, &map->root, compare);
    return node ? *node : NULL;
}

void *vgpu_map_get(const vgpu_map *map, uintptr_t key) {
    entry *found = find(map, key);
    return found ? found->value : NULL;
}

void vgpu_map_put(vgpu_map *map, uintptr_t key, void *value) {
    entry *added = NEW(entry, .key = key, .value = value);
    vgpu_needed(tsearch(added, &map->root, compare));
}

void vgpu_map_remove(vgpu_map *map, uintptr_t key) {
    entry *found = find(map, key);
    tdelete(&(entry){.key = key}, &map->root, compare);
    free(found);
}

static void visit_node(const void *node, VISIT when, void *visitor) {
    if (when == postorder || when == leaf)
        (*(void (**)(void *))visitor)((*(entry *const *)node)->value);
}

void vgpu_map_each(const vgpu_map *map, void (*visit)(void *value)) {
    twalk_r(map->root, visit_node, &visit);
}

void vgpu_map_clear(vgpu_map *map) {
    vgpu_map_each(map, free);
    tdestroy(map->root, free);
    map->root = NULL;
}
