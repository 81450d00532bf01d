#include "record/quoting.h"

#include "support/files.h"

#include <string.h>

enum { LONGEST_QUOTED_LINE = 200 };

SourceIndex source_index(const Sources *sources, Arena *arena) {
    SourceIndex index = {0};
    FOR_EACH (source, *sources) {
        IndexedSource *indexed = LIST_ADD(arena, index);
        indexed->file = source->file;
        *LIST_ADD(arena, indexed->lines) = source->text;
        for (const char *end = source->text; (end = strchr(end, '\n')); end++)
            *LIST_ADD(arena, indexed->lines) = end + 1;
    }
    return index;
}

// nvcc may have put its working folder before the name, or resolved a "..". So the last part must
// be the same, and among those the longest name that ends the path is best.
static const IndexedSource *find_source(const SourceIndex *index, const char *file) {
    const IndexedSource *best = NULL;
    size_t longest = 0;
    FOR_EACH (source, *index) {
        if (strcmp(path_name(file), path_name(source->file)) != 0)
            continue;
        size_t matched = text_ends_with(file, source->file) ? strlen(source->file) : 0;
        if (!best || matched > longest) {
            best = source;
            longest = matched;
        }
    }
    return best;
}

void place_quote(Place *place, const SourceIndex *index, Arena *arena) {
    const IndexedSource *source = place->file ? find_source(index, place->file) : NULL;
    if (!source)
        return;
    place->file = arena_copy(arena, source->file);
    if (place->line < 1 || (size_t)place->line > source->lines.count)
        return;
    const char *line = source->lines.items[place->line - 1];
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    if (length > LONGEST_QUOTED_LINE)
        length = LONGEST_QUOTED_LINE;
    place->text = arena_text(arena, "%.*s", (int)length, line);
}

void checks_quote_sources(Checks *checks, const Sources *sources, Arena *arena) {
    OWNED_ARENA scratch = {0};
    SourceIndex index = source_index(sources, &scratch);
    FOR_EACH (finding, checks->findings)
        FOR_EACH (place, finding->locations)
            place_quote(place, &index, arena);
    FOR_EACH (kernel, checks->kernels) {
        FOR_EACH (line, kernel->lines)
            place_quote(&line->place, &index, arena);
        place_quote(&kernel->estimate.place, &index, arena);
    }
    place_quote(&checks->crash.place, &index, arena);
    place_quote(&checks->endless.place, &index, arena);
    place_quote(&checks->interrupted.place, &index, arena);
}
