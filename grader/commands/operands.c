#include "commands/operands.h"

#include "assignment/mark.h"
#include "class/intake/work.h"
#include "compile/language.h"
#include "compile/outline.h"
#include "support/files.h"

#include <stdio.h>
#include <string.h>

// The marked folder that the first word is or lies in, or NULL if that word is an assignment.
static char *find_marked_folder(Names words) {
    if (!words.count)
        return mark_exists(".") ? text_copy(".") : NULL;
    const char *first = words.items[0];
    OWNED char *description = path_join(first, "assignment.json");
    if (is_folder(first))
        return words.count == 1 && mark_exists(first) && !is_file(description) ? text_copy(first)
                                                                               : NULL;
    if (!is_file(first) || text_ends_with(first, ".json") ||
        (words.count > 1 && !language_is_code(first)))
        return NULL;
    OWNED char *beside = path_folder(first);
    return mark_exists(beside) ? text_copy(beside) : mark_exists(".") ? text_copy(".") : NULL;
}

static bool refuse_missing(const char *what, Failure *failure) {
    return fail(failure,
                "%s is missing. Outside a folder that `wb new` made, name an assignment and then "
                "your files, as in: vector-add vector-add.cu",
                what);
}

static bool load_assignment(Names words, Operands *operands, Failure *failure) {
    OWNED char *marked = find_marked_folder(words);
    if (marked) {
        operands->paths = words;
        operands->assignment_name =
            mark_load(marked, &operands->assignment, &operands->arena, failure);
        return operands->assignment_name != NULL;
    }
    const char *first = words.count ? words.items[0] : NULL;
    if (!first || (words.count == 1 && is_file(first) && !text_ends_with(first, ".json")))
        return refuse_missing("ASSIGNMENT", failure);
    if (words.count == 1 && !mark_exists("."))
        return refuse_missing("FILE", failure);
    operands->assignment_name = first;
    operands->paths = (Names){words.items + 1, words.count - 1};
    return assignment_load(first, &operands->assignment, failure);
}

// A student who adds a printf to the harness would otherwise wonder where it went.
static void warn_of_changed_copies(const Operands *operands) {
    const char *first = operands->paths.items[0];
    OWNED char *folder = is_folder(first) ? text_copy(first) : path_folder(first);
    FOR_EACH (provided, operands->assignment.provided) {
        OWNED char *copy = path_join(folder, provided->name);
        if (language_is_code(copy) && is_file(copy) && !have_same_outline(copy, provided->path))
            fprintf(stderr,
                    "wb: your %s differs from the provided one, which is used in its place\n",
                    provided->name);
    }
}

bool operands_open(Names words, Operands *operands, Failure *failure) {
    static const char *here[] = {"."};
    *operands = (Operands){0};
    if (!load_assignment(words, operands, failure))
        return false;
    if (!operands->paths.count)
        operands->paths = (Names){here, 1};
    if (!work_from_paths(&operands->assignment, operands->paths, &operands->arena,
                         &operands->submission, failure))
        return false;
    warn_of_changed_copies(operands);
    return true;
}

void operands_free(Operands *operands) {
    assignment_free(&operands->assignment);
    arena_free(&operands->arena);
}

const char *operands_title(const Operands *operands) {
    const SourceFile *first = &operands->submission.files.items[0];
    return first->shown_name ?: first->path;
}
