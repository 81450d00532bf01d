// A file being written. It appears whole or not at all, and writing it never calls malloc, so an
// answer is saved even by a program that has overrun its heap.
#ifndef WB_LIBWB_FORMATS_SINK_H
#define WB_LIBWB_FORMATS_SINK_H

#include "libwb/error.h"

#include <limits.h>
#include <stddef.h>

typedef struct {
    char target[PATH_MAX];
    char temporary[PATH_MAX]; // empty when the target is a device or a pipe
    int file;
    int failure;    // the first errno
    size_t allowed; // bytes left before the kernel would kill the process with SIGXFSZ
    size_t used;
    char buffer[1 << 15];
} wb_sink;

// A failure here or later is held until wb_sink_close, which returns its errno or 0.
void wb_sink_open(wb_sink *sink, const char *path);
int wb_sink_close(wb_sink *sink);

void wb_sink_write(wb_sink *sink, const void *bytes, size_t size);
void wb_sink_printf(wb_sink *sink, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Room for a short piece of text. Pass the end of what was put there to wb_sink_advance.
char *wb_sink_reserve(wb_sink *sink, size_t size);

static inline void wb_sink_advance(wb_sink *sink, const char *end) {
    sink->used = end - sink->buffer;
}

#endif
