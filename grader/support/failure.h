// Our own failures and bad usage, as a sentence for the user. Never a student's fault.
#pragma once

#include <stdbool.h>

typedef struct {
    char message[2048];
} Failure;

// Sets the message and returns false, so that a caller can `return fail(...)`.
bool fail(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts "CONTEXT: " before the message that is there, and returns false.
bool fail_within(Failure *failure, const char *format, ...) __attribute__((format(printf, 2, 3)));
