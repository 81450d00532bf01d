#include "class/run/doubt.h"

#include "assignment/project.h"
#include "class/intake/choose.h"
#include "compile/language.h"
#include "compile/outline.h"

#include <string.h>

static bool was_compiled(const Attempt *attempt, const Upload *upload) {
    FOR_EACH (source, attempt->program->sources)
        if (strcmp(path_name(source->file), path_name(upload->name)) == 0)
            return upload == attempt->chosen || !defines_main(upload->path);
    return false;
}

// By its name, since a Canvas upload under its numbered name is of no kind.
static bool is_unused_source(const Attempt *attempt, const Upload *upload) {
    if (!language_is_source(language_of(upload->name)) ||
        project_provides(attempt->assignment, upload->name) ||
        is_skeleton(upload, attempt->assignment))
        return false;
    FOR_EACH (other, attempt->stage->files)
        if (was_compiled(attempt, other) && files_are_equal(other->path, upload->path))
            return false;
    return true;
}

// One in quotes was on the student's own machine, where the program may well pass.
static bool is_own_header(const Program *program, const char *header) {
    OWNED char *quoted = text_format("%s\"", path_name(header));
    FOR_EACH (source, program->sources)
        if (strstr(source->text, quoted))
            return true;
    return false;
}

static char *doubt_about_compile(const Attempt *attempt) {
    const Program *program = attempt->program;
    const char *file = attempt->chosen->name;
    OWNED char *left_out = strings_join(&attempt->stage->left_out, "; ");
    for (size_t i = 0; i < program->missing_headers.count; i++) {
        const char *header = program->missing_headers.items[i];
        if (*left_out || is_own_header(program, header))
            return text_format(
                "%s includes %s, which is not among the files that wb could use%s%s.", file, header,
                *left_out ? ": " : "", left_out);
    }
    if (!program->undefined_symbols.count)
        return NULL;
    FOR_EACH (upload, attempt->stage->files)
        if (is_unused_source(attempt, upload))
            return text_format("%s needs code that may be in another source file, %s, which wb did "
                               "not take as a part of the program.",
                               file, upload->name);
    return *left_out ? text_format("%s needs code that it lacks: %s.", file, left_out) : NULL;
}

static bool has_kernel(const Upload *upload) {
    OWNED char *outline = outline_read(upload->path);
    return strstr(outline, "__global__");
}

// Beside the skeleton, any CUDA code may be the work. Beside the student's own .cu file, only a
// whole program under a name that the choice passed over.
static bool may_be_the_work(const Attempt *attempt, const Upload *upload, bool chose_skeleton) {
    if (was_compiled(attempt, upload) || have_same_outline(upload->path, attempt->chosen->path) ||
        is_skeleton(upload, attempt->assignment) ||
        project_provides(attempt->assignment, upload->name))
        return false;
    if (chose_skeleton)
        return has_kernel(upload) || (upload->kind != UPLOAD_OTHER && defines_main(upload->path));
    return upload->kind != UPLOAD_CUDA && has_kernel(upload) && defines_main(upload->path);
}

static char *doubt_about_choice(const Attempt *attempt) {
    const char *file = attempt->chosen->name;
    bool chose_skeleton = is_skeleton(attempt->chosen, attempt->assignment);
    if (!chose_skeleton && (attempt->record->score > 0 || attempt->was_named))
        return NULL;
    FOR_EACH (upload, attempt->stage->files)
        if (may_be_the_work(attempt, upload, chose_skeleton))
            return text_format("%s %s, and the work may be in %s. If so, name that with --file.",
                               file, chose_skeleton ? "is the untouched skeleton" : "scores 0",
                               upload->name);
    if (!chose_skeleton || !attempt->stage->left_out.count)
        return NULL;
    OWNED char *left_out = strings_join(&attempt->stage->left_out, "; ");
    return text_format("%s is the untouched skeleton, and %s.", file, left_out);
}

char *doubt_about(const Attempt *attempt) {
    Status status = attempt->record->status;
    if (!status_is_students_fault(status))
        return NULL;
    char *doubt = status == STATUS_COMPILE_ERROR ? doubt_about_compile(attempt) : NULL;
    return doubt ?: doubt_about_choice(attempt);
}
