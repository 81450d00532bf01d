// A record as one self-contained HTML page.
#pragma once

#include "record/record.h"

// The source and pictures appear if the record was made `for_page`. The caller frees the text.
char *page_html(const Record *record);
