// A result record as one self-contained HTML page.
#pragma once

#include "support/json.h"

// The source and pictures appear if the record was made `for_page`.
char *page_html(const cJSON *record);
// The same, into a file of wb's own choosing.
bool page_write(const cJSON *record, const char *path, Failure *failure);
