#include "class/term/clock.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

typedef struct {
    time_t seconds; // on the clock that it was written by
    int precision;  // the smallest unit that was written, in seconds
    bool has_offset;
    long offset; // east of UTC
} WrittenTime;

bool course_zone_check(const char *zone, Failure *failure) {
    // The C library takes a zone that it does not know for UTC.
    OWNED char *path = path_join(getenv("TZDIR") ?: "/usr/share/zoneinfo", zone);
    OWNED char *rules = file_read(path, 1 << 20, NULL, failure);
    return (rules && text_starts_with(rules, "TZif")) ||
           fail(failure, "--timezone takes a name from tzdata, such as America/Chicago, not '%s'",
                zone);
}

static CourseTime in_zone(time_t utc, const char *zone) {
    OWNED char *earlier = getenv("TZ") ? text_copy(getenv("TZ")) : NULL;
    struct tm local;
    setenv("TZ", zone, 1);
    tzset();
    localtime_r(&utc, &local);
    if (earlier)
        setenv("TZ", earlier, 1);
    else
        unsetenv("TZ");
    tzset();
    return utc + local.tm_gmtoff;
}

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

// Commas, and the no-break spaces that come before "PM", only separate.
static char *with_plain_spaces(const char *text) {
    static const char *const separators[] = {",", "\u00a0", "\u202f"};
    char *plain = text_copy(text);
    for (size_t i = 0; i < COUNT_OF(separators); i++)
        for (char *at = plain; (at = strstr(at, separators[i]));)
            memset(at, ' ', strlen(separators[i]));
    return plain;
}

// Each of these readers returns the rest of the text, or NULL.
static const char *read_date(const char *text, const char *format, WrittenTime *time) {
    struct tm date = {0};
    const char *rest = strptime(text, format, &date);
    if (date.tm_year < 100 - 1900 && text_ends_with(format, "%Y"))
        date.tm_year += 2000;
    int day = date.tm_mday;
    time->seconds = timegm(&date);
    time->precision = DAY;
    bool exists = date.tm_mday == day; // timegm turns 30 February into March
    return exists && date.tm_year >= 2000 - 1900 ? rest : NULL;
}

static const char *read_time_of_day(const char *text, WrittenTime *time) {
    static const struct {
        const char *format;
        int precision;
    } forms[] = {{"%I:%M:%S %p", 1},
                 {"%I:%M %p", MINUTE},
                 {"%I %p", MINUTE},
                 {"%H:%M:%S", 1},
                 {"%H:%M", MINUTE}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm clock = {0};
        const char *rest = strptime(text, forms[i].format, &clock);
        if (!rest)
            continue;
        time->seconds += clock.tm_hour * HOUR + clock.tm_min * MINUTE + clock.tm_sec;
        time->precision = forms[i].precision;
        return *rest == '.' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
    }
    return NULL;
}

// Names such as CST are left out, since they mean different zones in different countries.
static const char *read_offset(const char *text, WrittenTime *time) {
    struct tm zone = {0};
    time->has_offset = true;
    if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0)
        text += 3;
    const char *rest = *text ? strptime(text, "%z", &zone) : text;
    time->offset = zone.tm_gmtoff;
    return rest;
}

static bool read_whole(const char *text, const char *date_format, WrittenTime *time) {
    const char *rest = read_date(text, date_format, time);
    if (rest && *skip_spaces(rest))
        rest = read_time_of_day(skip_spaces(rest + (*rest == 'T')), time);
    if (rest && *skip_spaces(rest))
        rest = read_offset(skip_spaces(rest), time);
    return rest && !*skip_spaces(rest);
}

static bool parse(const char *text, const char *zone, WrittenTime *time, Failure *failure) {
    static const char *const date_formats[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",
                                               "%d %B %Y", "%B %d %Y", "%d-%B-%Y", "%m/%d/%Y",
                                               "%d/%m/%Y", "%m-%d-%Y", "%d-%m-%Y"};
    OWNED char *plain = with_plain_spaces(text);
    const char *date = skip_spaces(strptime(plain, " %A", &(struct tm){0}) ?: plain);
    *time = (WrittenTime){0};
    for (size_t i = 0; i < COUNT_OF(date_formats); i++) {
        WrittenTime reading = {0};
        if (!read_whole(date, date_formats[i], &reading))
            continue;
        if (time->seconds && time->seconds != reading.seconds)
            return fail(failure,
                        "'%s' could have the day or the month first: write it as in "
                        "2026-03-02T23:59, which spreadsheets leave alone",
                        text);
        *time = reading;
    }
    if (!time->seconds)
        return fail(failure, "'%s' is not a time: write it as in 2026-03-02T23:59", text);
    if (time->has_offset && !zone)
        return fail(failure,
                    "'%s' has a time zone, and an LMS's times have none: name the course's, as in "
                    "--timezone America/Chicago",
                    text);
    if (time->has_offset)
        time->seconds = in_zone(time->seconds - time->offset, zone);
    return true;
}

bool course_time_parse(const char *text, const char *zone, CourseTime *time, Failure *failure) {
    WrittenTime written;
    if (!parse(text, zone, &written, failure))
        return false;
    *time = written.seconds;
    return true;
}

bool course_deadline_parse(const char *text, const char *zone, CourseTime *time, Failure *failure) {
    WrittenTime written;
    if (!parse(text, zone, &written, failure))
        return false;
    // A spreadsheet turns 23:59 into 23:59:00, so written seconds do not shorten the minute.
    int unit = written.precision == DAY ? DAY : MINUTE;
    *time = written.seconds - written.seconds % unit + unit - 1;
    return true;
}

CourseTimeText course_time_text(CourseTime time) {
    CourseTimeText shown;
    struct tm parts;
    strftime(shown.text, sizeof shown.text, "%Y-%m-%d %H:%M", gmtime_r(&time, &parts));
    return shown;
}

int course_days_late(CourseTime submitted, CourseTime due) {
    return submitted > due ? (int)((submitted - due + DAY - 1) / DAY) : 0;
}
