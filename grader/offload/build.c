#include "offload/build.h"

void offload_add_header_folder(const Machine *machine, Strings *folders) {
    if (machine->toolchain != TOOLCHAIN_CUDA)
        strings_add(folders, "%s/" OFFLOAD_FOLDER "/include", machine->tree);
}

void offload_add_compiler_flags(const Machine *machine, bool lean, Strings *argv) {
    if (machine->toolchain == TOOLCHAIN_CUDA)
        return;
    strings_add(argv, "-D%s", TOOLCHAINS[machine->toolchain].definition);
    // Courses teach the calls of OpenCL 1.2, which every driver still has.
    if (machine->toolchain == TOOLCHAIN_OPENCL)
        strings_add(argv, "-Xcompiler=-Wno-deprecated-declarations");
    else
        strings_add(argv, "-Xcompiler=-fopenacc,-foffload=disable");
    // Some programs keep a call of cudaThreadSynchronize from the CUDA lab's template.
    if (!lean)
        strings_add(argv, "--pre-include=cuda_runtime_api.h");
}

// The layer defines some of the real library's functions, and so stands in front of it. Both are
// linked whole: the layer has a constructor, and finds the real functions only as it runs.
void offload_add_libraries(const Machine *machine, Strings *argv) {
    if (machine->toolchain == TOOLCHAIN_CUDA)
        return;
    strings_add(argv, "-Wl,--push-state,--no-as-needed,--whole-archive");
    strings_add(argv, "%s/" OFFLOAD_FOLDER "/lib%s.a", machine->tree,
                TOOLCHAINS[machine->toolchain].key);
    strings_add_all(argv,
                    (const char *[]){"-Wl,--no-whole-archive",
                                     machine->toolchain == TOOLCHAIN_OPENCL ? "-lOpenCL" : "-lgomp",
                                     "-Wl,--pop-state", NULL});
}
