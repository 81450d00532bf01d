#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 * 1024, ALIGNMENT = 16 };

typedef struct vgpu_chunk {
    struct vgpu_chunk *next;
    alignas(ALIGNMENT) char bytes[];
} vgpu_chunk;

void *vgpu_needed(void *allocated) {
    if (!allocated) {
        fputs("wb: the virtual GPU ran out of memory\n", stderr);
        _exit(2);
    }
    return allocated;
}

void *vgpu_arena_take(vgpu_arena *arena, size_t count, size_t size) {
    size_t bytes = (count * size + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->room) {
        arena->room = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        vgpu_chunk *chunk = vgpu_needed(calloc(1, sizeof *chunk + arena->room));
        chunk->next = arena->chunks;
        arena->chunks = chunk;
    }
    arena->room -= bytes;
    return arena->chunks->bytes + arena->room;
}

void *vgpu_arena_copy(vgpu_arena *arena, const void *items, size_t count, size_t size) {
    return count ? memcpy(vgpu_arena_take(arena, count, size), items, count * size) : NULL;
}

char *vgpu_arena_text(vgpu_arena *arena, const char *text, size_t length) {
    return memcpy(vgpu_arena_take(arena, length + 1, 1), text, length);
}

// An array's capacity is its count rounded up to a power of two, so it need not be stored.
void *vgpu_arena_grow(vgpu_arena *arena, void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    void *larger = vgpu_arena_take(arena, count ? 2 * count : 1, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void vgpu_arena_free(vgpu_arena *arena) {
    while (arena->chunks) {
        vgpu_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->room = 0;
}
