#include "compile/intermediates.h"

#include "support/arena.h"
#include "support/files.h"

#include <string.h>

enum { LARGEST_INTERMEDIATE = 64 << 20 };

// As the preprocessor writes them: a pragma on a line of its own, and a marker on entering a file.
static const struct {
    const char *sign, *model;
} MODELS[] = {
    {"\n#pragma acc ", "OpenACC"},
    {"\n#pragma omp target", "OpenMP offloading"},
    {"/CL/cl.h\" 1", "OpenCL"},
    {"/mpi.h\" 1", "MPI"},
};

// The names before these endings depend on nvcc's version and on the architectures.
static char *find_file(const char *folder, const char *ending) {
    OWNED_STRINGS names = {0};
    folder_list(folder, &names, &(Failure){0});
    FOR_EACH (name, names)
        if (text_ends_with(*name, ending))
            return path_join(folder, *name);
    return NULL;
}

static char *read_if_any(const char *path) {
    return path ? file_read(path, LARGEST_INTERMEDIATE, NULL, &(Failure){0}) : NULL;
}

static bool has_kernel(const char *folder) {
    OWNED char *path = find_file(folder, ".ptx");
    OWNED char *ptx = read_if_any(path);
    return !ptx || strstr(ptx, ".entry ");
}

Intermediates intermediates_read(const char *folder, bool compiled) {
    OWNED char *preprocessed = find_file(folder, ".ii");
    OWNED char *host_code = find_file(folder, ".cudafe1.cpp");
    Intermediates facts = {.preprocessed = preprocessed, .parsed = host_code};
    OWNED char *text = compiled && has_kernel(folder) ? NULL : read_if_any(preprocessed);
    for (size_t i = 0; text && !facts.other_model && i < COUNT_OF(MODELS); i++)
        if (strstr(text, MODELS[i].sign))
            facts.other_model = MODELS[i].model;
    return facts;
}
