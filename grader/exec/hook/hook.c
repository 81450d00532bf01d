// The dynamic loader puts this into every process within `wb exec` (LD_AUDIT, see rtld-audit(7)).
// A project may name its tools and libraries by their full paths, so search paths would not do.
// Unlike LD_PRELOAD, it adds no symbol to the program, and AddressSanitizer does not mind it.
//
//   nvcc, the linker, gcc's compiler   start again through the adapter, which edits their arguments
//   any program                        gets our library whenever it asks for one of NVIDIA's
#include "exec/variables.h"

#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// By the name that each is called under. A `*` is for a target, as in x86_64-linux-gnu-ld.
static const struct {
    const char *pattern, *role;
} TOOLS[] = {
    {"nvcc", "nvcc"},
    {"cc1?(plus)", "compiler"},
    {"?(*-linux*-)ld?(.bfd|.gold|.lld|.mold)", "linker"},
};

// A copy, since a program may overwrite its environment. Empty outside `wb exec`.
static char folder[PATH_MAX / 2];

static const char *role_of(const char *program) {
    for (size_t i = 0; i < sizeof TOOLS / sizeof *TOOLS; i++)
        if (fnmatch(TOOLS[i].pattern, basename(program), FNM_EXTMATCH) == 0)
            return TOOLS[i].role;
    return NULL;
}

static void start_adapter(const char *role, int argc, char **argv, char **environment) {
    char adapter[PATH_MAX];
    snprintf(adapter, sizeof adapter, "%s/" EXEC_ADAPTER, folder);
    const char **words = calloc(argc + 4, sizeof *words);
    if (!words)
        return;
    words[0] = adapter;
    words[1] = role;
    words[2] = (const char *)getauxval(AT_EXECFN);
    memcpy(words + 3, argv, argc * sizeof *argv);
    execve(adapter, (char **)words, environment);
    // This process has outlived `wb exec`, and runs as it would outside.
    free(words);
}

// glibc gives a constructor the arguments of main.
__attribute__((constructor)) static void start(int argc, char **argv, char **environment) {
    snprintf(folder, sizeof folder, "%s", getenv(EXEC_FOLDER_VARIABLE) ?: "");
    const char *role = *folder && argc > 0 ? role_of(argv[0]) : NULL;
    if (role && strtol(getenv(EXEC_ADAPTED_VARIABLE) ?: "", NULL, 10) != getpid())
        start_adapter(role, argc, argv, environment);
}

// Answering 0 unloads the hook.
unsigned la_version(unsigned version) {
    return *folder ? (version < LAV_CURRENT ? version : LAV_CURRENT) : 0;
}

// The loader holds its lock, and copies the answer.
// NOLINTNEXTLINE(readability-non-const-parameter,readability-inconsistent-declaration-parameter-name)
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char ours[PATH_MAX];
    if (flag != LA_SER_ORIG || strncmp(basename(name), "lib", 3) != 0)
        return (char *)name;
    // Our libnvrtc asks for NVIDIA's by its path. The cookie starts as the asking object.
    const char *asker = ((const struct link_map *)*cookie)->l_name;
    if (strchr(name, '/') && strncmp(asker, folder, strlen(folder)) == 0)
        return (char *)name;
    snprintf(ours, sizeof ours, "%s/" EXEC_LIBRARIES "/%s", folder, basename(name));
    return access(ours, F_OK) == 0 ? ours : (char *)name;
}
