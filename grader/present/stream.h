// `wb test --stream`: a line of JSON for each thing that happens, in words that are ready to show
// beside an editor (docs/serve.md).
#pragma once

#include "assignment/datasets.h"
#include "record/record.h"

#include <stdio.h>

void stream_start(FILE *out, const Datasets *datasets);
void stream_case(FILE *out, const CaseResult *result);
void stream_result(FILE *out, const Record *record);
