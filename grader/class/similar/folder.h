// similar/ in the grading folder: a page for each pair, the sources for other tools, and the list
// of pairs, which an unchanged rerun reads instead of comparing again.
#pragma once

#include "class/run/marking.h"
#include "class/similar/similarity.h"

// Brings it up to date. A failure must not hold up the grades, so it is only named in the result.
Similarity similar_folder_update(const Marking *marking, Arena *arena);
