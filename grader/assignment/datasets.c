#include "assignment/datasets.h"

#include "sandbox/sandbox.h"
#include "support/files.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GENERATOR_SECONDS = 600, QUOTED_ERROR_BYTES = 1500 };

// `shrink_factor` is 0 for the ordinary datasets, and 1 for the whole of the large one.
static bool run_generator(const char *generator, uint64_t seed, int shrink_factor,
                          const char *folder, Failure *failure) {
    if (is_file(generator) && access(generator, X_OK) != 0)
        return fail(failure, "the generator %s is not executable: chmod +x it", generator);
    OWNED char *line = text_format("%" PRIu64 "\n", seed);
    OWNED char *shrink = text_format("WB_SHRINK=%d", shrink_factor ?: 1);
    OWNED char *home = path_folder(generator);
    OWNED char *destination = allocated(realpath(folder, NULL));
    SandboxResult result = sandbox_run(&(SandboxJob){
        .argv = (const char *[]){generator, destination, shrink_factor ? "large" : NULL, NULL},
        .environment = (const char *[]){shrink, NULL},
        .folder = home,
        .input = line,
        .limits = {.seconds = GENERATOR_SECONDS, .output_bytes = 16 << 20},
    });
    bool worked = result.end == SANDBOX_EXITED && result.code == 0;
    size_t skipped =
        result.err.size > QUOTED_ERROR_BYTES ? result.err.size - QUOTED_ERROR_BYTES : 0;
    bool ended = result.end == SANDBOX_EXITED || result.end == SANDBOX_SIGNALED;
    if (result.end == SANDBOX_FAILED)
        fail(failure, "%s%s", result.failure,
             is_file(generator) ? " (check its #! line, and that its line ends are LF)" : "");
    else if (!worked)
        fail(failure, "the generator %s %s\n%s", generator, ended ? "failed:" : "did not end",
             result.err.text + skipped);
    sandbox_result_free(&result);
    return worked;
}

static bool copy_into(const char *file, const char *folder, Failure *failure) {
    OWNED char *copy = path_join(folder, path_name(file));
    return file_copy(file, copy, failure);
}

static bool copy_dataset(const Dataset *dataset, const char *folder, Failure *failure) {
    OWNED char *copy = path_join(folder, dataset->name);
    bool copied = folder_make(copy, failure);
    for (size_t i = 0; copied && i < dataset->inputs.count; i++)
        copied = copy_into(dataset->inputs.items[i], copy, failure);
    return copied && (!dataset->expected || copy_into(dataset->expected, copy, failure)) &&
           (!dataset->details || copy_into(dataset->details, copy, failure));
}

bool datasets_generate(const Assignment *assignment, uint64_t seed, bool large, const char *folder,
                       Failure *failure) {
    return datasets_generate_shrunk(assignment, seed, large ? 1 : 0, folder, failure);
}

bool datasets_generate_shrunk(const Assignment *assignment, uint64_t seed, int shrink_factor,
                              const char *folder, Failure *failure) {
    const char *generator = assignment->generator, *ready = assignment->datasets;
    if (!folder_make(folder, failure))
        return false;
    if (generator)
        return run_generator(generator, seed, shrink_factor, folder, failure);
    OWNED_DATASETS datasets = {0};
    bool copied = !ready || datasets_open(assignment, ready, &datasets, failure);
    for (size_t i = 0; copied && i < datasets.count; i++)
        copied = copy_dataset(&datasets.items[i], folder, failure);
    return copied;
}

// The first of the names that is a file in the folder, or NULL.
static char *find_file(const char *folder, const Names *names) {
    FOR_EACH (name, *names) {
        OWNED char *path = path_join(folder, *name);
        if (is_file(path))
            return text_copy(path);
    }
    return NULL;
}

static const char *require_file(const char *folder, const Names *names, Arena *arena,
                                Failure *failure) {
    OWNED char *path = find_file(folder, names);
    if (path)
        return arena_copy(arena, path);
    OWNED_STRINGS choices = {0};
    FOR_EACH (name, *names)
        strings_add(&choices, "%s", *name);
    OWNED char *wanted = strings_join(&choices, " or ");
    fail(failure, "the dataset %s has no %s", folder, wanted);
    return NULL;
}

