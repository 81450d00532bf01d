// Recognises the right values in the wrong places.
#pragma once

#include "libwb/compare.h"

// Names a shift or a change of order, or gives NULL. Values within `slack` count as the same.
char *moved_name(const wb_comparison *comparison, double slack);
