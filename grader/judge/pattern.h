// Names the pattern that the wrong values of an answer form, where there is a plain one.
#pragma once

#include "libwb/compare.h"

typedef struct {
    char *name;      // such as "only the last 40 values", or NULL. The caller frees it
    bool is_telling; // it points to a kind of mistake, as a shift does, and not only to a place
} Pattern;

// `input` is the first input, or NULL.
Pattern pattern_find(const wb_comparison *comparison, const wb_array *input);
