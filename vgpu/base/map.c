#include "base/map.h"

#include <search.h>
#include <stdlib.h>

#include "base/clone.h"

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

typedef struct {
    void (*visit)(void *value, void *context);
    void *context;
} visitor;

static void visit_node(const void *node, VISIT when, void *closure) {
    const visitor *each = closure;
    if (when == postorder || when == leaf)
        each->visit((*(entry *const *)node)->value, each->context);
}

void vgpu_map_each(const vgpu_map *map, void (*visit)(void *value, void *context), void *context) {
    twalk_r(map->root, visit_node, &(visitor){visit, context});
}

static void free_entry(void *removed) {
    free(((entry *)removed)->value);
    free(removed);
}

void vgpu_map_clear(vgpu_map *map) {
    tdestroy(map->root, free_entry);
    map->root = NULL;
}
