// The timers and log lines that a program gave libwb (docs/api.md). Times are in nanoseconds.
#pragma once

#include "support/arena.h"

#include <stdbool.h>

// A call in the student's source.
typedef struct {
    const char *file, *function;
    int line;
    double time;
} JournalCall;

typedef struct {
    int id, parent_id; // the parent is -1 at the top
    const char *kind, *message;
    bool stopped;
    JournalCall start, end;
    double elapsed;
} Timer;

typedef struct {
    const char *level, *message;
    JournalCall call;
} LogLine;

typedef struct {
    bool exists; // false if the program never called libwb
    double start_time, end_time, elapsed;
    LIST_OF(Timer) timers;
    LIST_OF(LogLine) log;
    double dropped; // entries that were left out
} Journal;
