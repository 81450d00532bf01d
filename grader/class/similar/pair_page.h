// Two programs side by side, with each passage that they share in a colour of its own.
#pragma once

#include "class/similar/compare.h"

// `names` say whose the pair's first and second programs are. The caller frees the page.
char *pair_page_html(const Comparison *comparison, const SimilarPair *pair,
                     const char *const names[2]);
