#include "compile/libraries.h"

#include "compile/toolchain.h"
#include "offload/build.h"
#include "support/files.h"

#include <string.h>

// -Xlinker, unlike -Wl, keeps a comma in the path.
static void add_run_path(Strings *argv, const char *folder) {
    strings_add_all(argv, (const char *[]){"-Xlinker", "-rpath", "-Xlinker", folder, NULL});
}

// By its full path: NVIDIA's wheels have no libNAME.so without a version.
static bool add_toolkit_library(Strings *argv, const Machine *machine, const char *pattern) {
    OWNED char *library = machine_library(machine, pattern);
    if (!library)
        return false;
    OWNED char *folder = path_folder(library);
    strings_add(argv, "%s", library);
    if (!text_ends_with(library, ".a"))
        add_run_path(argv, folder);
    return true;
}

static bool is_cuda_library(const char *name) {
    static const char *const starts[] = {"cublas",   "cudnn",    "cufft",    "curand",
                                         "cusolver", "cusparse", "cutensor", "nccl",
                                         "npp",      "nvjpeg",   "nvrtc",    "nvToolsExt"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return false;
}

// wb links these by itself, each in the form that the device needs.
static bool is_always_linked(const char *library) {
    static const char *const names[] = {"cuda",  "cudart", "cudart_static", "cudadevrt",
                                        "nvrtc", "wb",     "gputk"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(library, names[i]) == 0)
            return true;
    return false;
}

// NVIDIA's libraries need its driver, so the virtual GPU takes ours of that name or none. What is
// then undefined names the library that wb lacks.
static void add_named_library(Strings *argv, const Build *build, const char *name, bool for_gpu) {
    OWNED char *pattern = text_format("lib%s.so*", name);
    if (!is_cuda_library(name)) {
        strings_add(argv, "-l%s", name);
    } else if (for_gpu) {
        if (!add_toolkit_library(argv, build->machine, pattern))
            strings_add(argv, "-l%s", name);
    } else if (strcmp(name, "cublas") != 0) {
        OWNED char *folder = path_join(build->machine->tree, CLIENT_LIBRARIES);
        OWNED_STRINGS ours = {0};
        machine_add_matches(&ours, folder, pattern);
        if (ours.count)
            strings_add(argv, "%s", ours.items[ours.count - 1]);
    }
}

static void add_users_libraries(Strings *argv, const Build *build, bool for_gpu) {
    const Flags *flags = build->staged.flags;
    OWNED_STRINGS folders = {0};
    words_add_as_absolute_paths(argv, &flags->objects);
    words_add_as_absolute_paths(&folders, &flags->library_folders);
    FOR_EACH (folder, folders)
        strings_add(argv, "-L%s", *folder);
    FOR_EACH (name, flags->libraries)
        if (!is_always_linked(*name))
            add_named_library(argv, build, *name, for_gpu);
    words_add(argv, &flags->link);
}

bool is_shared_library(const char *path) {
    return !text_ends_with(path, ".o") && !text_ends_with(path, ".a");
}

// The program finds its libraries where the linker did. Ours must come before these.
static void add_users_run_paths(Strings *argv, const Build *build) {
    OWNED_STRINGS folders = {0};
    OWNED_STRINGS objects = {0};
    words_add_as_absolute_paths(&folders, &build->staged.flags->library_folders);
    words_add_as_absolute_paths(&objects, &build->staged.flags->objects);
    FOR_EACH (folder, folders)
        add_run_path(argv, *folder);
    FOR_EACH (object, objects) {
        OWNED char *folder = path_folder(*object);
        if (is_shared_library(*object))
            add_run_path(argv, folder);
    }
}

// A library that is missing shows as undefined references, which are then told from the student's.
static void add_gpu_libraries(Strings *argv, const Build *build) {
    if (build->staged.uses_cublas)
        add_toolkit_library(argv, build->machine, "libcublas.so*");
    add_toolkit_library(argv, build->machine, "libnvrtc.so*");
    // Ours has the real driver's name, so it serves to link with where no driver is installed.
    strings_add(argv, "%s/" CLIENT_LIBRARIES "/libcuda.so.1", build->machine->tree);
    add_toolkit_library(argv, build->machine, "libcufft.so*");
    add_toolkit_library(argv, build->machine, "libcurand.so*");
    if (!add_toolkit_library(argv, build->machine, "libcudart_static.a"))
        add_toolkit_library(argv, build->machine, "libcudart.so*");
    strings_add(argv, "-lrt");
}

// Ours have NVIDIA's names, so they must come first in the program's search, even before
// LD_LIBRARY_PATH. The runtime is kept even if nothing calls it, since it also explains crashes.
static void add_virtual_libraries(Strings *argv, const Build *build) {
    OWNED char *folder = path_join(build->machine->tree, CLIENT_LIBRARIES);
    int major = build->machine->version >= 1300 ? 13 : 12;
    strings_add(argv, STAGED_TEXTS);
    strings_add(argv, "%s/libcublas.so.%d", folder, major);
    strings_add(argv, "%s/libnvrtc.so.%d", folder, major);
    strings_add(argv, "%s/libcufft.so.%d", folder, major - 1);
    strings_add(argv, "%s/" CURAND_LIBRARY, folder);
    strings_add(argv, "-Wl,--push-state,--no-as-needed");
    strings_add(argv, "%s/libcudart.so.%d", folder, major);
    strings_add(argv, "-Wl,--pop-state,--disable-new-dtags");
    add_run_path(argv, folder);
    // Ours then load NVIDIA's compilers, NVRTC and nvJitLink, from the toolkit.
    OWNED char *compiler = machine_library(build->machine, "libnv{rtc,JitLink}.so*");
    OWNED char *toolkit_folder = compiler ? path_folder(compiler) : NULL;
    if (toolkit_folder)
        add_run_path(argv, toolkit_folder);
}

// A confined program has no LD_LIBRARY_PATH. RPATH, unlike RUNPATH, serves its libraries' needs
// too.
static void add_module_run_paths(Strings *argv) {
    OWNED_STRINGS folders = {0};
    toolchain_library_folders("LD_LIBRARY_PATH", &folders);
    FOR_EACH (folder, folders)
        add_run_path(argv, *folder);
    strings_add(argv, "-Wl,--disable-new-dtags");
}

// A wheel brings its own, for machines that have none.
static void add_libpng(Strings *argv, const Machine *machine) {
    OWNED_STRINGS bundled = {0};
    machine_add_matches(&bundled, machine->tree, "lib/libpng16-*.so*");
    strings_add(argv, "%s", bundled.count ? bundled.items[0] : "-lpng");
}

void libraries_add(Strings *argv, const Build *build, bool for_gpu) {
    OWNED char *libraries = path_join(build->machine->tree, "lib");
    strings_add_all(argv, (const char *[]){"-L", libraries, "-Wl,--as-needed", NULL});
    add_users_libraries(argv, build, for_gpu);
    strings_add(argv, "-l:libwb.a");
    if (build->relocatable)
        add_toolkit_library(argv, build->machine, "libcudadevrt.a");
    if (build->machine->toolchain != TOOLCHAIN_CUDA)
        offload_add_libraries(build->machine, argv);
    else if (for_gpu)
        add_gpu_libraries(argv, build);
    else
        add_virtual_libraries(argv, build);
    add_libpng(argv, build->machine);
    strings_add_all(argv, (const char *[]){"-ldl", "-pthread", NULL});
    if (build->staged.uses_openmp)
        strings_add(argv, "-fopenmp");
    add_run_path(argv, libraries);
    add_users_run_paths(argv, build);
    if (build->mode != SANDBOX_OPEN)
        add_module_run_paths(argv);
}
