#include "libwb/error.h"

#include <stdarg.h>
#include <stdio.h>

bool wb_error_set(wb_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    return false;
}
