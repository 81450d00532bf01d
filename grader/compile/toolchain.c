#include "compile/toolchain.h"

#include "sandbox/sandbox.h"
#include "support/arena.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// What nvcc and g++ look for on PATH.
static const char *const HOST_TOOLS[] = {"gcc", "g++", "as", "ld"};
static const char *const HEADER_PATHS[] = {"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};
static const char *const LIBRARY_PATHS[] = {"LD_LIBRARY_PATH", "LIBRARY_PATH"};

// Never a whole prefix: wb may be installed in the same one, with its generators.
static const char PREFIX_PARTS[] =
    "{bin,include,lib,lib64,libexec/gcc,nvvm,targets,extras/CUPTI,*-linux-gnu}";

static bool others_may(const char *path, mode_t permission) {
    struct stat facts;
    OWNED char *parent = path_folder(path);
    return stat(path, &facts) == 0 && (facts.st_mode & permission) &&
           (strcmp(parent, path) == 0 || others_may(parent, S_IXOTH));
}

// A search path may name anything, and what the sandbox cannot reach must not stop it. Without
// Landlock, its user has only the permissions of others.
static bool is_reachable(const char *path) {
    return access(path, R_OK) == 0 &&
           (!sandbox_unavailable(SANDBOX_CONFINED) || others_may(path, S_IROTH));
}

static void add_folders(const char *variable, const char *required_part, Strings *folders) {
    OWNED char *list = text_copy(getenv(variable) ?: "");
    char *rest = list;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        OWNED char *real = folder[0] == '/' ? realpath(folder, NULL) : NULL;
        OWNED char *parts = real ? text_format("%s/", real) : NULL;
        if (real && strstr(parts, required_part) && is_reachable(real) &&
            !strings_contain(folders, folder))
            strings_add(folders, "%s", folder);
    }
}

// All of such a folder can be read, so a home or a course's folder on CPATH is left out.
void toolchain_header_folders(const char *variable, Strings *folders) {
    add_folders(variable, "/include/", folders);
}

void toolchain_library_folders(const char *variable, Strings *folders) {
    add_folders(variable, "/", folders);
}

// The host compiler, then the other tools that our own PATH gives.
static void find_host_tools(const Machine *machine, Strings *tools) {
    strings_add(tools, "%s", machine->host_compiler);
    for (size_t i = 0; i < COUNT_OF(HOST_TOOLS); i++) {
        char path[PATH_MAX];
        if (machine_find_program(HOST_TOOLS[i], path) && is_reachable(path))
            strings_add(tools, "%s", path);
    }
}

static void add_variable(Strings *environment, const char *name, const Strings *folders) {
    OWNED char *list = strings_join(folders, ":");
    if (folders->count)
        strings_add(environment, "%s=%s", name, list);
}

// In the order of our own PATH, so that each tool is the same one there.
static void add_program_path(const Machine *machine, Strings *environment) {
    OWNED_STRINGS tools = {0};
    OWNED_STRINGS all = {0};
    OWNED_STRINGS folders = {0};
    find_host_tools(machine, &tools);
    add_folders("PATH", "/", &all);
    FOR_EACH (folder, all)
        FOR_EACH (tool, tools) {
            OWNED char *path = path_join(*folder, path_name(*tool));
            if (strcmp(path, *tool) == 0 && !strings_contain(&folders, *folder))
                strings_add(&folders, "%s", *folder);
        }
    strings_add_all(&folders, (const char *[]){"/usr/bin", "/bin", NULL});
    add_variable(environment, "PATH", &folders);
}

void toolchain_environment(const Machine *machine, Strings *environment) {
    add_program_path(machine, environment);
    for (size_t i = 0; i < COUNT_OF(HEADER_PATHS); i++) {
        OWNED_STRINGS folders = {0};
        toolchain_header_folders(HEADER_PATHS[i], &folders);
        add_variable(environment, HEADER_PATHS[i], &folders);
    }
    for (size_t i = 0; i < COUNT_OF(LIBRARY_PATHS); i++) {
        OWNED_STRINGS folders = {0};
        toolchain_library_folders(LIBRARY_PATHS[i], &folders);
        add_variable(environment, LIBRARY_PATHS[i], &folders);
    }
    if (getenv("NVCC_CCBIN"))
        strings_add(environment, "NVCC_CCBIN=%s", machine->host_compiler);
}

static void add_prefix_of(const char *tool, Strings *prefixes) {
    OWNED char *bin = path_folder(tool);
    OWNED char *prefix = path_folder(bin);
    if (!strings_contain(prefixes, prefix))
        strings_add(prefixes, "%s", prefix);
}

// A tool may be a link into another prefix, as in a Spack view.
static void add_host_tools(const Machine *machine, Strings *paths) {
    OWNED_STRINGS tools = {0};
    OWNED_STRINGS prefixes = {0};
    find_host_tools(machine, &tools);
    FOR_EACH (tool, tools) {
        OWNED char *real = realpath(*tool, NULL);
        add_prefix_of(*tool, &prefixes);
        add_prefix_of(real ?: *tool, &prefixes);
    }
    FOR_EACH (prefix, prefixes)
        machine_add_matches(paths, *prefix, PREFIX_PARTS);
}

// Of a folder of libraries only the libraries, since it could be any folder.
static void add_search_paths(Strings *paths) {
    toolchain_header_folders("CPATH", paths);
    for (size_t i = 0; i < COUNT_OF(HEADER_PATHS); i++)
        toolchain_header_folders(HEADER_PATHS[i], paths);
    OWNED_STRINGS folders = {0};
    OWNED_STRINGS libraries = {0};
    for (size_t i = 0; i < COUNT_OF(LIBRARY_PATHS); i++)
        toolchain_library_folders(LIBRARY_PATHS[i], &folders);
    FOR_EACH (folder, folders)
        machine_add_matches(&libraries, *folder, "lib*.{so,so.*,a}");
    FOR_EACH (library, libraries)
        if (is_file(*library) && is_reachable(*library))
            strings_add(paths, "%s", *library);
}

void toolchain_readable(const Machine *machine, Strings *paths) {
    machine_add_matches(paths, machine->toolkit, PREFIX_PARTS);
    // Debian's package keeps it in /etc, and has a link here.
    machine_add_matches(paths, machine->toolkit, "bin/nvcc.profile");
    machine_add_matches(paths, machine->tree, "{include,lib}");
    add_host_tools(machine, paths);
    add_search_paths(paths);
}
