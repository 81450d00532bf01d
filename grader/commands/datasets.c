#include "assignment/datasets.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>

static bool has_no_datasets(const char *folder, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (is_folder(folder) && !folder_list(folder, &names, failure))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (!names.items[i][strspn(names.items[i], "0123456789")])
            return fail(
                failure,
                "%s already holds a dataset %s, which is not overwritten. Name another folder.",
                folder, names.items[i]);
    return true;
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
        !has_no_datasets(folder, &failure) ||
        !datasets_generate(&assignment, option_seed(seed), large, folder, &failure) ||
        !datasets_open(&assignment, folder, &datasets, &failure))
        return report_failure(&failure);
    if (assignment.inputs.count || assignment.wants_answer)
        printf("Wrote %zu dataset%s of %s into %s\n", datasets.count, text_plural(datasets.count),
               assignment.name, folder);
    else
        printf("%s reads no files, so it has no datasets\n", assignment.name);
    return 0;
}
