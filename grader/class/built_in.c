#include "class/built_in.h"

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
