#include "judge/status.h"

#include <string.h>

static const char *const names[STATUS_COUNT] = {
    "grader-error", "unsupported",  "compile-error", "crashed",    "timeout", "limit",
    "no-solution",  "wrong-answer", "defect",        "rule-unmet", "passed",  "skipped",
};

const char *status_name(Status status) {
    return names[status];
}

Status status_named(const char *name) {
    Status status = 0;
    while (status < STATUS_COUNT && strcmp(names[status], name) != 0)
        status++;
    return status;
}

bool status_is_ours(Status status) {
    return status == STATUS_GRADER_ERROR || status == STATUS_UNSUPPORTED;
}

int status_exit_code(Status status) {
    return status == STATUS_PASSED ? 0 : status_is_ours(status) ? 2 : 1;
}
