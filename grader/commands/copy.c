// `wb copy`: an assignment of one's own, starting from one that exists.
#include "assignment/built_in.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "support/files.h"
#include "support/json.h"

#include <stdio.h>
#include <string.h>

// Without a name or aliases, the copy goes by its folder and takes nobody's place.
static bool describe_copy(const Assignment *original, const char *folder, Failure *failure) {
    OWNED char *path = path_join(folder, "assignment.json");
    OWNED_JSON *json = allocated(cJSON_Parse(original->description));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "name");
    cJSON_DeleteItemFromObjectCaseSensitive(json, "aliases");
    if (original->generator)
        json_set_text(json, "generator", BUILT_IN_GENERATOR "%s", original->name);
    return json_write(path, json, failure);
}

// The generator is a program for this machine, so the copy only names it. A build tree also has a
// solution, which an installed wb lacks.
static bool copy_files(const Assignment *original, const char *folder, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!folder_list(original->folder, &names, failure))
        return false;
    FOR_EACH (name, names) {
        OWNED char *from = path_join(original->folder, *name);
        OWNED char *to = path_join(folder, *name);
        bool is_generator = original->generator && strcmp(from, original->generator) == 0;
        if (!is_generator && !tree_copy(from, to, NULL, failure))
            return false;
    }
    OWNED char *solution = built_in_solution(original);
    if (!solution)
        return true;
    OWNED char *copy = is_folder(solution) ? path_join(folder, "solution")
                                           : text_format("%s/solution.%s", folder,
                                                         TOOLCHAINS[original->toolchain].extension);
    return tree_copy(solution, copy, NULL, failure);
}

static bool copy(const Assignment *original, const char *folder, Failure *failure) {
    OWNED_STRINGS names = {0};
    if (!assignment_is_built_in(original))
        return fail(failure, "%s is not one of wb's own assignments: copy its folder",
                    original->folder);
    if (!folder_make(folder, failure) || !folder_list(folder, &names, failure))
        return false;
    if (names.count)
        return fail(failure, "%s is not empty, so nothing was written. Name a new folder.", folder);
    return copy_files(original, folder, failure) && describe_copy(original, folder, failure);
}

int command_copy(int argc, char **argv) {
    const char *operands[2];
    options_parse(&(Usage){.synopsis = "copy ASSIGNMENT DIR",
                           .about = "Copies one of wb's assignments into a new folder, where you "
                                    "can change its handout,\nskeleton, rules and marks."
                                    "\n\nFor example: wb copy matmul-tiled course/lab3",
                           .least = 2,
                           .most = 2,
                           .operands = operands},
                  argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT original;
    if (!assignment_load(operands[0], &original, &failure) ||
        !copy(&original, operands[1], &failure))
        return report_failure(&failure);
    OWNED char *path = text_format("%s%s", strchr(operands[1], '/') ? "" : "./", operands[1]);
    OWNED char *word = text_shell_word(path);
    printf("Copied %s to %s. Change it there, and check it with: wb verify %s\n", original.name,
           operands[1], word);
    return 0;
}
