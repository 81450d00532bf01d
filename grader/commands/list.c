#include "assignment/catalogue.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "present/console.h"

static void print_row(const Assignment *assignment) {
    OWNED_STRINGS aliases = {0};
    FOR_EACH (alias, assignment->aliases)
        strings_add(&aliases, "%s", *alias);
    OWNED char *also = strings_join(&aliases, ", ");
    console_print(stdout, STYLE_BOLD, "%-23s ", assignment->name);
    console_print(stdout, STYLE_DIM, "%-5s", also);
    printf(" %s\n", assignment->title);
}

int command_list(int argc, char **argv) {
    options_parse(
        &(Usage){.synopsis = "list",
                 .about = "Shows the assignments in teaching order: name, other names and title.\n"
                          "Those in the folders that WB_PATH names come first."},
        argc, argv);
    Failure failure;
    OWNED_CATALOGUE catalogue;
    if (!catalogue_load(&catalogue, &failure))
        return report_failure(&failure);
    FOR_EACH (problem, catalogue.problems)
        fprintf(stderr, "wb: %s\n", *problem);
    FOR_EACH (assignment, catalogue)
        print_row(assignment);
    return catalogue.problems.count > 0 ? EXIT_TROUBLE : 0;
}
