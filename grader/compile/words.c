#include "compile/words.h"

#include "support/files.h"

#include <unistd.h>

void words_add_as_absolute_paths(Strings *paths, const Words *relative) {
    OWNED char *here = getcwd(NULL, 0);
    FOR_EACH (path, *relative) {
        OWNED char *absolute = path_join(here ?: "/", *path);
        strings_add(paths, "%s", absolute);
    }
}

void words_add(Strings *argv, const Words *words) {
    FOR_EACH (word, *words)
        strings_add(argv, "%s", *word);
}
