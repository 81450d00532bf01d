#include "assignment/built_in.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"

#include <stdlib.h>
#include <string.h>

// A course's own come first, together.
static int in_teaching_order(const void *a, const void *b) {
    const Assignment *first = a, *second = b;
    bool is_ours = assignment_is_built_in(first);
    if (is_ours != assignment_is_built_in(second))
        return is_ours ? 1 : -1;
    if (first->order != second->order)
        return first->order > second->order ? 1 : -1;
    return strverscmp(first->name, second->name);
}

static void print_table(const Assignment *assignments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        OWNED_STRINGS aliases = {0};
        FOR_EACH (alias, assignments[i].aliases)
            strings_add(&aliases, "%s", *alias);
        OWNED char *also = strings_join(&aliases, ", ");
        console_print(stdout, STYLE_BOLD, "%-23s ", assignments[i].name);
        console_print(stdout, STYLE_DIM, "%-5s", also);
        printf(" %s\n", assignments[i].title);
    }
}

int command_list(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "list",
                 .about = "Shows the assignments in teaching order: name, other names and title.\n"
                          "Those in the folders that WB_PATH names come first."},
        argc, argv);
    Failure failure;
    OWNED_STRINGS folders = {0};
    if (!assignment_list(&folders, &failure))
        return report_failure(&failure);
    OWNED Assignment *assignments = allocated(calloc(folders.count + 1, sizeof *assignments));
    size_t count = 0;
    int status = 0;
    // One that is broken does not hide the others.
    FOR_EACH (folder, folders) {
        if (assignment_load(*folder, &assignments[count], &failure)) {
            count++;
        } else {
            status = report_failure(&failure);
            assignment_free(&assignments[count]);
        }
    }
    qsort(assignments, count, sizeof *assignments, in_teaching_order);
    print_table(assignments, count);
    for (size_t i = 0; i < count; i++)
        assignment_free(&assignments[i]);
    return status;
}
