// Memory for the virtual GPU's own use. Running out ends the process with status 2.
#ifndef VGPU_BASE_ARENA_H
#define VGPU_BASE_ARENA_H

#include <stddef.h>

// Passes on a pointer that an allocator returned, unless it is NULL.
void *vgpu_needed(void *allocated);

// Zeroed memory that is freed all at once. Starts as zeros.
typedef struct {
    struct vgpu_chunk *chunks;
    size_t room;
} vgpu_arena;

void *vgpu_arena_take(vgpu_arena *arena, size_t count, size_t size);
void *vgpu_arena_copy(vgpu_arena *arena, const void *items, size_t count, size_t size);
char *vgpu_arena_text(vgpu_arena *arena, const char *text, size_t length);
void vgpu_arena_free(vgpu_arena *arena);

void *vgpu_arena_grow(vgpu_arena *arena, void *items, size_t count, size_t size);

// Appends a zeroed item to an array that only ever grows in this way, and gives its address.
#define ARENA_PUSH(arena, items, count)                                                            \
    ((items) = vgpu_arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])

// Reads the count once, so that writes through other pointers do not make the loop load it again.
#define FOR_EACH_IN(item, items, count)                                                            \
    for (const __typeof__(*(items)) *item = (items), *item##s_end = (item) + (count);              \
         (item) < item##s_end; (item)++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
