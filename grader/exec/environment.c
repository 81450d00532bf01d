#include "exec/environment.h"

#include "exec/variables.h"
#include "support/arena.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Adds to the front of a list with colons, unless an outer `wb exec` has put it there.
static void prepend(const char *variable, const char *item) {
    const char *list = getenv(variable) ?: "";
    OWNED char *joined = text_format("%s%s%s", item, *list ? ":" : "", list);
    if (strcspn(list, ":") != strlen(item) || !text_starts_with(list, item))
        setenv(variable, joined, true);
}

static bool make_link(const char *target, const char *folder, const char *name, Failure *failure) {
    OWNED char *path = path_join(folder, name);
    unlink(path);
    return symlink(target, path) == 0 || fail(failure, "cannot make %s: %m", path);
}

// Linkers and dlopen also ask for libNAME.so, which is the toolkit's own version where we have it.
static bool link_libraries(const Machine *machine, const char *stem, const char *folder,
                           Failure *failure) {
    OWNED_STRINGS libraries = {0};
    OWNED char *any_version = text_format(CLIENT_LIBRARIES "/%s.so.*", stem);
    OWNED char *own_version =
        text_format(CLIENT_LIBRARIES "/%s.so.%d", stem, machine->version / 100);
    machine_add_matches(&libraries, machine->tree, any_version);
    machine_add_matches(&libraries, machine->tree, own_version);
    if (libraries.count == 0)
        return fail(failure, "the virtual GPU's libraries are missing from %s", machine->tree);
    if (!folder_make(folder, failure))
        return false;
    FOR_EACH (library, libraries) {
        const char *name = path_name(*library);
        OWNED char *bare = text_format("%.*s", (int)(strrchr(name, '.') - name), name);
        if (!make_link(*library, folder, name, failure) ||
            !make_link(*library, folder, bare, failure))
            return false;
    }
    return true;
}

// In a wheel our libraries need bundled ones, which they seek in the folder above their own. For a
// link, that is the folder above the link's.
static bool link_bundled_libraries(const Machine *machine, const char *folder, Failure *failure) {
    OWNED_STRINGS bundled = {0};
    machine_add_matches(&bundled, machine->tree, "lib/lib*-*.so*");
    FOR_EACH (library, bundled)
        if (!make_link(*library, folder, path_name(*library), failure))
            return false;
    return true;
}

static bool link_headers(const Machine *machine, const char *folder, Failure *failure) {
    OWNED char *headers = path_join(machine->toolkit, "include");
    return make_link(headers, folder, EXEC_HEADERS, failure);
}

// The nvcc that wb uses may not be on PATH, or may come after one that does not work.
static void offer_nvcc(const Machine *machine) {
    char found[PATH_MAX];
    OWNED char *folder = path_folder(machine->nvcc);
    if (!machine_find_program("nvcc", found) || strcmp(found, machine->nvcc) != 0)
        prepend("PATH", folder);
}

bool exec_prepare(const Machine *machine, const char *folder, Failure *failure) {
    OWNED char *hook = path_join(machine->tree, "libexec/wb/exec-hook.so");
    OWNED char *adapter = path_join(machine->tree, "libexec/wb/exec-adapter");
    OWNED char *libraries = path_join(folder, EXEC_LIBRARIES);
    OWNED char *runtime = path_join(folder, EXEC_RUNTIME);
    OWNED char *reports = path_join(folder, EXEC_REPORTS);
    if (!is_file(hook) || !is_file(adapter))
        return fail(failure, "%s is missing", is_file(hook) ? adapter : hook);
    if (strchr(hook, ':'))
        return fail(failure, "wb exec cannot work from %s, whose path has a colon", machine->tree);
    if (!folder_make(reports, failure) || !link_libraries(machine, "lib*", libraries, failure) ||
        !link_libraries(machine, "libcudart", runtime, failure) ||
        !link_bundled_libraries(machine, folder, failure) ||
        !link_headers(machine, folder, failure) ||
        !make_link(adapter, folder, EXEC_ADAPTER, failure))
        return false;

    setenv(EXEC_FOLDER_VARIABLE, folder, true);
    setenv("WB_VGPU_REPORTS", reports, true);
    prepend("LD_AUDIT", hook);
    // ccache must not mix objects from inside and outside, though their commands are the same.
    prepend("CCACHE_EXTRAFILES", adapter);
    offer_nvcc(machine);
    OWNED char *curand = machine_library(machine, CURAND_LIBRARY);
    if (curand)
        setenv("WB_VGPU_CURAND", curand, true);
    // Makefiles and CMake look for the toolkit by these.
    setenv("CUDA_HOME", machine->toolkit, false);
    setenv("CUDA_PATH", machine->toolkit, false);
    return true;
}
