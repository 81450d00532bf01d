// Finds the text of the lines that a report names.
#pragma once

#include "record/checks.h"
#include "record/sources.h"

// A source, with where each of its lines starts.
typedef struct {
    const char *file;
    LIST_OF(const char *) lines;
} IndexedSource;
typedef LIST_OF(IndexedSource) SourceIndex;

SourceIndex source_index(const Sources *sources, Arena *arena);
// Gives a place that is in one of the sources that file's name, and the line's text.
void place_quote(Place *place, const SourceIndex *index, Arena *arena);
// The same, for all of their places.
void checks_quote_sources(Checks *checks, const Sources *sources, Arena *arena);
