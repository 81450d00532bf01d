// How a case or a whole result ended. A result takes the first that any of its cases has.
#pragma once

#include <stdbool.h>

typedef enum {
    STATUS_GRADER_ERROR,
    STATUS_UNSUPPORTED,
    STATUS_COMPILE_ERROR,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_LIMIT,
    STATUS_NO_SOLUTION,
    STATUS_WRONG_ANSWER,
    STATUS_DEFECT,
    STATUS_RULE_UNMET,
    STATUS_PASSED,
    STATUS_SKIPPED, // only a case: it was not run
    STATUS_COUNT
} Status;

const char *status_name(Status status);
// STATUS_COUNT for an unknown name.
Status status_named(const char *name);
// True where the fault is not the student's, and no score is given.
bool status_is_ours(Status status);
// 0 passed, 1 the program fell short, 2 our own failure.
int status_exit_code(Status status);
