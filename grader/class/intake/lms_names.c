#include "class/intake/lms_names.h"

#include "support/text.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *text;
    bool compiled;
    regex_t regex;
} Pattern;

typedef struct {
    const char *subject;
    regmatch_t groups[6];
} Match;

static bool find(Pattern *pattern, const char *subject, Match *match) {
    if (!pattern->compiled && regcomp(&pattern->regex, pattern->text, REG_EXTENDED) != 0)
        allocated(NULL);
    pattern->compiled = true;
    match->subject = subject;
    return regexec(&pattern->regex, subject, COUNT_OF(match->groups), match->groups, 0) == 0;
}

static char *group(const Match *match, int number) {
    regmatch_t at = match->groups[number];
    return text_format("%.*s", at.rm_eo - at.rm_so, match->subject + (at.rm_so < 0 ? 0 : at.rm_so));
}

static char *before(const Match *match) {
    return text_format("%.*s", match->groups[0].rm_so, match->subject);
}

static const char *after(const Match *match) {
    return match->subject + match->groups[0].rm_eo;
}

// NAME_ID_assignsubmission_PLUGIN/FILE, or ..._PLUGIN_FILE. The default team has no id.
static bool parse_moodle(const char *path, LmsName *parsed) {
    static Pattern pattern = {.text = "(_([0-9]+))?_assignsubmission_[a-z]+_?/?"};
    Match match;
    if (!find(&pattern, path, &match) || memchr(path, '/', match.groups[0].rm_so))
        return false;
    char *id = match.groups[2].rm_so < 0 ? before(&match) : group(&match, 2);
    *parsed = (LmsName){FROM_MOODLE, id, before(&match), false, text_copy(after(&match)), 0};
    return true;
}

// TITLE_USERNAME_attempt_TIME_FILE, or ..._TIME.txt for the receipt, whose `file` is "".
static bool parse_blackboard(const char *path, LmsName *parsed) {
    static Pattern pattern = {.text = "_attempt_(20[0-9]{2}(-[0-9]{2}){5})(_|\\.txt$)"};
    Match match;
    struct tm attempt = {0};
    if (!find(&pattern, path, &match) || memchr(path, '/', match.groups[0].rm_so) ||
        !strptime(path + match.groups[1].rm_so, "%Y-%m-%d-%H-%M-%S", &attempt))
        return false;
    *parsed = (LmsName){.origin = FROM_BLACKBOARD,
                        .id = before(&match),
                        .name = before(&match),
                        .file = text_copy(after(&match)),
                        .version = timegm(&attempt)};
    return true;
}

// [LATE_]anon_ID_FILEID_FILE
static bool parse_anonymous_canvas(const char *path, LmsName *parsed) {
    static Pattern pattern = {.text = "^(LATE_|late_)?anon_([A-Za-z0-9]+)_([0-9]+_|text|link)"};
    Match match;
    if (!find(&pattern, path, &match))
        return false;
    *parsed = (LmsName){FROM_CANVAS_ANONYMOUS,    group(&match, 2),
                        text_copy("anon"),        match.groups[1].rm_so >= 0,
                        text_copy(after(&match)), strtoull(path + match.groups[3].rm_so, NULL, 10)};
    return true;
}

// Canvas puts a name in lower case, and takes spaces, dots and any "_digits_" out of it.
static bool could_be_canvas_name(const char *name) {
    static Pattern never = {.text = "[A-Z .]|_[0-9]+_"};
    return *name && !find(&never, name, &(Match){0});
}

// 2026_12_01, 1_12_2026 or 20261201_2359.
static bool starts_with_date(const char *numbers) {
    static Pattern date = {.text = "^(20[0-9]{2}_[0-9]{1,2}_"
                                   "|[0-9]{1,2}_[0-9]{1,2}_(20)?[0-9]{2}[._]"
                                   "|20[0-9]{2}[01][0-9][0-3][0-9]_[0-9]{1,6}_)"};
    return find(&date, numbers, &(Match){0});
}

// NAME[_LATE]_ID_FILEID_FILE, or NAME[_LATE]_ID_text.html for what was typed into the form.
static bool parse_canvas(const char *path, LmsName *parsed) {
    static Pattern pattern = {
        .text = "(_LATE|_late)?_([1-9][0-9]*)_([1-9][0-9]*_|(text|link)\\.html$)"};
    Match match;
    if (!find(&pattern, path, &match))
        return false;
    OWNED char *name = before(&match);
    if (!could_be_canvas_name(name) || starts_with_date(path + match.groups[2].rm_so))
        return false;
    *parsed = (LmsName){
        .origin = FROM_CANVAS,
        .id = group(&match, 2),
        .name = text_copy(name),
        .late = match.groups[1].rm_so >= 0,
        .file = match.groups[4].rm_so < 0 ? text_copy(after(&match)) : group(&match, 3),
        .version = strtoull(path + match.groups[3].rm_so, NULL, 10),
    };
    return true;
}

bool origin_is_lms(Origin origin) {
    return origin != FROM_FILE && origin != FROM_FOLDER;
}

bool origin_is_canvas(Origin origin) {
    return origin == FROM_CANVAS || origin == FROM_CANVAS_ANONYMOUS;
}

static LmsName parse_plain(const char *path, bool is_folder) {
    static Pattern extension = {.text = "(\\.cu|\\.tar)?\\.[^.]*$"};
    const char *slash = strchr(path, '/');
    if (slash || is_folder) {
        char *id = text_format("%.*s", (int)strcspn(path, "/"), path);
        return (LmsName){
            FROM_FOLDER, id, text_copy(id), false, text_copy(slash ? slash + 1 : ""), 0};
    }
    Match match;
    char *id = find(&extension, path, &match) ? before(&match) : text_copy(path);
    return (LmsName){FROM_FILE, id, text_copy(id), false, text_copy(path), 0};
}

LmsName lms_name_parse(const char *path, bool is_folder, bool may_be_canvas) {
    LmsName parsed;
    may_be_canvas = may_be_canvas && !is_folder && !strchr(path, '/');
    if (parse_moodle(path, &parsed) || parse_blackboard(path, &parsed) ||
        (may_be_canvas && (parse_anonymous_canvas(path, &parsed) || parse_canvas(path, &parsed))))
        return parsed;
    return parse_plain(path, is_folder);
}

void lms_name_free(LmsName *name) {
    free(name->id);
    free(name->name);
    free(name->file);
}

// Canvas counts to 7, and then uses a UUID. Older releases put the number after ".tar".
char *lms_name_without_suffix(const char *file) {
    static Pattern pattern = {
        .text = "-([0-9]{1,2}|[0-9a-f]{8}-[0-9a-f-]{27})((\\.tar)?\\.[A-Za-z0-9]+)$"};
    Match match;
    if (!find(&pattern, file, &match) || match.groups[0].rm_so == 0)
        return text_copy(file);
    return text_format("%.*s%s", match.groups[0].rm_so, file, file + match.groups[2].rm_so);
}