static bool read_details(const char *folder, Dataset *dataset, Arena *arena, Failure *failure) {
    OWNED char *path = path_join(folder, "case.json");
    if (!is_file(path))
        return true;
    OWNED_JSON *json = json_read(path, failure);
    if (!json)
        return false;
    dataset->details = arena_copy(arena, path);
    dataset->label = arena_copy(arena, json_text(json, "label"));
    const cJSON *number;
    cJSON_ArrayForEach (number, json_get(json, "numbers")) {
        if (!cJSON_IsNumber(number) || !number->string)
            return fail(failure, "%s: \"numbers\" must give each name a number", path);
        *LIST_ADD(arena, dataset->numbers) =
            (CaseNumber){arena_copy(arena, number->string), number->valuedouble};
    }
    return true;
}

static Dataset *add_empty(Datasets *datasets, const char *name) {
    Dataset *dataset = LIST_ADD(&datasets->arena, *datasets);
    dataset->name = arena_copy(&datasets->arena, name);
    dataset->label = "";
    return dataset;
}

static bool add_dataset(const Assignment *assignment, const char *folder, Datasets *datasets,
                        Failure *failure) {
    Arena *arena = &datasets->arena;
    Dataset *dataset = add_empty(datasets, path_name(folder));
    FOR_EACH (names, assignment->inputs) {
        const char *input = require_file(folder, names, arena, failure);
        if (!input)
            return false;
        *LIST_ADD(arena, dataset->inputs) = input;
        struct stat facts;
        dataset->input_bytes += stat(input, &facts) == 0 ? (uint64_t)facts.st_size : 0;
    }
    if (assignment->wants_answer) {
        dataset->expected = require_file(folder, &assignment->expected, arena, failure);
        if (!dataset->expected)
            return false;
    }
    return read_details(folder, dataset, arena, failure);
}

// With any one of the files, it is meant as a dataset, and a missing file is an error.
static bool holds_dataset(const Assignment *assignment, const char *folder) {
    FOR_EACH (names, assignment->inputs) {
        OWNED char *input = find_file(folder, names);
        if (input)
            return true;
    }
    OWNED char *expected = find_file(folder, &assignment->expected);
    return expected != NULL;
}

static bool find_datasets(const Assignment *assignment, const char *folder, Datasets *datasets,
                          Failure *failure) {
    *datasets = (Datasets){0};
    bool has_inputs = assignment->inputs.count > 0;
    if (!has_inputs && !assignment->wants_answer) {
        add_empty(datasets, "0");
        return true;
    }
    OWNED_STRINGS names = {0};
    if (!folder_list(folder, &names, failure))
        return false;
    OWNED char *root = allocated(realpath(folder, NULL));
    FOR_EACH (name, names) {
        OWNED char *path = path_join(root, *name);
        bool numbered = strspn(*name, "0123456789") == strlen(*name);
        bool is_dataset = is_folder(path) && (numbered || holds_dataset(assignment, path));
        if (is_dataset && !add_dataset(assignment, path, datasets, failure))
            return false;
    }
    if (datasets->count > 0)
        return true;
    if (holds_dataset(assignment, root))
        return add_dataset(assignment, root, datasets, failure);
    const Names *first = has_inputs ? &assignment->inputs.items[0] : &assignment->expected;
    return fail(failure, "%s holds no datasets of %s: looked for files such as 0/%s", folder,
                assignment->name, first->items[0]);
}

bool datasets_open(const Assignment *assignment, const char *folder, Datasets *datasets,
                   Failure *failure) {
    if (!find_datasets(assignment, folder, datasets, failure))
        return false;
    FOR_EACH (dataset, *datasets)
        if (!datasets->largest || dataset->input_bytes >= datasets->largest->input_bytes)
            datasets->largest = dataset;
    return true;
}

bool datasets_open_own(const Assignment *assignment, uint64_t seed, const char *scratch,
                       Datasets *datasets, Failure *failure) {
    if (assignment->datasets)
        return datasets_open(assignment, assignment->datasets, datasets, failure);
    return datasets_generate(assignment, seed, false, scratch, failure) &&
           datasets_open(assignment, scratch, datasets, failure);
}

void datasets_free(Datasets *datasets) {
    arena_free(&datasets->arena);
    *datasets = (Datasets){0};
}
