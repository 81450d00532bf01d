// A result record as one self-contained HTML page.
#pragma once

#include "support/json.h"

// The source and pictures appear if the record was made `for_page`.
bool page_write(const cJSON *record, const char *path, Failure *failure);
