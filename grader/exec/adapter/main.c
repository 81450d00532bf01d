// exec-adapter ROLE PATH ARGV...      started by the hook, in place of the tool at PATH
#include "commands/options.h"
#include "exec/adapter/adapter.h"
#include "exec/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    const char *folder = getenv(EXEC_FOLDER_VARIABLE);
    if (argc < 4 || !folder) {
        fputs("This is a part of `wb exec`, which starts it by itself.\n", stderr);
        return EXIT_TROUBLE;
    }
    const Tool tool = {.path = argv[2], .argv = argv + 3, .folder = folder};
    if (strcmp(argv[1], "nvcc") == 0)
        return adapt_nvcc(&tool);
    return strcmp(argv[1], "linker") == 0 ? adapt_linker(&tool) : adapt_compiler(&tool);
}
