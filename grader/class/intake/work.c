#include "class/intake/work.h"

#include "assignment/project.h"
#include "class/intake/choose.h"
#include "compile/language.h"
#include "compile/outline.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static SourceFile source_of(const Upload *upload, const char *role, Arena *arena) {
    return (SourceFile){.path = arena_copy(arena, upload->path),
                        .shown_name = arena_copy(arena, upload->name),
                        .role = role};
}

static size_t count_code_names(const Assignment *assignment) {
    size_t count = 0;
    FOR_EACH (name, assignment->submit)
        count += !upload_is_document(*name);
    return count;
}

// A file that the student has worked on comes first, and so names the program.
static const Upload *choose_submitted(const Stage *stage, const Assignment *assignment,
                                      const char *wanted, Arena *arena, SourceFiles *files,
                                      Failure *why_not) {
    const Upload *first = NULL;
    fail(why_not, "The assignment's \"submit\" names no source or header.");
    FOR_EACH (name, assignment->submit) {
        if (upload_is_document(*name))
            continue;
        const Upload *upload = choose_submitted_file(
            stage, assignment, *name, count_code_names(assignment) == 1, wanted, why_not);
        if (!upload)
            return NULL;
        SourceFile file = source_of(upload, *name, arena);
        *LIST_ADD(arena, *files) = file;
        if (!first || (is_skeleton(first, assignment) && !is_skeleton(upload, assignment))) {
            files->items[files->count - 1] = files->items[0];
            files->items[0] = file;
            first = upload;
        }
    }
    return first;
}

static bool is_among(const SourceFiles *files, const Upload *upload) {
    FOR_EACH (file, *files)
        if (files_are_equal(file->path, upload->path) ||
            (file->role && has_file_name(upload, file->role)))
            return true;
    return false;
}

// Another program, a provided file or a copy of a chosen one is no part of this program.
static void add_spares(const Stage *stage, const Assignment *assignment, Arena *arena,
                       Submission *submission) {
    enum { MOST_SPARES = 200 };
    FOR_EACH (upload, stage->files)
        if ((upload->kind == UPLOAD_CUDA || upload->kind == UPLOAD_SOURCE) &&
            submission->spares.count < MOST_SPARES && !project_provides(assignment, upload->name) &&
            !is_among(&submission->files, upload) && !is_among(&submission->spares, upload) &&
            !defines_main(upload->path) && !is_skeleton(upload, assignment))
            *LIST_ADD(arena, submission->spares) = source_of(upload, NULL, arena);
}

const Upload *work_from_stage(const Stage *stage, const Assignment *assignment, const char *wanted,
                              Arena *arena, Submission *submission, Failure *why_not) {
    *submission = (Submission){.assignment = assignment,
                               .root = stage->folder ? arena_copy(arena, stage->folder) : NULL};
    const Upload *first;
    if (assignment->submit.count) {
        first = choose_submitted(stage, assignment, wanted, arena, &submission->files, why_not);
    } else {
        first = choose_program(stage, assignment, wanted, why_not);
        if (first)
            *LIST_ADD(arena, submission->files) = source_of(first, NULL, arena);
    }
    if (first)
        add_spares(stage, assignment, arena, submission);
    return first;
}

static void show_within(SourceFiles *files, const char *folder, Arena *arena) {
    FOR_EACH (file, *files) {
        OWNED char *shown = path_join(folder, file->shown_name);
        file->shown_name = arena_copy(arena, shown);
    }
}

static bool work_from_folder(const Assignment *assignment, const char *folder, Arena *arena,
                             Submission *submission, Failure *failure) {
    OWNED_STAGE stage = {.folder = allocated(realpath(folder, NULL))};
    OWNED_UPLOADS files = uploads_select_folder(stage.folder);
    // The assignment itself may have been unpacked among the student's files.
    OWNED char *here = path_join(stage.folder, "");
    OWNED char *assignments = path_join(assignment->folder, "");
    bool holds_assignment = !text_starts_with(here, assignments);
    FOR_EACH (upload, files) {
        if (upload->problem)
            stage_leave_out(&stage, upload->name, upload->problem);
        else if (!holds_assignment || !text_starts_with(upload->path, assignments))
            uploads_add(&stage.files, upload, upload->name);
    }
    if (!work_from_stage(&stage, assignment, NULL, arena, submission, failure))
        return fail_within(failure, "%s", folder);
    if (strcmp(folder, ".") != 0) {
        submission->shown_root = folder;
        show_within(&submission->files, folder, arena);
        show_within(&submission->spares, folder, arena);
    }
    return true;
}

