#include "class/similar/gather.h"

#include "assignment/built_in.h"
#include "assignment/project.h"
#include "class/intake/work.h"
#include "compile/language.h"
#include "compile/outline.h"

#include <string.h>

enum { MOST_FILES = 32 };

static bool has_file(const ComparedProgram *program, const char *path) {
    FOR_EACH (file, program->files)
        if (strcmp(file->path, path) == 0)
            return true;
    return false;
}

static bool is_everyones(const Marking *marking, const Upload *upload) {
    const char *name = path_name(upload->name);
    FOR_EACH (common, marking->intake->common)
        if (!common->problem && files_are_equal(common->path, upload->path))
            return true;
    return strcmp(name, "wb.h") == 0 || strcmp(name, "gputk.h") == 0 ||
           project_provides(marking->examiner->assignment, name);
}

// The files that are added are searched in turn.
static void add_included_files(const Marking *marking, const Stage *stage, Arena *arena,
                               ComparedProgram *program) {
    for (size_t i = 0; stage->files.count > 1 && i < program->files.count; i++) {
        OWNED char *outline = outline_read(program->files.items[i].path);
        FOR_EACH (upload, stage->files) {
            OWNED char *alone = text_format("\"%s\"", path_name(upload->name));
            OWNED char *in_folder = text_format("/%s\"", path_name(upload->name));
            if (program->files.count < MOST_FILES && language_is_code(upload->name) &&
                (strstr(outline, alone) || strstr(outline, in_folder)) &&
                !has_file(program, upload->path) && !is_everyones(marking, upload))
                compared_add_file(program, upload->name, upload->path, arena);
        }
    }
}

bool gather_student(const Marking *marking, const Student *student, const char *folder,
                    Arena *arena, ComparedProgram *program, Failure *failure) {
    const Examiner *examiner = marking->examiner;
    OWNED_UPLOADS files = intake_files(marking->intake, student);
    OWNED_STAGE stage = {0};
    OWNED_ARENA scratch = {0};
    Submission submission;
    if (!stage_make(&files, examiner->assignment, folder, &stage, failure))
        return false;
    const Upload *chosen =
        work_from_stage(&stage, examiner->assignment, marking_wanted_file(marking, student),
                        &scratch, &submission, &(Failure){0});
    if (!chosen)
        return true;
    FOR_EACH (file, submission.files)
        compared_add_file(program, file->shown_name, file->path, &scratch);
    OWNED char *home = path_folder(chosen->path);
    FOR_EACH (spare, submission.spares) {
        OWNED char *spares_home = path_folder(spare->path);
        if (program->files.count < MOST_FILES && strcmp(spares_home, home) == 0)
            compared_add_file(program, spare->shown_name, spare->path, &scratch);
    }
    add_included_files(marking, &stage, &scratch, program);
    *program = compared_copy(program, arena); // a whole class is in memory at once
    return true;
}

// Of the skeleton or the solution.
static ComparedProgram gather_part(const Assignment *assignment, const char *part, Arena *arena) {
    ComparedProgram program = {0};
    OWNED_STRINGS names = project_file_names(assignment);
    FOR_EACH (name, names) {
        OWNED char *path = part ? project_file_in(part, *name) : NULL;
        if (path && !upload_is_document(*name))
            compared_add_file(&program, *name, path, arena);
    }
    return program;
}

ComparedProgram gather_given(const Marking *marking, Arena *arena) {
    const Assignment *assignment = marking->examiner->assignment;
    ComparedProgram given = gather_part(assignment, assignment->skeleton, arena);
    FOR_EACH (provided, assignment->provided)
        if (language_is_code(provided->name))
            compared_add_file(&given, provided->name, provided->path, arena);
    FOR_EACH (common, marking->intake->common)
        if (!common->problem)
            compared_add_file(&given, common->name, common->path, arena);
    return given;
}

ComparedProgram gather_reference(const Assignment *assignment, Arena *arena) {
    OWNED char *built_in = built_in_solution(assignment);
    return gather_part(assignment, assignment->solution ?: built_in, arena);
}
