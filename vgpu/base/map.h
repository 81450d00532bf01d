// A map from addresses or handles to pointers. A zeroed one is empty.
#ifndef VGPU_BASE_MAP_H
#define VGPU_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *root;
} vgpu_map;

// NULL when the key is absent.
void *vgpu_map_get(const vgpu_map *map, uintptr_t key);

// The key must be absent.
void vgpu_map_put(vgpu_map *map, uintptr_t key, void *value);

void vgpu_map_remove(vgpu_map *map, uintptr_t key);

// In the order of the keys. The visitor must not change the map.
void vgpu_map_each(const vgpu_map *map, void (*visit)(void *value, void *context), void *context);

// Removes everything, and frees the values.
void vgpu_map_clear(vgpu_map *map);

#endif
