#include "support/layout.h"

#include "support/files.h"

#include <stdlib.h>

char *layout_command(void) {
    return allocated(realpath("/proc/self/exe", NULL));
}

char *layout_path(const char *relative) {
    OWNED char *command = layout_command();
    OWNED char *beside = path_folder(command);
    OWNED char *above = path_folder(beside);
    OWNED char *library = path_join(beside, "lib/libwb.a");
    return path_join(is_file(library) ? beside : above, relative);
}
