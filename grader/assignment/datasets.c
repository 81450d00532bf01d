#include "assignment/datasets.h"

#include "sandbox/sandbox.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GENERATOR_SECONDS = 600 };

static bool run_generator(const char *generator, uint64_t seed, bool large, const char *folder,
                          Failure *failure) {
    if (is_file(generator) && access(generator, X_OK) != 0)
        return fail(failure, "the generator %s is not executable: chmod +x it", generator);
    OWNED char *line = text_format("%" PRIu64 "\n", seed);
    OWNED char *home = path_folder(generator);
    OWNED char *destination = allocated(realpath(folder, NULL));
    SandboxResult result = sandbox_run(&(SandboxJob){
        .argv = (const char *[]){generator, destination, large ? "large" : NULL, NULL},
        .folder = home,
        .input = line,
        .limits = {.seconds = GENERATOR_SECONDS, .output_bytes = 16 << 20},
    });
    bool worked = result.end == SANDBOX_EXITED && result.code == 0;
    size_t skipped = result.err.size > 1500 ? result.err.size - 1500 : 0;
    if (result.end == SANDBOX_FAILED)
        fail(failure, "%s%s", result.failure,
             is_file(generator) ? " (check its #! line, and that its line ends are LF)" : "");
    else if (!worked)
        fail(failure, "the generator %s %s\n%s", generator,
             result.end <= SANDBOX_SIGNALED ? "failed:" : "did not end", result.err.text + skipped);
    sandbox_result_free(&result);
    return worked;
}

static bool copy_into(const char *file, const char *folder, Failure *failure) {
    OWNED char *copy = path_join(folder, path_name(file));
    return file_copy(file, copy, failure);
}

static bool copy_dataset(const Dataset *dataset, const char *folder, Failure *failure) {
    OWNED char *copy = path_join(folder, dataset->name);
    OWNED char *details = path_join(copy, "case.json");
    if (access(copy, F_OK) == 0)
        return fail(failure,
                    "%s already holds a dataset %s, which is not overwritten. Name another folder.",
                    folder, dataset->name);
    bool copied = folder_make(copy, failure);
    for (size_t i = 0; copied && i < dataset->inputs.count; i++)
        copied = copy_into(dataset->inputs.items[i], copy, failure);
    return copied && (!dataset->expected || copy_into(dataset->expected, copy, failure)) &&
           (!dataset->details || json_write(details, dataset->details, failure));
}

bool datasets_generate(const Assignment *assignment, uint64_t seed, bool large, const char *folder,
                       Failure *failure) {
    OWNED char *generator = assignment_path(assignment, "generator");
    OWNED char *ready = assignment_path(assignment, "datasets");
    if (!folder_make(folder, failure))
        return false;
    if (generator)
        return run_generator(generator, seed, large, folder, failure);
    OWNED_DATASETS datasets = {0};
    bool copied = !ready || datasets_open(assignment, ready, &datasets, failure);
    for (size_t i = 0; copied && i < datasets.count; i++)
        copied = copy_dataset(&datasets.items[i], folder, failure);
    return copied;
}

// The first of the names that is a file in the folder, or NULL.
static char *find_file(const char *folder, const Strings *names, Failure *failure) {
    for (size_t i = 0; i < names->count; i++) {
        OWNED char *path = path_join(folder, names->items[i]);
        if (is_file(path))
            return text_copy(path);
    }
    OWNED char *wanted = strings_join(names, " or ");
    fail(failure, "the dataset %s has no %s", folder, wanted);
    return NULL;
}

static bool read_details(const char *folder, Dataset *dataset, Failure *failure) {
    OWNED char *path = path_join(folder, "case.json");
    if (!is_file(path))
        return true;
    dataset->details = json_read(path, failure);
    const cJSON *number;
    cJSON_ArrayForEach (number, json_get(dataset->details, "numbers"))
        if (!cJSON_IsNumber(number) || !number->string)
            return fail(failure, "%s: \"numbers\" must give each name a number", path);
    return dataset->details;
}

static Dataset *add_empty(Datasets *datasets, const char *name) {
    datasets->items =
        allocated(reallocarray(datasets->items, datasets->count + 1, sizeof *datasets->items));
    datasets->items[datasets->count] = (Dataset){.name = text_copy(name)};
    return &datasets->items[datasets->count++];
}

static bool add_dataset(const Assignment *assignment, const char *folder, Datasets *datasets,
                        Failure *failure) {
    Dataset *dataset = add_empty(datasets, path_name(folder));
    for (size_t i = 0; i < assignment->input_count; i++) {
        OWNED char *input = find_file(folder, &assignment->inputs[i], failure);
        if (!input)
            return false;
        strings_add(&dataset->inputs, "%s", input);
    }
    if (assignment->wants_answer &&
        !(dataset->expected = find_file(folder, &assignment->expected, failure)))
        return false;
    return read_details(folder, dataset, failure);
}

// With any one of the files, it is meant as a dataset, and a missing file is an error.
static bool holds_dataset(const Assignment *assignment, const char *folder) {
    for (size_t i = 0; i <= assignment->input_count; i++) {
        const Strings *names =
            i < assignment->input_count ? &assignment->inputs[i] : &assignment->expected;
        OWNED char *found = find_file(folder, names, &(Failure){0});
        if (found)
            return true;
    }
    return false;
}

bool datasets_open(const Assignment *assignment, const char *folder, Datasets *datasets,
                   Failure *failure) {
    *datasets = (Datasets){0};
    if (!assignment->input_count && !assignment->wants_answer)
        return add_empty(datasets, "0");
    OWNED_STRINGS names = {0};
    if (!folder_list(folder, &names, failure))
        return false;
    OWNED char *root = allocated(realpath(folder, NULL));
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = path_join(root, names.items[i]);
        bool numbered = !names.items[i][strspn(names.items[i], "0123456789")];
        if (is_folder(path) && (numbered || holds_dataset(assignment, path)) &&
            !add_dataset(assignment, path, datasets, failure))
            return false;
    }
    if (!datasets->count && holds_dataset(assignment, root))
        return add_dataset(assignment, root, datasets, failure);
    const Strings *first = assignment->input_count ? &assignment->inputs[0] : &assignment->expected;
    return datasets->count ||
           fail(failure, "%s holds no datasets of %s: looked for files such as 0/%s", folder,
                assignment->name, first->items[0]);
}

void datasets_free(Datasets *datasets) {
    for (size_t i = 0; i < datasets->count; i++) {
        free(datasets->items[i].name);
        cJSON_Delete(datasets->items[i].details);
        strings_free(&datasets->items[i].inputs);
        free(datasets->items[i].expected);
    }
    free(datasets->items);
    *datasets = (Datasets){0};
}
