// The `wb` command: finds the subcommand and hands over to it.
#include "commands/commands.h"
#include "commands/options.h"
#include "exec/variables.h"
#include "sandbox/sandbox.h"
#include "support/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *group; // starts a section of the help
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} Command;

static const Command commands[] = {
    {"For students", "serve", "work on the course in your browser", command_serve},
    {NULL, "list", "show the assignments, in teaching order", command_list},
    {NULL, "new", "start an assignment: its skeleton and handout", command_new},
    {NULL, "test", "compile a solution, run it on each dataset and judge it", command_test},
    {NULL, "run", "run any CUDA program, and report the bugs found in it", command_run},
    {NULL, "build", "make an executable that reports bugs on its own", command_build},
    {NULL, "exec", "build and run any CUDA project, its own way, on the virtual GPU", command_exec},
    {NULL, "bench", "time a solution on a real GPU, or estimate its time", command_bench},
    {NULL, "doctor", "say what is installed and what is missing", command_doctor},
    {"For instructors", "grade", "grade a class, and write the gradebook", command_grade},
    {NULL, "gradescope", "write an assignment's Gradescope autograder", command_gradescope},
    {NULL, "datasets", "write an assignment's datasets into a folder", command_datasets},
    {NULL, "verify", "check an assignment of your own", command_verify},
    {NULL, "copy", "copy one of wb's assignments, to change it", command_copy},
    {NULL, "pack", "write the students' copy of an assignment", command_pack},
};

static void print_help(FILE *out) {
    fputs("Usage: wb COMMAND [ARGUMENTS]\n\nLearn, teach and grade CUDA, with or without a GPU.\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].group)
            fprintf(out, "\n%s:\n", commands[i].group);
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    }
    fputs("\n`wb COMMAND --help` says more. To begin: wb serve, or wb new vector-add\n", out);
}

static int run_command(int argc, char **argv) {
    OWNED_STRINGS names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        strings_add(&names, "%s", commands[i].name);
    }
    OWNED char *suggestion = spelling_suggestion(argv[0], &names);
    fprintf(stderr, "wb: there is no command '%s'.%s `wb --help` lists them.\n", argv[0],
            suggestion);
    return EXIT_TROUBLE;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (help && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (help)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("wb " WB_VERSION);
    else
        return run_command(argc - 1, argv + 1);
    return 0;
}

int main(int argc, char **argv) {
    setlinebuf(stdout);             // so that a log file or a pipe shows each verdict as it comes
    unsetenv(EXEC_FOLDER_VARIABLE); // within `wb exec`, wb's own builds need no adapting
    sandbox_run_count_file();       // before any worker is forked, so that all share it
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("wb: cannot write to standard output\n", stderr);
        return EXIT_TROUBLE;
    }
    return status;
}
