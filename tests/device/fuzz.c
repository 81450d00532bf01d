// libFuzzer's entry point; the script `fuzz` builds and runs it.
#include <stdlib.h>

#include "client.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static char *modules;
    if (!modules && getenv("MODULES"))
        modules = read_modules();
    if (modules)
        try_ptx(modules, bytes, size);
    else
        try_commands(bytes, size);
    return 0;
}
