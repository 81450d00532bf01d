// Names the pattern that the wrong values of an answer form, where there is a plain one.
#pragma once

#include "libwb/compare.h"

// Such as "only the last 40 values", or NULL. `input` is the first input, or NULL.
char *pattern_name(const wb_comparison *comparison, const wb_array *input);
