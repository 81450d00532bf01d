// The timing record as JSON (docs/gpu-timing.md).
#pragma once

#include "bench/timing.h"
#include "support/json.h"

cJSON *timing_to_json(const Timing *timing);
