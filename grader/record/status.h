// How a case or a whole result ended. The enum's order means nothing: ask the functions below.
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

// Every status, the gravest first. A result takes the first that any of its cases has.
extern const Status STATUS_PRECEDENCE[STATUS_COUNT];

const char *status_name(Status status);
// STATUS_COUNT for an unknown name.
Status status_named(const char *name);
// Such as "The answer is wrong".
const char *status_headline(Status status);

// True where the fault is not the student's, and no score is given.
bool status_is_ours(Status status);
// True for passed, and where only a bug or the method is at fault.
bool status_has_right_answer(Status status);
// True for the ways in which a student's program can fall short.
bool status_is_students_fault(Status status);
// "good", "warn", "bad" or "idle": the class that colours it on a page.
const char *status_tone(Status status);
// 0 passed, 1 the program fell short, 2 our own failure.
int status_exit_code(Status status);
