// A line of a program.
#pragma once

typedef struct {
    const char *file; // NULL where the place is unknown
    int line;
    const char *text; // the line itself; NULL unless it is in one of the student's files
} Place;
