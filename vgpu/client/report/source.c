#include "client/report/source.h"

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/clone.h"
#include "base/sources.h"

extern const char vgpu_sources[] __attribute__((weak));

const char *vgpu_linked_sources(uint32_t *size) {
    const char *end = vgpu_sources;
    while (end && *end)
        end = vgpu_next_source(end);
    *size = end - vgpu_sources;
    return vgpu_sources;
}

const char *vgpu_source_name(const char *path) {
    return vgpu_find_source(vgpu_sources, path) ?: path;
}

static FILE *open_source(const char *path) {
    const char *name = vgpu_find_source(vgpu_sources, path);
    if (!name)
        return fopen(path, "re");
    const char *text = vgpu_source_text(name);
    return fmemopen((void *)text, strlen(text), "r");
}

static void trim(char *line) {
    size_t indentation = strspn(line, " \t");
    line[strcspn(line, "\r\n")] = '\0';
    memmove(line, line + indentation, strlen(line + indentation) + 1);
}

char *vgpu_read_source_line(vgpu_place place) {
    FILE *file = place.file ? open_source(place.file) : NULL;
    if (!file)
        return NULL;
    char *line = NULL;
    size_t capacity = 0;
    int number = 0;
    while (number < place.line && getline(&line, &capacity, file) >= 0)
        number++;
    fclose(file);
    if (line && number == place.line) {
        trim(line);
        return line;
    }
    free(line);
    return NULL;
}

// An allocating call, an optional cast, and `&name,`.
#define ALLOCATION                                                                                 \
    "(cudaMalloc|cudaHostAlloc|cuMemAlloc|cuMemHostAlloc|cuArray)[A-Za-z0-9]* *\\([^&,;]*& *\\(?"  \
    "([A-Za-z_]([]A-Za-z0-9_.[]|->)*)[) ]*,"
enum { NAME_GROUP = 2 };

static char *name_in(const char *line) {
    static regex_t pattern;
    static bool compiled;
    if (!compiled)
        compiled = regcomp(&pattern, ALLOCATION, REG_EXTENDED) == 0;
    regmatch_t groups[NAME_GROUP + 1];
    if (!compiled || regexec(&pattern, line, NAME_GROUP + 1, groups, 0) != 0)
        return NULL;
    if (regexec(&pattern, line + groups[0].rm_eo, 0, NULL, 0) == 0)
        return NULL; // two allocations share the line
    regmatch_t name = groups[NAME_GROUP];
    return strndup(line + name.rm_so, name.rm_eo - name.rm_so);
}

typedef struct known_name {
    struct known_name *next;
    vgpu_place place;
    const char *name;
} known_name;

const char *vgpu_allocated_name(vgpu_place place) {
    static known_name *names;
    for (const known_name *known = names; known; known = known->next)
        if (known->place.file == place.file && known->place.line == place.line)
            return known->name;
    char *line = vgpu_read_source_line(place);
    names = NEW(known_name, names, place, line ? name_in(line) : NULL);
    free(line);
    return names->name;
}
