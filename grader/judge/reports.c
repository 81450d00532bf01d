#include "judge/reports.h"

#include "libwb/report.h"
#include "support/arena.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_REPORT = 16 << 20, MOST_LOG_ENTRIES = 500 };
enum { DEEPEST = 8, MOST_ITEMS = 1000, LONGEST_TEXT = 2000, LONGEST_SOURCE_LINE = 200 };

static bool is_plain_key(const char *key) {
    size_t length = strspn(key, "abcdefghijklmnopqrstuvwxyz_0123456789");
    return !key[length] && length < 64;
}

static cJSON *clean_copy(const cJSON *value, int depth) {
    if (cJSON_IsString(value)) {
        OWNED char *text =
            text_printable(value->valuestring, strnlen(value->valuestring, LONGEST_TEXT));
        return allocated(cJSON_CreateString(text));
    }
    // Nanosecond counts would otherwise be printed with an exponent, and rounded.
    if (cJSON_IsNumber(value) && value->valuedouble >= 1e15 && value->valuedouble < 1e19) {
        OWNED char *digits = text_format("%.0f", value->valuedouble);
        return allocated(cJSON_CreateRaw(digits));
    }
    cJSON *copy = allocated(cJSON_Duplicate(value, false));
    int items = 0;
    for (const cJSON *item = value->child; item && depth < DEEPEST && items++ < MOST_ITEMS;
         item = item->next)
        if (cJSON_IsArray(value))
            cJSON_AddItemToArray(copy, clean_copy(item, depth + 1));
        else if (is_plain_key(item->string))
            json_set(copy, item->string, clean_copy(item, depth + 1));
    return copy;
}

static cJSON *parse_clean(const char *text) {
    OWNED_JSON *tree = text ? cJSON_Parse(text) : NULL;
    return tree && cJSON_IsObject(tree) ? clean_copy(tree, 0) : NULL;
}

static bool is_plain_file(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

cJSON *reports_read_checks(const char *path) {
    OWNED char *text =
        is_plain_file(path) ? file_read(path, LARGEST_REPORT, NULL, &(Failure){0}) : NULL;
    return parse_clean(text);
}

cJSON *reports_read_journal(const char *path) {
    OWNED char *text = is_plain_file(path) ? wb_journal_report(path, MOST_LOG_ENTRIES) : NULL;
    return parse_clean(text);
}

// nvcc may have put its working folder before the name, or resolved a "..".
static const Source *find_source(const char *file, const Sources *sources) {
    const Source *found = NULL;
    size_t longest = 0;
    FOR_EACH (source, *sources) {
        const char *name = source->file;
        size_t length = text_ends_with(file, name) ? 1 + strlen(name) : 1;
        if (strcmp(path_name(file), path_name(name)) == 0 && length > longest) {
            longest = length;
            found = source;
        }
    }
    return found;
}

static void attach_line(cJSON *place, const Source *source) {
    const char *line = source->text;
    for (int number = 1; line && number < json_number(place, "line"); number++)
        if ((line = strchr(line, '\n')))
            line++;
    json_set_text(place, "file", "%s", source->file);
    if (!line || json_number(place, "line") < 1)
        return;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    json_set_text(place, "text", "%.*s",
                  length < LONGEST_SOURCE_LINE ? (int)length : LONGEST_SOURCE_LINE, line);
}

void reports_attach_source(cJSON *report, const Sources *sources) {
    cJSON *item;
    cJSON_ArrayForEach (item, report)
        reports_attach_source(item, sources);
    const Source *source = sources && json_get(report, "line")
                               ? find_source(json_text(report, "file"), sources)
                               : NULL;
    if (source)
        attach_line(report, source);
}

void reports_move_checks(cJSON *checks, cJSON *result) {
    static const char *const keys[] = {"findings", "kernels", "copies",     "streams",
                                       "crash",    "endless", "interrupted"};
    json_set(result, "findings", cJSON_CreateArray());
    json_set(result, "kernels", cJSON_CreateArray());
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        cJSON *value = json_get(checks, keys[i]);
        if (value && (cJSON_IsArray(value) || !json_get(result, keys[i])))
            json_set(result, keys[i], cJSON_DetachItemViaPointer(checks, value));
    }
}

bool reports_have_error(const cJSON *result) {
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_get(result, "findings"))
        if (json_is(finding, "severity", "error"))
            return true;
    return false;
}
