#include "offload/build.h"

void offload_add_header_folder(const Machine *machine, Strings *folders) {
    if (machine->toolchain != TOOLCHAIN_CUDA)
        strings_add(folders, "%s/" OFFLOAD_FOLDER "/include", machine->tree);
}

void offload_add_compiler_flags(const Machine *machine, bool lean, Strings *argv) {
    // Courses teach the calls of OpenCL 1.2, which every driver still has. Their programs count on
    // wb.h to bring its header.
    if (machine->toolchain == TOOLCHAIN_OPENCL)
        strings_add_all(argv, (const char *[]){"-Xcompiler=-Wno-deprecated-declarations",
                                               "-DWB_USE_OPENCL", NULL});
    // Some keep a call of cudaThreadSynchronize from the CUDA lab's template.
    if (machine->toolchain != TOOLCHAIN_CUDA && !lean)
        strings_add(argv, "--pre-include=cuda_runtime_api.h");
    // PGI's compilers, which the courses used, take C's `restrict` in C++ too.
    if (machine->toolchain == TOOLCHAIN_OPENACC)
        strings_add_all(argv, (const char *[]){"-Xcompiler=-fopenacc,-foffload=disable",
                                               "-Drestrict=__restrict__", NULL});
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
