#include "record/sources.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>

void sources_add(Sources *sources, const char *file, const char *text) {
    sources->items = allocated(reallocarray(sources->items, sources->count + 1, sizeof(Source)));
    sources->items[sources->count++] = (Source){.file = text_printable(file, strlen(file)),
                                                .text = text_printable(text, strlen(text))};
}

void sources_free(Sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        free(sources->items[i].file);
        free(sources->items[i].text);
    }
    free(sources->items);
    *sources = (Sources){0};
}
