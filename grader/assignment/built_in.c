#include "assignment/built_in.h"

#include "support/files.h"
#include "support/layout.h"

#include <stdlib.h>
#include <string.h>

bool assignment_is_built_in(const Assignment *assignment) {
    OWNED char *installed = layout_path("share/wb/assignments");
    OWNED char *path = path_join(installed, assignment->name);
    OWNED char *ours = realpath(path, NULL);
    return ours && strcmp(ours, assignment->folder) == 0;
}

char *built_in_solution(const Assignment *assignment) {
    const char *extension = TOOLCHAINS[assignment->toolchain].extension;
    OWNED char *relative = text_format("reference/solutions/%s.%s", assignment->name,
                                       assignment->submit.count > 1 ? "solution" : extension);
    OWNED char *path = layout_path(relative);
    bool exists = is_file(path) || is_folder(path);
    return exists && assignment_is_built_in(assignment) ? text_copy(path) : NULL;
}

bool built_in_find_generator(const char *named, Assignment *assignment, Failure *failure) {
    if (!text_starts_with(named, BUILT_IN_GENERATOR))
        return true;
    const char *name = named + strlen(BUILT_IN_GENERATOR);
    OWNED char *relative = text_format("share/wb/assignments/%s/generate", name);
    OWNED char *path = layout_path(relative);
    assignment->generator = arena_copy(&assignment->arena, path);
    return is_file(path) ||
           fail(failure, "\"generator\": wb has no assignment '%s' with a generator", name);
}
