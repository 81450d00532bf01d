// Tells a title from data. A line that may be a mistyped or missing value counts as data, so that
// it gets an error instead of being dropped.
#ifndef WB_LIBWB_FORMATS_TITLES_H
#define WB_LIBWB_FORMATS_TITLES_H

#include "libwb/formats/rows.h"

// The first line at or after `at` that is not empty, a comment or a title.
const char *wb_skip_titles(const wb_source *source, const char *at);

// Once a table is read, fails if the title above it casts doubt on it. `text` starts the file.
bool wb_check_title(const wb_rows *rows, const char *text);

#endif
