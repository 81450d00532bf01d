#include "support/arena.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

// Each allocation is a block of its own, so that a sanitizer still sees an overrun.
typedef struct ArenaBlock {
    struct ArenaBlock *next;
    max_align_t bytes[];
} ArenaBlock;

void arena_free(Arena *arena) {
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}

void *arena_allocate(Arena *arena, size_t size) {
    ArenaBlock *block = allocated(calloc(1, sizeof *block + size));
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

const char *arena_copy(Arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_allocate(arena, size), text, size);
}

const char *arena_text(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED char *bytes = text_vformat(format, arguments);
    va_end(arguments);
    OWNED char *printable = text_printable(bytes, strlen(bytes));
    return arena_copy(arena, printable);
}

void arena_adopt(Arena *arena, Arena *other) {
    while (other->blocks) {
        ArenaBlock *block = other->blocks;
        other->blocks = block->next;
        block->next = arena->blocks;
        arena->blocks = block;
    }
}

// A list's room is the next power of two, so it is full when its count is one, or 0.
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) {
    if (count == 0)
        return arena_allocate(arena, item_size);
    bool is_full = (count & (count - 1)) == 0;
    if (!is_full)
        return items;
    return memcpy(arena_allocate(arena, 2 * count * item_size), items, count * item_size);
}
