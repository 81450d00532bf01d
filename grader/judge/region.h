// Names the part of an answer where its wrong values lie.
#pragma once

#include "judge/pattern.h"

// Such as "only the border" or "all but the first 256 values", if it has a plain name.
Pattern region_find(const wb_comparison *comparison);
