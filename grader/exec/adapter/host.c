// The host's compiler and linker, whether nvcc or the project itself calls them.
#include "compile/machine.h"
#include "exec/adapter/adapter.h"
#include "exec/variables.h"
#include "support/arena.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

// gcc gives its compiler each folder to search as a word of its own.
static bool names_toolkit_headers(char *const *words) {
    for (; *words; words++) {
        OWNED char *header = path_join(*words, "cuda_runtime_api.h");
        if (is_file(header))
            return true;
    }
    return false;
}

// -g1 is the line table alone, by which a finding names the host's call. A later -g still wins.
// The toolkit's headers come last, for a project that looks for them where they are not.
int adapt_compiler(const Tool *tool) {
    OWNED_STRINGS argv = {0};
    strings_add_all(&argv, (const char *[]){tool->argv[0], "-g1", NULL});
    strings_add_all(&argv, (const char *const *)tool->argv + 1);
    // By its own path, since this goes into dependency files and the link is temporary.
    OWNED char *link = path_join(tool->folder, EXEC_HEADERS);
    OWNED char *headers = realpath(link, NULL);
    // Naming a folder twice would move it to the end of the search.
    if (headers && !names_toolkit_headers(tool->argv))
        strings_add_all(&argv, (const char *[]){"-idirafter", headers, NULL});
    return tool_become(tool, &argv);
}

// The static libraries whose shared forms the virtual GPU replaces.
static const char *const STATIC_LIBRARIES[] = {"cudart", "cublas",   "cublasLt", "cufft",
                                               "curand", "cusolver", "cusparse", "nvrtc"};

// For -lcudart_static, -l:libcudart_static.a or DIR/libcudart_static.a, "cudart". Otherwise NULL.
static const char *static_library_in(const char *word) {
    for (size_t i = 0; strstr(word, "_static") && i < COUNT_OF(STATIC_LIBRARIES); i++) {
        OWNED char *option = text_format("-l%s_static", STATIC_LIBRARIES[i]);
        OWNED char *file = text_format("lib%s_static.a", STATIC_LIBRARIES[i]);
        const char *name = text_starts_with(word, "-l:") ? word + strlen("-l:") : path_name(word);
        if (strcmp(word, option) == 0 || strcmp(name, file) == 0)
            return STATIC_LIBRARIES[i];
    }
    return NULL;
}

// The shared library beside the static one, if there is one, is of the same release.
static void add_shared_form(Strings *argv, const char *word, const char *library) {
    OWNED_STRINGS beside = {0};
    OWNED char *folder = path_folder(word);
    OWNED char *pattern = text_format("lib%s.so*", library);
    if (word[0] != '-')
        machine_add_matches(&beside, folder, pattern);
    strings_add_all(argv, (const char *[]){"--push-state", "-Bdynamic", NULL});
    if (beside.count > 0)
        strings_add(argv, "%s", beside.items[0]);
    else
        strings_add(argv, "-l%s", library);
    strings_add(argv, "--pop-state");
}

// Returns whether any word was replaced. A response file stays one unless it has such a word.
static bool add_link_words(Strings *argv, char *const *words, int depth) {
    enum { DEEPEST_FILE = 8 };
    bool replaced = false;
    for (; words && *words; words++) {
        OWNED_STRINGS in_file = {0};
        OWNED_STRINGS edited = {0};
        const char *library = static_library_in(*words);
        if (library) {
            add_shared_form(argv, *words, library);
            replaced = true;
        } else if (**words == '@' && depth < DEEPEST_FILE && arguments_read(*words + 1, &in_file) &&
                   add_link_words(&edited, in_file.items, depth + 1)) {
            strings_add_all(argv, (const char *const *)edited.items);
            replaced = true;
        } else {
            strings_add(argv, "%s", *words);
        }
    }
    return replaced;
}

// Our math libraries call into our runtime, which NVIDIA's do not need.
static bool names_math_library(const Strings *argv) {
    FOR_EACH (word, *argv)
        if (strstr(*word, "cu") &&
            text_matches(*word, "(^-l|^-l:lib|(^|/)lib)(cublas|cufft|curand)(\\.so[.0-9]*)?$"))
            return true;
    return false;
}

// The result is an ordinary CUDA program that needs the shared runtime: no path of ours is in it.
// Our libraries come last in the search, for those that this toolkit or this machine lacks.
int adapt_linker(const Tool *tool) {
    OWNED_STRINGS given = {0};
    strings_add_all(&given, (const char *const *)tool->argv);
    if (strings_contain(&given, "-static"))
        return tool_become(tool, &given);
    OWNED_STRINGS argv = {0};
    add_link_words(&argv, given.items, 0);
    OWNED char *libraries = path_join(tool->folder, EXEC_LIBRARIES);
    strings_add_all(&argv, (const char *[]){"-L", libraries, NULL});
    // A library of the project's now needs the runtime, which its author never had to point to.
    OWNED char *runtime = path_join(tool->folder, EXEC_RUNTIME);
    strings_add_all(&argv, (const char *[]){"-rpath-link", runtime, NULL});
    // The runtime in this link may be NVIDIA's, which lacks what they call. Ours is there in a run.
    if (names_math_library(&argv))
        strings_add_all(&argv, (const char *[]){"--allow-shlib-undefined", "--push-state",
                                                "--no-as-needed", "-Bdynamic", "-lcudart",
                                                "--pop-state", NULL});
    return tool_become(tool, &argv);
}
