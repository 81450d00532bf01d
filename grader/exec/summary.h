// What `wb exec` prints at the end. Each program has printed its own findings in full, but its
// stderr may have been hidden or have scrolled away, so each is named again in brief.
#pragma once

#include "record/record.h"

#include <stdio.h>

void exec_print_summary(FILE *out, const RunRecord *record, size_t programs);
