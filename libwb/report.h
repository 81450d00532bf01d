// The report of another process. With WB_JOURNAL=path in its environment, a program keeps its
// timers and log in that file as they happen, and prints no report of its own.
#ifndef WB_LIBWB_REPORT_H
#define WB_LIBWB_REPORT_H

#include <stddef.h>

// The report as valid JSON, for free(), however the program ended and whatever the file holds.
// It has the first `max_entries` timers and log lines, and counts the rest under "dropped".
// NULL if there is no journal: the program never called the library.
char *wb_journal_report(const char *path, size_t max_entries);

#endif
