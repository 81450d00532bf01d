// Names the part of an answer where its wrong values lie.
#pragma once

#include "libwb/compare.h"

// Such as "only the border" or "all but the first 256 values", or NULL if it has no plain name.
char *region_name(const wb_comparison *comparison);
