// Small pictures of an answer, for the page.
#pragma once

#include "libwb/compare.h"
#include "record/record.h"

// An image gives its input (if that is one too), expected, actual and difference; a wrong vector
// or matrix gives a map of its cells.
Pictures pictures_draw(const wb_comparison *comparison, const wb_array *input, Arena *arena);
