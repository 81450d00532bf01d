#ifndef VGPU_BASE_ROOM_H
#define VGPU_BASE_ROOM_H

#include <stdlib.h>

#include "base/arena.h"

// Gives an array on the heap room for this many items. `room` is how many it has room for.
static inline void *vgpu_with_room(void *items, size_t needed, size_t *room, size_t size) {
    if (needed <= *room)
        return items;
    *room = 2 * needed;
    return vgpu_needed(reallocarray(items, *room, size));
}

#endif
