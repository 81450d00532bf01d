// The key "estimate" of a kernel, and of a report. Where it is absent, `card` is NULL.
#pragma once

#include "record/estimate.h"
#include "support/json_reader.h"

KernelEstimate kernel_estimate_from_json(JsonReader *reader, const cJSON *kernel);
void kernel_estimate_to_json(const KernelEstimate *estimate, cJSON *kernel);

RunEstimate run_estimate_from_json(JsonReader *reader, const cJSON *report);
void run_estimate_to_json(const RunEstimate *estimate, cJSON *report);
