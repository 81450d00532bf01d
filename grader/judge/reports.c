#include "judge/reports.h"

#include "libwb/report.h"
#include "libwb/report/journal.h"
#include "record/checks_json.h"
#include "record/explanation_json.h"
#include "record/journal_json.h"
#include "record/quoting.h"
#include "support/text.h"

#include <sys/stat.h>

enum { MOST_LOG_ENTRIES = 500, MOST_LOG_ENTRIES_ASKED_FOR = 200000 };

// The program may have left a link to a file that it cannot read, or a pipe that never ends.
static bool is_plain_file(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

static DeviceReport damaged(const char *how, Arena *arena) {
    return (DeviceReport){.problem =
                              arena_text(arena, "The virtual GPU's report is damaged: %s.", how)};
}

DeviceReport reports_parse_device(const char *text, const Sources *sources, Arena *arena) {
    OWNED_JSON *json = cJSON_ParseWithOpts(text, NULL, true);
    if (!json)
        return damaged("it is not JSON", arena);
    DeviceReport report = {0};
    Failure failure;
    if (!checks_from_json(json, &report.checks, arena, &failure))
        return damaged(failure.message, arena);
    const cJSON *watch = json_get(json, "watch");
    if (watch) {
        report.checks.explanation = explanation_from_json(watch, sources, arena, &failure);
        if (!report.checks.explanation)
            return damaged(failure.message, arena);
    }
    if (sources)
        checks_quote_sources(&report.checks, sources, arena);
    return report;
}

Journal reports_read_journal(const char *path, bool whole_log, Arena *arena) {
    int most = whole_log ? MOST_LOG_ENTRIES_ASKED_FOR : MOST_LOG_ENTRIES;
    OWNED char *text = is_plain_file(path) ? wb_journal_report(path, most) : NULL;
    OWNED_JSON *json = text ? cJSON_Parse(text) : NULL;
    return journal_from_json(json, arena);
}
