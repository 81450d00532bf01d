// How the library's inner functions fail: they return false and say why. None of them exits.
#ifndef WB_LIBWB_ERROR_H
#define WB_LIBWB_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024]; // "FILE:LINE: cause", with no final newline
} wb_error;

// Sets the message and returns false.
bool wb_error_set(wb_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
