// A file's bytes while they are being read, and errors that point into them.
#ifndef WB_LIBWB_FORMATS_SOURCE_H
#define WB_LIBWB_FORMATS_SOURCE_H

#include "libwb/array.h"
#include "libwb/error.h"

typedef struct {
    const char *path;
    const char *begin, *end;
    const char *resident; // pages before this were given back; NULL unless the file is mapped
    wb_error *error;
} wb_source;

// Maps a plain file. `flags` are added to open()'s.
bool wb_source_open(wb_source *source, const char *path, int flags, wb_error *error);
void wb_source_close(wb_source *source);

// Takes the bytes before `done` out of memory, so that a file and its values are never both held
// whole. They can still be read.
void wb_source_release(wb_source *source, const char *done);

// Sets the error to "FILE:LINE: ...", or "FILE: ..." if `at` is NULL, and returns false.
bool wb_source_fail(const wb_source *source, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// wb_array_allocate, with the reason if it fails.
bool wb_source_allocate(const wb_source *source, wb_array *array);

// Where a text file's content starts, past any byte-order mark. NULL if it is not UTF-8 text.
const char *wb_source_text(const wb_source *source);

bool wb_source_has(const wb_source *source, const char *at, const char *prefix);
const char *wb_source_line_end(const wb_source *source, const char *at);

static inline bool wb_is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool wb_is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool wb_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline const char *wb_skip_space(const char *at, const char *end) {
    while (at < end && wb_is_space(*at))
        at++;
    return at;
}

#endif
