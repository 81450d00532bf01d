// How a program ended, as a status and a sentence.
#pragma once

#include "judge/status.h"
#include "sandbox/sandbox.h"
#include "support/json.h"

// Passed, with no message, if it exited by itself with any code. `checks` is the virtual GPU's
// report, or NULL. The caller frees `message`.
Status ending_judge(const SandboxResult *run, const SandboxLimits *limits, const cJSON *checks,
                    char **message);
