#include "assignment/mark.h"
#include "assignment/pictures.h"
#include "assignment/project.h"
#include "class/answers/questions.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "editor/settings.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_taken(const char *path, const char *original) {
    return lstat(path, &(struct stat){0}) == 0 && !files_are_equal(path, original);
}

static bool refuse_to_overwrite(const char *path, Failure *failure) {
    return fail(failure,
                "%s exists and may be your work, so nothing was written. Name another folder to "
                "start afresh.",
                path);
}

// At the top, unless it must keep its own folder to reach a picture such as ../images/tile.png.
static char *place_handout(const Assignment *assignment, const Strings *pictures) {
    FOR_EACH (name, *pictures)
        if (text_matches(*name, "(^|/)\\.\\./"))
            return assignment_place_in_copy(assignment, assignment->handout);
    return text_copy(path_name(assignment->handout));
}

// The folder may be a repository with a README.md of its own.
static bool copy_handout(const Assignment *assignment, const char *folder, Failure *failure) {
    const char *handout = assignment->handout;
    if (!handout)
        return true;
    OWNED_STRINGS pictures = pictures_of_handout(assignment);
    OWNED char *place = place_handout(assignment, &pictures);
    OWNED char *usual = path_join(folder, place);
    OWNED char *beside = path_folder(usual);
    OWNED char *other = text_format("%s/%s-%s", beside, assignment->name, path_name(handout));
    const char *copy = is_taken(usual, handout) ? other : usual;
    if (!is_taken(copy, handout) &&
        (!folder_make(beside, failure) || !file_copy(handout, copy, failure)))
        return false;
    printf("Read:  %s\n", copy);
    return pictures_copy(assignment, &pictures, folder, place, failure);
}

// Nothing is written if any file of the student's is in the way.
static bool check_files_are_free(const Assignment *assignment, const Strings *names,
                                 const char *folder, Failure *failure) {
    FOR_EACH (name, *names) {
        OWNED char *original = project_file_in(assignment->skeleton, *name);
        OWNED char *copy = path_join(folder, *name);
        if (!is_file(original))
            return fail(failure, "the skeleton of %s lacks %s", assignment->name, original);
        if (is_taken(copy, original))
            return refuse_to_overwrite(copy, failure);
    }
    FOR_EACH (provided, assignment->provided) {
        OWNED char *copy = path_join(folder, provided->name);
        if (is_taken(copy, provided->path))
            return refuse_to_overwrite(copy, failure);
    }
    return true;
}

static bool copy_code(const Assignment *assignment, const Strings *names, const char *folder,
                      Failure *failure) {
    FOR_EACH (provided, assignment->provided) {
        OWNED char *copy = path_join(folder, provided->name);
        if (!is_file(copy) && !tree_copy(provided->path, copy, NULL, failure))
            return false;
        printf("Given: %s\n", copy);
    }
    FOR_EACH (name, *names) {
        OWNED char *original = project_file_in(assignment->skeleton, *name);
        OWNED char *copy = path_join(folder, *name);
        bool started = is_file(copy);
        if (!started && !tree_copy(original, copy, NULL, failure))
            return false;
        printf("Edit:  %s%s\n", copy, started ? " (it was there already, as the skeleton)" : "");
    }
    return true;
}

// A file that is there already is left as it is.
static bool make_answer_form(const Assignment *assignment, const Strings *names, const char *folder,
                             Failure *failure) {
    OWNED_ARENA arena = {0};
    Names questions = questions_read(assignment, &arena);
    if (!questions.count || strings_contain(names, ANSWERS_FILE))
        return true;
    OWNED char *path = path_join(folder, ANSWERS_FILE);
    OWNED char *form = questions_answer_form(assignment, &questions);
    if (lstat(path, &(struct stat){0}) != 0 && !file_write(path, form, strlen(form), failure))
        return false;
    printf("Edit:  %s\n", path);
    return true;
}

static bool set_up_editors(const Assignment *assignment, const char *folder, Failure *failure) {
    Machine machine;
    return machine_find(DEVICE_CPU, &machine, failure) &&
           editor_write_settings(folder, assignment, &machine, failure);
}

static bool start(const Assignment *assignment, const char *typed, const char *folder,
                  Failure *failure) {
    OWNED_STRINGS names = project_file_names(assignment);
    OWNED char *real_folder = realpath(folder, NULL);
    if (!assignment->skeleton)
        return fail(failure, "%s has no skeleton.%s to start from", assignment->folder,
                    TOOLCHAINS[assignment->toolchain].extension);
    // There, the student's copy of a provided file would be the instructor's own.
    if (assignment->submit.count && real_folder && strcmp(real_folder, assignment->folder) == 0)
        return fail(failure, "%s is the assignment itself: name another folder for your work",
                    folder);
    if (!project_check_skeleton(assignment, failure) ||
        !check_files_are_free(assignment, &names, folder, failure) ||
        !folder_make(folder, failure) || !copy_handout(assignment, folder, failure) ||
        !copy_code(assignment, &names, folder, failure) ||
        !make_answer_form(assignment, &names, folder, failure) ||
        !mark_write(folder, assignment, typed, failure))
        return false;
    // The handout and the skeleton are of use even where nvcc is not installed yet.
    if (!set_up_editors(assignment, folder, failure))
        fprintf(stderr, "wb: clangd and VS Code were not set up: %s\n", failure->message);
    OWNED char *source = path_join(folder, names.items[0]);
    OWNED char *assignment_word = text_shell_word(typed);
    OWNED char *work_word = text_shell_word(assignment->submit.count ? folder : source);
    printf("Test:  wb test %s %s\n       or, in that folder, just: wb test\n", assignment_word,
           work_word);
    return true;
}

int command_new(int argc, char **argv) {
    const char *operands[2] = {0}, *editors_only = NULL;
    options_parse(
        &(Usage){.synopsis = "new ASSIGNMENT [DIR]",
                 .about = "Copies the assignment's skeleton, provided files and handout into DIR, "
                          "by default a\nfolder of its name, with an answers.md for the handout's "
                          "questions. It never overwrites\nyour work."
                          "\n\nFor example: wb new vector-add",
                 .options = (const Option[]){{"--editors", NULL,
                                              "only write the settings of clangd and VS Code again",
                                              &editors_only},
                                             {0}},
                 .least = 1,
                 .most = 2,
                 .operands = operands},
        argc, argv);
    Failure failure;
    OWNED_ASSIGNMENT assignment;
    if (!assignment_load(operands[0], &assignment, &failure))
        return report_failure(&failure);
    const char *folder = operands[1] ?: assignment.name;
    bool done = editors_only ? set_up_editors(&assignment, folder, &failure)
                             : start(&assignment, operands[0], folder, &failure);
    return done ? 0 : report_failure(&failure);
}
