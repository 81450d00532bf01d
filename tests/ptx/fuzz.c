// libFuzzer's entry point for the PTX parser; the script `fuzz` builds and runs it.
#include "ptx/module.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    vgpu_ptx_free(vgpu_ptx_parse((const char *)bytes, size));
    return 0;
}
