#include "check/footprints/byte_set.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/arena.h"
#include "base/numbers.h"

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / 64 };

typedef struct vgpu_partial_page {
    uint64_t bits[PAGE_WORDS];
    uint64_t full_words; // a bit for each of those
} page;

// Stands for every page that is full, and is never changed. An empty page is NULL.
static const page FULL_PAGE = {.full_words = ~0ULL};

static uint64_t page_count(const vgpu_byte_set *set) {
    return set->region_size / PAGE_BYTES + 1;
}

// Of the 64 bytes that hold `start`, those in the range.
static uint64_t bits_from(uint64_t start, uint64_t end) {
    return vgpu_low_bits(end - start) << start % 64;
}

static uint64_t end_of_page(uint64_t start) {
    return (start / PAGE_BYTES + 1) * PAGE_BYTES;
}

bool vgpu_set_meets(const vgpu_byte_set *set, uint64_t start, uint64_t end) {
    while (set->pages && start < end) {
        const page *found = set->pages[start / PAGE_BYTES];
        const uint64_t stop = MIN(end, end_of_page(start));
        if (found == &FULL_PAGE)
            return true;
        for (; found && start < stop; start = (start | 63) + 1)
            if (found->bits[start / 64 % PAGE_WORDS] & bits_from(start, stop))
                return true;
        start = stop;
    }
    return false;
}

static uint64_t add_to_word(page *partial, uint64_t start, uint64_t end) {
    const uint64_t word = start / 64 % PAGE_WORDS, added = bits_from(start, end);
    const uint64_t held = partial->bits[word] & added;
    partial->bits[word] |= added;
    partial->full_words |= (uint64_t)(partial->bits[word] == ~0ULL) << word;
    return held;
}

// The first and the last word may be added in part.
static bool add_to_page(page *partial, uint64_t start, uint64_t end) {
    const uint64_t first = start / 64 % PAGE_WORDS, last = (end - 1) / 64 % PAGE_WORDS;
    uint64_t held = add_to_word(partial, start, end);
    if (first == last)
        return held;
    for (uint64_t word = first + 1; word < last; word++) {
        held |= partial->bits[word];
        partial->bits[word] = ~0ULL;
    }
    partial->full_words |= vgpu_low_bits(last - first - 1) << first << 1;
    return held | add_to_word(partial, (end - 1) & ~63ULL, end);
}

static page *new_page(vgpu_byte_set *set) {
    page *fresh = set->spare ? set->spare : vgpu_needed(malloc(sizeof *fresh));
    set->spare = NULL;
    return memset(fresh, 0, sizeof *fresh);
}

bool vgpu_add_to_set(vgpu_byte_set *set, uint64_t start, uint64_t end) {
    bool held = false;
    if (!set->pages)
        set->pages = vgpu_needed(calloc(page_count(set), sizeof(page *)));
    for (; start < end; start = end_of_page(start)) {
        page **slot = &set->pages[start / PAGE_BYTES];
        if (*slot == &FULL_PAGE) {
            held = true;
            continue;
        }
        if (!*slot)
            *slot = new_page(set);
        held |= add_to_page(*slot, start, MIN(end, end_of_page(start)));
        if ((*slot)->full_words == ~0ULL) {
            free(set->spare);
            set->spare = *slot;
            *slot = (page *)&FULL_PAGE;
        }
    }
    return held;
}

void vgpu_empty_set(vgpu_byte_set *set) {
    for (uint64_t i = 0; set->pages && i < page_count(set); i++)
        if (set->pages[i] != &FULL_PAGE)
            free(set->pages[i]);
    free(set->pages);
    free(set->spare);
    *set = (vgpu_byte_set){.region_size = set->region_size};
}
