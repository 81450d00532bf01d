#include "libwb/formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RELEASE_STEP = 1 << 20, ENCODING_SAMPLE = 256 };

static bool map(wb_source *source, int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return wb_source_fail(source, NULL, "cannot read it: it is not a plain file");
    if (status.st_size == 0)
        return true;
    const char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return wb_source_fail(source, NULL, "cannot read it: %s", strerror(errno));
    source->begin = source->resident = bytes;
    source->end = bytes + status.st_size;
    return true;
}

bool wb_source_open(wb_source *source, const char *path, int flags, wb_error *error) {
    static const char nothing[1];
    *source = (wb_source){path, nothing, nothing, NULL, error};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
    if (file < 0)
        return wb_source_fail(source, NULL, "cannot read it: %s", strerror(errno));
    bool mapped = map(source, file);
    close(file);
    return mapped;
}

void wb_source_close(wb_source *source) {
    if (source->resident)
        munmap((void *)source->begin, source->end - source->begin);
}

void wb_source_release(wb_source *source, const char *done) {
    for (; source->resident && done - source->resident >= RELEASE_STEP;
         source->resident += RELEASE_STEP)
        madvise((void *)source->resident, RELEASE_STEP, MADV_DONTNEED);
}

static size_t line_of(const wb_source *source, const char *at) {
    size_t line = 1;
    for (const char *byte = source->begin; byte < at; byte++)
        line += *byte == '\n' || (*byte == '\r' && !wb_source_has(source, byte, "\r\n"));
    return line;
}

bool wb_source_fail(const wb_source *source, const char *at, const char *format, ...) {
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (!at)
        return wb_error_set(source->error, "%s: %s", source->path, cause);
    return wb_error_set(source->error, "%s:%zu: %s", source->path, line_of(source, at), cause);
}

bool wb_source_allocate(const wb_source *source, wb_array *array) {
    if (wb_array_count(array) > WB_MAX_VALUES)
        return wb_source_fail(source, NULL, "it is past the limit of %zu values", WB_MAX_VALUES);
    return wb_array_allocate(array) ||
           wb_source_fail(source, NULL, "there is no memory for %zu values", wb_array_count(array));
}

// Wide encodings give themselves away by the zero bytes of their digits.
static const char *wide_encoding(const wb_source *source) {
    size_t size = source->end - source->begin;
    size_t sample = size < ENCODING_SAMPLE ? size : ENCODING_SAMPLE;
    size_t zeros = 0;
    for (size_t i = 0; i < sample; i++)
        zeros += source->begin[i] == 0;
    if (zeros < sample && 3 * zeros > 2 * sample)
        return "UTF-32";
    bool marked = wb_source_has(source, source->begin, "\xFF\xFE") ||
                  wb_source_has(source, source->begin, "\xFE\xFF");
    return marked || (zeros < sample && 3 * zeros > sample) ? "UTF-16" : NULL;
}

const char *wb_source_text(const wb_source *source) {
    const char *encoding = wide_encoding(source);
    if (encoding) {
        wb_source_fail(source, source->begin, "the file is in %s; save it as UTF-8", encoding);
        return NULL;
    }
    return source->begin + (wb_source_has(source, source->begin, "\xEF\xBB\xBF") ? 3 : 0);
}

bool wb_source_has(const wb_source *source, const char *at, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(source->end - at) >= length && memcmp(at, prefix, length) == 0;
}

const char *wb_source_line_end(const wb_source *source, const char *at) {
    while (at < source->end && !wb_is_line_end(*at))
        at++;
    return at;
}
