// The file that WB_VGPU_REPORT names.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "device/server/server.h"

static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fprintf(file, "%s\n", text) > 0;
    return fclose(file) == 0 && written;
}

// A device, pipe or link is written through, since renaming would put a file in its place.
static bool replace_text(const char *path, const char *text) {
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_text(path, text);
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s.part", path);
    return write_text(temporary, text) && rename(temporary, path) == 0;
}

void vgpu_save_report(const char *path, const cJSON *report) {
    char *text = cJSON_PrintUnformatted(report);
    if (!text || !replace_text(path, text))
        fprintf(stderr, "wb: cannot write %s: %s\n", path, strerror(errno));
    cJSON_free(text);
}
