#include "assignment/assignment.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "support/files.h"

#include <stdio.h>
#include <sys/stat.h>

static bool is_taken(const char *path, const char *original) {
    return lstat(path, &(struct stat){0}) == 0 && !files_are_equal(path, original);
}

// The folder may be a repository with a README.md of its own.
static bool copy_handout(const Assignment *assignment, const char *folder, Failure *failure) {
    const char *handout = assignment->handout;
    if (!handout)
        return true;
    OWNED char *usual = path_join(folder, path_name(handout));
    OWNED char *other_name = text_format("%s-%s", assignment->name, path_name(handout));
    OWNED char *other = path_join(folder, other_name);
    const char *copy = is_taken(usual, handout) ? other : usual;
    if (!is_taken(copy, handout) && !file_copy(handout, copy, failure))
        return false;
    printf("Read:  %s\n", copy);
    return true;
}

static bool start(const Assignment *assignment, const char *typed, const char *folder,
                  Failure *failure) {
    const char *skeleton = assignment->skeleton;
    const char *solution = assignment->solution;
    OWNED char *name = text_format("%s.cu", assignment->name);
    OWNED char *source = path_join(folder, name);
    if (!skeleton)
        return fail(failure, "%s has no skeleton.cu to start from", assignment->folder);
    if (solution && assignment->wants_answer && files_are_equal(skeleton, solution))
        return fail(failure, "the skeleton of %s is its solution, which is never handed out",
                    assignment->name);
    if (is_taken(source, skeleton))
        return fail(failure,
                    "%s exists and may be your work, so nothing was written. Name another folder "
                    "to start afresh.",
                    source);
    bool started = is_file(source);
    if (started)
        printf("%s is there already, still as the skeleton.\n", source);
    if (!folder_make(folder, failure) || (!started && !file_copy(skeleton, source, failure)) ||
        !copy_handout(assignment, folder, failure))
        return false;
    OWNED char *assignment_word = text_shell_word(typed);
    OWNED char *source_word = text_shell_word(source);
    printf("Edit:  %s\nTest:  wb test %s %s\n", source, assignment_word, source_word);
    return true;
}

int command_new(int argc, char **argv) {
    const char *operands[2] = {0};
    options_parse(&(Usage){.synopsis = "new ASSIGNMENT [DIR]",
                           .about = "Copies the assignment's skeleton and handout into DIR, by "
                                    "default a folder of its name.\nIt never overwrites your work."
                                    "\n\nFor example: wb new vector-add",
                           .least = 1,
                           .most = 2,
                           .operands = operands},
                  argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment;
    bool started = assignment_load(operands[0], &assignment, &failure) &&
                   start(&assignment, operands[0], operands[1] ?: assignment.name, &failure);
    return started ? 0 : report_failure(&failure);
}
