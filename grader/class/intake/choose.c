#include "class/intake/choose.h"

#include "assignment/project.h"
#include "compile/outline.h"
#include "support/arena.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_NAMED = 8 };

typedef struct {
    const Upload **items;
    size_t count;
} Candidates;

typedef bool Test(const Upload *upload, const void *context);

bool is_skeleton(const Upload *upload, const Assignment *assignment) {
    OWNED_STRINGS files = project_skeleton_files(assignment);
    FOR_EACH (file, files)
        if (have_same_outline(upload->path, *file))
            return true;
    return false;
}

static bool has_main(const Upload *upload, const void *context) {
    (void)context;
    return defines_main(upload->path);
}

bool is_named(const Upload *upload, const char *name) {
    OWNED char *ending = text_format("/%s", name);
    return text_ends_with(upload->path, ending);
}

static bool is_wanted(const Upload *upload, const void *wanted) {
    return is_named(upload, wanted);
}

static bool is_changed(const Upload *upload, const void *assignment) {
    return !is_skeleton(upload, assignment);
}

// "labs/MP1" mentions mp1, and "mp11" does not.
static bool mentions(const char *text, const char *word) {
    for (const char *at = text; (at = strcasestr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isdigit((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

// As in a clone of the whole course. A file's own name proves less: mp1.cu may lie beside final.cu.
static bool is_in_assignments_folder(const Upload *upload, const void *context) {
    const Assignment *assignment = context;
    OWNED char *folder = path_folder(upload->name);
    FOR_EACH (alias, assignment->aliases)
        if (mentions(folder, *alias))
            return true;
    return mentions(folder, assignment->name);
}

// Keeps those that pass the test, unless none does.
static void prefer(Candidates *candidates, Test *test, const void *context) {
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (test(candidates->items[i], context))
            candidates->items[kept++] = candidates->items[i];
    candidates->count = kept ? kept : candidates->count;
}

static bool all_alike(const Candidates *candidates) {
    for (size_t i = 1; i < candidates->count; i++)
        if (!files_are_equal(candidates->items[0]->path, candidates->items[i]->path))
            return false;
    return true;
}

static void narrow(Candidates *candidates, const Assignment *assignment, const char *wanted) {
    if (wanted)
        prefer(candidates, is_wanted, wanted);
    prefer(candidates, has_main, NULL);
    prefer(candidates, is_changed, assignment);
    prefer(candidates, is_in_assignments_folder, assignment);
}

static void explain_none(const Stage *stage, Failure *why_not) {
    OWNED char *left_out = strings_join(&stage->left_out, "; ");
    fail(why_not, "There is no CUDA source to grade%s%s.", *left_out ? ": " : "", left_out);
}

static void explain_several(const Candidates *candidates, Failure *why_not) {
    OWNED_STRINGS names = {0};
    for (size_t i = 0; i < candidates->count && i < MOST_NAMED; i++)
        strings_add(&names, "%s", candidates->items[i]->name);
    OWNED char *list = strings_join(&names, ", ");
    fail(why_not, "It is unclear which file to grade: %s%s.", list,
         candidates->count > MOST_NAMED ? " and more" : "");
}

// Beside the student's own .cu file with main(), a C++ file with another is some tool. Beside the
// untouched skeleton, it is their work under another name.
static Candidates gather(const Stage *stage, const Assignment *assignment, const char *wanted) {
    Candidates candidates = {allocated(calloc(stage->files.count + 1, sizeof(Upload *))), 0};
    bool found_program = false;
    FOR_EACH (upload, stage->files)
        if (upload->kind == UPLOAD_CUDA || (wanted && is_wanted(upload, wanted))) {
            candidates.items[candidates.count++] = upload;
            found_program |= defines_main(upload->path) && !is_skeleton(upload, assignment);
        }
    if (found_program)
        return candidates;
    FOR_EACH (upload, stage->files) {
        bool gathered = upload->kind == UPLOAD_CUDA || (wanted && is_wanted(upload, wanted));
        if (!gathered && upload_is_code(upload) && defines_main(upload->path))
            candidates.items[candidates.count++] = upload;
    }
    return candidates;
}

const Upload *choose_program(const Stage *stage, const Assignment *assignment, const char *wanted,
                             Failure *why_not) {
    Candidates candidates = gather(stage, assignment, wanted);
    const Upload *chosen = NULL;
    narrow(&candidates, assignment, wanted);
    if (!candidates.count)
        explain_none(stage, why_not);
    else if (all_alike(&candidates))
        chosen = candidates.items[0];
    else
        explain_several(&candidates, why_not);
    free(candidates.items);
    return chosen;
}

bool has_file_name(const Upload *upload, const char *name) {
    OWNED char *from_notepad = text_format("%s.txt", path_name(name));
    return strcasecmp(path_name(upload->name), path_name(name)) == 0 ||
           strcasecmp(path_name(upload->name), from_notepad) == 0;
}

static bool lacks_main(const Upload *upload, const void *context) {
    return !has_main(upload, context);
}

static bool is_cuda(const Upload *upload, const void *context) {
    (void)context;
    return upload->kind == UPLOAD_CUDA;
}

static bool is_under(const Upload *upload, const void *folder) {
    return text_starts_with(upload->path, folder);
}

// --file names one file, and so the folder that the others are in.
static void prefer_wanted_folder(Candidates *candidates, const Stage *stage, const char *wanted) {
    const Upload *named = NULL;
    FOR_EACH (upload, stage->files)
        if (is_named(upload, wanted)) {
            if (named)
                return;
            named = upload;
        }
    OWNED char *folder = named ? path_folder(named->path) : NULL;
    OWNED char *inside = folder ? path_join(folder, "") : NULL;
    if (inside)
        prefer(candidates, is_under, inside);
}

// Whether the work may be under another name: nothing has the right one, or only the skeleton.
static bool is_work_missing(const Candidates *named, const Assignment *assignment) {
    for (size_t i = 0; i < named->count; i++)
        if (!is_skeleton(named->items[i], assignment))
            return false;
    return true;
}

// Any code of the student's that could take the place of the one file to hand in.
static void gather_stand_ins(const Stage *stage, const Assignment *assignment, const char *name,
                             const char *wanted, Candidates *candidates) {
    bool wants_header = upload_kind(name) == UPLOAD_HEADER;
    candidates->count = 0;
    FOR_EACH (upload, stage->files)
        if (!project_provides(assignment, upload->name) &&
            (has_file_name(upload, name) || (wanted && is_named(upload, wanted)) ||
             (upload_is_code(upload) && (wants_header || upload->kind != UPLOAD_HEADER))))
            candidates->items[candidates->count++] = upload;
    if (wanted)
        prefer(candidates, is_wanted, wanted);
    prefer(candidates, assignment->provides_main ? lacks_main : has_main, NULL);
    prefer(candidates, is_changed, assignment);
    if (!wants_header)
        prefer(candidates, is_cuda, NULL);
}

const Upload *choose_submitted_file(const Stage *stage, const Assignment *assignment,
                                    const char *name, bool is_only_one, const char *wanted,
                                    Failure *why_not) {
    OWNED const Upload **room = allocated(calloc(stage->files.count + 1, sizeof(Upload *)));
    Candidates candidates = {room, 0};
    bool has_wanted = false;
    FOR_EACH (upload, stage->files) {
        has_wanted |= wanted && is_named(upload, wanted) && !project_provides(assignment, wanted);
        if (has_file_name(upload, name))
            candidates.items[candidates.count++] = upload;
    }
    if (is_only_one && (has_wanted || is_work_missing(&candidates, assignment)))
        gather_stand_ins(stage, assignment, name, wanted, &candidates);
    if (wanted)
        prefer_wanted_folder(&candidates, stage, wanted);
    prefer(&candidates, is_changed, assignment);
    prefer(&candidates, is_in_assignments_folder, assignment);
    if (candidates.count && all_alike(&candidates))
        return candidates.items[0];
    OWNED char *left_out = strings_join(&stage->left_out, "; ");
    if (candidates.count)
        explain_several(&candidates, why_not);
    else
        fail(why_not, "There is no %s, which the assignment asks for%s%s.", name,
             *left_out ? ": " : "", left_out);
    return NULL;
}
