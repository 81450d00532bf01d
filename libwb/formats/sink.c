#include "libwb/formats/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_PRINTF = 256 };

static int open_temporary(wb_sink *sink, mode_t mode) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return -1;
    const char *slash = strrchr(sink->target, '/');
    int folder = slash ? (int)(slash - sink->target) + 1 : 0;
    if (snprintf(sink->temporary, PATH_MAX, "%.*s.wb-%016llx", folder, sink->target,
                 (unsigned long long)unique) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0)
        sink->allowed = limit.rlim_cur;
    return open(sink->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

static int open_target(wb_sink *sink, const char *path) {
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT)
            return -1;
        snprintf(sink->target, PATH_MAX, "%s", path);
        return open_temporary(sink, 0666);
    }
    if (!S_ISREG(existing.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    // A rename would replace a read-only file, or a link instead of what it points to.
    if (access(path, W_OK) != 0 || !realpath(path, sink->target))
        return -1;
    return open_temporary(sink, existing.st_mode & 0777);
}

void wb_sink_open(wb_sink *sink, const char *path) {
    sink->temporary[0] = '\0';
    sink->allowed = SIZE_MAX;
    sink->used = 0;
    sink->file = open_target(sink, path);
    sink->failure = sink->file < 0 ? errno : 0;
}

static void flush(wb_sink *sink) {
    if (!sink->failure && sink->used > sink->allowed)
        sink->failure = EFBIG;
    for (size_t done = 0; !sink->failure && done < sink->used;) {
        ssize_t written = write(sink->file, sink->buffer + done, sink->used - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            sink->failure = errno;
    }
    sink->allowed -= sink->used;
    sink->used = 0;
}

int wb_sink_close(wb_sink *sink) {
    if (sink->file < 0)
        return sink->failure;
    flush(sink);
    if (close(sink->file) != 0 && !sink->failure)
        sink->failure = errno;
    if (sink->temporary[0] && !sink->failure && rename(sink->temporary, sink->target) != 0)
        sink->failure = errno;
    if (sink->temporary[0] && sink->failure)
        unlink(sink->temporary);
    return sink->failure;
}

char *wb_sink_reserve(wb_sink *sink, size_t size) {
    if (sizeof sink->buffer - sink->used < size)
        flush(sink);
    return sink->buffer + sink->used;
}

// Copying makes a bad pointer fault in the program, where write() would blame the file.
void wb_sink_write(wb_sink *sink, const void *bytes, size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done < sizeof sink->buffer ? size - done : sizeof sink->buffer;
        memcpy(wb_sink_reserve(sink, piece), (const char *)bytes + done, piece);
        sink->used += piece;
    }
}

void wb_sink_printf(wb_sink *sink, const char *format, ...) {
    char *text = wb_sink_reserve(sink, LONGEST_PRINTF);
    va_list values;
    va_start(values, format);
    vsnprintf(text, LONGEST_PRINTF, format, values);
    va_end(values);
    sink->used += strlen(text);
}
