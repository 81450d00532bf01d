#include "support/spelling.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 64 };

// Two swapped letters count as one slip.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
    size_t table[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                bool differ = tolower((unsigned char)a[i - 1]) != b[j - 1];
                size_t by_replacing = table[i - 1][j - 1] + (differ ? 1 : 0);
                size_t by_adding_or_dropping = MIN(table[i - 1][j], table[i][j - 1]) + 1;
                best = MIN(by_replacing, by_adding_or_dropping);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, table[i - 2][j - 2] + 1);
            table[i][j] = best;
        }
    }
    return table[rows][columns];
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

char *spelling_suggestion(const char *word, const Strings *candidates) {
    const char *nearest = nearest_spelling(word, candidates);
    return nearest ? text_format(" Did you mean '%s'?", nearest) : text_copy("");
}
