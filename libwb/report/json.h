// Writes JSON as it goes. The report is not built with cJSON because it must hold any bytes, a
// million entries, and be printed from a signal handler, where malloc may not be called.
#ifndef WB_LIBWB_REPORT_JSON_H
#define WB_LIBWB_REPORT_JSON_H

#include "libwb/report/journal.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    FILE *out;
    bool one_line;
    int depth;
    bool has_items; // in the innermost open object or array
} wb_json;

// `key` is NULL inside an array and at the top. Closing the top value ends the line.
void wb_json_open(wb_json *json, const char *key, char bracket);
void wb_json_close(wb_json *json, char bracket);

// Bytes that are not UTF-8 become U+FFFD.
void wb_json_text(wb_json *json, const char *key, wb_text text);
void wb_json_integer(wb_json *json, const char *key, int64_t value);
void wb_json_bool(wb_json *json, const char *key, bool value);

static inline wb_text wb_text_of(const char *string) {
    return (wb_text){string, strlen(string)};
}

#endif
