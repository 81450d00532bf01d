// Memory that is freed all at once, and lists that grow in it. A record or an assignment keeps all
// of its parts in one arena, so the parts need no functions of their own to copy or free them.
#pragma once

#include <stddef.h>

// Start with {0}. One thread at a time may use it.
typedef struct {
    struct ArenaBlock *blocks;
} Arena;

#define OWNED_ARENA __attribute__((cleanup(arena_free))) Arena
void arena_free(Arena *arena);

// Filled with zeros. Running out of memory ends the process with status 2.
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
// The very bytes, as a path needs.
const char *arena_copy(Arena *arena, const char *text);
// Text to show, made printable (see text_printable).
const char *arena_text(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Moves all that `other` holds into `arena`. Pointers stay valid.
void arena_adopt(Arena *arena, Arena *other);

// A list starts as {0}.
#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
    }

// Appends an item of zeros and gives its address. The earlier items may move.
#define LIST_ADD(arena, list)                                                                      \
    ((list).items = arena_grow(arena, (list).items, (list).count, sizeof *(list).items),           \
     &(list).items[(list).count++])
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size);

// Points `item` at each item of anything that has `items` and `count`.
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)
