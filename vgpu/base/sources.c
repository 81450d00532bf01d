#include "base/sources.h"

#include <string.h>

const char *vgpu_source_text(const char *name) {
    return name + strlen(name) + 1;
}

const char *vgpu_next_source(const char *name) {
    const char *text = vgpu_source_text(name);
    return text + strlen(text) + 1;
}

// How much of a name is also the end of the path; 0 unless that covers the base names.
static size_t likeness(const char *name, const char *path) {
    size_t in_name = strlen(name), in_path = strlen(path), same = 0;
    while (same < in_name && same < in_path && name[in_name - 1 - same] == path[in_path - 1 - same])
        same++;
    return strcmp(basename(name), basename(path)) == 0 ? same : 0;
}

// The compiler puts its own folder before each name, and resolves any "..".
const char *vgpu_find_source(const char *sources, const char *path) {
    const char *best = NULL;
    size_t best_likeness = 0;
    for (const char *name = sources; name && *name; name = vgpu_next_source(name)) {
        size_t same = likeness(name, path);
        if (same > best_likeness) {
            best = name;
            best_likeness = same;
        }
    }
    return best;
}
