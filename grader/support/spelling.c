#include "support/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 64 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t length = strnlen(b, LONGEST_WORD), row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)*a) != b[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *nearest_spelling(const char *word, const Strings *candidates) {
    const char *nearest = NULL;
    size_t shortest = strlen(word) / 3 + 2;
    for (size_t i = 0; i < candidates->count; i++) {
        size_t distance = edit_distance(word, candidates->items[i]);
        if (distance < shortest) {
            shortest = distance;
            nearest = candidates->items[i];
        }
    }
    return nearest;
}
