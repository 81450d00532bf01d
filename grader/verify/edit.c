#include "verify/edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SPACE[] = " \t\r\n";

// Where `old` ends if it starts at `text`, with any white space matching any other; else NULL.
static const char *match_at(const char *text, const char *old) {
    while (*old) {
        if (isspace((unsigned char)*old) && isspace((unsigned char)*text)) {
            old += strspn(old, SPACE);
            text += strspn(text, SPACE);
        } else if (*old++ != *text++) {
            return NULL;
        }
    }
    return text;
}

static char *join_trimmed(const Strings *lines) {
    OWNED char *joined = strings_join(lines, "\n");
    const char *start = joined + strspn(joined, SPACE);
    size_t length = strlen(start);
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return allocated(strndup(start, length));
}

typedef struct {
    Strings removed, added;
} Change;

static bool make_change(char **program, Change *change, Failure *failure) {
    OWNED char *old = join_trimmed(&change->removed);
    OWNED char *new = join_trimmed(&change->added);
    strings_free(&change->removed);
    strings_free(&change->added);
    if (!*old)
        return !*new || fail(failure, "'+ %.60s' has no - line before it", new);
    const char *found = NULL;
    int count = 0;
    for (const char *at = *program; *at; at++) {
        if (match_at(at, old)) {
            found = at;
            count++;
        }
    }
    if (count != 1)
        return fail(failure, "'%.60s' occurs %d times in the solution, not once", old, count);
    char *changed =
        text_format("%.*s%s%s", (int)(found - *program), *program, new, match_at(found, old));
    free(*program);
    *program = changed;
    return true;
}

char *edit_apply(const char *solution, const char *edits, Failure *failure) {
    OWNED char *program = text_copy(solution);
    OWNED char *lines = text_format("%s\n", text_skip_bom(edits));
    Change change = {0};
    char *rest = lines;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        // A change is a run of - lines, and then a run of + lines.
        bool continues_change = *line == '+' || (*line == '-' && change.added.count == 0);
        if (!continues_change && !make_change(&program, &change, failure))
            return NULL;
        if (*line == '-' || *line == '+')
            strings_add(*line == '-' ? &change.removed : &change.added, "%s", line + 1);
    }
    if (strcmp(program, solution) != 0)
        return text_copy(program);
    fail(failure, "it changes nothing");
    return NULL;
}
