// What went wrong most often in a class. Each student counts once in each line.
#pragma once

#include "class/gradebook/gradebook.h"

typedef struct {
    const char *name;
    const char *example; // one student's message
    int students;
} TallyLine;

typedef LIST_OF(TallyLine) Tally; // commonest first

Tally tally_failures(const Gradebook *book, Arena *arena);
Tally tally_findings(const Gradebook *book, Arena *arena);
