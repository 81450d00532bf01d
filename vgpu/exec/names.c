#include "exec/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/own_files.h"

enum { LONGEST_TEMPLATE_ARGUMENTS = 40 };

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name, which has no C header
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

// From just past a closing bracket, back to its opening one.
static const char *group_start(const char *start, const char *end) {
    char closer = end[-1], opener = closer == ')' ? '(' : '<';
    int depth = 0;
    do {
        end--;
        depth += (*end == closer) - (*end == opener);
    } while (depth && end > start);
    return end;
}

const char *vgpu_demangle(ptx_module *module, const char *mangled) {
    const char *encoded = strstr(mangled, "_Z");
    char *full = encoded ? __cxa_demangle(encoded, NULL, NULL, NULL) : NULL;
    if (!full)
        return mangled;
    const char *end = full + strlen(full);
    if (end[-1] == ')')
        end = group_start(full, end);
    const char *arguments = end > full && end[-1] == '>' ? group_start(full, end) : end;
    const char *start = arguments;
    while (start > full && start[-1] != ':' && start[-1] != ' ')
        start--;
    if (end - arguments > LONGEST_TEMPLATE_ARGUMENTS)
        end = arguments;
    const char *name = vgpu_arena_text(&module->arena, start, end - start);
    free(full);
    return name;
}

char *vgpu_parameter_type(const char *mangled, uint32_t number) {
    char *full = __cxa_demangle(mangled, NULL, NULL, NULL), *type = NULL;
    const char *end = full ? full + strlen(full) : NULL;
    if (full && end[-1] == ')') {
        const char *start = group_start(full, end) + 1;
        int depth = 0;
        for (const char *at = start; at < end && !type; at++) {
            depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
            if (depth < 0 || (depth == 0 && *at == ',')) {
                type = number-- == 0 ? vgpu_needed(strndup(start, at - start)) : NULL;
                start = at + strlen(", ");
            }
        }
    }
    free(full);
    return type;
}

static const char *path_of(const ptx_module *module, uint32_t number) {
    if (number - 1 < module->file_count && module->files[number - 1].number == number)
        return module->files[number - 1].path;
    for (uint32_t i = 0; i < module->file_count; i++)
        if (module->files[i].number == number)
            return module->files[i].path;
    return NULL;
}

bool vgpu_in_library(const ptx_module *module, const ptx_location *location) {
    return !location || !vgpu_is_own_file(path_of(module, location->file));
}

vgpu_place vgpu_own_place(const ptx_module *module, const ptx_location *location) {
    for (; location; location = location->inlined_at)
        if (location->line && !vgpu_in_library(module, location))
            return (vgpu_place){path_of(module, location->file), (int)location->line};
    return (vgpu_place){0};
}
