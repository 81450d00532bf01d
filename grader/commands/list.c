#include "assignment/assignment.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"

#include <stdlib.h>

static int in_teaching_order(const void *a, const void *b) {
    double first = ((const Assignment *)a)->order;
    double second = ((const Assignment *)b)->order;
    return (first > second) - (first < second);
}

static void print_table(const Assignment *assignments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        OWNED_STRINGS aliases = {0};
        FOR_EACH (alias, assignments[i].aliases)
            strings_add(&aliases, "%s", *alias);
        OWNED char *also = strings_join(&aliases, ", ");
        console_print(stdout, STYLE_BOLD, "%-24s", assignments[i].name);
        console_print(stdout, STYLE_DIM, "%-5s", also);
        printf(" %s\n", assignments[i].title);
    }
}

int command_list(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "list",
                 .about = "Shows the assignments in teaching order: name, other names and title."},
        argc, argv);
    Failure failure;
    OWNED_STRINGS folders = {0};
    bool loaded = assignment_list(&folders, &failure);
    OWNED Assignment *assignments = allocated(calloc(folders.count + 1, sizeof *assignments));
    for (size_t i = 0; loaded && i < folders.count; i++)
        loaded = assignment_load(folders.items[i], &assignments[i], &failure);
    qsort(assignments, folders.count, sizeof *assignments, in_teaching_order);
    if (loaded)
        print_table(assignments, folders.count);
    for (size_t i = 0; i < folders.count; i++)
        assignment_free(&assignments[i]);
    return loaded ? 0 : report_failure(&failure);
}
