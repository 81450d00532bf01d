#include "verify/expectation.h"

#include "record/status.h"

#include <stdlib.h>
#include <string.h>

// What follows the key, without the space or the comment's end around it; NULL for another line.
static const char *value_of(const char *line, const char *key, Arena *arena) {
    line += strspn(line, "/* \t");
    if (!text_starts_with(line, key))
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    size_t length = strlen(line);
    while (length > 0 && strchr("/* \t", line[length - 1]))
        length--;
    return arena_text(arena, "%.*s", (int)length, line);
}

static bool read_statuses(const char *text, Names *statuses, Arena *arena, Failure *failure) {
    OWNED char *words = text_copy(text);
    char *rest = words;
    for (const char *word; (word = strsep(&rest, " \t,*/"));) {
        if (!*word)
            continue;
        Status status = status_named(word);
        if (status == STATUS_COUNT || status == STATUS_PASSED || status == STATUS_SKIPPED)
            return fail(failure, "\"expect:\" has '%s', which is not the status of a mistake",
                        word);
        *LIST_ADD(arena, *statuses) = status_name(status);
    }
    return true;
}

// "45", or "55 to 70".
static bool read_score(const char *text, Expectation *expectation, Failure *failure) {
    char *end;
    expectation->has_score = true;
    expectation->least_score = expectation->most_score = strtod(text, &end);
    if (end != text && text_starts_with(end, " to "))
        expectation->most_score = strtod(end + strlen(" to "), &end);
    return (end != text && !*end && expectation->least_score <= expectation->most_score) ||
           fail(failure, "\"score:\" has '%s', and not a number or a range such as 55 to 70", text);
}

static bool read_line(const char *line, Expectations *all, Arena *arena, Failure *failure) {
    Expectation *latest = &all->items[all->count - 1];
    const char *value;
    if ((value = value_of(line, "variant:", arena))) {
        if (latest->variant)
            latest = LIST_ADD(arena, *all);
        latest->variant = value;
    } else if ((value = value_of(line, "expect:", arena)) && latest->statuses.count == 0) {
        return read_statuses(value, &latest->statuses, arena, failure);
    } else if ((value = value_of(line, "unmet:", arena))) {
        *LIST_ADD(arena, latest->unmet_rules) = value;
    } else if ((value = value_of(line, "origin:", arena))) {
        latest->origin = value;
    } else if ((value = value_of(line, "score:", arena))) {
        return read_score(value, latest, failure);
    }
    return true;
}

bool expectations_read(const char *text, Expectations *expectations, Arena *arena,
                       Failure *failure) {
    *expectations = (Expectations){0};
    *LIST_ADD(arena, *expectations) = (Expectation){0};
    OWNED char *lines = text_copy(text_skip_bom(text));
    char *rest = lines;
    for (const char *line; (line = strsep(&rest, "\r\n"));)
        if (!read_line(line, expectations, arena, failure))
            return false;
    return true;
}
