#include "support/failure.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(Failure *failure, const char *format, ...) {
    Failure next; // an argument may be the present message
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *failure = next;
    return false;
}

bool fail_within(Failure *failure, const char *format, ...) {
    Failure context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    return fail(failure, "%s: %s", context.message, failure->message);
}
