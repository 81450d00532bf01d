// Small pictures and tables of an answer, for the page.
#pragma once

#include "libwb/compare.h"
#include "record/record.h"

// An image gives its input (if that is one too), expected and actual. A wrong answer gives a map
// of its wrong cells.
Pictures pictures_draw(const wb_comparison *comparison, const wb_array *input, Arena *arena);

// A map for each array that the traced thread's block loaded from, and each that it stored to.
Pictures pictures_of_trace(const Trace *trace, Arena *arena);
