#include "verify/hand_in.h"

#include "assignment/project.h"
#include "class/intake/work.h"
#include "support/files.h"
#include "support/janitor.h"
#include "verify/edit.h"

#include <string.h>

enum { LARGEST_FILE = 8 << 20 };

// Between the files of a solution while they are edited as one text.
static const char FILE_SEPARATOR[] = "\x1e";

// A root that lets no header in.
static const char NO_FOLDER[] = "";

// Exactly the files that `wb new` gives a student.
static bool take_skeleton(const Assignment *assignment, Arena *arena, Submission *submission,
                          Failure *note) {
    *submission = (Submission){.assignment = assignment, .root = NO_FOLDER};
    OWNED_STRINGS names = project_file_names(assignment);
    for (size_t i = 0; i < names.count; i++) {
        OWNED char *path = project_file_in(assignment->skeleton, names.items[i]);
        const char *role = assignment->submit.count ? assignment->submit.items[i] : NULL;
        if (!file_check_source(path, note))
            return false;
        if (!role || !upload_is_document(role))
            *LIST_ADD(arena, submission->files) =
                (SourceFile){.path = arena_copy(arena, path), .role = role};
    }
    return submission->files.count || fail(note, "\"submit\" names no source or header");
}

static bool take_solution(const Assignment *assignment, const char *path, Arena *arena,
                          Submission *submission, Failure *note) {
    if (is_folder(path))
        return work_from_paths(assignment, (Names){&path, 1}, arena, submission, note);
    *submission = (Submission){.assignment = assignment, .root = NO_FOLDER};
    SourceFile *file = LIST_ADD(arena, submission->files);
    file->path = path;
    FOR_EACH (name, assignment->submit) {
        if (upload_is_document(*name))
            continue;
        if (file->role)
            return fail(note,
                        "it must be a folder or a .edit file, as \"submit\" has several files");
        file->role = *name;
    }
    return file_check_source(path, note);
}

// Each change must fit one place in all the files together.
static bool apply_edits(const char *edit_file, Arena *arena, Submission *submission,
                        Failure *note) {
    OWNED_STRINGS texts = {0};
    LIST_OF(SourceFile *) files = {0};
    FOR_EACH (file, submission->files)
        *LIST_ADD(arena, files) = file;
    FOR_EACH (file, submission->spares)
        *LIST_ADD(arena, files) = file;
    FOR_EACH (file, files) {
        OWNED char *text = file_read((*file)->path, LARGEST_FILE, NULL, note);
        if (!text)
            return false;
        strings_add(&texts, "%s", text);
    }
    OWNED char *edits = file_read(edit_file, LARGEST_FILE, NULL, note);
    OWNED char *original = strings_join(&texts, FILE_SEPARATOR);
    OWNED char *changed = edits ? edit_apply(original, edits, note) : NULL;
    if (!changed)
        return false;
    char *rest = changed;
    FOR_EACH (file, files)
        (*file)->text = arena_copy(arena, strsep(&rest, FILE_SEPARATOR) ?: "");
    return true;
}

bool hand_in_compile(const TestPlan *plan, const char *file, const char *solution, Program *program,
                     Failure *note) {
    const Assignment *assignment = plan->assignment;
    OWNED_ARENA arena = {0};
    Submission submission;
    bool taken;
    if (assignment->skeleton && strcmp(file, assignment->skeleton) == 0)
        taken = take_skeleton(assignment, &arena, &submission, note);
    else if (!text_ends_with(file, ".edit"))
        taken = take_solution(assignment, file, &arena, &submission, note);
    else if (solution)
        taken = take_solution(assignment, solution, &arena, &submission, note) &&
                apply_edits(file, &arena, &submission, note);
    else
        taken = fail(note, "it changes the solution, and there is none");
    if (!taken)
        return false;
    *program = compile(plan->machine, &submission, plan->mode);
    return true;
}

Record *hand_in_test(const TestPlan *plan, const char *file, Failure *note) {
    OWNED_PROGRAM program = {0};
    return hand_in_compile(plan, file, NULL, &program, note) ? test_program(plan, &program) : NULL;
}

TestPlan hand_in_confine(const TestPlan *plan) {
    TestPlan confined = *plan;
    if (!sandbox_unavailable(SANDBOX_CONFINED) && janitor_admit_sandbox(&(Failure){0}))
        confined.mode = SANDBOX_CONFINED;
    return confined;
}