// The one with main() comes first, as it would from a folder.
static void take_all(Names paths, Arena *arena, SourceFiles *files) {
    size_t first = 0;
    for (size_t i = paths.count; i-- > 0;)
        if (language_of(paths.items[i]) != LANGUAGE_HEADER)
            first = i;
    for (size_t i = paths.count; i-- > 0;)
        if (paths.count > 1 && defines_main(paths.items[i]))
            first = i;
    *LIST_ADD(arena, *files) = (SourceFile){.path = paths.items[first]};
    for (size_t i = 0; i < paths.count; i++)
        if (i != first)
            *LIST_ADD(arena, *files) = (SourceFile){.path = paths.items[i]};
}

static void add_named_file(Stage *stage, const char *path, UploadKind kind) {
    OWNED char *here = getcwd(NULL, 0);
    OWNED char *absolute = path_join(here ?: "/", path);
    uploads_add(&stage->files, &(Upload){.path = absolute, .kind = kind}, path);
}

// Of several files to hand in, those that were not named are looked for around the first.
static void add_unnamed_files(Stage *stage, const Assignment *assignment, const char *first) {
    size_t folder_length = (size_t)(path_name(first) - first);
    FOR_EACH (name, assignment->submit)
        if (text_ends_with(first, *name) && strcmp(path_name(first), path_name(*name)) == 0)
            folder_length = strlen(first) - strlen(*name);
    FOR_EACH (name, assignment->submit) {
        bool was_named = false;
        FOR_EACH (upload, stage->files)
            was_named |= has_file_name(upload, *name);
        OWNED char *path = text_format("%.*s%s", (int)folder_length, first, *name);
        if (!was_named && is_file(path))
            add_named_file(stage, path, upload_kind(path));
    }
}

static bool work_from_named_files(const Assignment *assignment, Names paths, Arena *arena,
                                  Submission *submission, Failure *failure) {
    OWNED_STAGE stage = {0};
    // A lone file may have any name.
    FOR_EACH (path, paths)
        add_named_file(&stage, *path, paths.count == 1 ? UPLOAD_CUDA : upload_kind(*path));
    if (count_code_names(assignment) > 1)
        add_unnamed_files(&stage, assignment, paths.items[0]);
    return work_from_stage(&stage, assignment, NULL, arena, submission, failure);
}

// It is staged as `wb grade` would, so that a student can try the very file that they hand in.
static bool work_from_notebook(const Assignment *assignment, const char *path, Arena *arena,
                               Submission *submission, Failure *failure) {
    Upload notebook = {
        .name = (char *)path_name(path), .path = (char *)path, .kind = UPLOAD_NOTEBOOK};
    TEMPORARY char *folder = folder_make_temporary(failure);
    OWNED_STAGE stage = {0};
    if (!folder || !stage_make(&(Uploads){&notebook, 1}, assignment, folder, &stage, failure) ||
        !work_from_stage(&stage, assignment, NULL, arena, submission, failure))
        return false;
    // The stage is about to go, so the one cell is kept as text.
    SourceFile *cell = &submission->files.items[0];
    OWNED char *text = file_read(cell->path, SIZE_MAX - 1, NULL, failure);
    if (!text)
        return false;
    cell->path = path;
    cell->text = arena_copy(arena, text);
    *submission = (Submission){.assignment = assignment, .files = submission->files};
    return true;
}

bool work_from_paths(const Assignment *assignment, Names paths, Arena *arena,
                     Submission *submission, Failure *failure) {
    if (paths.count == 1 && is_folder(paths.items[0]))
        return work_from_folder(assignment, paths.items[0], arena, submission, failure);
    FOR_EACH (path, paths)
        if (!file_check_source(*path, failure))
            return false;
    if (paths.count == 1 && upload_kind(paths.items[0]) == UPLOAD_NOTEBOOK)
        return work_from_notebook(assignment, paths.items[0], arena, submission, failure);
    if (assignment->submit.count)
        return work_from_named_files(assignment, paths, arena, submission, failure);
    *submission = (Submission){.assignment = assignment};
    take_all(paths, arena, &submission->files);
    return true;
}
