#include "assignment/catalogue.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"

#include <string.h>
#include <unistd.h>

// On a terminal each part has a heading. For a script, every line is an assignment.
static void print_row(const Assignment *assignment, const Assignment *previous) {
    const bool has_headings = isatty(STDOUT_FILENO);
    if (has_headings && strcmp(assignment->part, previous ? previous->part : "") != 0)
        console_print(stdout, STYLE_CYAN, "%s%s\n", previous ? "\n" : "", assignment->part);
    OWNED_STRINGS aliases = {0};
    FOR_EACH (alias, assignment->aliases)
        strings_add(&aliases, "%s", *alias);
    OWNED char *also = strings_join(&aliases, ", ");
    console_print(stdout, STYLE_BOLD, "%-23s ", assignment->name);
    console_print(stdout, STYLE_DIM, "%-5s", also);
    if (has_headings || !*assignment->part)
        printf(" %s\n", assignment->title);
    else
        printf(" %-64s [%s]\n", assignment->title, assignment->part);
}

int command_list(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "list",
                 .about =
                     "Shows the assignments in teaching order: name, other names, title and part.\n"
                     "Those in the folders that WB_PATH names come first."},
        argc, argv);
    Failure failure;
    OWNED_CATALOGUE catalogue;
    if (!catalogue_load(&catalogue, &failure))
        return report_failure(&failure);
    FOR_EACH (problem, catalogue.problems)
        fprintf(stderr, "wb: %s\n", *problem);
    FOR_EACH (assignment, catalogue)
        print_row(assignment, assignment == catalogue.items ? NULL : assignment - 1);
    return catalogue.problems.count > 0 ? EXIT_TROUBLE : 0;
}
