// Times as the course's own clock shows them, which is how Moodle and Blackboard give them. A day
// late thus ends at the same hour as the deadline, even where the clocks changed in between.
#pragma once

#include "support/failure.h"

#include <time.h>

// Seconds since 1970 on that clock. 0 stands for no time.
typedef time_t CourseTime;

// The zone must be in the system's database, as "America/Chicago" is.
bool course_zone_check(const char *zone, Failure *failure);

// Reads a date and time as people, spreadsheets and Moodle write them. One with an offset from UTC
// is converted to `zone`, and refused if that is NULL.
bool course_time_parse(const char *text, const char *zone, CourseTime *time, Failure *failure);
// The same, but it lasts to the end of its minute or, without a time, of its day.
bool course_deadline_parse(const char *text, const char *zone, CourseTime *time, Failure *failure);

typedef struct {
    char text[32];
} CourseTimeText;

// As in "2026-03-02 23:59".
CourseTimeText course_time_text(CourseTime time);

// Each day that has begun counts.
int course_days_late(CourseTime submitted, CourseTime due);
