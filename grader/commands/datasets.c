#include "assignment/datasets.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "support/files.h"
#include "support/janitor.h"

#include <stdio.h>
#include <sys/stat.h>

static bool refuse(const char *folder, const char *name, Failure *failure) {
    return fail(failure, "%s already holds %s, which is not overwritten. Name another folder.",
                folder, name);
}

// Any numbered folder would later pass for one of the new datasets.
static bool has_no_numbered_dataset(const char *folder, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!folder_list(folder, &names, failure))
        return false;
    FOR_EACH (name, names)
        if (text_matches(*name, "^[0-9]+$"))
            return refuse(folder, *name, failure);
    return true;
}

// Nothing is copied if anything is in the way.
static bool copy_without_overwriting(const char *draft, const char *folder, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!folder_list(draft, &names, failure))
        return false;
    FOR_EACH (name, names) {
        OWNED char *path = path_join(folder, *name);
        if (lstat(path, &(struct stat){0}) == 0)
            return refuse(folder, *name, failure);
    }
    return tree_copy(draft, folder, NULL, failure);
}

// A generator names its files as it likes, so it never gets the user's folder.
static bool write_datasets(const Assignment *assignment, uint64_t seed, bool large,
                           const char *folder, Datasets *datasets, Failure *failure) {
    if (!folder_make(folder, failure) || !has_no_numbered_dataset(folder, failure) ||
        !janitor_start(failure))
        return false;
    TEMPORARY char *draft = folder_make_temporary(failure);
    // They are copied even if they cannot be used, for the generator's author to look at.
    return draft && datasets_generate(assignment, seed, large, draft, failure) &&
           copy_without_overwriting(draft, folder, failure) &&
           datasets_open(assignment, draft, datasets, failure);
}

int command_datasets(int argc, char **argv) {
    const char *operands[2], *seed = NULL, *large = NULL;
    options_parse(
        &(Usage){
            .synopsis = "datasets ASSIGNMENT DIR",
            .about =
                "Writes the assignment's inputs and expected answers into DIR/0, DIR/1 and so on.",
            .options = (const Option[]){SEED_OPTION(&seed),
                                        {"--large", NULL, "the large datasets that `wb bench` uses",
                                         &large},
                                        {0}},
            .least = 2,
            .most = 2,
            .operands = operands},
        argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment;
    OWNED_DATASETS datasets = {0};
    const char *folder = operands[1];
    if (!assignment_load(operands[0], &assignment, &failure) ||
        !write_datasets(&assignment, option_seed(seed), large, folder, &datasets, &failure))
        return report_failure(&failure);
    if (assignment.inputs.count || assignment.wants_answer)
        printf("Wrote %zu dataset%s of %s into %s\n", datasets.count, text_plural(datasets.count),
               assignment.name, folder);
    else
        printf("%s reads no files, so it has no datasets\n", assignment.name);
    return 0;
}
