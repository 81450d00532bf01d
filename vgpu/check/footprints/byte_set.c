#include "check/footprints/byte_set.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/arena.h"
#include "base/numbers.h"

enum { PAGE_BYTES = 4096, PAGE_WORDS = PAGE_BYTES / 64 };

// A word has a bit for each of 64 bytes. It is kept only while it is neither empty nor full.
typedef struct vgpu_partial_page {
    uint64_t used_words, full_words; // a bit for each
    uint64_t words[PAGE_WORDS];
} page;

// Stands for every page that is full, and is never changed. An empty page is NULL.
static const page FULL_PAGE = {.used_words = ~0ULL, .full_words = ~0ULL};

static uint64_t word_of(const page *partial, uint64_t word) {
    if (partial->full_words >> word & 1)
        return ~0ULL;
    return partial->used_words >> word & 1 ? partial->words[word] : 0;
}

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
            if (word_of(found, start / 64 % PAGE_WORDS) & bits_from(start, stop))
                return true;
        start = stop;
    }
    return false;
}

static bool add_to_word(page *partial, uint64_t start, uint64_t end) {
    const uint64_t word = start / 64 % PAGE_WORDS, added = bits_from(start, end);
    const uint64_t before = word_of(partial, word);
    partial->words[word] = before | added;
    partial->used_words |= 1ULL << word;
    partial->full_words |= (uint64_t)((before | added) == ~0ULL) << word;
    return before & added;
}

// The first and the last word may be added in part.
static bool add_to_page(page *partial, uint64_t start, uint64_t end) {
    const uint64_t first_whole = vgpu_round_up(start, 64), end_of_whole = end / 64 * 64;
    bool held = false;
    if (start < first_whole)
        held |= add_to_word(partial, start, end);
    if (first_whole < end_of_whole) {
        const uint64_t words = vgpu_low_bits((end_of_whole - first_whole) / 64)
                               << first_whole / 64 % PAGE_WORDS;
        held |= (partial->used_words & words) != 0;
        partial->used_words |= words;
        partial->full_words |= words;
    }
    if (first_whole <= end_of_whole && end_of_whole < end)
        held |= add_to_word(partial, end_of_whole, end);
    return held;
}

static page *new_page(vgpu_byte_set *set) {
    page *fresh = set->spare ? set->spare : vgpu_needed(malloc(sizeof *fresh));
    set->spare = NULL;
    fresh->used_words = fresh->full_words = 0;
    return fresh;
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
